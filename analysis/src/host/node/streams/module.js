// The `stream` module, with the streams that have both sides.

const { Stream, extend, lifeOf } = $streams;
const { Readable } = $readable;
const { Writable } = $writable;

function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  $streams.begin(this, options, [$readable.addSide, $writable.addSide]);
}

extend(Duplex, Readable);
$writable.addMethods(Duplex.prototype);
Duplex.from = (source) => $unknownOf("stream").from(source);

Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    if ($isUnknown(object)) return $unknown("boolean");
    const inherits = (kind) => Object.prototype.isPrototypeOf.call(kind.prototype, object);
    return inherits(this) || (this === Writable && inherits(Duplex));
  },
});

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  $call(Duplex, this, options);
  const life = lifeOf(this);
  if (life.standIn !== undefined) return;
  if (this._final !== flushAndEnd || life.read.limit === 0) $streams.loseSight(life, false, false);
  life.read.insideRead = false;
}

function flushAndEnd(done) {
  const conclude = (error, last) => {
    if (error) return done(error);
    if (last !== undefined && last !== null) this.push(last);
    this.push(null);
    done();
  };
  if (this._flush === undefined || this.destroyed) conclude();
  else this._flush(conclude);
}

extend(Transform, Duplex);
Object.assign(Transform.prototype, {
  _final: flushAndEnd,
  _transform() {
    throw $nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED");
  },
  _write(chunk, encoding, done) {
    const life = lifeOf(this);
    const { read, write } = life;
    const sizeBefore = read.size;
    this._transform(chunk, encoding, (error, result) => {
      if (error) return done(error);
      if (result !== undefined && result !== null) this.push(result);
      if (read.ended) process.nextTick(done);
      else if (write.ended || read.size === sizeBefore || read.size < read.limit) done();
      else life.heldWrite = done;
    });
  },
  _read() {
    const life = lifeOf(this);
    const done = life.heldWrite;
    life.heldWrite = undefined;
    done?.();
  },
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  $call(Transform, this, options);
}

extend(PassThrough, Transform);
PassThrough.prototype._transform = (chunk, encoding, done) => done(null, chunk);

const promises = {
  pipeline: (...streams) => $pipelines.pipelinePromise(streams),
  finished: (stream, options) => $pipelines.finishedPromise(stream, options),
};
const pipeline = (...args) => $pipelines.pipeline(args);
const finished = (...args) => $pipelines.finished(args);
const promisified = Symbol.for("nodejs.util.promisify.custom");
pipeline[promisified] = promises.pipeline;
finished[promisified] = promises.finished;

Object.assign(Stream, { Stream, Readable, Writable, Duplex, Transform, PassThrough, pipeline, finished, promises });

return { stream: $partial(Stream, "stream"), "stream/promises": $partial(promises, "stream") };

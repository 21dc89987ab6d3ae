// What all streams share: construction, destruction, and the way out of the model.
//
// A stream's `life` holds its `read` and `write` sides. A stream that uses what is not modelled, or that unseen code
// gets hold of, hands everything to a `standIn`: an unknown, to which the table of libraries applies.

const UNMODELLED_OPTIONS = ["writev", "signal", "defaultEncoding", "captureRejections"];
const SWITCHES = ["autoDestroy", "emitClose", "allowHalfOpen", "readable", "writable"];
const CALLBACKS = ["read", "write", "writev", "final", "destroy", "construct", "transform", "flush"];
const OMITTED =
  "_events _eventsCount _maxListeners _readableState _writableState _undestroy allowHalfOpen setDefaultEncoding" +
  " cork uncork writableBuffer writableCorked writableAborted writableNeedDrain writableObjectMode pipe unshift" +
  " wrap iterator compose readableDidRead readableAborted readableBuffer readableEncoding" +
  " drop filter flatMap map take every forEach reduce some find";

function Stream(options) {
  $call($EventEmitter, this, options);
}

function extend(child, parent) {
  Object.setPrototypeOf(child, parent);
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

extend(Stream, $EventEmitter);

function isModelled(stream, options) {
  if ($isVague(stream) || $isVague(options) || Object.values(options).some($isUnknown)) return false;
  const isPlain = (name) => options[name] === undefined;
  if (!UNMODELLED_OPTIONS.every(isPlain) || SWITCHES.some((name) => options[name] === false)) return false;
  return stream._writev === undefined && (isPlain("encoding") || $chunks.isUtf8(options.encoding));
}

function newLife(stream) {
  const listeners = $listenersOf(stream);
  listeners.stream = { stream, listeners, constructed: true, destroyed: false, closed: false, errored: null };
  return listeners.stream;
}

// Each of `sides` adds its part to the life, given the options.
function begin(stream, given, sides) {
  const options = given ?? {};
  $call(Stream, stream);
  if (!$isVague(stream)) $partial(stream, "stream", OMITTED);
  const life = newLife(stream);
  life.isOneOfMany = $inMany();
  for (const name of $isUnknown(options) ? [] : CALLBACKS) {
    if (typeof options[name] === "function") stream[`_${name}`] = $scheduled(options[name]);
  }
  if (!isModelled(stream, options)) return loseSight(life, false, false);
  for (const side of sides) side(life, options, sides.length > 1);
  if (stream._construct !== undefined) construct(life);
}

function lifeOf(stream) {
  const life = $listenersOf(stream).stream ?? newLife(stream);
  // Another timeline made it, or no constructor did, so nothing is known of its state.
  if (life.standIn === undefined && ($isInherited(life) || (life.read ?? life.write) === undefined)) {
    life.standIn = $unknownOf("stream");
    life.listeners.handTo(life.standIn, false);
  }
  return life;
}

function loseSight(life, exposedOnly, atOnce) {
  if (life.standIn !== undefined || life.closeEmitted) return;
  if (life.busy && !$isInherited(life)) $unsupported("a running stream that is shared with unseen code");
  life.standIn = $unknownOf("stream");
  life.listeners.handTo(life.standIn, true);
  const held = [life.stream, life.source, ...(life.read?.pipes ?? []), ...(life.sources ?? [])];
  for (const value of [...held, ...(life.read?.buffer ?? []).map((item) => item.value)]) {
    $escape(value, exposedOnly ? "apart" : "job", "io");
  }
  if (atOnce) life.standIn.emit();
}

// Whether the running call stands for any number of like calls on this one stream, whose buffers count exactly.
const isRepeated = (life) => $inMany() && !life.isOneOfMany;

// Adds methods and getters that take the life first. Those of a stream that is out of sight go to its stand-in.
function publish(prototype, methods, getters) {
  for (const name of Object.keys(methods)) {
    prototype[name] = function (...args) {
      const life = lifeOf(this);
      if (life.standIn === undefined && methods[name].accepts?.(life, ...args) === false) loseSight(life, false, false);
      return life.standIn === undefined ? methods[name](life, ...args) : life.standIn[name](...args);
    };
  }
  for (const name of Object.keys(getters)) {
    const get = function () {
      const life = lifeOf(this);
      return life.standIn === undefined ? getters[name](life) : life.standIn[name];
    };
    const set = () => $unsupported(`setting a stream's ${name}`);
    Object.defineProperty(prototype, name, { get, set, configurable: true });
  }
}

function onTick(life, step) {
  process.nextTick(() => life.standIn === undefined && step(life));
}

function construct(life) {
  life.constructed = false;
  const finish = (error) => {
    life.constructed = true;
    if (life.destroyed) life.afterConstruct(error);
    else if (error) fail(life, error);
    else for (const side of [life.read, life.write]) side?.onConstructed(life);
  };
  onTick(life, () => {
    life.busy = true;
    const done = (error) => onTick(life, () => finish(error));
    guard(() => life.stream._construct(done), done);
  });
}

function guard(action, onError) {
  try {
    action();
  } catch (error) {
    onError(error);
  }
}

function release(life, error) {
  const done = (failure) => {
    if (life.closed) return;
    life.closed = true;
    life.errored ??= failure || null;
    onTick(life, () => {
      if (failure) {
        life.errorEmitted = true;
        life.stream.emit("error", failure);
      }
      life.closeEmitted = true;
      life.stream.emit("close");
    });
  };
  guard(() => life.stream._destroy(error || null, done), done);
}

function destroy(life, error) {
  if (life.destroyed) return life.stream;
  life.write?.onDestroy(life);
  life.busy = life.destroyed = true;
  life.errored ??= error || null;
  if (life.constructed) release(life, error);
  else life.afterConstruct = (failure) => release(life, failure || error);
  return life.stream;
}

function fail(life, error) {
  if (!life.destroyed) life.stream.destroy(error);
}

// A stream closes by itself once each of its sides is done.
function closeIfDone(life) {
  if (life.read?.endEmitted !== false && life.write?.finished !== false) life.stream.destroy();
}

function highWaterMark(options, sideOption, objectMode) {
  return options.highWaterMark ?? sideOption ?? (objectMode ? 16 : 65536);
}

publish(
  Stream.prototype,
  { destroy },
  { destroyed: (life) => life.destroyed, closed: (life) => life.closed, errored: (life) => life.errored },
);
Object.assign($partial(Stream.prototype, "stream", OMITTED), {
  _destroy: (error, done) => done(error),
  _construct: undefined,
  _final: undefined,
  _flush: undefined,
  _writev: undefined,
});

const $streams = {
  Stream,
  extend,
  begin,
  lifeOf,
  loseSight,
  isRepeated,
  publish,
  onTick,
  guard,
  fail,
  closeIfDone,
  highWaterMark,
};

return { $streams };

// Writable streams.

const { Stream, onTick, fail } = $streams;

function addSide(life, options, isDuplex) {
  const objectMode = Boolean(options.objectMode || (isDuplex && options.writableObjectMode));
  life.write = {
    objectMode,
    limit: $streams.highWaterMark(options, isDuplex ? options.writableHighWaterMark : undefined, objectMode),
    keepsStrings: options.decodeStrings === false,
    // Each is `{ chunk, encoding, size, callback }`.
    queue: [],
    // The one that `_write` is working on.
    current: undefined,
    size: 0,
    corks: 0,
    // What must complete before `finish`.
    owed: 0,
    endCallbacks: [],
    ending: false,
    finished: false,
    onConstructed() {
      if (life.write.current === undefined) writeQueued(life);
      finishIfDone(life, false);
    },
    onDestroy() {
      if (life.write.queue.length > 0 || life.write.endCallbacks.length > 0) onTick(life, abandonQueue);
    },
  };
}

const destroyedError = () => $nodeError(Error, "ERR_STREAM_DESTROYED");

function send(life, request) {
  const side = life.write;
  side.current = request;
  side.insideWrite = true;
  const done = (error) => onWritten(life, error);
  if (life.destroyed) done(destroyedError());
  else life.stream._write(request.chunk, request.encoding, done);
  side.insideWrite = false;
}

function writeQueued(life) {
  const side = life.write;
  if (life.destroyed || side.flushing || side.corks > 0 || !life.constructed || side.queue.length === 0) return;
  side.flushing = true;
  // The queue counts as occupied until the loop is over.
  side.hasQueue = true;
  do send(life, side.queue.shift());
  while (side.queue.length > 0 && side.current === undefined);
  side.hasQueue = side.flushing = false;
}

function onWritten(life, error) {
  const side = life.write;
  if (side.current === undefined) return fail(life, $nodeError(Error, "ERR_MULTIPLE_CALLBACK"));
  const { size, callback } = side.current;
  const { insideWrite } = side;
  side.current = undefined;
  side.size -= size;
  if (error) {
    life.errored ??= error;
    const report = () => {
      side.owed--;
      callback?.(error);
      abandonQueue(life);
      fail(life, error);
    };
    return insideWrite ? onTick(life, report) : report();
  }
  writeQueued(life);
  if (insideWrite) acknowledgeLater(life, callback);
  else acknowledge(life, { callback, count: 1 });
}

// Writes that completed at once share a tick if they share a callback, and need none if nobody waits, except
// in object mode.
function acknowledgeLater(life, callback) {
  const side = life.write;
  if (callback !== undefined && side.batch?.callback === callback) return void side.batch.count++;
  if (callback === undefined && (side.acknowledging || !((side.needsDrain && side.size === 0) || side.objectMode))) {
    side.owed--;
    return finishIfDone(life, true);
  }
  const batch = { callback, count: 1 };
  if (callback !== undefined) side.batch = batch;
  side.acknowledging = true;
  onTick(life, () => {
    if (callback !== undefined) side.batch = undefined;
    acknowledge(life, batch);
  });
}

function acknowledge(life, { callback, count }) {
  const side = life.write;
  side.acknowledging = false;
  if (needsDrain(life) && side.size === 0) {
    side.needsDrain = false;
    life.stream.emit("drain");
  }
  for (let left = count; left > 0; left--) {
    side.owed--;
    callback?.(null);
  }
  if (life.destroyed) abandonQueue(life);
  finishIfDone(life, true);
}

function callEndCallbacks(side, error) {
  for (const callback of side.endCallbacks.splice(0)) callback(error);
}

function abandonQueue(life) {
  const side = life.write;
  if (side.current !== undefined) return;
  for (const { size, callback } of side.queue.splice(0)) {
    side.size -= size;
    callback?.(life.errored ?? destroyedError());
  }
  callEndCallbacks(side, life.errored ?? destroyedError());
}

function isDone(life) {
  const side = life.write;
  const isIdle = side.current === undefined && side.queue.length === 0 && !side.hasQueue && side.size === 0;
  return side.ending && !side.finished && isIdle && life.constructed && !life.destroyed && life.errored === null;
}

function finish(life) {
  const side = life.write;
  side.owed--;
  side.finished = true;
  callEndCallbacks(side, null);
  life.stream.emit("finish");
  $streams.closeIfDone(life);
}

function callFinal(life) {
  const side = life.write;
  side.finalCalled = true;
  if (life.stream._final === undefined) return void life.stream.emit("prefinish");
  let answered = false;
  const done = (error) => {
    if (answered) return fail(life, error ?? $nodeError(Error, "ERR_MULTIPLE_CALLBACK"));
    side.owed--;
    if (error) {
      callEndCallbacks(side, error);
      fail(life, error);
    } else if (isDone(life)) {
      answered = true;
      life.stream.emit("prefinish");
      side.owed++;
      onTick(life, finish);
    }
  };
  side.owed++;
  $streams.guard(() => life.stream._final(done), done);
}

function finishIfDone(life, deferred) {
  const side = life.write;
  if (!isDone(life)) return;
  if (!side.finalCalled) callFinal(life);
  if (side.owed > 0) return;
  side.owed++;
  const conclude = () => (isDone(life) ? finish(life) : side.owed--);
  if (deferred) onTick(life, conclude);
  else conclude();
}

function requestFor(side, value, encoding, callback) {
  if (value === null) throw $nodeError(TypeError, "ERR_STREAM_NULL_VALUES");
  if (side.objectMode) return { chunk: value, encoding, size: 1, callback };
  const isString = side.keepsStrings && typeof value === "string";
  const chunk = isString ? value : $chunks.from(value);
  return { chunk, encoding: isString ? (encoding ?? "utf8") : "buffer", size: chunk.length, callback };
}

// Gives an error if the stream takes no more, or else whether it has room.
function submit(life, request) {
  const side = life.write;
  life.busy = true;
  if (side.ending || life.destroyed) {
    const error = side.ending ? $nodeError(Error, "ERR_STREAM_WRITE_AFTER_END", "write after end") : destroyedError();
    onTick(life, () => request.callback?.(error));
    fail(life, error);
    return error;
  }
  side.owed++;
  side.size += request.size;
  const mustWait = side.current !== undefined || side.corks > 0 || life.errored !== null || !life.constructed;
  if (mustWait) $append(side.queue, request);
  else send(life, request);
  const hasRoom = side.size < side.limit || side.size === 0;
  side.needsDrain ||= !hasRoom;
  return hasRoom && !life.destroyed && life.errored === null;
}

// `(chunk, encoding, callback)`, where the callback may come early.
function separate(args) {
  const position = args.findIndex((arg) => !$isUnknown(arg) && typeof arg === "function");
  const [value, encoding] = position < 0 ? args : args.slice(0, position);
  return { value, encoding, callback: position < 0 ? undefined : $scheduled(args[position]) };
}

function write(life, value, ...rest) {
  const { value: encoding, callback } = separate(rest);
  return submit(life, requestFor(life.write, value, encoding, callback)) === true;
}

write.accepts = (life, value, ...rest) =>
  !rest.some($isUnknown) && !$streams.isRepeated(life) && (life.write.objectMode || $chunks.isExact(value, rest[0]));

function end(life, ...args) {
  const side = life.write;
  const { value, encoding, callback } = separate(args);
  const outcome = value === undefined || value === null || submit(life, requestFor(side, value, encoding, undefined));
  let error = typeof outcome === "boolean" ? undefined : outcome;
  life.busy = true;
  if (side.corks > 0) {
    side.corks = 1;
    uncork(life);
  }
  if (error === undefined && !side.ending && life.errored === null) {
    side.ending = true;
    finishIfDone(life, true);
    side.ended = true;
  } else if (side.finished) error ??= $nodeError(Error, "ERR_STREAM_ALREADY_FINISHED");
  else if (life.destroyed) error ??= destroyedError();
  error ??= life.errored;
  if (callback !== undefined && error !== null) onTick(life, () => callback(error));
  else if (callback !== undefined) $append(side.endCallbacks, callback);
  return life.stream;
}

end.accepts = (life, ...args) => {
  const { value } = separate(args);
  return (!$isUnknown(value) && (value ?? null) === null) || write.accepts(life, ...args);
};

function uncork(life) {
  if (life.write.corks === 0) return;
  life.write.corks--;
  if (life.write.current === undefined) writeQueued(life);
}

const needsDrain = (life) => life.write.needsDrain === true && !life.write.ending && !life.destroyed;
const isWritable = (life) => !life.write.ending && !life.destroyed && life.errored === null;

function addMethods(prototype) {
  $streams.publish(
    prototype,
    { write, end, uncork, cork: (life) => void life.write.corks++ },
    {
      writable: isWritable,
      writableEnded: (life) => life.write.ending,
      writableFinished: (life) => life.write.finished,
      writableLength: (life) => life.write.size,
      writableHighWaterMark: (life) => life.write.limit,
      writableObjectMode: (life) => life.write.objectMode,
      writableNeedDrain: needsDrain,
    },
  );
  prototype._write = () => {
    throw $nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED");
  };
}

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  $streams.begin(this, options, [addSide]);
}

$streams.extend(Writable, Stream);
addMethods(Writable.prototype);

return { $writable: { Writable, addSide, addMethods, isWritable } };

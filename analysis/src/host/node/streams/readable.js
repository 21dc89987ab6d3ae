// Readable streams. When each step runs, at once or on a tick, follows Node's observable behaviour.

const { Stream, onTick, fail } = $streams;

function addSide(life, options, isDuplex) {
  const objectMode = Boolean(options.objectMode || (isDuplex && options.readableObjectMode));
  life.read = {
    objectMode,
    limit: $streams.highWaterMark(options, isDuplex ? options.readableHighWaterMark : undefined, objectMode),
    decodes: options.encoding !== undefined,
    // Each is `{ value, size }`.
    buffer: [],
    size: 0,
    pipes: [],
    // Null until something decides.
    flowing: null,
    paused: undefined,
    // What is pushed from inside `_read`, or before the first one, is never emitted on the spot.
    insideRead: true,
    ended: false,
    endEmitted: false,
    onConstructed: () => life.read.wantsData && scheduleRefill(life),
  };
}

const hasListener = (life, type) => life.listeners.of(type).length > 0;
const isBroken = (life) => life.destroyed || life.errored !== null;

function announce(life) {
  const side = life.read;
  if (!isBroken(life) && (side.size > 0 || side.ended)) {
    life.stream.emit("readable");
    side.announced = false;
  }
  if (!side.flowing && !side.ended && side.size <= side.limit) side.wantsData = true;
  flow(life);
}

function scheduleAnnouncement(life) {
  life.read.wantsData = false;
  if (!life.read.announced) onTick(life, announce);
  life.read.announced = true;
}

function flow(life) {
  while (life.read.flowing && read(life, undefined, true) !== null);
}

function refill(life) {
  const side = life.read;
  let before = -1;
  while (side.size !== before && !side.reading && !side.ended) {
    if (side.size >= side.limit && !(side.flowing && side.size === 0)) break;
    before = side.size;
    read(life, 0);
  }
  side.refilling = false;
}

function scheduleRefill(life) {
  if (life.read.refilling || life.read.reading || !life.constructed) return;
  life.read.refilling = true;
  onTick(life, refill);
}

function scheduleEnd(life) {
  if (life.read.endEmitted) return;
  onTick(life, () => {
    if (life.errored !== null || life.closeEmitted || life.read.endEmitted || life.read.size > 0) return;
    life.read.endEmitted = true;
    life.stream.emit("end");
    $streams.closeIfDone(life);
  });
}

function pushEnd(life) {
  const side = life.read;
  side.reading = false;
  if (side.ended) return;
  side.ended = true;
  if (side.insideRead) return scheduleAnnouncement(life);
  side.wantsData = false;
  side.announced = true;
  announce(life);
}

function itemOf(side, value) {
  if (side.objectMode) return { value, size: 1 };
  const chunk = $chunks.from(value ?? "");
  const text = side.decodes ? chunk.toString() : undefined;
  if (text === undefined) return { value: chunk, size: chunk.length };
  return { value: text, size: $isUnknown(text) ? chunk.length : text.length };
}

function push(life, value) {
  const side = life.read;
  if (value === null) {
    pushEnd(life);
    return false;
  }
  const item = itemOf(side, value);
  if (item.size > 0 && side.ended) fail(life, $nodeError(Error, "ERR_STREAM_PUSH_AFTER_EOF"));
  if (item.size > 0 && isBroken(life)) return false;
  side.reading = false;
  if (item.size > 0 && side.flowing && !side.insideRead && side.size === 0 && side.hasDataListener) {
    side.blockedBy = [];
    life.stream.emit("data", item.value);
  } else if (item.size > 0) {
    $append(side.buffer, item);
    side.size += item.size;
    if (side.wantsData) scheduleAnnouncement(life);
  }
  scheduleRefill(life);
  return !side.ended && (side.size < side.limit || side.size === 0);
}

push.accepts = (life, value, encoding) =>
  (!$isUnknown(value) && (value ?? null) === null) ||
  (!$streams.isRepeated(life) && (life.read.objectMode || $chunks.isExact(value, encoding)));

// How much a read would take: one item from a flowing or object stream, and otherwise everything.
function available(side) {
  return side.size > 0 && (side.flowing || side.objectMode) ? side.buffer[0].size : side.size;
}

function take(side, size) {
  side.size -= size;
  side.blockedBy = [];
  if (size === side.buffer[0].size) return side.buffer.shift();
  const text = side.buffer.splice(0).reduce((all, item) => all + item.value, "");
  return { value: side.decodes ? text : new $chunks.Chunk(text, size) };
}

function askForMore(life) {
  const side = life.read;
  side.reading = side.insideRead = true;
  if (side.size === 0) side.wantsData = true;
  $streams.guard(
    () => life.stream._read(side.limit),
    (error) => fail(life, error),
  );
  side.insideRead = false;
}

// A size of 0 only fills the buffer. With `boxed`, the result is the item rather than its value.
function read(life, requested, boxed) {
  const side = life.read;
  const fills = requested === 0;
  life.busy = true;
  if (!fills) side.announced = false;
  const isFull = side.size >= Math.max(side.limit, 1);
  if (side.ended && side.size === 0) scheduleEnd(life);
  else if (fills && side.wantsData && (isFull || side.ended)) scheduleAnnouncement(life);
  else if (!fills || !side.ended) {
    let size = fills ? 0 : available(side);
    const isLow = side.wantsData || side.size === 0 || side.size - size < side.limit;
    if (isLow && !side.reading && !side.ended && !isBroken(life) && life.constructed) {
      askForMore(life);
      if (!side.reading && !fills) size = available(side);
    }
    const item = size > 0 ? take(side, size) : null;
    if ((item === null && side.size <= side.limit) || (side.size === 0 && !side.ended)) side.wantsData = true;
    if (side.size === 0 && side.ended && !fills && requested !== size) scheduleEnd(life);
    if (item === null) return null;
    if (!life.errorEmitted && !life.closeEmitted) life.stream.emit("data", item.value);
    return boxed ? item : item.value;
  }
  return null;
}

const readForUser = (life, size) => read(life, size, false);
readForUser.accepts = (life, size) => !$isUnknown(size) && (size === undefined || size === 0);

function resume(life) {
  const side = life.read;
  if (life.destroyed) return life.stream;
  if (!side.flowing) {
    side.flowing = !side.hasReadableListener;
    if (!side.resuming) onTick(life, startFlowing);
    side.resuming = true;
  }
  side.paused = false;
  return life.stream;
}

function startFlowing(life) {
  const side = life.read;
  if (!side.reading) read(life, 0);
  side.resuming = false;
  life.stream.emit("resume");
  flow(life);
  if (side.flowing && !side.reading) read(life, 0);
}

function pause(life) {
  if (life.destroyed) return life.stream;
  if (life.read.flowing !== false) {
    life.read.flowing = false;
    life.stream.emit("pause");
  }
  life.read.paused = true;
  return life.stream;
}

function setEncoding(life) {
  life.read.decodes = true;
  return life.stream;
}

setEncoding.accepts = ({ read: side }, encoding) => $chunks.isUtf8(encoding) && side.size === 0 && !side.objectMode;

function listenerAdded(life, type) {
  const side = life.read;
  if ($streams.lifeOf(life.stream).standIn !== undefined) return;
  if (type === "data") {
    side.hasDataListener = true;
    side.hasReadableListener ||= hasListener(life, "readable");
    if (side.flowing !== false) life.stream.resume();
  } else if (type === "readable" && !side.endEmitted && !side.hasReadableListener) {
    side.hasReadableListener = side.wantsData = true;
    side.flowing = side.announced = false;
    if (side.size > 0) scheduleAnnouncement(life);
    else if (!side.reading) onTick(life, () => read(life, 0));
  }
}

function listenerRemoved(life, type) {
  const side = life.read;
  if (type === "data" && !hasListener(life, "data")) side.hasDataListener = false;
  if (type !== "readable") return;
  onTick(life, () => {
    side.hasReadableListener = hasListener(life, "readable");
    if (side.paused === false && side.resuming) side.flowing = true;
    else if (side.hasDataListener) life.stream.resume();
    else if (!side.hasReadableListener) side.flowing = null;
  });
}

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  $streams.begin(this, options, [addSide]);
}

const pipe = (life, destination, options) => $pipes.pipe(life, destination, options);
pipe.accepts = (life, destination) => $listenersIn(destination)?.stream?.write !== undefined && isInSight(destination);

const isInSight = (stream) => $streams.lifeOf(stream).standIn === undefined;
const isReadable = (life) => !life.destroyed && !life.errorEmitted && !life.read.endEmitted;

$streams.extend(Readable, Stream);
$streams.publish(
  Readable.prototype,
  {
    push,
    read: readForUser,
    resume,
    pause,
    setEncoding,
    pipe,
    unpipe: (life, destination) => $pipes.unpipe(life, destination),
    isPaused: ({ read: side }) => side.paused === true || side.flowing === false,
  },
  {
    readable: isReadable,
    readableEnded: (life) => life.read.endEmitted,
    readableFlowing: (life) => life.read.flowing,
    readableLength: (life) => life.read.size,
    readableHighWaterMark: (life) => life.read.limit,
    readableObjectMode: (life) => life.read.objectMode,
  },
);
Readable.prototype._read = () => {
  throw $nodeError(Error, "ERR_METHOD_NOT_IMPLEMENTED");
};
Readable.prototype[Symbol.asyncIterator] = function () {
  return isInSight(this) ? $iterateStream($streams.lifeOf(this)) : $unknown("object");
};
Readable.prototype.toArray = async function (options) {
  if (options !== undefined || !isInSight(this)) return $unknownOf("stream").toArray(this, options);
  const items = [];
  for await (const item of this) $append(items, item);
  return items;
};
Readable.from = (iterable, options) => $streamFrom(iterable, options);

return { $readable: { Readable, addSide, listenerAdded, listenerRemoved, isReadable, read } };

// Streams from iterables and from the script's own file, and `for await` over a stream.

const { Readable } = $readable;

async function* $iterateStream(life) {
  const { stream } = life;
  let wake;
  // Undefined while it runs, and null once it has ended well.
  let outcome;
  const notify = () => {
    wake?.();
    wake = undefined;
  };
  life.busy = true;
  stream.on("readable", notify);
  $pipelines.watch(life, true, false, (error) => {
    outcome = error ?? null;
    notify();
  });
  try {
    while (outcome !== null || (life.read.size > 0 && !life.destroyed)) {
      const item = life.destroyed ? null : $readable.read(life, undefined, true);
      if (item !== null) yield item.value;
      else if (outcome === undefined) await new Promise((resolve) => (wake = resolve));
      else if (outcome !== null) throw outcome;
    }
  } finally {
    const isFinished = life.read.endEmitted && life.write?.finished !== false;
    $streams.fail(life, isFinished ? null : $abortError());
  }
}

async function closeIterator(iterator, error) {
  if (error !== null && typeof iterator.throw === "function") {
    const { value, done } = await iterator.throw(error);
    await value;
    if (done) return;
  }
  if (typeof iterator.return === "function") await (await iterator.return()).value;
}

function $streamFrom(iterable, options) {
  if ($isVague(iterable) || $isVague(options)) return $unknownOf("stream").from(iterable, options);
  if (typeof iterable === "string") {
    const read = () => {
      whole.push(iterable);
      whole.push(null);
    };
    const whole = new Readable({ objectMode: true, ...options, read: $plumbing(read) });
    return whole;
  }
  const isAsync = iterable?.[Symbol.asyncIterator] !== undefined;
  if (!isAsync && iterable?.[Symbol.iterator] === undefined) throw $nodeError(TypeError, "ERR_INVALID_ARG_TYPE");
  const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Readable({ objectMode: true, highWaterMark: 1, ...options });
  let pumping = false;
  const pump = async () => {
    pumping = true;
    try {
      let hasRoom = true;
      while (hasRoom) {
        const { value, done } = isAsync ? await iterator.next() : iterator.next();
        if (done) return void stream.push(null);
        const item = !isAsync && typeof value?.then === "function" ? await value : value;
        if (item === null) throw $nodeError(TypeError, "ERR_STREAM_NULL_VALUES");
        hasRoom = stream.push(item);
      }
      pumping = false;
    } catch (error) {
      stream.destroy(error);
    }
  };
  stream._read = $plumbing(() => pumping || pump());
  stream._destroy = $plumbing((error, done) => {
    const finish = (outcome) => process.nextTick(done, outcome);
    closeIterator(iterator, error).then(() => finish(error), finish);
  });
  const life = $streams.lifeOf(stream);
  life.source = iterator;
  if (life.standIn !== undefined) $escape(iterator, "job", "io");
  return stream;
}

// The file fits in one chunk.
function $streamOwnFile(size, encoding) {
  let left = size;
  let isReading = false;
  let closeFile;
  const stream = new Readable({
    encoding,
    construct: $plumbing((done) =>
      $task("io", () => {
        done();
        stream.emit("open", $unknown("number"));
        stream.emit("ready");
      }),
    ),
    read: $plumbing(() => {
      isReading = true;
      $task("io", () => {
        const chunk = left > 0 ? new $chunks.Chunk($unknown("string"), left) : null;
        left = 0;
        isReading = false;
        if (stream.destroyed) closeFile?.();
        else stream.push(chunk);
      });
    }),
    destroy: $plumbing((error, done) => {
      closeFile = () => $task("io", () => done(error));
      if (!isReading) closeFile();
    }),
  });
  stream.close = $plumbing((callback) => {
    if (callback !== undefined) $pipelines.finished([stream, callback]);
    stream.destroy();
  });
  return $partial(stream, "stream", "path fd flags mode start end pos bytesRead pending autoClose open");
}

return { $iterateStream, $streamFrom, $streamOwnFile };

// `finished` and `pipeline`. They are exact over modelled streams; with any other stage they are unseen code.

const { lifeOf, onTick } = $streams;

const prematureClose = () => $nodeError(Error, "ERR_STREAM_PREMATURE_CLOSE", "Premature close");

function isModelled(value) {
  return $listenersIn(value)?.stream !== undefined && lifeOf(value).standIn === undefined;
}

// Calls back once, when the chosen sides of a stream are done or it fails, and returns the way to stop watching.
function watch(life, readable, writable, callback) {
  const { stream, read, write } = life;
  const isSpent = (side, last) => life.errored === null && (side?.[last] || (side?.ended && side.size === 0));
  const done = { read: isSpent(read, "endEmitted"), write: isSpent(write, "finished") };
  let waitsForClose = !life.closed && readable === (read !== undefined) && writable === (write !== undefined);
  let called = false;
  const report = (...error) => {
    if (called) return;
    called = true;
    $call(callback, stream, ...error);
  };
  const onSideDone = (side) => () => {
    done[side] = true;
    waitsForClose &&= !life.destroyed;
    if (!waitsForClose && (!readable || done.read) && (!writable || done.write)) report();
  };
  const reportState = () => (life.errored === null ? report() : report(life.errored));
  const onClose = () => {
    const isReadCut = readable && !done.read && !isSpent(read, "endEmitted");
    const isWriteCut = writable && !done.write && !isSpent(write, "finished");
    if (life.errored === null && (isReadCut || isWriteCut)) report(prematureClose());
    else reportState();
  };
  const listeners = { end: onSideDone("read"), finish: onSideDone("write"), error: report, close: onClose };
  for (const type of Object.keys(listeners)) stream.on(type, listeners[type]);
  if (life.closed) onTick(life, onClose);
  else if (!waitsForClose && !readable && (done.write || !$writable.isWritable(life)) && write.owed === 0) {
    onTick(life, reportState);
  } else if (!waitsForClose && !writable && (done.read || !$readable.isReadable(life))) onTick(life, reportState);
  return () => {
    called = true;
    for (const type of Object.keys(listeners)) stream.removeListener(type, listeners[type]);
  };
}

function finished(args) {
  const [stream, callback] = args;
  if (args.length !== 2 || !isModelled(stream)) return $unknownOf("stream").finished(...args);
  const life = lifeOf(stream);
  return watch(life, life.read !== undefined, life.write !== undefined, $scheduled(callback));
}

// An error that only follows from another.
const isKnockOn = (error) => error.name === "AbortError" || error.code === "ERR_STREAM_PREMATURE_CLOSE";

function join(streams, callback) {
  const teardowns = [];
  const cleanups = [];
  let open = 2 * (streams.length - 1);
  let failure;
  const note = (error, isLast) => {
    if (error && (failure === undefined || isKnockOn(failure))) failure = error;
    if (failure === undefined && !isLast) return;
    for (const teardown of teardowns.splice(0)) teardown();
    if (!isLast) return;
    if (failure === undefined) for (const cleanup of cleanups) cleanup();
    process.nextTick(callback, failure, undefined);
  };
  const onSideDone = (error) => note(error, --open === 0);
  streams.forEach((stream, position) => {
    const life = lifeOf(stream);
    const isLast = position === streams.length - 1;
    const stops = [];
    let isOver = false;
    life.busy = true;
    stream.on("close", () => (isOver = true));
    $append(
      stops,
      watch(life, !isLast, position > 0, (error) => (isOver = !error)),
    );
    $append(teardowns, () => isOver || $streams.fail(life, failure ?? $nodeError(Error, "ERR_STREAM_DESTROYED")));
    const onError = (error) => isKnockOn(error) || note(error, false);
    stream.on("error", onError);
    $append(stops, () => stream.removeListener("error", onError));
    if (position > 0) $append(stops, link(lifeOf(streams[position - 1]), life, note, onSideDone));
    if (isLast && life.read !== undefined) cleanups.push(...stops);
  });
  return streams.at(-1);
}

function link(from, to, note, onSideDone) {
  let ended = false;
  to.stream.on("close", () => ended || note(prematureClose(), false));
  from.stream.pipe(to.stream, { end: false });
  from.stream.once("end", () => {
    ended = true;
    to.stream.end();
  });
  watch(from, true, false, (error) => {
    const isStillDraining = error?.code === "ERR_STREAM_PREMATURE_CLOSE" && from.read.ended && from.errored === null;
    if (isStillDraining) from.stream.once("end", onSideDone).once("error", onSideDone);
    else onSideDone(error);
  });
  return watch(to, false, true, onSideDone);
}

function canJoin(streams) {
  const fits = (stream, position) => {
    const { read, write, destroyed } = lifeOf(stream);
    const canGive = position === streams.length - 1 || read?.endEmitted === false;
    return !destroyed && canGive && (position === 0 || write !== undefined);
  };
  return !$isVague(streams) && streams.length > 1 && streams.every(isModelled) && streams.every(fits);
}

function pipeline(args) {
  const streams = args.slice(0, -1);
  return canJoin(streams) ? join(streams, $scheduled(args.at(-1))) : $unknownOf("stream").pipeline(...args);
}

const settle = (resolve, reject) => (error) => (error ? reject(error) : resolve());

function pipelinePromise(streams) {
  if (!canJoin(streams)) return Promise.resolve($unknownOf("stream").join(...streams));
  return new Promise((resolve, reject) => join(streams, settle(resolve, reject)));
}

function finishedPromise(stream, options) {
  if (options !== undefined || !isModelled(stream)) return Promise.resolve($unknownOf("stream").join(stream, options));
  lifeOf(stream).busy = true;
  return new Promise((resolve, reject) => finished([stream, settle(resolve, reject)]));
}

return { $pipelines: { watch, finished, pipeline, pipelinePromise, finishedPromise } };

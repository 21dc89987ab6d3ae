// `events.once` and `events.on`, over an EventEmitter or an EventTarget.

// Listens for each event in `handlers`, a list of `[source, type, listener]`, and returns the way to stop.
function subscribe(handlers) {
  const isEmitter = (source) => typeof source.on === "function";
  for (const [source, type, listener] of handlers) {
    source[isEmitter(source) ? "on" : "addEventListener"](type, listener);
  }
  return () => {
    for (const [source, type, listener] of handlers) {
      source[isEmitter(source) ? "removeListener" : "removeEventListener"](type, listener);
    }
  };
}

function failures(emitter, type, signal, fail) {
  const handlers = [];
  if (type !== "error" && typeof emitter.on === "function") $append(handlers, [emitter, "error", fail]);
  if (signal !== undefined) $append(handlers, [signal, "abort", () => fail($abortError(signal))]);
  return handlers;
}

// Whether the event comes from, or may come from, code that is not simulated here.
function isOutOfSight(emitter) {
  return $isUnknown(emitter) || $listenersIn(emitter)?.standIn !== undefined;
}

function waitFor(emitter, type, signal) {
  const { promise, resolve, reject } = $capability(Promise);
  const finish = (settle, value) => {
    stop();
    settle(value);
  };
  // An error that unseen code emits counts, like its other failures, only where the program would see it.
  function fail(error) {
    const reason = $isUnknown(this) ? $riskRejection(promise) : error;
    if (!$isUnknown(this) || reason !== undefined) finish(reject, reason);
  }
  const succeed = (...args) => finish(resolve, args);
  const stop = subscribe([[emitter, type, succeed], ...failures(emitter, type, signal, fail)]);
  return promise;
}

// Being an async function is what makes it cost more than a microtask.
async function waitUnlessAborted(emitter, type, signal) {
  if (signal?.aborted) throw $abortError(signal);
  return waitFor(emitter, type, signal);
}

function $nextEvent(emitter, type, options) {
  if (isOutOfSight(emitter)) return Promise.resolve($unknown());
  return $nodeVersion === 10 ? waitFor(emitter, type) : waitUnlessAborted(emitter, type, options?.signal);
}

function $eachEvent(emitter, type, options) {
  if (isOutOfSight(emitter)) return $unknown("object");
  if (options?.highWaterMark !== undefined) $unsupported("events.on with highWaterMark");
  const signal = options?.signal;
  if (signal?.aborted) throw $abortError(signal);
  const buffered = [];
  const waiting = [];
  let failure;
  let closed = false;
  // An event that stands for many has come, so any number of others may be buffered.
  let mayHaveMore = false;
  const close = () => {
    stop();
    closed = true;
    while (waiting.length > 0) waiting.shift().resolve({ value: undefined, done: true });
    return Promise.resolve({ value: undefined, done: true });
  };
  const receive = (...value) => {
    mayHaveMore ||= $inMany();
    if (waiting.length > 0) waiting.shift().resolve({ value, done: false });
    else $append(buffered, value);
  };
  const fail = (error) => {
    if (waiting.length > 0) waiting.shift().reject(error);
    else failure = { error };
    close();
  };
  const endings = (options?.close ?? []).map((ending) => [emitter, ending, close]);
  const stop = subscribe([[emitter, type, receive], ...failures(emitter, type, signal, fail), ...endings]);
  return {
    next() {
      if (buffered.length > 0) return Promise.resolve({ value: buffered.shift(), done: false });
      if (mayHaveMore && $choose(2) === 1) return Promise.resolve({ value: $unknown("object"), done: false });
      if (failure !== undefined) {
        const { error } = failure;
        failure = undefined;
        return Promise.reject(error);
      }
      return closed ? close() : new Promise((resolve, reject) => $append(waiting, { resolve, reject }));
    },
    return: close,
    throw: fail,
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

return { $nextEvent, $eachEvent };

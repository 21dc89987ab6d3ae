// `timers` and `timers/promises`.

function invalid(delay, options) {
  const isWrong = (value, type) => !$isUnknown(value) && value !== undefined && typeof value !== type;
  const wrong = isWrong(delay, "number") || isWrong(options, "object") || isWrong(options?.ref, "boolean");
  return wrong || options === null ? $nodeError(TypeError, "ERR_INVALID_ARG_TYPE") : undefined;
}

// `start(resolve)` sets a timer and returns its handle.
function wait(delay, options, start) {
  const signal = options?.signal;
  const error = invalid(delay, options) ?? (signal?.aborted ? $abortError(signal) : undefined);
  if (error !== undefined) return Promise.reject(error);
  const { promise, resolve, reject } = $capability(Promise);
  const handle = start(resolve);
  if (options?.ref === false) handle.unref();
  if (signal === undefined) return promise;
  const cancel = () => {
    $clearTimer(handle);
    reject($abortError(signal));
  };
  signal.addEventListener("abort", cancel);
  // Node shields its clean-up from patched promises, which costs a promise on each side of the `finally`.
  const follow = (source) => new Promise((fulfil, fail) => source.then(fulfil, fail));
  return follow(follow(promise).finally(() => signal.removeEventListener("abort", cancel)));
}

function sleep(delay, value, options) {
  return wait(delay, options, (resolve) => $setTimeout(resolve, delay, value));
}

function nextTurn(value, options) {
  return wait(undefined, options, (resolve) => $setImmediate(resolve, value));
}

async function* repeat(delay, value, options) {
  const signal = options?.signal;
  const error = invalid(delay, options) ?? (signal?.aborted ? $abortError(signal) : undefined);
  if (error !== undefined) throw error;
  let owed = 0;
  let wake;
  const interval = $setInterval(() => {
    owed++;
    wake?.();
    wake = undefined;
  }, delay);
  if (options?.ref === false) interval.unref();
  const cancel = () => {
    $clearTimer(interval);
    wake?.(Promise.reject($abortError(signal)));
    wake = undefined;
  };
  signal?.addEventListener("abort", cancel);
  try {
    while (!signal?.aborted) {
      if (owed === 0) await new Promise((resolve) => (wake = resolve));
      for (; owed > 0; owed--) yield value;
    }
    throw $abortError(signal);
  } finally {
    $clearTimer(interval);
    signal?.removeEventListener("abort", cancel);
  }
}

const scheduler = { wait: (delay, options) => sleep(delay, undefined, options), yield: () => nextTurn() };
const promises = $partial({ setTimeout: sleep, setImmediate: nextTurn, setInterval: repeat, scheduler }, "timers");
const timers = { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate, promises };

return { timers: $partial(timers, "timers"), "timers/promises": promises, $timerPromises: promises };

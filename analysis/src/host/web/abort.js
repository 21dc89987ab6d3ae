const { EventTarget, atOnce, defineHandlers, dispatch, drainingBetween, escapeTarget, hostEvent, targetState } =
  $events;

const PERMIT = {};
let stateOf;

class AbortSignal extends EventTarget {
  #state = { status: $userData(), algorithms: [], dependents: [] };

  constructor(permit) {
    if (permit !== PERMIT) throw $typeError();
    super();
    this.#state.status.aborted = false;
    this.#state.status.reason = undefined;
  }

  static {
    stateOf = (signal) => (!$isUnknown(signal) && #state in signal ? signal.#state : undefined);
  }

  static abort(reason) {
    const signal = new AbortSignal(PERMIT);
    atOnce(abort(signal, reason));
    return signal;
  }

  static timeout(delay) {
    const signal = new AbortSignal(PERMIT);
    const message = $inBrowser() ? "signal timed out" : "The operation was aborted due to timeout";
    const expire = () => {
      const steps = abort(signal, $domException("TimeoutError", message));
      if ($inBrowser()) drainingBetween("timer", steps);
      else atOnce(steps);
    };
    const timer = $setTimeout(expire, delay);
    if (!$inBrowser()) timer.unref();
    return signal;
  }

  static any(sources) {
    const signal = new AbortSignal(PERMIT);
    for (const source of sources) {
      if (!stateOf(source)) loseControl(signal);
      else if (source.aborted) return AbortSignal.abort(source.reason);
      else $append(stateOf(source).dependents, signal);
    }
    return signal;
  }

  get aborted() {
    return this.#state.status.aborted;
  }

  get reason() {
    return this.#state.status.reason;
  }

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  // Holding a signal gives no power to abort it.
  [$onEscape]() {}
}
defineHandlers(AbortSignal.prototype, ["abort"]);

function loseControl(signal) {
  $escape(stateOf(signal).status, "any");
  escapeTarget(targetState(signal));
  for (const dependent of stateOf(signal).dependents) loseControl(dependent);
}

function* abort(signal, given) {
  const message = $inBrowser() ? "signal is aborted without reason" : "This operation was aborted";
  const reason = $identical(given, undefined) ? $domException("AbortError", message) : given;
  const aborted = [];
  const mark = (each) => {
    const { status, dependents } = stateOf(each);
    if (status.aborted) return;
    status.aborted = true;
    status.reason = reason;
    $append(aborted, each);
    for (const dependent of dependents) mark(dependent);
  };
  mark(signal);
  for (const each of aborted) {
    for (const algorithm of stateOf(each).algorithms) algorithm(reason);
    yield* dispatch(targetState(each), hostEvent("abort"));
  }
}

class AbortController {
  #signal = new AbortSignal(PERMIT);

  get signal() {
    return this.#signal;
  }

  abort(reason) {
    atOnce(abort(this.#signal, reason));
  }

  [$onEscape]() {
    loseControl(this.#signal);
  }
}

return {
  AbortController,
  AbortSignal,
  // Runs `algorithm(reason)` just before the `abort` event.
  $whenAborted(signal, algorithm) {
    const state = stateOf(signal);
    if (state) $append(state.algorithms, algorithm);
  },
};

// Events and their dispatch. A dispatch is a generator that yields after each listener: a script runs it through at
// once, while the host lets the microtasks drain at each yield.

const [NONE, CAPTURING, AT_TARGET, BUBBLING] = [0, 1, 2, 3];

let eventState;
let targetState;

class Event {
  #state;

  constructor(type, options) {
    if (type === undefined) throw $typeError();
    this.#state = {
      type: `${type}`,
      bubbles: !!options?.bubbles,
      cancelable: !!options?.cancelable,
      trusted: false,
      target: null,
      currentTarget: null,
      phase: NONE,
      prevented: false,
      passive: false,
      stopped: false,
      stoppedAtOnce: false,
    };
  }

  static {
    eventState = (event) =>
      !$isUnknown(event) && typeof event === "object" && event !== null && #state in event ? event.#state : undefined;
  }

  get type() {
    return this.#state.type;
  }

  get bubbles() {
    return this.#state.bubbles;
  }

  get cancelable() {
    return this.#state.cancelable;
  }

  get isTrusted() {
    return this.#state.trusted;
  }

  get target() {
    return this.#state.target;
  }

  get srcElement() {
    return this.#state.target;
  }

  get currentTarget() {
    return this.#state.currentTarget;
  }

  get eventPhase() {
    return this.#state.phase;
  }

  get defaultPrevented() {
    return this.#state.prevented;
  }

  get returnValue() {
    return !this.#state.prevented;
  }

  // Node's is read-only.
  set returnValue(proceeds) {
    if (!proceeds && $inBrowser()) this.preventDefault();
  }

  set cancelBubble(stops) {
    if (stops) this.stopPropagation();
  }

  get cancelBubble() {
    return this.#state.stopped;
  }

  initEvent(type, bubbles, cancelable) {
    if (this.#state.phase !== NONE) return;
    Object.assign(this.#state, { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable, prevented: false });
  }

  preventDefault() {
    if (!this.#state.passive) this.#state.prevented = this.#state.cancelable;
  }

  stopPropagation() {
    this.#state.stopped = true;
  }

  stopImmediatePropagation() {
    this.#state.stopped = this.#state.stoppedAtOnce = true;
  }
}
Event.NONE = NONE;
Event.CAPTURING_PHASE = CAPTURING;
Event.AT_TARGET = AT_TARGET;
Event.BUBBLING_PHASE = BUBBLING;
$partial(Event.prototype, "Event", "composed composedPath timeStamp NONE CAPTURING_PHASE AT_TARGET BUBBLING_PHASE");

// An event of some kind that has fields of its own.
class HostEvent extends Event {}
$partial(HostEvent.prototype, "Event");

class CustomEvent extends Event {
  constructor(type, options) {
    super(type, options);
    this.detail = options?.detail ?? null;
  }

  initCustomEvent(type, bubbles, cancelable, detail = null) {
    this.initEvent(type, bubbles, cancelable);
    this.detail = detail;
  }
}

// `owner` may have `listening(state, listener)`, `ancestors(state, type)`, `click(state, event)` and `escaped(state)`.
const newTargetState = (target, owner) => ({ target, owner, listeners: [], escaped: false });

const captures = (options) => (typeof options === "object" ? !!options?.capture : !!options);

function release({ callback, type }) {
  $escape(callback, "any", "event", $isUnknown(type) ? undefined : `${type} listener`);
}

function find(state, wanted) {
  for (const listener of state.listeners) if (wanted(listener)) return listener;
  return undefined;
}

function remove(state, listener) {
  listener.removed = true;
  const kept = [];
  for (const other of state.listeners) if (other !== listener) $append(kept, other);
  state.listeners = kept;
}

function announce(state, listener) {
  $scheduled(listener.callback);
  if (state.escaped) release(listener);
  else state.owner?.listening?.(state, listener);
}

const findAdded = (state, type, callback, capture) =>
  find(state, (it) => !it.isHandler && $identical(it.callback, callback) && it.type === type && it.capture === capture);

function listen(state, type, callback, options) {
  if (!$isUnknown(callback) && (callback === null || callback === undefined)) return;
  if (!$isUnknown(callback) && Object(callback) !== callback) throw $typeError();
  if ($isUnknown(type) || $isUnknown(options)) return $escape(callback, "task", "event");
  const capture = captures(options);
  const { once, passive, signal } = typeof options === "object" && options !== null ? options : {};
  if (findAdded(state, `${type}`, callback, capture) || (signal && !$isUnknown(signal) && signal.aborted)) return;
  const listener = { type: `${type}`, callback, capture, once, passive, signal, isHandler: false, removed: false };
  $append(state.listeners, listener);
  if (signal) $whenAborted(signal, () => remove(state, listener));
  announce(state, listener);
}

function unlisten(state, type, callback, options) {
  const listener = $isUnknown(type) ? undefined : findAdded(state, `${type}`, callback, captures(options));
  if (listener) remove(state, listener);
}

const handlerOf = (state, type) => find(state, (listener) => listener.isHandler && listener.type === type);

// An `on…` property keeps its place among the listeners when it is assigned again.
function placeOfHandler(state, type) {
  let listener = handlerOf(state, type);
  if (!listener) $append(state.listeners, (listener = { type, capture: false, isHandler: true, removed: false }));
  return listener;
}

function setHandler(state, type, callback) {
  const listener = placeOfHandler(state, type);
  if (!$isUnknown(callback) && typeof callback !== "function") return remove(state, listener);
  listener.callback = callback;
  announce(state, listener);
}

function defineHandlers(prototype, types) {
  for (const type of types) {
    Object.defineProperty(prototype, `on${type}`, {
      configurable: true,
      get() {
        return handlerOf(targetState(this), type)?.callback ?? null;
      },
      set(callback) {
        setHandler(targetState(this), type, callback);
      },
    });
  }
}

function report(error) {
  if ($inBrowser()) return $reportError(error);
  process.nextTick(() => {
    throw error;
  });
}

function callListener({ callback, isHandler }, target, event) {
  const status = eventState(event);
  const outerEvent = $inBrowser() && $window.swapEvent(event);
  try {
    if (!$isUnknown(callback) && typeof callback !== "function") return void callback.handleEvent(event);
    const args = (isHandler && status.handlerArguments) || [event];
    const result = $call(callback, target, ...args);
    // Node treats a listener's rejection as a throw.
    if (!$inBrowser() && !$isUnknown(result) && result instanceof Promise) result.then(undefined, report);
    if (isHandler && $identical(result, false) && status.cancelable === true) status.prevented = true;
  } catch (error) {
    report(error);
  } finally {
    if ($inBrowser()) $window.swapEvent(outerEvent);
  }
}

function* visit(state, event, phase, capture) {
  const status = eventState(event);
  const listeners = state.listeners;
  // A browser copies the list. Node walks the live one, but looks ahead before each call.
  for (let index = 0, end = listeners.length; index < end && !status.stoppedAtOnce; index++) {
    const listener = listeners[index];
    if (listener.removed || listener.type !== status.type || (capture !== undefined && listener.capture !== capture))
      continue;
    if (status.skips?.(listener)) continue;
    if (listener.once) remove(state, listener);
    status.currentTarget = state.target;
    status.phase = phase;
    status.passive = !!listener.passive;
    callListener(listener, state.target, event);
    yield;
  }
}

function* visitInNode(state, event) {
  const status = eventState(event);
  const done = [];
  const following = () => find(state, (listener) => listener.type === status.type && !done.includes(listener));
  for (let listener = following(); listener;) {
    $append(done, listener);
    const isLast = !following();
    yield* visit({ ...state, listeners: [listener] }, event, AT_TARGET);
    if (listener.once) remove(state, listener);
    listener = isLast ? undefined : following();
  }
}

// `ancestors` runs from the parent outwards.
function* dispatch(state, event, ancestors = state.owner?.ancestors?.(state, eventState(event).type) ?? []) {
  const status = eventState(event);
  status.target = status.origin ?? state.target;
  if ($inBrowser()) {
    for (let index = ancestors.length - 1; index >= 0 && !status.stopped; index--) {
      yield* visit(ancestors[index], event, CAPTURING, true);
    }
    const phase = status.origin ? $unknown("number") : AT_TARGET;
    if (!status.stopped) yield* visit(state, event, phase, true);
    if (!status.stopped) yield* visit(state, event, phase, false);
    for (const ancestor of ancestors) {
      if (!status.stopped && find(ancestor, (it) => it.type === status.type) && status.bubbles) {
        yield* visit(ancestor, event, BUBBLING, false);
      }
    }
  } else {
    yield* visitInNode(state, event);
  }
  status.currentTarget = null;
  status.phase = NONE;
  status.stopped = status.stoppedAtOnce = status.passive = false;
}

function atOnce(steps) {
  while (!steps.next().done);
}

function drainingBetween(queue, steps) {
  const step = () => {
    if (!steps.next().done) $followUp(queue, step);
  };
  step();
}

function dispatchFromScript(state, event) {
  const status = eventState(event);
  if (!status && !$isUnknown(event)) throw $typeError();
  if (!status || $isUnknown(status.type)) {
    for (const each of [state, ...(state.owner?.ancestors?.(state) ?? [])]) each.listeners.forEach(release);
    return $unknown("boolean");
  }
  if (status.phase !== NONE) throw $inBrowser() ? $domException("InvalidStateError") : $unknown("object");
  status.trusted = false;
  if (status.isFromMouse && status.type === "click" && state.owner?.click) state.owner.click(state, event);
  else atOnce(dispatch(state, event));
  return !status.prevented;
}

// Unseen code can now dispatch anything at the target.
function escapeTarget(state) {
  if (state.owner?.escaped) return state.owner.escaped(state);
  state.escaped = true;
  for (const listener of state.listeners) release(listener);
}

class EventTarget {
  #state = newTargetState(this, undefined);

  static {
    targetState = (target) =>
      $identical(target, globalThis) || $identical(target, undefined) ? $window.state : target.#state;
  }

  addEventListener(type, callback, options) {
    listen(targetState(this), type, callback, options);
  }

  removeEventListener(type, callback, options) {
    unlisten(targetState(this), type, callback, options);
  }

  dispatchEvent(event) {
    return dispatchFromScript(targetState(this), event);
  }

  [$onEscape]() {
    escapeTarget(this.#state);
  }
}

function hostEvent(type, options, fields) {
  const event = new HostEvent(type, options);
  eventState(event).trusted = true;
  for (const key in fields) event[key] = fields[key];
  return event;
}

return {
  Event,
  CustomEvent,
  EventTarget,
  $events: {
    CustomEvent,
    Event,
    EventTarget,
    HostEvent,
    atOnce,
    callListener,
    defineHandlers,
    dispatch,
    drainingBetween,
    escapeTarget,
    eventState,
    find,
    hostEvent,
    newTargetState,
    placeOfHandler,
    report,
    setHandler,
    targetState,
  },
};

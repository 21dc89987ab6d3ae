// EventEmitter. It is a plain function, as programs call it on objects of their own and copy its methods.

const errorMonitor = Symbol("events.errorMonitor");
const captureRejectionSymbol = Symbol.for("nodejs.rejection");

function EventEmitter(options) {
  const inherited = $isUnknown(this) ? undefined : $listenersIn(Object.getPrototypeOf(this));
  if ($listenersIn(this) === inherited) $giveListeners(this);
  const captures = (!$isVague(options) && options?.captureRejections) || EventEmitter.captureRejections;
  if (captures) $listenersOf(this).capturesRejections = true;
}

function captureRejection(emitter, listeners, result, type, args) {
  if (typeof result?.then !== "function") return;
  const report = (error) => {
    const handler = emitter[captureRejectionSymbol];
    if (typeof handler === "function") return $call(handler, emitter, error, type, ...args);
    listeners.capturesRejections = false;
    emitter.emit("error", error);
    listeners.capturesRejections = true;
  };
  result.then(undefined, (error) => process.nextTick(report, error));
}

function add(emitter, type, listener, once, first) {
  $requireFunction(listener);
  const listeners = $listenersOf(emitter);
  if (listeners.of("newListener").length > 0) emitter.emit("newListener", type, listener);
  listeners.add(type, listener, once, first);
  if (listeners.exceeds(type, EventEmitter.defaultMaxListeners)) {
    process.emitWarning($unknown("string"), "MaxListenersExceededWarning");
  }
  noteAdded(emitter, listeners, type, listener);
  return emitter;
}

function noteAdded(emitter, listeners, type, listener) {
  if (emitter === process) $watchProcess(type, listener);
  else if (listeners.stream?.read !== undefined) $readable.listenerAdded(listeners.stream, type);
}

function remove(emitter, type, listener, matches) {
  const listeners = $listenersOf(emitter);
  const removed = listeners.remove(type, matches);
  if (removed && listeners.of("removeListener").length > 0) emitter.emit("removeListener", type, listener);
  if (listeners.stream?.read !== undefined) $readable.listenerRemoved(listeners.stream, type);
  return emitter;
}

function on(type, listener) {
  return add(this, type, listener, false, false);
}

function off(type, listener) {
  $requireFunction(listener);
  const matches = ({ listener: each }) => each === listener || (!$isVague(each) && each.listener === listener);
  return remove(this, type, listener, matches);
}

// A subclass's own `on` and `removeListener` hear of one-time listeners too.
function addOnce(emitter, type, listener, first) {
  const method = first ? "prependListener" : "on";
  const isOverridden = (name) => emitter[name] !== EventEmitter.prototype[name];
  const isPlain = $isUnknown(emitter) || (!isOverridden(method) && !isOverridden("removeListener"));
  if (isPlain) return add(emitter, type, listener, true, first);
  let fired = false;
  const wrapper = (...args) => {
    if (fired) return undefined;
    fired = true;
    emitter.removeListener(type, wrapper);
    return $call(listener, emitter, ...args);
  };
  wrapper.listener = listener;
  emitter[method](type, wrapper);
  return emitter;
}

function emit(type, ...args) {
  const listeners = $listenersOf(this);
  if ($isUnknown(type)) listeners.share("any");
  const list = $isUnknown(type) ? [] : listeners.of(type);
  const count = list.length;
  if (!$isUnknown(type) && type === "error") {
    if (listeners.of(errorMonitor).length > 0) this.emit(errorMonitor, ...args);
    if (count === 0 && listeners.sharing === undefined) {
      throw $isUnknown(args[0]) || args[0] instanceof Error ? args[0] : $nodeError(Error, "ERR_UNHANDLED_ERROR");
    }
  }
  // Listeners that are out of sight get the arguments too.
  if (listeners.standIn !== undefined) listeners.standIn.emit(type, ...args);
  else if (listeners.sharing !== undefined) $unknown()(...args);
  for (let position = 0; position < count; position++) {
    const entry = list[position];
    if (entry.fired || !listeners.holds(entry)) continue;
    if (entry.once) {
      entry.fired = true;
      remove(this, type, entry.listener, (other) => other === entry);
    }
    const result = $call(entry.listener, this, ...args);
    if (listeners.capturesRejections) captureRejection(this, listeners, result, type, args);
  }
  return listeners.sharing === undefined ? count > 0 : $unknown("boolean");
}

function removeAllListeners(...args) {
  const [type] = args;
  const listeners = $listenersOf(this);
  const clear = (each) => {
    const list = listeners.of(each);
    for (let position = list.length - 1; position >= 0; position--) {
      remove(this, each, list[position].listener, (entry) => entry === list[position]);
    }
  };
  if ($isUnknown(type)) listeners.share("any");
  else if (args.length > 0) clear(type);
  else {
    for (const each of listeners.types) if (each !== "removeListener") clear(each);
    clear("removeListener");
  }
  return this;
}

// The functions that listen for a type, or an unknown where that is not settled here.
function functionsOf(type) {
  const listeners = $listenersOf(this);
  if (listeners.sharing !== undefined || $isUnknown(type)) return $unknown("object");
  return listeners.of(type).map((entry) => entry.listener);
}

Object.assign(EventEmitter.prototype, {
  on,
  addListener: on,
  off,
  removeListener: off,
  emit,
  removeAllListeners,
  listeners: functionsOf,
  once(type, listener) {
    return addOnce(this, type, listener, false);
  },
  prependListener(type, listener) {
    return add(this, type, listener, false, true);
  },
  prependOnceListener(type, listener) {
    return addOnce(this, type, listener, true);
  },
  rawListeners(type) {
    const hasWrappers =
      !$isUnknown(type) &&
      $listenersOf(this)
        .of(type)
        .some((entry) => entry.once);
    return hasWrappers ? $unsupported("rawListeners") : $call(functionsOf, this, type);
  },
  listenerCount(type, listener) {
    const functions = $call(functionsOf, this, type);
    return listener === undefined ? functions.length : functions.filter((each) => each === listener).length;
  },
  eventNames() {
    const listeners = $listenersOf(this);
    return listeners.sharing === undefined && listeners.stream === undefined ? listeners.types : $unknown("object");
  },
  setMaxListeners(limit) {
    $listenersOf(this).limit = limit;
    return this;
  },
  getMaxListeners() {
    return $listenersOf(this).limit ?? EventEmitter.defaultMaxListeners;
  },
});

Object.assign(EventEmitter, {
  EventEmitter,
  errorMonitor,
  captureRejectionSymbol,
  captureRejections: false,
  defaultMaxListeners: 10,
  once: (emitter, type, options) => $nextEvent(emitter, type, options),
  on: $nodeVersion === 10 ? undefined : (emitter, type, options) => $eachEvent(emitter, type, options),
  listenerCount: (emitter, type) => emitter.listenerCount(type),
});

return { events: $partial(EventEmitter, "events"), $EventEmitter: EventEmitter };

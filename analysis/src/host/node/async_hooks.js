// AsyncLocalStorage. Each job inherits a frame: a list of the storages that hold a value, innermost first.

function runIn(frame, callback, thisArg, args) {
  const outer = $store();
  $setStore(frame);
  try {
    return $call(callback, thisArg, ...args);
  } finally {
    $setStore(outer);
  }
}

function bindTo(frame, callback) {
  return function (...args) {
    return runIn(frame, callback, this, args);
  };
}

class AsyncLocalStorage {
  #defaultValue;

  constructor(options) {
    this.#defaultValue = options?.defaultValue;
  }

  static bind(callback) {
    return bindTo($store(), callback);
  }

  static snapshot() {
    return bindTo($store(), (callback, ...args) => callback(...args));
  }

  #frameWith(value) {
    return { storage: this, value, outer: $store() };
  }

  run(value, callback, ...args) {
    return runIn(this.#frameWith(value), callback, null, args);
  }

  exit(callback, ...args) {
    return this.run(undefined, callback, ...args);
  }

  enterWith(value) {
    $setStore(this.#frameWith(value));
  }

  disable() {
    $unsupported("AsyncLocalStorage.disable");
  }

  getStore() {
    for (let frame = $store(); frame !== undefined; frame = frame.outer) {
      if (frame.storage === this) return frame.value;
      // Unseen code made the call, under stores of its own choosing.
      if (frame.storage === undefined) return $unknown();
    }
    // Whoever called this timeline's function may have set one.
    return $isInherited(this) ? $unknown() : this.#defaultValue;
  }
}

class AsyncResource {
  #frame = $store();

  static bind(callback) {
    return bindTo($store(), callback);
  }

  bind(callback) {
    return bindTo(this.#frame, callback);
  }

  runInAsyncScope(callback, thisArg, ...args) {
    return runIn(this.#frame, callback, thisArg, args);
  }

  emitDestroy() {
    return this;
  }
}

$partial(AsyncLocalStorage.prototype, "async_hooks");
$partial(AsyncResource.prototype, "async_hooks");

return { async_hooks: $partial({ AsyncLocalStorage, AsyncResource }, "async_hooks") };

// Which effects read which state. The values themselves are the program's data, and can become unknown.

const { isTwo, mayBeTwo, maybeFlush } = $vueScheduler;

const KEYS = Symbol("keys");
const MOST_LEVELS = 7;

const state = {
  effect: undefined,
  component: undefined,
  // Components whose templates are not followed exactly.
  unsure: [],
  // The user or unseen code can now change any state.
  shared: false,
  componentsMade: 0,
  // While one change is made in several steps, the synchronous watchers that wait for its end.
  batch: undefined,
};

// `holder` is the source and key under which it was first read.
const newSource = (raw, holder) => ({ raw, proxy: undefined, readers: { __proto__: null }, holder });

function track(source, key) {
  if (!state.effect || state.batch) return;
  const readers = (source.readers[key] ??= []);
  if (readers.includes(state.effect)) return;
  $append(readers, state.effect);
  $append(state.effect.reads, readers);
}

function forget(effect) {
  for (const readers of effect.reads) readers.splice(readers.indexOf(effect), 1);
  effect.reads = [];
  effect.derived = [];
  effect.isDirty = false;
}

// Version 3 first brings computed values up to date, and leaves the effect alone if none has changed.
function isDue(effect) {
  const hasChanged = ({ computed, seen }) => {
    const change = differs(
      withEffect(undefined, () => computed.value),
      seen,
    );
    return $isUnknown(change) || change;
  };
  return effect.isDirty || effect.derived.length === 0 || isTwo() || effect.derived.some(hasChanged);
}

const newEffect = (notify) => ({ notify, reads: [], derived: [], isDirty: true });

function withEffect(effect, run) {
  const outer = state.effect;
  if (effect) forget(effect);
  state.effect = effect;
  try {
    return run();
  } finally {
    state.effect = outer;
  }
}

// What a change reads along the way is not tracked.
function asOneChange(change) {
  if (state.batch) return change();
  const waiting = (state.batch = []);
  try {
    return change();
  } finally {
    state.batch = undefined;
    for (const run of waiting) run();
  }
}

function afterChange(run) {
  if (!state.batch) run();
  else if (!state.batch.includes(run)) $append(state.batch, run);
}

const readersOf = (source, key) => source.readers[key] ?? [];

function notify(source, key, isDirect = true) {
  for (const effect of [...readersOf(source, key)]) {
    if (effect === state.effect) continue;
    effect.isDirty ||= isDirect;
    effect.notify();
  }
}

// `isChange` may be unknown, which forks only if something depends on it.
function trigger(source, key, isChange = true) {
  const unsure = state.unsure.filter((component) => component.mayRender(source, key));
  if (readersOf(source, key).length === 0 && unsure.length === 0) {
    if (!$identical(isChange, false) && $isResumed() && state.unsure.length === 0) maybeFlush();
    return;
  }
  if (!(($isUnknown(isChange) && $isCounting()) || isChange)) return;
  notify(source, key);
  for (const component of unsure) component.perhapsRender();
}

// In version 2, whoever read an object depends on its shape too.
function triggerHolder({ holder }) {
  if (holder) trigger(holder.source, holder.key);
}

function differs(a, b) {
  if ($isUnknown(a) || $isUnknown(b)) return $unknown("boolean");
  return !$identical(a, b) && !Object.is(a, b);
}

function read(source, key) {
  if (state.shared && !$isVague(source.raw)) $escape(source.raw, "apart");
  track(source, key);
  const value = source.proxy ? Reflect.get(source.raw, key, source.proxy) : source.raw[key];
  // What the program then does with an unknown object may be a change.
  if ($isUnknown(value) && !state.effect && (state.unsure.length > 0 || $isResumed()) && $mayChangeWhatItReads())
    maybeFlush();
  return value;
}

function write(source, key, value) {
  const { raw } = source;
  const isNew = !$isVague(raw) && !Object.hasOwn(raw, key);
  const old = raw[key];
  raw[key] = value;
  if (isNew && source.isInPlace) forward(source, key);
  const isChange = isNew || differs(old, value);
  const isResize = Array.isArray(raw) && (isNew || key === "length");
  if (!isNew && !isResize) return trigger(source, key, isChange);
  asOneChange(() => {
    const isCutOff = (each) => !isNew && !$isVague(raw) && +each >= raw.length;
    const indices = Object.keys(source.readers).filter(isCutOff);
    for (const each of [key, KEYS, ...indices]) trigger(source, each, isChange);
    if (isNew && isResize) trigger(source, "length");
  });
}

function remove(source, key) {
  const had = key in source.raw;
  delete source.raw[key];
  if (source.isInPlace) delete source.proxy[key];
  asOneChange(() => {
    for (const each of [key, KEYS]) trigger(source, each, had);
  });
}

const RESIZERS = ["push", "pop", "shift", "unshift", "splice"];
const MUTATORS = [...RESIZERS, "sort", "reverse"];
const SEARCHES = ["includes", "indexOf", "lastIndexOf"];

// Version 2 sees only these methods of an array, and any call of one is a change to all of it.
function mutator(source, name) {
  return (...args) => {
    const { raw } = source;
    const result = $call($isVague(raw) ? raw[name] : Array.prototype[name], raw, ...args);
    trigger(source, KEYS);
    for (const key in source.readers) notify(source, key);
    triggerHolder(source);
    return result;
  };
}

// The methods of a reactive array that are not the ordinary ones.
function arrayMethod(source, name) {
  const { raw, proxy } = source;
  if (MUTATORS.includes(name) && ($isVague(raw) || isTwo())) return mutator(source, name);
  if (RESIZERS.includes(name)) return (...args) => asOneChange(() => $call(raw[name], proxy, ...args));
  if (!SEARCHES.includes(name) || $isVague(raw)) return undefined;
  return (item, ...rest) => proxy.map(toRaw)[name](toRaw(item), ...rest);
}

const HANDLER = {
  get(raw, key) {
    const source = $entryOf(raw);
    if (typeof key === "symbol") {
      track(source, KEYS);
      return raw[key];
    }
    const method = Array.isArray(raw) && arrayMethod(source, key);
    if (method) return method;
    const value = read(source, key);
    return isRef(value) && !Array.isArray(raw) ? value.value : reactive(value, { source, key });
  },
  set(raw, key, value) {
    const old = raw[key];
    const isUnseenByTwo = Array.isArray(raw) || (!$isVague(raw) && !Object.hasOwn(raw, key));
    const setter = !$isVague(raw) && Object.getOwnPropertyDescriptor(raw, key)?.set;
    if (isRef(old) && !isRef(value)) old.value = value;
    else if (setter) $call(setter, $entryOf(raw).proxy, value);
    else if (isUnseenByTwo && isTwo()) raw[key] = value;
    else write($entryOf(raw), key, toRaw(value));
    return true;
  },
  deleteProperty(raw, key) {
    if (isTwo()) delete raw[key];
    else remove($entryOf(raw), key);
    return true;
  },
  has(raw, key) {
    track($entryOf(raw), key);
    return key in raw;
  },
  ownKeys(raw) {
    track($entryOf(raw), KEYS);
    return Reflect.ownKeys(raw);
  },
};

const isObject = (value) => !$isUnknown(value) && typeof value === "object" && !$identical(value, null);
const sourceOf = (value) => (isObject(value) ? $entryOf(value) : undefined);
const toRaw = (value) => sourceOf(value)?.raw ?? value;

function reactive(value, holder) {
  if (!isObject(value) || isRef(value)) return value;
  const known = sourceOf(value);
  if (known) {
    known.holder ??= holder;
    return known.proxy;
  }
  if (!Object.isExtensible(value)) return value;
  const prototype = Object.getPrototypeOf(value);
  if (!Array.isArray(value) && prototype !== Object.prototype) {
    const isInert =
      value instanceof EventTarget || value instanceof Promise || value instanceof Error || value instanceof Date;
    return isInert || $isResumed() || $isComponentFile()
      ? value
      : $unsupported("a reactive collection or class instance");
  }
  const source = newSource(value, holder);
  source.proxy = new Proxy(value, HANDLER);
  $setEntry(value, source);
  $setEntry(source.proxy, source);
  return source.proxy;
}

// Version 2 makes the program's own objects reactive, which shows only in those that it still holds.
function observeHeldParts(data) {
  const parts = mayBeTwo() ? $heldParts(data) : [];
  if (parts.length === 0 || !isTwo()) return data;
  for (const part of parts) {
    if ($isVague(part) || !Object.isExtensible(part)) continue;
    if (Array.isArray(part)) observeArray(part);
    else if (!sourceOf(part) && Object.getPrototypeOf(part) === Object.prototype) observeInPlace(part);
  }
  return data;
}

function observeArray(array) {
  const source = sourceOf(reactive(array));
  for (const name of MUTATORS)
    Object.defineProperty(array, name, { value: $plumbing(mutator(source, name)), configurable: true, writable: true });
}

// The object becomes its own proxy, and a copy keeps its values.
function observeInPlace(object) {
  const source = newSource(Object.defineProperties({}, Object.getOwnPropertyDescriptors(object)));
  source.proxy = object;
  source.isInPlace = true;
  $setEntry(object, source);
  $setEntry(source.raw, source);
  for (const key of Object.keys(object)) forward(source, key);
}

function forward({ raw, proxy }, key) {
  const get = $plumbing(() => {
    if ($isVague(proxy) && !$isVague(raw)) $escape(raw, "apart");
    return HANDLER.get(raw, key);
  });
  const set = $plumbing((value) => void HANDLER.set(raw, key, value));
  Reflect.defineProperty(proxy, key, { get, set, enumerable: true, configurable: true });
}

function traverse(value, levels = MOST_LEVELS) {
  if (levels <= 0) return;
  if (isRef(value)) return traverse(value.value, levels - 1);
  const source = sourceOf(value);
  if (!source) return;
  track(source, KEYS);
  if ($isVague(source.raw)) for (const key in source.readers) track(source, key);
  else for (const key of Object.keys(source.raw)) traverse(value[key], levels - 1);
}

let isRef;
let isShallow;
let triggerRef;

class Ref {
  #source = newSource($userData());
  #isDeep;

  constructor(value, isDeep) {
    this.#isDeep = isDeep;
    this.#source.raw.value = toRaw(value);
  }

  static {
    isRef = (value) => isObject(value) && !$entryOf(value) && value instanceof Ref;
    isShallow = (ref) => !ref.#isDeep;
    triggerRef = (ref) => trigger(ref.#source, "value");
  }

  get value() {
    const value = read(this.#source, "value");
    return this.#isDeep ? reactive(value, { source: this.#source, key: "value" }) : value;
  }

  set value(value) {
    write(this.#source, "value", toRaw(value));
  }

  [$onEscape](isApart) {
    if (!isApart) $escape(this.#source.raw, "any");
  }
}

class Computed extends Ref {
  #state;

  constructor(get, set) {
    super(undefined, true);
    const source = newSource($userData());
    const effect = newEffect(() => {
      source.raw.isStale = true;
      notify(source, "value", false);
    });
    source.raw.isStale = true;
    this.#state = { get, set, source, effect };
  }

  get value() {
    const value = this.#refreshed();
    track(this.#state.source, "value");
    if (state.effect) $append(state.effect.derived, { computed: this, seen: value });
    return value;
  }

  #refreshed() {
    const { get, source, effect } = this.#state;
    if (state.shared) $escape(source.raw, "apart");
    // Whether the getter runs again is unknown; it has a timeline of its own.
    if ($isUnknown(source.raw.isStale)) return $unknown();
    if (!source.raw.isStale) return source.raw.value;
    const value = isDue(effect) ? withEffect(effect, () => get(source.raw.value)) : source.raw.value;
    source.raw.isStale = false;
    source.raw.value = value;
    return value;
  }

  set value(value) {
    this.#state.set?.(value);
  }
}

class Alias extends Ref {
  #place;

  constructor(object, key, fallback) {
    super(undefined, true);
    this.#place = { object, key, fallback };
  }

  get value() {
    const value = this.#place.object[this.#place.key];
    return $isUndefined(value) ? this.#place.fallback : value;
  }

  set value(value) {
    this.#place.object[this.#place.key] = value;
  }
}

function shareAfterThisTurn() {
  $followUp("task", () => {
    state.shared = true;
  });
}

return {
  $reactivity: {
    state,
    Alias,
    Computed,
    Ref,
    afterChange,
    differs,
    forget,
    isDue,
    isObject,
    isRef,
    isShallow,
    newEffect,
    observeHeldParts,
    reactive,
    remove,
    shareAfterThisTurn,
    sourceOf,
    toRaw,
    traverse,
    triggerHolder,
    triggerRef,
    withEffect,
    write,
  },
};

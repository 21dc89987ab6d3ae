// Which effects read which state. The values themselves are the program's data, and can become unknown.

const { isTwo, maybeFlush } = $vueScheduler;

const KEYS = Symbol("keys");
const DEEPEST = 6;

const state = {
  effect: undefined,
  component: undefined,
  // Components whose templates are not followed exactly.
  unsure: [],
  // The user or unseen code can now change any state.
  shared: false,
  componentsMade: 0,
};

// `holder` is the source and key under which it was first read.
const newSource = (raw, holder) => ({ raw, proxy: undefined, readers: { __proto__: null }, holder });

function track(source, key) {
  if (!state.effect) return;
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
  for (const component of unsure) component.perhapsRender(source, key);
}

function differs(a, b) {
  if ($isUnknown(a) || $isUnknown(b)) return $unknown("boolean");
  return !$identical(a, b) && !Object.is(a, b);
}

function read(source, key) {
  if (state.shared && !$isVague(source.raw)) $escape(source.raw, "apart");
  track(source, key);
  const value = source.raw[key];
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
  trigger(source, key, isNew || differs(old, value));
  if (isNew) trigger(source, KEYS);
  if (isNew && Array.isArray(raw)) trigger(source, "length");
}

const MUTATORS = ["push", "pop", "shift", "unshift", "splice", "sort", "reverse"];

// Version 2 sees only these methods of an array, and any call of one is a change to all of it.
function mutator(source, name) {
  return (...args) => {
    const result = source.raw[name](...args);
    trigger(source, KEYS);
    for (const key in source.readers) notify(source, key);
    if (source.holder) trigger(source.holder.source, source.holder.key);
    return result;
  };
}

const HANDLER = {
  get(raw, key) {
    const source = $entryOf(raw);
    if (typeof key === "symbol") {
      track(source, KEYS);
      return raw[key];
    }
    if (Array.isArray(raw) && MUTATORS.includes(key) && ($isVague(raw) || isTwo())) return mutator(source, key);
    const value = read(source, key);
    return isRef(value) && !Array.isArray(raw) ? value.value : reactive(value, { source, key });
  },
  set(raw, key, value) {
    const old = raw[key];
    const isUnseenByTwo = Array.isArray(raw) || (!$isVague(raw) && !Object.hasOwn(raw, key));
    if (isRef(old) && !isRef(value)) old.value = value;
    else if (isUnseenByTwo && isTwo()) raw[key] = value;
    else write($entryOf(raw), key, toRaw(value));
    return true;
  },
  deleteProperty(raw, key) {
    const had = key in raw;
    delete raw[key];
    if (!isTwo()) for (const each of [key, KEYS]) trigger($entryOf(raw), each, had);
    return true;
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
  if (known) return known.proxy;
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

function traverse(value, depth = 0) {
  if (isRef(value)) return traverse(value.value, depth + 1);
  const source = sourceOf(value);
  if (!source || depth > DEEPEST) return;
  track(source, KEYS);
  if ($isVague(source.raw)) for (const key in source.readers) track(source, key);
  else for (const key of Object.keys(source.raw)) traverse(value[key], depth + 1);
}

let isRef;

class Ref {
  #source = newSource($userData());
  #isDeep;

  constructor(value, isDeep) {
    this.#isDeep = isDeep;
    this.#source.raw.value = toRaw(value);
  }

  static {
    isRef = (value) => isObject(value) && !$entryOf(value) && value instanceof Ref;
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
    super();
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
    const value = isDue(effect) ? withEffect(effect, get) : source.raw.value;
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

  constructor(object, key) {
    super();
    this.#place = { object, key };
  }

  get value() {
    return this.#place.object[this.#place.key];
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
    differs,
    forget,
    isDue,
    isObject,
    isRef: (value) => isRef(value),
    newEffect,
    reactive,
    shareAfterThisTurn,
    sourceOf,
    toRaw,
    traverse,
    trigger,
    withEffect,
    write,
  },
};

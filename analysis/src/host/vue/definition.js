// A component's options, read once, and the timelines of the functions in them.

const { isTwo, maybeFlush, queueFlush, restart } = $vueScheduler;
const { isObject, state } = $reactivity;

const CREATION = ["beforeCreate", "created", "beforeMount", "mounted"];
const LATER = [
  "beforeUpdate",
  "updated",
  "activated",
  "deactivated",
  "beforeDestroy",
  "destroyed",
  "beforeUnmount",
  "unmounted",
];

const isFunction = (value) => !$isUnknown(value) && typeof value === "function";

function entriesOf(object) {
  const entries = [];
  if (isObject(object)) for (const key of $writtenKeys(object)) $append(entries, [key, object[key]]);
  return entries;
}

// A handler alone, or an object with a handler and its options.
function watcherOf(given) {
  const { handler, deep, immediate, once, flush } = isObject(given) ? given : { handler: given };
  return { handler, options: { deep, immediate, once, flush } };
}

function watchersOf(options) {
  const watchers = [];
  for (const [path, given] of entriesOf(options.watch)) {
    for (const each of !$isUnknown(given) && Array.isArray(given) ? given : [given]) {
      $append(watchers, { path, ...watcherOf(each) });
    }
  }
  return watchers;
}

function read(options) {
  const hooks = { __proto__: null };
  for (const name of [...CREATION, ...LATER]) hooks[name] = options[name];
  const { data, setup, render, template, props, mixins, errorCaptured } = options;
  const accessors = ([name, given]) => [name, isObject(given) ? { get: given.get, set: given.set } : { get: given }];
  return {
    hooks,
    data,
    setup,
    render,
    template,
    errorCaptured,
    props: [...(isObject(props) && Array.isArray(props) ? props : entriesOf(props).map(([name]) => name))],
    methods: entriesOf(options.methods),
    computed: [...entriesOf(options.computed).map(accessors)],
    components: entriesOf(options.components),
    watchers: watchersOf(options),
    inherited: [mixins, options.extends],
    // Whether it has members that are not listed here.
    isOpen:
      [options.methods, options.computed, options].some((part) => $isVague(part)) ||
      [mixins, options.extends, options.inject].some((part) => !$identical(part, undefined)),
  };
}

// Each function of the options, with the name of its timeline and the moment at which Vue calls it.
function functionsOf({ hooks, data, setup, render, methods, computed, watchers }) {
  return [
    ...methods.map(([name, method]) => [method, name, "event"]),
    ...computed.flatMap(([name, { get, set }]) => [
      [get, name, "event"],
      [set, `set ${name}`, "event"],
    ]),
    ...watchers.map(({ path, handler }) => [handler, `watch ${path}`, "flush"]),
    ...CREATION.map((name) => [hooks[name], name, "creation"]),
    ...LATER.map((name) => [hooks[name], name, "flush"]),
    [setup, "setup", "creation"],
    [data, "data", "creation"],
    [render, "render", "flush"],
  ].filter(([callback]) => isFunction(callback));
}

function enter(callback) {
  const { definition, moment } = this;
  restart();
  Object.assign(state, { unsure: [], shared: false, effect: undefined, component: undefined });
  if (moment === "creation") {
    // Other components may have changed something just before.
    maybeFlush();
    return $component.mountSomewhere(definition);
  }
  const { self } = $component.resume(definition);
  if (moment === "flush" && $mentions("nextTick") && !isTwo()) queueFlush();
  $call(callback, self, $unknown(), $unknown(), $unknown(), $unknown(), $unknown(), $unknown());
}

// `isMountedHere` says that the program creates the component itself, so that its creation needs no other timeline.
function describe(options, isMountedHere) {
  const known = $entryOf(options);
  if (known) return known;
  const definition = read(options);
  // Done now, this work and the modules that it loads are common to all the runs that create the component.
  $component.prepare(definition);
  $setEntry(options, definition);
  for (const [callback, name, moment] of functionsOf(definition)) {
    if (isMountedHere && moment === "creation") continue;
    $setEntry(callback, { enter, definition, moment });
    $offer(callback, name);
  }
  return definition;
}

// For a component that may be created and updated at any time.
function release(definition, wanted = () => true) {
  for (const [callback, name, moment] of functionsOf(definition))
    if (wanted(moment)) $escape(callback, "any", "microtask", name);
}

return { $definition: { describe, entriesOf, isFunction, release, watcherOf } };

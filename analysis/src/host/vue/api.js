// What `Vue` and the `vue` package offer. The rest of them is unknown.

const { nextTick } = $vueScheduler;

const HOOKS = [
  "BeforeMount",
  "Mounted",
  "BeforeUpdate",
  "Updated",
  "BeforeUnmount",
  "Unmounted",
  "Activated",
  "Deactivated",
];

// `setup` is the component of a `<script setup>`, and `registered` lists version 2's global components.
const file = { setup: undefined, registered: [] };

const isOptions = (options) => $reactivity.isObject(options) && !$isVague(options);

function currentComponent() {
  if ($reactivity.state.component || !$isSettingUp()) return $reactivity.state.component;
  return (file.setup ??= $component.newSetupComponent());
}

function handOver(...values) {
  for (const value of values) $escape(value, "any");
  return $unknown("object");
}

function define(options) {
  if (isOptions(options)) $definition.describe(options, false);
  return options;
}

function Vue(options = {}) {
  if (!isOptions(options)) return handOver(options);
  const hasElement = !$identical(options.el, undefined);
  const component = $component.create($definition.describe(options, hasElement), file.registered);
  return hasElement ? $component.mountIn(component, options.el) : component.self;
}

function createApp(options) {
  if (!isOptions(options)) return handOver(options);
  const definition = $definition.describe(options, true);
  const state = { registered: [], root: undefined };
  const app = $partial({}, "vue");
  // Plugins are unseen, and what they add to components is unknown anyway.
  app.use =
    app.provide =
    app.directive =
      (...args) => {
        for (const arg of args) $escape(arg, "any");
        return app;
      };
  app.component = (name, component) => {
    $append(state.registered, [name, define(component)]);
    return app;
  };
  app.mount = (target) => $component.mountIn((state.root = $component.create(definition, state.registered)), target);
  app.unmount = () => $component.unmount(state.root);
  return app;
}

function addHook(name, hook) {
  const component = currentComponent();
  const isCreation = name === "beforeMount" || name === "mounted";
  if (component) $append((component.hooks[name] ??= []), hook);
  if (!component) $escape(hook, isCreation ? "any" : "apart", "task", name);
  else if (!isCreation || $isComponentFile()) $watchers.offer(hook, name);
}

function computed(given) {
  const { get, set } = $reactivity.isObject(given) ? given : { get: given };
  for (const accessor of [get, set]) $watchers.offer(accessor, "computed");
  return new $reactivity.Computed(get, set);
}

const reactive = (value) => $reactivity.reactive($reactivity.observeHeldParts(value));
const ref = (isDeep) => (value) => ($reactivity.isRef(value) ? value : new $reactivity.Ref(value, isDeep));
const toRef = (object, key, fallback) =>
  key === undefined ? handOver(object) : new $reactivity.Alias(object, key, fallback);

function toRefs(object) {
  const raw = $reactivity.toRaw(object);
  if ($isVague(raw)) return handOver(object);
  const refs = Object.fromEntries(Object.keys(raw).map((key) => [key, toRef(object, key)]));
  return Array.isArray(raw) ? Object.values(refs) : refs;
}

function watchEffect(body, options) {
  return $watchers.watchEffect(body, options, currentComponent());
}

Object.assign(Vue, {
  createApp,
  computed,
  toRef,
  toRefs,
  watchEffect,
  nextTick: (callback, self) => nextTick(callback, self),
  defineComponent: define,
  ref: ref(true),
  shallowRef: ref(false),
  reactive,
  observable: reactive,
  toRaw: (value) => $reactivity.toRaw(value),
  isRef: (value) => ($isUnknown(value) ? $unknown("boolean") : $reactivity.isRef(value)),
  unref: (value) => ($isUnknown(value) ? $unknown() : $reactivity.isRef(value) ? value.value : value),
  watch: (source, callback, options) => $watchers.watch(source, callback, options, currentComponent()),
  watchPostEffect: (body) => watchEffect(body, { flush: "post" }),
  watchSyncEffect: (body) => watchEffect(body, { flush: "sync" }),
  set: (target, key, value) => $component.setKey(target, key, value),
  delete: (target, key) => $component.deleteKey(target, key),
  triggerRef: (ref) => ($reactivity.isRef(ref) ? $reactivity.triggerRef(ref) : $vueScheduler.maybeFlush()),
  extend(options) {
    if (!isOptions(options) || !$mentions("$mount", "el:")) return define(options);
    $definition.release($definition.describe(options, false));
    return $unknown();
  },
  component(name, options) {
    $append(file.registered, [name, define(options)]);
    return options;
  },
  use: (...args) => handOver(...args),
});
for (const name of HOOKS) Vue[`on${name}`] = (hook) => addHook(name[0].toLowerCase() + name.slice(1), hook);
$partial(Vue, "vue");
$partial(Vue.prototype, "vue");

return {
  Vue,
  vue: Vue,
  $vue: {
    prototype: Vue.prototype,
    describe: define,
    mountSetup() {
      if (file.setup || $mentions("nextTick")) $component.mount(file.setup ?? $component.newSetupComponent());
      if ($mentions("'vue'", '"vue"')) $reactivity.shareAfterThisTurn();
    },
  },
};

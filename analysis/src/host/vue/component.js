// A component's instance: `this`, its lifecycle, and the job that renders it.

const { errorHooks, guarded, isTwo, maybeFlush, newJob, nextTick, queue, runAfterJobs, runJobs } = $vueScheduler;
const {
  state,
  Computed,
  isDue,
  isObject,
  isRef,
  newEffect,
  observeHeldParts,
  reactive,
  remove,
  sourceOf,
  triggerHolder,
  withEffect,
  write,
} = $reactivity;
const { describe, isFunction, release, watcherOf } = $definition;
const { watch } = $watchers;

const DEEPEST_CHILD = 4;
const OLD_NAMES = { __proto__: null, beforeUnmount: "beforeDestroy", unmounted: "destroyed" };

let componentOf;

class Instance {
  #component;

  constructor(component) {
    this.#component = component;
  }

  static {
    componentOf = (instance) => instance.#component;
  }

  [$onEscape](isApart) {
    if (!isApart) $escape(sourceOf(this.#component.data).raw, "any");
  }
}

function setKey(target, key, value) {
  const source = sourceOf(target);
  if (!source || $isUnknown(key)) {
    target[key] = value;
    return maybeFlush();
  }
  const reshapes = Array.isArray(source.raw) || $isVague(source.raw) || !(key in source.raw);
  write(source, `${key}`, value);
  if (reshapes) triggerHolder(source);
}

function deleteKey(target, key) {
  const source = sourceOf(target);
  if (!source || $isUnknown(key)) {
    $escape(target, "any");
    return maybeFlush();
  }
  if (Array.isArray(source.raw)) return void target.splice(key, 1);
  if (!$isVague(source.raw) && !(key in source.raw)) return;
  remove(source, `${key}`);
  triggerHolder(source);
}

function forceUpdate({ effect, job }) {
  effect.isDirty = true;
  queue(job);
}

// Whatever it calls may change state elsewhere.
const reachesOthers = (component, key) => {
  maybeFlush();
  return component.others[key];
};

const MEMBERS = {
  __proto__: null,
  $nextTick:
    ({ self }) =>
    (callback) =>
      nextTick(callback, self),
  $data: ({ data }) => data,
  $el: (component) => (component.view ? component.view.root.self : $tree.unknownNode()),
  $refs: (component) => (component.view ? component.refs : $tree.unknownNode("object")),
  $set: () => setKey,
  $delete: () => deleteKey,
  $forceUpdate: (component) => () => component.isMounted && forceUpdate(component),
  $watch: (component) => (source, callback, options) => {
    const watcher = isObject(callback) ? watcherOf(callback) : { handler: callback, options };
    return watchPath(component, source, watcher.handler, watcher.options);
  },
  $mount: (component) => (target) => mountIn(component, target),
  $destroy: (component) => () => unmount(component),
  $emit: reachesOthers,
  $store: reachesOthers,
  $router: reachesOthers,
};

function hasData({ data, isRunning, definition }, key) {
  const { raw } = sourceOf(data);
  return $isVague(raw) ? key[0] !== "$" : key in raw || (key[0] !== "$" && (isRunning || definition.isOpen));
}

const HANDLER = {
  get(instance, key) {
    const component = componentOf(instance);
    if (typeof key !== "string" || key === "then") return undefined;
    if (key in component.members)
      return isRef(component.members[key]) ? component.members[key].value : component.members[key];
    if (key in MEMBERS) return MEMBERS[key](component, key);
    if (key[0] === "$" && Object.hasOwn($vue.prototype, key)) return $vue.prototype[key];
    if (component.definition.props.includes(key) || key[0] === "$") return component.others[key];
    if (
      component.definition.isOpen &&
      !$isVague(sourceOf(component.data).raw) &&
      !(key in sourceOf(component.data).raw)
    )
      return reachesOthers(component, key);
    return component.data[key];
  },
  set(instance, key, value) {
    const component = componentOf(instance);
    const member = component.members[key];
    if (isRef(member)) member.value = value;
    else if (key in component.members) component.members[key] = value;
    else if (hasData(component, key)) component.data[key] = value;
    else if (key[0] === "$") component.others[key] = value;
    else if (sourceOf(component.data).isInPlace) component.data[key] = value;
    else sourceOf(component.data).raw[key] = value;
    return true;
  },
  has: () => $unknown("boolean"),
  ownKeys: () => $unknown("object"),
};

function mayRender(source, key) {
  const { source: text } = this.template;
  const isOwnKey = source === sourceOf(this.data) && typeof key === "string";
  if (!this.isMounted || this.job.queued || (!this.isHeard && !$mentions("nextTick"))) return false;
  return !isOwnKey || text === undefined || this.showsDerived || $hasWord(text, key);
}

function perhapsRender() {
  if (this.job.queued) return;
  if (this.template.paths.some((path) => path.split(".")[0] === $writtenName()) || (this.isHeard && $choose(2) === 0))
    queue(this.job);
  else maybeFlush();
}

function newComponent(definition, registered) {
  const component = {
    definition,
    registered,
    serial: state.componentsMade++,
    data: reactive(Object.setPrototypeOf($userData(), Object.prototype)),
    members: { __proto__: null },
    others: $partial($userData(), "vue"),
    refs: $userData(),
    hooks: { __proto__: null },
    stops: [],
    children: [],
    isMounted: false,
    isRunning: false,
    isGone: false,
    mayRender,
    perhapsRender,
  };
  component.self = new Proxy(new Instance(component), HANDLER);
  $setEntry(component.self, { raw: component.self, proxy: component.self, readers: {} });
  return component;
}

// Version 2 has other names for two of the options, and calls an option before the hooks that `setup` added.
function callHooks(component, name) {
  const option = component.definition.hooks[name in OLD_NAMES && isTwo() ? OLD_NAMES[name] : name];
  const added = component.hooks[name] ?? [];
  const hooks = added.length > 0 && isFunction(option) && isTwo() ? [option, ...added] : [...added, option];
  for (const hook of hooks) if (isFunction(hook)) within(component, () => guarded(hook, component.self));
}

const hasHook = (component, name) =>
  component.hooks[name] !== undefined || isFunction(component.definition.hooks[name]);

function within(component, run) {
  const outer = state.component;
  state.component = component;
  const result = withEffect(undefined, run);
  state.component = outer;
  return result;
}

function watchPath(component, source, handler, options) {
  const { self } = component;
  if ($isUnknown(source)) return watch(source, handler, options, component);
  const get = typeof source === "string" ? () => $template.valueAt(self, source) : () => $call(source, self, self);
  const callback = !$isUnknown(handler) && typeof handler === "string" ? self[handler] : handler;
  return watch(get, callback, options, component, component.isRunning && !component.isMounted);
}

function bindMethods({ definition, members, self }) {
  for (const [name, method] of definition.methods) members[name] = isFunction(method) ? method.bind(self) : method;
}

function bindDerived(component) {
  const { definition, members, self } = component;
  for (const [name, { get, set }] of definition.computed) {
    members[name] = new Computed(
      () => $call(get, self, self),
      (value) => set && $call(set, self, value),
    );
  }
  for (const { path, handler, options } of definition.watchers) watchPath(component, path, handler, options);
}

function runSetup(component) {
  const { setup } = component.definition;
  if (!isFunction(setup)) return;
  const result = within(component, () => guarded(setup, undefined, $unknown("object"), $unknown("object")));
  if (isFunction(result)) component.render = result;
  for (const [name, value] of $definition.entriesOf(result)) component.members[name] = value;
}

function readData(component) {
  const { data } = component.definition;
  const raw = isFunction(data) ? within(component, () => guarded(data, component.self, component.self)) : data;
  if ($isUnknown(raw)) return $escape(sourceOf(component.data).raw, "any");
  if (isObject(raw)) component.data = reactive(observeHeldParts(raw));
}

function create(definition, registered = []) {
  const component = newComponent(definition, registered);
  if (isFunction(definition.errorCaptured)) $append(errorHooks, definition.errorCaptured);
  const beforeCreate = () => callHooks(component, "beforeCreate");
  const setup = () => runSetup(component);
  const mattersWhich = isFunction(definition.setup) && isFunction(definition.hooks.beforeCreate);
  for (const step of mattersWhich && isTwo() ? [beforeCreate, setup] : [setup, beforeCreate]) step();
  $escape(definition.inherited, "any");
  bindMethods(component);
  readData(component);
  bindDerived(component);
  callHooks(component, "created");
  return component;
}

function prepare(definition) {
  definition.analysed = $template.analyse(isFunction(definition.render) ? "" : definition.template);
}

function prepareToRender(component) {
  const { definition } = component;
  component.render ??= isFunction(definition.render) ? definition.render : undefined;
  const template = (component.template = component.render ? $template.analyse("") : definition.analysed);
  const isNamed = ([name]) => template.source !== undefined && $hasWord(template.shown, name);
  component.showsDerived = definition.computed.some(isNamed) || definition.methods.some(isNamed);
  // Whether a render calls these is not followed.
  const unfollowed = [...definition.computed.map(([name, { get }]) => [name, get]), ...definition.methods];
  for (const entry of component.isRunning || template.isExact ? [] : unfollowed) {
    if (isNamed(entry) && !template.paths.some((path) => $hasWord(path, entry[0])))
      $escape(entry[1], "any", "microtask", entry[0]);
  }
  component.isHeard = hasHook(component, "beforeUpdate") || hasHook(component, "updated");
  component.effect = newEffect(() => queue(component.job));
  component.job = newJob(() => update(component), component.serial, { renders: true });
  component.updated = newJob(() => callHooks(component, "updated"), component.serial, { isAfter: true });
  // What a function's own timeline knows of the state does not show all that the template reads.
  const isSure = template.isExact && !component.isRunning && !component.isSetupFile;
  if (!isSure) $append(state.unsure, component);
}

function render(component) {
  if (component.isRunning || component.isSetupFile) return;
  withEffect(component.effect, () => {
    if (!component.render) return $template.render(component);
    $escape(guarded(component.render, component.self, $unknown()), "apart");
  });
}

function update(component) {
  if (!component.isMounted || (component.template.isExact && !isDue(component.effect))) return;
  callHooks(component, "beforeUpdate");
  render(component);
  if (!component.template.isExact)
    for (const child of component.children) release(child.definition, (moment) => moment === "flush");
  if (hasHook(component, "updated")) queue(component.updated);
}

// Renders the component and its children, and lists them in the order of their `mounted` hooks.
function renderFirst(component, mounted, depth) {
  callHooks(component, "beforeMount");
  prepareToRender(component);
  const { template, definition, registered } = component;
  const available = [...definition.components, ...registered];
  const children = $template.childrenIn(template, available);
  if (template.isPlain && children.length === 0 && !component.render && !component.isSetupFile) {
    component.view = $template.build(template.source, component.refs);
  }
  render(component);
  component.isMounted = true;
  if (template.isInteractive || $isResumed() || $isComponentFile()) $reactivity.shareAfterThisTurn();
  const isListed = !template.isConditional && !component.render && depth < DEEPEST_CHILD;
  const mayUseAny = template.source === undefined || component.render;
  for (const options of mayUseAny ? available.map(([, each]) => each) : children) {
    if (!isObject(options)) continue;
    if (isListed) {
      const child = create(describe(options, true), registered);
      $append(component.children, child);
      renderFirst(child, mounted, depth + 1);
    } else {
      release(describe(options, false));
    }
  }
  $append(mounted, component);
}

function mount(component, attach) {
  const mounted = [];
  renderFirst(component, mounted, 0);
  attach?.();
  const hooked = mounted.filter((each) => hasHook(each, "mounted"));
  // Version 3 queues these hooks, and so a flush, before it runs them at once.
  if (!$mentions("nextTick", "atch") || isTwo()) return hooked.forEach((each) => callHooks(each, "mounted"));
  for (const each of hooked) queue(newJob(() => callHooks(each, "mounted"), each.serial, { isAfter: true }));
  if (component.template.source?.includes(" ref=")) $vueScheduler.queueFlush();
  runJobs((job) => job.isWatcher);
  runAfterJobs();
}

function mountIn(component, target) {
  const element = !$isUnknown(target) && typeof target === "string" ? document.querySelector(target) : target;
  const container = $nodes.nodeOf(element);
  mount(component, () => {
    const root = component.view?.root;
    for (const key in component.view ? component.refs : {})
      if (isRef(component.members[key])) component.members[key].value = component.refs[key];
    if (!container) return;
    if (!root) return $tree.rewrite(container);
    if (isTwo()) $tree.replace(container, root);
    else $tree.replaceChildren(container, [root]);
  });
  return component.self;
}

// Lists the components whose `unmounted` hooks are yet to run, which version 3 leaves until all are gone.
function takeDown(component, gone) {
  if (component.isGone) return;
  component.isGone = true;
  callHooks(component, "beforeUnmount");
  component.isMounted = false;
  for (const stop of component.stops) stop();
  for (const child of component.children) takeDown(child, gone);
  if (isTwo()) callHooks(component, "unmounted");
  else $append(gone, component);
}

function unmount(component) {
  const gone = [];
  takeDown(component, gone);
  for (const each of gone) callHooks(each, "unmounted");
}

// A component that has been in use for a while, so that its state is unknown.
function resume(definition) {
  const component = newComponent(definition, []);
  component.isRunning = true;
  $escape(sourceOf(component.data).raw, "any");
  bindMethods(component);
  for (const { path, handler, options } of definition.watchers) watchPath(component, path, handler, options);
  prepareToRender(component);
  component.isMounted = true;
  return component;
}

function newSetupComponent() {
  const component = newComponent(describe({}, true), []);
  component.isSetupFile = true;
  return component;
}

return {
  $component: {
    create,
    deleteKey,
    prepare,
    mount,
    mountIn,
    newSetupComponent,
    resume,
    setKey,
    unmount,
    mountSomewhere: (definition) => mount(create(definition)),
  },
};

// `watch` and `watchEffect`.

const { guarded, isTwo, newJob, queue, queueFlush, restart } = $vueScheduler;
const { afterChange, differs, forget, isDue, isObject, isRef, isShallow, newEffect, sourceOf, traverse, withEffect } =
  $reactivity;

// A watcher's own timeline starts inside a flush.
function enter(callback) {
  restart();
  if (!isTwo()) queueFlush();
  callback($unknown(), $unknown(), $unknown());
}

// Where the rest of an application can change the state, it can also run the function.
function offer(callback, name) {
  if ($isComponentFile() || $isResumed()) $escape(callback, "apart", "microtask", name);
  else $offer(callback, name);
}

function watchWith(work, flush, component) {
  const watcher = { cleanups: [], stopped: false, paused: false, missed: false };
  const onCleanup = (cleanup) => {
    if (watcher.cleanups.length > 0 && isTwo()) watcher.cleanups = [];
    $append(watcher.cleanups, cleanup);
  };
  const clean = () => {
    for (const cleanup of watcher.cleanups.splice(0)) guarded(cleanup);
  };
  const run = () => watcher.stopped || !isDue(effect) || work(effect, clean, onCleanup);
  const job = newJob(run, component?.serial ?? -1, { isWatcher: true, isAfter: flush === "post" });
  const effect = newEffect(() => {
    watcher.missed = watcher.paused;
    if (watcher.paused) return;
    if (flush === "sync") afterChange(run);
    else queue(job);
  });
  const stop = () => {
    watcher.stopped = true;
    forget(effect);
    clean();
  };
  const setPaused = (paused) => () => {
    watcher.paused = paused;
    if (watcher.missed) effect.notify();
  };
  Object.assign(stop, { stop, pause: setPaused(true), resume: setPaused(false) });
  if (component) $append(component.stops, stop);
  return { effect, job, stop, onCleanup };
}

function getterOf(source, deep) {
  if ($isUnknown(source)) return () => $unknown();
  // Version 3 takes `deep` as a number of levels, and can be told to stay at a reactive object's first.
  const isLimited = !$isUnknown(deep) && (typeof deep === "number" || (deep === false && sourceOf(source)));
  const levels = isLimited && !isTwo() ? +deep || 1 : undefined;
  const get = () => {
    if (isRef(source)) return source.value;
    if (typeof source === "function") return source();
    if (sourceOf(source)) traverse(source, levels);
    return source;
  };
  return () => {
    const value = guarded(get);
    if (deep) traverse(value, levels);
    return value;
  };
}

// `isRunning` says that the watcher was set up long ago.
function watch(source, callback, options, component, isRunning = false) {
  const { deep, immediate, once, flush } = $isUnknown(options) ? {} : (options ?? {});
  const isList = isObject(source) && !sourceOf(source) && Array.isArray(source);
  const sources = isList ? [...source] : [source];
  const getters = [...sources.map((each) => getterOf(each, deep))];
  const isForced = deep || sources.some((each) => sourceOf(each) || (isRef(each) && isShallow(each)));
  const last = $userData();
  const measure = (effect) => withEffect(effect, () => getters.map((get) => get()));
  const call = (values, olds, onCleanup) => {
    withEffect(undefined, () =>
      guarded(callback, component?.self, isList ? values : values[0], isList ? olds : olds[0], onCleanup),
    );
    if (once && !isTwo()) stop();
  };
  const work = (effect, clean, onCleanup) => {
    const olds = getters.map((_, index) => last[index]);
    const values = measure(effect);
    // An unknown value has been taken to change already.
    const changed = (value, index) =>
      $isUnknown(value) || $isUnknown(olds[index]) || differs(value, olds[index]) || (isTwo() && isObject(value));
    if (!isForced && !values.some(changed)) return;
    Object.assign(last, values);
    clean();
    call(values, olds, onCleanup);
  };
  const { effect, stop, onCleanup } = watchWith(work, flush, component);
  const values = measure(effect);
  Object.assign(last, values);
  if (!$entryOf(callback)) $setEntry(callback, { enter });
  offer(callback, `watch ${$watchedName()}`.trim());
  if (immediate && !isRunning) call(values, [], onCleanup);
  return stop;
}

function watchEffect(body, options, component) {
  const flush = $isUnknown(options) ? undefined : options?.flush;
  const work = (effect, clean, onCleanup) => {
    clean();
    withEffect(effect, () => guarded(body, undefined, onCleanup));
  };
  const { job, stop } = watchWith(work, flush, component);
  offer(body, "watchEffect");
  if (flush === "post") queue(job);
  else job.run();
  return stop;
}

return { $watchers: { offer, watch, watchEffect } };

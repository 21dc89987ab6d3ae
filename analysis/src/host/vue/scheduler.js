// When Vue flushes. Version 2 keeps one list of callbacks for one microtask; version 3 has one promise for its flush.

const state = { version: undefined, callbacks: [], flush: undefined, jobs: [], after: [], jobsMade: 0 };

const isTwo = () => (state.version ??= $vueVersion() ?? 3 - $choose(2)) === 2;
const mayBeTwo = () => (state.version ??= $vueVersion()) !== 3;

// The `errorCaptured` hooks of the components made so far.
const errorHooks = [];

// Vue reports what the program's code throws, and goes on. Its own report is a library's print, and does not count.
function guarded(callback, self, ...args) {
  try {
    return $call(callback, self, ...args);
  } catch {
    for (const hook of errorHooks) $escape(hook, "any", "microtask", "errorCaptured");
    return undefined;
  }
}

function runCallbacks() {
  const { callbacks } = state;
  state.callbacks = [];
  for (const callback of callbacks) callback();
}

function addCallback(callback) {
  if ($append(state.callbacks, callback) === 0) $microtask(runCallbacks);
}

function nextTick(callback, self) {
  const hasCallback = !$identical(callback, undefined);
  $scheduled(callback);
  if (!isTwo()) {
    const promise = state.flush ?? Promise.resolve();
    return hasCallback ? promise.then(() => $call(callback, self)) : promise;
  }
  if (hasCallback) return void addCallback(() => guarded(callback, self));
  return new Promise((resolve) => addCallback(() => resolve(self)));
}

function take(list, position) {
  const [job] = list.splice(position, 1);
  job.queued = false;
  return job;
}

// Version 2 runs watchers and renders in order of creation. Version 3 goes by component, with the render last.
function runJobs(wanted = () => true) {
  const rank = (job) => (isTwo() ? job.serial : 2 * job.owner + (job.renders ? 1 : 0));
  for (;;) {
    let next;
    for (const job of state.jobs) if (wanted(job) && (!next || rank(job) < rank(next))) next = job;
    if (!next) return;
    take(state.jobs, state.jobs.indexOf(next)).run();
  }
}

function runAfterJobs() {
  for (let count = state.after.length; count > 0; count--) take(state.after, isTwo() ? count - 1 : 0).run();
}

function flush() {
  do {
    runJobs();
    if (isTwo()) state.flush = undefined;
    runAfterJobs();
  } while (!isTwo() && state.jobs.length + state.after.length > 0);
  if (!isTwo()) state.flush = undefined;
}

function queueFlush() {
  if (state.flush) return;
  if (isTwo()) addCallback(flush);
  state.flush = isTwo() || Promise.resolve().then(flush);
}

function queue(job) {
  if (job.queued) return;
  job.queued = true;
  const isAfter = job.isAfter && !(isTwo() && job.isWatcher);
  $append(isAfter ? state.after : state.jobs, job);
  if (!(isAfter && isTwo())) queueFlush();
}

// Whether a flush is pending shows only in when `nextTick` calls back.
function maybeFlush() {
  if (!state.flush && $mentions("nextTick") && $choose(2) === 0) queueFlush();
}

// `owner` is the serial number of its component.
const newJob = (run, owner, kind) => ({
  run,
  owner,
  serial: kind.isAfter ? Infinity : state.jobsMade++,
  queued: false,
  ...kind,
});

function restart() {
  for (const job of [...state.jobs, ...state.after]) job.queued = false;
  Object.assign(state, { callbacks: [], flush: undefined, jobs: [], after: [] });
}

return {
  $vueScheduler: {
    errorHooks,
    guarded,
    isTwo,
    mayBeTwo,
    maybeFlush,
    newJob,
    nextTick,
    queue,
    queueFlush,
    restart,
    runAfterJobs,
    runJobs,
  },
};

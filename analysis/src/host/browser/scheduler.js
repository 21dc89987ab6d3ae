// Prioritized tasks. Each turn of their one task source runs the most urgent.

const SOURCE = 5;
const PRIORITIES = ["user-blocking", "user-visible", "background"];
// Against a zero timer that was set just before: ahead of it, in order, or behind it.
const USUAL = [-1, 0, 2];
// On a page that is not busy.
const WITHIN = [5, 5, 50];

// `running` is the priority of the task whose code or microtasks are running.
const state = { waiting: [], running: undefined };

function takeMostUrgent() {
  let first = state.waiting[0];
  for (const task of state.waiting) if (task.rank < first.rank) first = task;
  state.waiting.splice(state.waiting.indexOf(first), 1);
  return first;
}

function runNext() {
  const { job, priority } = takeMostUrgent();
  state.running = priority;
  $resume(job);
  $followUp("task", () => {
    state.running = undefined;
  });
}

// A continuation leads its own priority.
function enqueue(priority, isContinuation, run) {
  if (!$hasTask(SOURCE)) state.waiting = [];
  $append(state.waiting, { priority, rank: 2 * priority + (isContinuation ? 0 : 1), job: $job("task", run) });
  $task("task", runNext, SOURCE, WITHIN[priority], USUAL[priority] - (isContinuation ? 1 : 0));
}

function postTask(callback, options) {
  const { promise, resolve, reject } = $capability(Promise);
  const { signal, delay = 0, priority: name } = options ?? {};
  // The priority of a `TaskController`'s signal is not followed.
  const isHidden = $isUnknown(name) || (name === undefined && $isUnknown(signal));
  const priority = isHidden ? $choose(3) : PRIORITIES.indexOf(name ?? "user-visible");
  const task = { aborted: false };
  const abort = (reason) => {
    task.aborted = true;
    reject(reason);
  };
  const run = () => {
    if (task.aborted) return;
    if ($isUnknown(signal) && $choose(2) === 1) return reject($unknown("data"));
    try {
      resolve(callback());
    } catch (error) {
      reject(error);
    }
  };
  $scheduled(callback);
  if (priority < 0) abort($typeError());
  else if (!$isUnknown(signal) && signal?.aborted) abort(signal.reason);
  else if (delay > 0) $setTimeout(() => enqueue(priority, false, run), delay);
  else enqueue(priority, false, run);
  if (!$isUnknown(signal) && signal) $whenAborted(signal, abort);
  return promise;
}

function yieldToOthers() {
  const { promise, resolve } = $capability(Promise);
  // Code that has waited for something else since its task keeps that task's priority, which is not followed.
  const inherited = () => ($mentions("user-blocking", "background") && $readyState() === undefined ? $choose(3) : 1);
  enqueue(state.running ?? inherited(), true, () => resolve());
  return promise;
}

return { scheduler: { postTask, yield: yieldToOthers } };

/* exported pace, jobsOnlyIn */

// A recording has a step for each line that is reached. For a viewer, each step should show one thing happening, on
// the line that does it.

/** @typedef {Entry & {queue: string, waiting: boolean}} Job */

/** The last entry of a queue that was too long to record whole. */
const ELIDED = "…";

/**
 * @param {Step[]} steps
 * @param {number} lineCount
 * @returns {Step[]}
 */
function pace(steps, lineCount) {
  const split = steps.flatMap((step, index) => (index > 0 ? [...stepsBetween(steps[index - 1], step), step] : [step]));
  return split.filter((step, index) => {
    const [before, next] = [split[index - 1], split[index + 1]];
    if (!before || !next || step.printed > before.printed || step.clock > before.clock) return true;
    const isPastTheEnd = (step.line ?? 0) > lineCount;
    const onlyArrives = step.stack.length === before.stack.length && !queuesDiffer(before, step);
    return !isPastTheEnd && !(onlyArrives && step.line !== null && samePlace(step, next));
  });
}

/**
 * @param {Step} before
 * @param {Step} step
 * @returns {Step[]}
 */
function stepsBetween(before, step) {
  if (before.stack.length === 0) return timersFallingDue(before, step);
  // What follows a promise callback is queued by its return, not by its last line.
  const returned = step.stack.length === 0 && step.phase === "microtasks";
  if (returned || samePlace(before, step) || !queuesDiffer(before, step)) return [];
  return [{ ...before, queues: step.queues, clock: step.clock }];
}

/**
 * The moment when timers have stopped waiting, but none has run yet.
 * @param {Step} before
 * @param {Step} step
 * @returns {Step[]}
 */
function timersFallingDue(before, step) {
  const due = jobsOnlyIn(before, step).filter(({ queue, waiting }) => queue === "timer" && waiting);
  if (due.length === 0 || !["timers", "task"].includes(step.phase)) return [];
  const queues = [
    ...before.queues.filter(({ queue, waiting }) => queue !== "timer" || !waiting),
    ...step.queues.filter(({ queue, waiting }) => queue === "timer" && waiting),
    { queue: "timer", waiting: false, jobs: due },
  ];
  return [{ ...before, phase: step.phase, clock: step.clock, queues }];
}

/** @type {(a: Step, b: Step) => boolean} */
const samePlace = (a, b) => a.line === b.line && a.stack.length === b.stack.length;

/** @type {(a: Step, b: Step) => boolean} */
const queuesDiffer = (a, b) => jobsOnlyIn(a, b).length > 0 || jobsOnlyIn(b, a).length > 0;

/**
 * The jobs that `step` holds and `other` does not, counting repeats. A queue that either elides cannot be compared.
 * @param {Step} step
 * @param {Step} other
 * @returns {Job[]}
 */
function jobsOnlyIn(step, other) {
  const elided = [...step.queues, ...other.queues].filter(({ jobs }) => jobs.at(-1)?.label === ELIDED);
  /** @type {(step: Step) => Job[]} */
  const jobsOf = ({ queues }) =>
    queues
      .filter((held) => !elided.some(({ queue }) => queue === held.queue))
      .flatMap(({ jobs, ...place }) => jobs.map((job) => ({ ...job, ...place })));
  /** @type {(job: Job) => string} */
  const keyOf = (job) => [job.queue, job.waiting, job.line, job.label].join();
  /** @type {Map<string, number>} */
  const unmatched = new Map();
  for (const key of jobsOf(other).map(keyOf)) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  return jobsOf(step).filter((job) => {
    const count = unmatched.get(keyOf(job)) ?? 0;
    unmatched.set(keyOf(job), count - 1);
    return count <= 0;
  });
}

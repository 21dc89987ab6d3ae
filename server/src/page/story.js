/* exported narrate, outcomeLabels */

// Puts a recording into words, by comparing each step with the one before and each run with the others.

/** @typedef {Entry & {queue: string, waiting: boolean}} Job */
/** @typedef {(Node | string)[]} Sentence */

/**
 * What happens at one step.
 * @param {Run} run
 * @param {number} index
 * @returns {Sentence}
 */
function narrate(run, index) {
  const step = run.steps[index];
  const before = run.steps[index - 1] ?? { ...step, stack: [], queues: [], printed: 0 };
  const left = jobsOnlyIn(before, step);
  const joined = jobsOnlyIn(step, before);
  const sentences = [
    ...clockNews(before, step),
    ...stackNews(before, step, left),
    ...run.output.slice(before.printed, step.printed).map((line) => [`Line ${line.line} prints `, quote(line), "."]),
    ...queueNews(left, joined),
  ];
  if (index === run.steps.length - 1) {
    sentences.push([run.cut ? `The recording stops here: ${run.cut}` : "The run is over."]);
  }
  if (sentences.length === 0) {
    sentences.push([step.line ? `Line ${step.line} runs.` : "The call stack is empty, so the event loop goes on."]);
  }
  return sentences.flatMap((sentence) => [...sentence, " "]);
}

/**
 * @param {Step} before
 * @param {Step} step
 * @returns {Sentence[]}
 */
function clockNews(before, step) {
  return step.clock > before.clock ? [[`The clock moves on to ${milliseconds(step.clock)}.`]] : [];
}

/**
 * @param {Step} before
 * @param {Step} step
 * @param {Job[]} left
 * @returns {Sentence[]}
 */
function stackNews(before, step, left) {
  const taken = left.find((job) => !job.waiting);
  if (taken && (before.stack.length === 0 || before.phase !== step.phase)) {
    return [["The loop takes ", mention(taken), ` from the ${QUEUES[taken.queue].name} queue.`]];
  }
  const [was, now] = [before.stack.at(-1), step.stack.at(-1)];
  if (now && step.stack.length > before.stack.length) {
    return [was ? [`Line ${before.line} calls `, mention(now), "."] : [mention(now), " starts."]];
  }
  return was && step.stack.length < before.stack.length ? [[mention(was), " leaves the call stack."]] : [];
}

/**
 * One sentence for each queue that gained jobs, and for each that lost waiting ones.
 * @param {Job[]} left
 * @param {Job[]} joined
 * @returns {Sentence[]}
 */
function queueNews(left, joined) {
  /** @type {Sentence[]} */
  const sentences = [];
  for (const [queue, { name, waitsFor = "its turn" }] of Object.entries(QUEUES)) {
    const ready = joined.filter((job) => job.queue === queue && !job.waiting);
    const waiting = joined.filter((job) => job.queue === queue && job.waiting);
    const waited = left.some((job) => job.queue === queue && job.waiting);
    if (ready.length > 0) {
      sentences.push([...several(ready), ` ${waited ? "stops waiting and joins" : "joins"} the ${name} queue.`]);
    }
    if (waiting.length > 0) sentences.push([...several(waiting), ` waits for ${waitsFor}.`]);
  }
  return sentences;
}

/**
 * The jobs that `step` holds and `other` does not, counting repeats.
 * @param {Step} step
 * @param {Step} other
 * @returns {Job[]}
 */
function jobsOnlyIn(step, other) {
  /** @type {(step: Step) => Job[]} */
  const jobsOf = ({ queues }) => queues.flatMap(({ jobs, ...place }) => jobs.map((job) => ({ ...job, ...place })));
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

/**
 * @param {Job[]} jobs
 * @returns {Sentence}
 */
function several(jobs) {
  return jobs.length === 1 ? [mention(jobs[0])] : [mention(jobs[0]), `, with ${jobs.length - 1} more,`];
}

/** @param {Entry & {queue?: string}} entry */
function mention(entry) {
  return element("b", `queue-${entry.queue ?? "sync"}`, entry.label);
}

/** @param {OutputLine} line */
function quote(line) {
  return element("code", "", shorten(line.text));
}

/** @param {string} text */
function shorten(text) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > 32 ? `${characters.slice(0, 31).join("")}…` : characters.join("");
}

/**
 * Names each run by what it prints from the point where the runs part.
 * @param {Run[]} runs
 * @returns {string[]}
 */
function outcomeLabels(runs) {
  const parting = Math.min(...runs.map((run) => sharedPrints(run, runs[0])));
  return runs.map((run, index) => {
    const rest = run.output.slice(parting).map((line) => shorten(line.text));
    const summary = [...rest.slice(0, 4), ...(rest.length > 4 ? ["…"] : [])].join(" → ");
    return `${index + 1} of ${runs.length}: ${summary || "no further print"}`;
  });
}

/**
 * @param {Run} run
 * @param {Run} other
 * @returns {number} How many prints both begin with.
 */
function sharedPrints(run, other) {
  const differs = run.output.findIndex(({ line, text }, index) => {
    return other.output[index]?.line !== line || other.output[index].text !== text;
  });
  return differs < 0 ? run.output.length : differs;
}

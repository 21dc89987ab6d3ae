/* exported narrate, outcomeLabels */

// Puts a recording into words, by comparing each step with the one before and each run with the others.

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
    ...queueNews(left, joined, before.stack.length > 0),
  ];
  if (index === run.steps.length - 1) sentences.push([ending(run)]);
  if (sentences.length === 0) {
    const idle = index === 0 ? "Nothing has run yet. Step forward, or play." : "The event loop goes on.";
    sentences.push([step.line ? `Line ${step.line} runs.` : idle]);
  }
  return sentences.flatMap((sentence) => [...sentence, " "]);
}

/**
 * @param {Run} run
 */
function ending(run) {
  if (run.cut) return `The recording stops here: ${run.cut}`;
  return run.ending ? `The program ends here: ${run.ending}.` : "The run is over.";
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
  if (taken && before.stack.length === 0) {
    return [["The loop takes ", mention(taken), ` from the ${QUEUES[taken.queue].name} queue.`]];
  }
  const [was, now] = [before.stack.at(-1), step.stack.at(-1)];
  if (now && step.stack.length > before.stack.length) {
    return [was ? [`Line ${before.line} calls `, mention(now), "."] : [mention(now), " starts."]];
  }
  if (!was || step.stack.length === before.stack.length) return [];
  return [[mention(was), now ? " leaves the call stack." : " leaves the call stack, which is now empty."]];
}

/**
 * @param {Job[]} left
 * @param {Job[]} joined
 * @param {boolean} running Whether code was running, so that a job that left cannot have been taken by the loop.
 * @returns {Sentence[]}
 */
function queueNews(left, joined, running) {
  /** @type {Sentence[]} */
  const sentences = [];
  for (const [queue, { name, waitsFor = "its turn" }] of Object.entries(QUEUES)) {
    const ready = joined.filter((job) => job.queue === queue && !job.waiting);
    const waiting = joined.filter((job) => job.queue === queue && job.waiting);
    const gone = left.filter((job) => job.queue === queue);
    if (ready.length > 0) {
      const verb = gone.some((job) => job.waiting) ? "stops waiting and joins" : "joins";
      sentences.push([...several(ready), ` ${verb} the ${name} queue.`]);
    } else if (running && gone.length > 0 && ["timer", "immediate"].includes(queue)) {
      sentences.push([...several(gone), " is cancelled."]);
    }
    if (waiting.length > 0) sentences.push([...several(waiting), ` waits for ${waitsFor}.`]);
  }
  return sentences;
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
  return element("b", entry.queue ? `queue-${entry.queue}` : "", entry.label);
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

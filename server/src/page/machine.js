/* exported MachineView, showOutput */

const MAX_CHIPS = 8;
const REDUCED_MOTION = matchMedia("(prefers-reduced-motion: reduce)");

/** The loop's phase, the clock, the call stack and the queues. */
class MachineView {
  #pane = byId("machine");
  /** @type {Map<string, HTMLElement>} */
  #phases = new Map();
  /** @type {{queue: string, waiting: boolean, list: HTMLElement}[]} */
  #lists = [];

  /**
   * Lays out every phase and queue that the run will use, so that nothing shifts while stepping.
   * @param {Host} host
   * @param {Run} run
   */
  load(host, run) {
    const { turn, between, when } = HOSTS[host];
    const filled = run.steps.flatMap((step) => step.queues.map(({ queue }) => queue));
    const used = new Set(["microtask", "timer", ...filled]);
    const looping = new Set([...turn, ...run.steps.map((step) => step.phase)]);
    for (const phase of ["script", "exit", ...between]) looping.delete(phase);

    this.#phases.clear();
    byId("phases").replaceChildren(
      this.#phaseGroup("First", ["script"]),
      this.#phaseGroup(when, between),
      this.#phaseGroup("Each turn of the loop", [...looping]),
    );
    this.#lists = [];
    const shown = Object.keys(QUEUES).filter((queue) => used.has(queue));
    byId("queues").replaceChildren(...shown.map((queue) => this.#queueRow(queue)));
  }

  /**
   * @param {Step} step
   * @param {boolean} animate
   */
  show(step, animate) {
    const places = new Map(this.#chips().map(([key, chip]) => [key, chip.getBoundingClientRect()]));
    byId("clock").textContent = milliseconds(step.clock);
    for (const [phase, pill] of this.#phases) pill.ariaCurrent = phase === step.phase ? "step" : null;

    const stack = byId("stack");
    stack.className = `jobs queue-${PHASES[step.phase].queue}`;
    const [hidden, innermost] = [step.stack.slice(0, -MAX_CHIPS), step.stack.slice(-MAX_CHIPS)];
    stack.replaceChildren(...overflowChip(hidden), ...innermost.map(jobChip));
    for (const { queue, waiting, list } of this.#lists) {
      const jobs = step.queues.flatMap((held) => (held.queue === queue && held.waiting === waiting ? held.jobs : []));
      list.replaceChildren(...jobs.slice(0, MAX_CHIPS).map(jobChip), ...overflowChip(jobs.slice(MAX_CHIPS)));
    }
    if (animate && !REDUCED_MOTION.matches) this.#slideFrom(places);
  }

  /**
   * Slides each chip from where it was a step ago, so that the eye can follow a job from its queue to the stack.
   * @param {Map<string, DOMRect>} places
   */
  #slideFrom(places) {
    const chips = new Map(this.#chips());
    const taken = [...places].find(([key]) => key.startsWith("queued") && !chips.has(key))?.[1];
    for (const [key, chip] of chips) {
      const from = places.get(key) ?? (key.startsWith("running") ? taken : undefined);
      const to = chip.getBoundingClientRect();
      const keyframes = from
        ? { translate: [`${from.x - to.x}px ${from.y - to.y}px`, "0 0"] }
        : { opacity: [0, 1], scale: [0.7, 1] };
      chip.animate(keyframes, { duration: 240, easing: "ease-out" });
    }
  }

  /** @returns {[string, HTMLElement][]} Jobs have no identity, so alike chips are told apart by their order. */
  #chips() {
    /** @type {Map<string, number>} */
    const seen = new Map();
    return [...this.#pane.querySelectorAll("button")].map((chip) => {
      // A frame's line changes as it runs; a job's does not.
      const name = chip.closest("#stack") ? `running ${chip.title}` : `queued ${chip.textContent}`;
      seen.set(name, (seen.get(name) ?? 0) + 1);
      return [`${name} ${seen.get(name)}`, chip];
    });
  }

  /**
   * @param {string} caption
   * @param {string[]} phases
   */
  #phaseGroup(caption, phases) {
    const pills = phases.map((phase) => {
      const pill = element("li", `queue-${PHASES[phase].queue}`, phase);
      pill.title = PHASES[phase].rule;
      this.#phases.set(phase, pill);
      return pill;
    });
    return element("div", "", element("small", "", caption), element("ol", "", ...pills));
  }

  /** @param {string} queue */
  #queueRow(queue) {
    const cells = [false, true].map((waiting) => {
      const list = element("ol", waiting ? "jobs waiting" : "jobs ready");
      this.#lists.push({ queue, waiting, list });
      return element("td", "", list);
    });
    const heading = element("th", "", QUEUES[queue].name, element("small", "", QUEUES[queue].fedBy));
    return element("tr", `queue-${queue}`, heading, ...cells);
  }
}

/** @param {Entry} entry */
function jobChip({ label, line }) {
  const chip = element("button", "chip", element("span", "", label));
  chip.title = label;
  if (line) {
    chip.dataset.line = String(line);
    chip.append(element("small", "", `:${line}`));
  }
  return element("li", "", chip);
}

/** @param {Entry[]} rest */
function overflowChip(rest) {
  return rest.length > 0 ? [element("li", "more", "…")] : [];
}

/**
 * Brings the console up to date, keeping the lines that it already shows.
 * @param {OutputLine[]} printed
 */
function showOutput(printed) {
  const pane = byId("output");
  for (let count = pane.childElementCount; count > printed.length; count--) pane.lastElementChild?.remove();
  for (let index = pane.childElementCount; index < printed.length; index++) {
    const { line, text, queue } = printed[index];
    const origin = element("small", "", `${queue}, line ${line}`);
    const badge = element("span", "badge", `#${index + 1}`);
    const row = pane.appendChild(element("li", `queue-${queue}`, badge, element("samp", "", text), origin));
    row.dataset.print = String(index);
  }
  pane.scrollTop = pane.scrollHeight;
}

/* exported HOSTS, QUEUES, PHASES, milliseconds */

/**
 * @typedef {object} HostTerms
 * @property {string} name
 * @property {string[]} turn The phases of one turn of the loop.
 * @property {string[]} between The phases that cut in, and `when` they do.
 * @property {string} when
 */

/** @type {HostTerms} */
const NODE = {
  name: "Node",
  turn: ["timers", "poll", "check", "close"],
  between: ["ticks", "microtasks"],
  when: "After every callback",
};

/** @type {Record<Host, HostTerms>} */
const HOSTS = {
  node: NODE,
  node10: { ...NODE, name: "Node 10", when: "After every batch" },
  browser: {
    name: "Browser",
    turn: ["task", "render"],
    between: ["microtasks"],
    when: "After every callback",
  },
};

/**
 * In the order that they are shown.
 * @type {Record<string, {name: string, fedBy: string, waitsFor?: string}>}
 */
const QUEUES = {
  nextTick: { name: "nextTick", fedBy: "process.nextTick" },
  microtask: { name: "microtask", fedBy: "then, await", waitsFor: "its promise" },
  timer: { name: "timer", fedBy: "setTimeout", waitsFor: "its timer" },
  io: { name: "I/O", fedBy: "files, network", waitsFor: "the operation to finish" },
  immediate: { name: "immediate", fedBy: "setImmediate" },
  close: { name: "close", fedBy: "closed handles" },
  message: { name: "message", fedBy: "postMessage" },
  event: { name: "event", fedBy: "listeners", waitsFor: "its event" },
  task: { name: "task", fedBy: "other sources", waitsFor: "code or an event that looplens cannot see" },
  frame: { name: "frame", fedBy: "requestAnimationFrame", waitsFor: "the next frame" },
  idle: { name: "idle", fedBy: "requestIdleCallback", waitsFor: "idle time" },
  exit: { name: "exit", fedBy: "process.on" },
};

/**
 * Each phase's rule, and the queue whose colour it takes.
 * @type {Record<string, {queue: string, rule: string}>}
 */
const PHASES = {
  script: { queue: "sync", rule: "Synchronous code runs to its end. Nothing in a queue can interrupt it." },
  ticks: {
    queue: "nextTick",
    rule: "Node empties the nextTick queue, with any ticks added meanwhile, before it turns to microtasks.",
  },
  microtasks: {
    queue: "microtask",
    rule: "Microtasks run in order until none is left, even those added meanwhile. Everything else waits.",
  },
  timers: { queue: "timer", rule: "Timers that are due run now. A delay is a minimum, not an appointment." },
  poll: { queue: "io", rule: "Node runs the callbacks of finished I/O, and waits here if it has nothing else to do." },
  check: { queue: "immediate", rule: "Immediates run after I/O. One that is set now waits for the next turn." },
  close: { queue: "close", rule: "Handles that were closed in this turn run their close callbacks." },
  task: { queue: "timer", rule: "The browser runs one task, such as a due timer, and then every microtask." },
  render: { queue: "frame", rule: "Before it paints, the browser runs the animation frame callbacks." },
  exit: { queue: "sync", rule: "The event loop has stopped." },
};

/** @param {number} clock */
function milliseconds(clock) {
  return `${Number(clock.toFixed(1))} ms`;
}

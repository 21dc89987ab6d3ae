// The queues and libraries of each host. Each form takes a `Scope`; a scheduler also takes the callback's tree.

import { js } from "./tree.mjs";

const CLOSE_DELAYS = [0, 0, 0, 1, 2, 3];
const FAR_DELAYS = [60, 120];

const microtask = (s, callback) => js`queueMicrotask(${callback});`;
const tick = (s, callback) => js`process.nextTick(${callback});`;
const immediate = (s, callback) => js`setImmediate(${callback});`;
const timerOf = (delays) => (s, callback) => js`setTimeout(${callback}, ${s.pick(delays)});`;
const message = (s, callback) =>
  js`{ const { port1, port2 } = new MessageChannel(); const handle = ${callback}; port1.onmessage = () => {
    port1.close(); handle(); }; port2.postMessage(0); }`;
const frame = (s, callback) => js`requestAnimationFrame(${callback});`;

const timerStatements = [
  (s) =>
    js`{ let left = 2; const id = setInterval(() => { if (!--left) clearInterval(id);
      ${s.body({ ...s.inCallback, shows: "left", isRepeated: true })} }, ${s.pick([1, 5, 60])}); }`,
  (s) =>
    js`{ const id = setTimeout(() => ${s.callback({})}, ${s.pick([0, 60])});
      ${s.schedule(js`() => clearTimeout(id)`)} }`,
];

const eventTarget = (s) =>
  js`{ const target = new EventTarget(); target.addEventListener('go', () => ${s.callback({})});
    target.addEventListener('go', () => ${s.callback({})});
    ${s.schedule(js`() => target.dispatchEvent(new Event('go'))`)} }`;
const abort = (s) =>
  js`{ const control = new AbortController(); control.signal.onabort = () => ${s.callback({})};
    ${s.schedule(js`() => control.abort()`)} }`;
const throwing = (s) => s.schedule(js`() => ${s.callback({ ends: () => js`throw ${s.number()};` })}`);

const node = {
  /** Schedulers that never race. */
  jobs: [microtask, tick, tick],
  /** Any one of these alone keeps a fixed order. */
  steadyTasks: [immediate, timerOf([0]), timerOf([2])],
  tasks: [
    immediate,
    immediate,
    timerOf(CLOSE_DELAYS),
    timerOf(CLOSE_DELAYS),
    timerOf(FAR_DELAYS),
    message,
    (s, callback) => js`fs.${s.pick(["stat", "readFile"])}(process.argv[1], ${callback});`,
  ],
  waits: [
    (s) => js`timers.setTimeout(${s.pick([...CLOSE_DELAYS, ...FAR_DELAYS])}, ${s.number()})`,
    (s) => js`timers.setImmediate(${s.number()})`,
    (s) => js`util.promisify(setImmediate)(${s.number()})`,
  ],
  statements: [
    eventTarget,
    abort,
    (s) =>
      js`{ const emitter = new events.EventEmitter();
        emitter.${s.pick(["on", "once"])}('go', (value) => ${s.callback({ shows: "value", isRepeated: true })});
        emitter.emit('go', 1); ${s.schedule(js`() => emitter.emit('go', 2)`)} }`,
    (s) =>
      js`{ const emitter = new events.EventEmitter();
        events.once(emitter, 'go').then((value) => ${s.callback({ shows: "value" })});
        ${s.schedule(js`() => emitter.emit('go', 1)`)} }`,
    (s) => (s.oneIn(3) ? throwing(s) : s.log()),
  ],
  racingStatements: [
    ...timerStatements,
    (s) => js`{ const id = setImmediate(() => ${s.callback({})}); ${s.schedule(js`() => clearImmediate(id)`)} }`,
  ],
  listeners: [
    (s) => js`process.on('unhandledRejection', (error) => ${s.leaf("error")});`,
    (s) => js`process.on('uncaughtException', () => ${s.leaf()});`,
    (s) => js`process.once('beforeExit', () => ${s.callback({})});`,
    (s) => js`process.on('exit', () => ${s.leaf()});`,
  ],
  imports: { fs: "node:fs", timers: "node:timers/promises", util: "node:util", events: "node:events" },
};

const browser = {
  jobs: [microtask],
  steadyTasks: [timerOf([0]), timerOf([5]), frame],
  tasks: [
    timerOf(CLOSE_DELAYS),
    timerOf(CLOSE_DELAYS),
    timerOf(FAR_DELAYS),
    message,
    frame,
    (s, callback) => js`{ addEventListener('message', ${callback}, { once: true }); postMessage(0, '*'); }`,
  ],
  waits: [
    (s) =>
      js`scheduler.postTask(() => ${s.number()}, {
        priority: '${s.pick(["user-blocking", "user-visible", "background"])}' })`,
  ],
  statements: [
    eventTarget,
    abort,
    throwing,
    (s) =>
      js`{ const node = document.createElement('p');
        new MutationObserver(() => ${s.callback({ isRepeated: true })}).observe(node, { attributes: true });
        node.setAttribute('a', 1); ${s.schedule(js`() => node.setAttribute('a', 2)`)} }`,
    (s) =>
      js`{ const button = document.createElement('button');
        button.addEventListener('click', () => ${s.callback({})}, { once: true });
        ${s.schedule(js`() => button.click()`)} }`,
  ],
  racingStatements: [
    ...timerStatements,
    (s) =>
      js`{ const id = requestAnimationFrame(() => ${s.callback({})});
        ${s.schedule(js`() => cancelAnimationFrame(id)`)} }`,
  ],
  listeners: [(s) => js`addEventListener('error', () => ${s.leaf()});`],
  imports: {},
};

export const hosts = { node, browser };

// Runs a program against random data and a random library, on a virtual clock, within looplens's assumptions.

import { setImmediate as microtasksDone } from "node:timers/promises";

import { Random } from "../random.mjs";

const AsyncFunction = (async () => {}).constructor;
/** A run that uses the world more often than this is given up. */
const MAX_USES = 4000;
const DEEPEST_ITEM = 9;

class World {
  output = [];
  /** The library's errors that no handler has received. */
  unseenErrors = new Set();
  isSpoilt = false;
  #tasks = new Set();
  #now = 0;
  #uses = 0;
  /** The calls of callbacks that the library has yet to make. */
  #owed = new Set();
  #running = new Set();

  constructor(seed) {
    const random = (this.random = new Random(seed));
    this.truth = random.pick([2, 5, 5, 8]);
    this.failure = random.pick([0, 0, 0, 1, 3, 7]);
    this.longestList = random.pick([1, 2, 3, 5, 12]);
    this.haste = random.pick([0, 0, 3, 9]);
  }

  #chance(tenths) {
    return this.random.below(10) < tenths;
  }

  #use() {
    if (++this.#uses > MAX_USES) throw new RangeError("The run is too long");
  }

  item(depth = 0) {
    const world = this;
    const made = {};
    const length = () => (depth > 2 ? 0 : this.random.below(1 + Math.ceil(this.longestList / (depth || 1) ** 2)));
    const list = () => Array.from({ length: length() }, () => this.item(depth + 1));
    return {
      id: this.random.below(10),
      ok: this.#chance(this.truth),
      get first() {
        return (made.first ??= world.item(depth));
      },
      get items() {
        return (made.items ??= list());
      },
      get children() {
        return (made.children ??= list());
      },
      get next() {
        return (made.next ??= depth < DEEPEST_ITEM && world.#chance(world.truth) && world.item(depth + 1));
      },
    };
  }

  #schedule(delay, run) {
    const task = { due: this.#now + delay, run };
    this.#tasks.add(task);
    return task;
  }

  /** Runs `action` after a few microtasks, or in a later task. */
  #later(action) {
    if (!this.#chance(this.haste)) return this.#schedule(this.random.below(this.random.pick([3, 90, 600])), action);
    const hop = (left) => queueMicrotask(left ? () => hop(left - 1) : () => this.#guard(action));
    hop(this.random.below(6));
  }

  #guard(action) {
    try {
      action();
    } catch {
      this.isSpoilt = true;
    }
  }

  #error() {
    const error = new Error("The library failed");
    this.unseenErrors.add(error);
    return error;
  }

  #pay(call) {
    if (this.#running.has(call.callback) || !this.#owed.delete(call)) return;
    this.#running.add(call.callback);
    this.#guard(() => call.callback(this.item()));
    this.#running.delete(call.callback);
  }

  /** Any call of the library may call back what it holds. */
  #enter() {
    this.#use();
    for (const call of [...this.#owed]) if (this.#chance(this.haste / 2)) this.#pay(call);
  }

  #request(value) {
    this.#enter();
    return new Promise((resolve, reject) => {
      const settle = () => (this.#chance(this.failure) ? reject(this.#error()) : resolve(value));
      if (this.#chance(this.haste / 2)) settle();
      else this.#later(settle);
    });
  }

  get globals() {
    const setTimeout = (callback, delay, ...args) => this.#schedule(delay || 1, () => callback(...args));
    const clear = (task) => this.#tasks.delete(task);
    const lib = {
      input: this.item(),
      get: () => this.#request(this.item()),
      put: () => this.#request(),
      all: () => (this.#enter(), this.item().items),
      check: () => {
        this.#enter();
        if (this.#chance(this.failure / 3)) throw this.#error();
        return this.#chance(this.truth);
      },
      watch: (callback) => {
        for (let left = this.random.pick([0, 1, 1, 2, this.longestList]); left > 0; left--) {
          const call = { callback };
          this.#owed.add(call);
          this.#later(() => this.#pay(call));
        }
        this.#enter();
      },
      stream: () => ({
        [Symbol.asyncIterator]: () => ({
          next: () => this.#request({ done: !this.#chance(this.truth), value: this.item() }),
        }),
      }),
    };
    return {
      lib,
      console: { log: (...values) => this.output.push(values.join(" ")) },
      setTimeout,
      setInterval: (callback, delay) => Object.assign(setTimeout(callback, delay), { period: delay }),
      clearTimeout: clear,
      clearInterval: clear,
      queueMicrotask: (callback) => queueMicrotask(() => this.#guard(callback)),
      spend: () => this.#use(),
      noteHandled: (error) => {
        this.#use();
        this.unseenErrors.delete(error);
        this.isSpoilt ||= error instanceof ReferenceError || error instanceof TypeError;
      },
    };
  }

  async runTasks() {
    for (await microtasksDone(); this.#tasks.size && this.isFair; await microtasksDone()) {
      const task = this.#tasks.values().reduce((first, other) => (other.due < first.due ? other : first));
      this.#tasks.delete(task);
      this.#uses++;
      this.#now = task.due;
      if (task.period) this.#tasks.add(Object.assign(task, { due: task.due + task.period }));
      this.#guard(task.run);
    }
  }

  /** Calls an export, after and among other calls whose prints do not count. */
  async callExport(entry, disturb) {
    for (let left = this.random.pick([0, 0, 1, 3]); left > 0; left--) {
      if (this.random.oneIn(2)) this.#guard(() => disturb(this.item()));
      else entry(this.item());
      await this.runTasks();
    }
    this.output = [];
    if (this.random.oneIn(3)) this.#later(() => disturb(this.item()));
    entry(this.item());
    await this.runTasks();
  }

  get isFair() {
    return !this.isSpoilt && this.#uses <= MAX_USES;
  }
}

/** The module as a function that returns its exports. Its blocks count their runs, and its handlers their errors. */
function compile(source, names) {
  const exported = [...source.matchAll(/^export (?:async )?function (\w+)/gm)].map((match) => match[1]);
  const body = source
    .replace(/^import .*|^export /gm, "")
    .replace(/\(error\)( =>)? \{/g, "$& noteHandled(error);")
    .replace(/\{$/gm, "{ spend();");
  return new AsyncFunction(...names, `"use strict"; ${body}; return { ${exported} };`);
}

/** What the top level or the export `entry` prints in each of `count` worlds, less those that break an assumption. */
export async function* outputs(source, entry, count) {
  let world = new World(0);
  const load = compile(source, Object.keys(world.globals));
  const spoil = () => (world.isSpoilt = true);
  const ignore = () => {};
  process.on("unhandledRejection", spoil).on("rejectionHandled", ignore);
  try {
    for (let seed = 0; seed < count; seed++) {
      world = new World(seed * 7919);
      const loading = load(...Object.values(world.globals));
      await world.runTasks();
      if (entry) await loading.then((exports) => world.callExport(exports[entry], exports.disturb));
      if (world.isFair && !world.unseenErrors.size) yield world.output;
    }
  } finally {
    process.off("unhandledRejection", spoil).off("rejectionHandled", ignore);
  }
}

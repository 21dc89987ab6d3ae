// The pieces of application code. `input`, `item` and `lib` are unknown to looplens.

import { block, js, promise } from "../tree.mjs";

/** Each kind of state: how it starts, how it changes and what is asked of it. */
export const variables = [
  {
    name: "count",
    declaration: "let count = 0;",
    changes: ["count++;", "count += 2;", "count--;", "count = 0;"],
    tests: ["count === 0", "count === 1", "count > 2", "count === 7", "count % 2", "++count === 3"],
    shown: "count",
  },
  {
    name: "done",
    declaration: "let done = false;",
    changes: ["done = true;", "done = true;", "done = false;", "done = !done;"],
    tests: ["done", "!done"],
    shown: "done",
  },
  {
    name: "phase",
    declaration: "let phase = 'idle';",
    changes: ["phase = 'busy';", "phase = 'idle';", "phase = phase === 'idle' ? 'busy' : 'over';"],
    tests: ["phase === 'idle'", "phase === 'busy'", "phase === 'over'"],
    shown: "phase",
  },
  {
    name: "last",
    declaration: "let last = null;",
    changes: ["last = item;", "last = null;", "last = { before: last };", "last ??= {};"],
    tests: ["last", "last === null", "last?.before"],
    shown: "last === null",
  },
  {
    name: "stats",
    declaration: "const stats = { hits: 0, ready: false, inner: { size: 0 } };",
    changes: ["stats.hits++;", "stats.ready = true;", "stats.inner.size++;", "stats.extra = 1;"],
    tests: ["stats.hits > 2", "stats.hits === 0", "stats.ready", "stats.inner.size === 4", "stats.extra"],
    shown: "stats.hits",
  },
  {
    name: "batch",
    declaration: "let batch = [];",
    changes: ["batch.push(item);", "batch.push(1);", "batch.shift();", "batch = [];", "batch = [...batch, 2];"],
    tests: ["batch.length", "batch.length === 0", "batch.length >= 3", "batch.includes(1)"],
    shown: "batch.length",
  },
  {
    name: "cache",
    declaration: "const cache = new Map();",
    changes: ["cache.set(item.id, item);", "cache.set(1, 1);", "cache.delete(1);", "cache.clear();"],
    tests: ["cache.has(item.id)", "cache.has(1)", "cache.size > 2", "!cache.size"],
    shown: "cache.size",
  },
  {
    name: "seen",
    declaration: "const seen = new Set();",
    changes: ["seen.add(item.id);", "seen.add(seen.size);", "seen.delete(item.id);"],
    tests: ["seen.has(item.id)", "!seen.has(item.id)", "seen.size === 3"],
    shown: "seen.size",
  },
  {
    name: "byId",
    declaration: "const byId = {};",
    changes: ["byId[item.id] = true;", "(byId[item.id] ??= []).push?.(1);", "delete byId[item.id];"],
    tests: ["byId[item.id]", "item.id in byId", "Object.keys(byId).length > 1", "byId[3]"],
    shown: "Object.keys(byId).length",
  },
  {
    name: "best",
    declaration: "let best, second;",
    changes: [
      "second = best; best = item;",
      "best = item.id;",
      "if (!best) best = 1;",
      "[best, second] = [second, 1];",
    ],
    tests: ["best", "best === undefined", "second && best", "best === item.id"],
    shown: "typeof best",
  },
  {
    name: "text",
    declaration: "let text = '';",
    changes: ["text += 'x';", "text += item.id;", "text = '';", "text = text.slice(1);"],
    tests: ["text", "text.length > 3", "text === 'xx'"],
    shown: "text",
  },
  {
    name: "timer",
    declaration: "let timer = null;",
    changes: ["clearTimeout(timer);", "timer = null;", "timer = setTimeout(() => (timer = null), 100);"],
    tests: ["timer", "!timer"],
    shown: "!timer",
  },
  {
    name: "pending",
    declaration: "let pending;",
    changes: ["pending ??= lib.get();", "pending = undefined;", "pending = Promise.resolve(pending);"],
    tests: ["pending", "!pending"],
    shown: "!pending",
  },
  {
    name: "jobs",
    declaration: "const jobs = [{ tries: 0 }, { tries: 0 }];",
    changes: [
      "jobs.forEach((job) => job.tries++);",
      "for (const job of jobs) job.tries = 5;",
      "jobs[1].tries++;",
      "jobs.find(Boolean).tries++;",
    ],
    tests: ["jobs[0].tries > 2", "jobs[1].tries === 0", "jobs.some((job) => job.tries)"],
    shown: "jobs[0].tries",
  },
  {
    name: "store",
    declaration: "const store = { user: { visits: 0 }, log: [] };",
    changes: [
      "{ const { user } = store; user.visits++; }",
      "{ const log = store.log; log.push(1); }",
      "Object.assign(store.user, { visits: 4 });",
    ],
    tests: ["store.user.visits", "store.user.visits > 3", "store.log.length === 2"],
    shown: "store.user.visits",
  },
  {
    name: "tally",
    declaration: "const tally = ((sum) => ({ add: () => sum++, read: () => sum }))(0);",
    changes: ["tally.add();", "[1].map(tally.add);"],
    tests: ["tally.read() === 0", "tally.read() > 3"],
    shown: "tally.read()",
  },
  {
    name: "meter",
    declaration:
      "const meter = new (class { level = 0; add() { this.level++; } isFull() { return this.level > 2; } })();",
    changes: ["meter.add();", "meter.level = 0;"],
    tests: ["meter.isFull()", "meter.level === 1"],
    shown: "meter.level",
  },
];

const delay = (s) => s.pick([0, 100, 100, 250]);
const list = (s) => s.pick(["input.items", "input.items", "item.children", "lib.all()", "[input.first, item]"]);

export const test = (s) => (s.oneIn(4) ? s.pick(["item.ok", "lib.check()", "input.ok"]) : s.pick(s.variable().tests));

const request = (s) => s.pick(["lib.get()", "lib.get()", "lib.put(item.id)"]);
const handler = (s) => js`(error) => ${s.callback()}`;

const promises = [
  request,
  (s) => js`new Promise((resolve) => setTimeout(resolve, ${delay(s)}))`,
  (s) => js`${wait(s)}.then(() => ${s.callback()})`,
  (s) => js`${wait(s)}.then(() => ${s.callback((inner) => js`return ${wait(inner)};`)})`,
  (s) => js`${wait(s)}.catch(${handler(s)})`,
  (s) => js`${wait(s)}.finally(() => ${s.callback()})`,
  (s) => js`(async () => ${s.asyncCallback()})()`,
  (s) => js`Promise.${s.pick(["all", "race", "any", "allSettled"])}([${wait(s)}, ${wait(s)}])`,
  (s) =>
    js`Promise.${s.pick(["all", "all", "race", "allSettled"])}(${list(s)}.map(async (item) => ${s.asyncCallback()}))`,
  (s) => js`Promise.all(${list(s)}.map((item) => ${wait(s)}))`,
  (s) => js`${list(s)}.reduce((chain, item) => chain.then(() => ${s.callback()}), ${wait(s)})`,
  (s) =>
    js`new Promise((resolve) => lib.watch(${s.oneIn(2) ? "resolve" : js`() => ${s.callback(() => "resolve();")}`}))`,
  (s) =>
    js`new Promise((resolve, reject) => ${block([
      js`${wait(s)}.then(resolve, reject);`,
      js`setTimeout(() => ${s.callback(() => s.pick(["resolve();", "reject(new Error('late'));"]))}, ${delay(s)});`,
    ])})`,
  (s) => js`new Promise((resolve) => ${list(s)}.forEach((item) => ${request(s)}.then(() =>
    ${s.callback(() => js`if (${test(s)}) resolve();`)})))`,
];

const wait = (s) => promise(s.spend() ? s.pick(promises)(s) : s.oneIn(6) ? "Promise.resolve()" : request(s));

/** Declares a function in a block of its own, and uses it there. */
function withFunction(s, make) {
  const name = s.newName("step");
  return block(make(name));
}

export const statements = [
  (s) => js`if (${test(s)}) ${s.body()}`,
  (s) => js`if (${test(s)}) ${s.body()} else ${s.body()}`,
  (s) => js`if (${test(s)}) ${s.body(() => s.exit())}`,
  (s) => js`for (const item of ${list(s)}) ${s.loop()}`,
  (s) => js`for (let index = 0; index < input.items.length; index++) ${s.loop()}`,
  (s) => js`while (lib.check()) ${s.loop()}`,
  (s) => js`for (let attempt = 0; attempt < 3; attempt++) ${s.loop()}`,
  (s) => js`${list(s)}.${s.pick(["forEach", "map"])}((item) => ${s.callback()});`,
  (s) => js`${list(s)}.${s.pick(["filter", "some", "find", "every"])}((item) =>
    ${s.callback(() => js`return ${test(s)};`)});`,
  (s) => js`${list(s)}.forEach(async (item) => ${s.asyncCallback()});`,
  (s) => js`try ${s.body(() => "lib.check();")} catch (error) ${s.body()}`,
  (s) => js`try ${s.body()} finally ${s.body()}`,
  (s) => js`${wait(s)}.then(() => ${s.callback()});`,
  (s) => js`${wait(s)}.then(() => ${s.callback()}, ${handler(s)});`,
  (s) => js`setTimeout(() => ${s.callback()}, ${delay(s)});`,
  (s) => js`queueMicrotask(() => ${s.callback()});`,
  (s) => js`lib.watch((item) => ${s.callback()});`,
  (s) => js`lib.watch(async (item) => ${s.asyncCallback()});`,
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = () => ${s.callback()};`,
      ...[0, 1].map(() =>
        s.pick([`lib.watch(${name});`, `${name}();`, `setTimeout(${name}, 100);`, `lib.get().then(${name});`]),
      ),
    ]),
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = (item) => ${s.callback(() =>
        s.pick([
          `item.children.forEach(${name});`,
          `for (const child of item.children) ${name}(child);`,
          `if (item.next) ${name}(item.next);`,
          `if (item.next) lib.get().then(() => ${name}(item.next));`,
          `if (lib.check()) setTimeout(${name}, 100, item);`,
        ]),
      )};`,
      `${name}(item);`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = setTimeout(() => ${s.callback()}, ${delay(s)});`,
      js`${s.pick(["lib.watch", "lib.get().then"])}(() => ${s.callback(() => `clearTimeout(${name});`)});`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = setInterval(() => ${s.callback(() => `if (!lib.check()) clearInterval(${name});`)}, 100);`,
    ]),
  (s) => js`switch (item.id) { case 0: ${s.body()} case 1: ${s.body()} break; default: ${s.body()} }`,
  (s) => js`do ${s.loop()} while (lib.check());`,
  (s) =>
    js`for (const [index, item] of ${s.pick(["input.items.entries()", "Object.entries(input.items)"])}) ${s.loop()}`,
  (s) => js`for (let item = input.first; item; item = item.next) ${s.loop()}`,
  (s) => js`for (const item of [input, input.first, input, input.first, input]) ${s.loop()}`,
  (s) => js`for (const stack = [item]; stack.length; stack.push(...stack.pop().children)) ${s.loop()}`,
  (s) => js`for (const item of (function* () { for (const item of ${list(s)}) ${s.callback(() => "yield item;")} })())
    ${s.loop()}`,
  (s) =>
    withFunction(s, (name) => [
      `let ${name};`,
      js`${s.pick(["lib.watch", "input.items.forEach"])}(() => ${block([
        `clearTimeout(${name});`,
        js`${name} = setTimeout(() => ${s.callback()}, 100);`,
      ])});`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      `let ${name} = input.items.length;`,
      js`input.items.forEach((item) => lib.get().then(() =>
        ${s.callback((inner) => js`if (--${name} === 0) ${inner.body()}`)}));`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = ${s.oneIn(2) ? js`[() => ${s.callback()}]` : js`new Set([() => ${s.callback()}])`};`,
      js`${s.pick(["lib.watch", "input.items.forEach"])}(() => ${name}.forEach((each) => each()));`,
    ]),
  (s) => js`hook = () => ${s.callback(undefined, { isHook: true })};`,
  (s) => js`hooks.push(() => ${s.callback(undefined, { isHook: true })});`,
  (s) => (s.traits.isHook ? s.log() : s.pick(["hook();", "hooks.forEach((each) => each());"])),
];

export const awaitingStatements = [
  (s) => js`await ${wait(s)};`,
  (s) => js`await ${wait(s)};`,
  (s) => js`await ${wait(s)};`,
  (s) => js`try ${s.body((inner) => js`await ${wait(inner)};`)} catch (error) ${s.body()}`,
  (s) => js`while ((await lib.get()).ok) ${s.loop()}`,
  (s) => js`for await (const item of lib.stream()) ${s.loop()}`,
  (s) => js`for await (const item of (async function* () { while ((await lib.get()).ok)
    ${s.asyncCallback(() => "yield input.first;")} })()) ${s.loop()}`,
  (s) =>
    withFunction(s, (name) => [
      `const ${name} = [...input.items];`,
      js`await Promise.all([1, 2].map(async () => { while (${name}.length)
      ${block([`const item = ${name}.shift();`, s.asyncCallback(() => "await lib.get();")])} }));`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = async (item) => ${s.asyncCallback(() =>
        s.pick([
          `for (const child of item.children) await ${name}(child);`,
          `await Promise.all(item.children.map(${name}));`,
          `if ((await lib.get()).ok) return ${name}(item);`,
        ]),
      )};`,
      `await ${name}(item);`,
    ]),
  (s) => js`for (;;) ${block([js`try ${s.body(() => "await lib.get(); break;")} catch (error) ${s.body()}`])}`,
  (s) =>
    withFunction(s, (name) => [
      js`const ${name} = async (left) => ${block([
        js`try ${s.asyncCallback(() => "return await lib.get();")} catch (error)
        ${s.asyncCallback(() => `if (left > 0) return ${name}(left - 1);`)}`,
      ])};`,
      `await ${name}(${s.pick([2, 8, "input.id"])});`,
    ]),
  (s) =>
    withFunction(s, (name) => [
      `const ${name} = [];`,
      js`for (const item of ${list(s)}) ${name}.push(${wait(s)});`,
      s.log(),
      s.pick([`await Promise.all(${name});`, `for (const each of ${name}) await each;`]),
    ]),
  (s) => withFunction(s, (name) => [js`const ${name} = ${wait(s)};`, ...s.statements(2), `await ${name};`]),
];

// What every host has: promises, async functions and generators. Each form takes a `Scope` and returns a tree.

import { js, promise } from "./tree.mjs";

const reaction = (s) => js`(value) => ${s.callback({ shows: "value", ends: s.pick(endings) })}`;

/** The last statement of a promise callback or an async function. */
const endings = [
  () => null,
  (s) => js`return ${s.number()};`,
  (s) => js`return ${s.number()};`,
  (s) => js`return ${awaitable(s)};`,
  (s) => js`throw ${s.number()};`,
];

const thenables = [
  (s) => js`({ then(done) ${s.callback({ ends: () => js`done(${s.number()});` })} })`,
  (s) => js`({ then(done, fail) { ${s.schedule(js`() => ${s.pick(["done", "fail"])}(${s.number()})`)} } })`,
  (s) => js`({ then(done) { done(${s.number()}); done(0); throw 0; } })`,
];

const asyncGenerator = (s) =>
  js`(async function* () ${s.callback({ isAsync: true, isGenerator: true, ends: yielding })})()`;
const yielding = (s) =>
  s.pick(
    [
      () => js`yield ${awaitable(s)};`,
      () => js`yield* [${awaitable(s)}, ${s.number()}];`,
      () => js`yield* ${asyncGenerator(s)};`,
      () => js`try { yield ${s.number()}; yield ${s.number()}; } finally ${s.body({ isGenerator: false })}`,
      () => js`return ${awaitable(s)};`,
    ].slice(0, s.isSpent ? 1 : undefined),
  )();

const simplePromises = [
  (s) => js`Promise.resolve(${s.number()})`,
  (s) => js`Promise.resolve(${s.number()})`,
  (s) => js`Promise.reject(${s.number()})`,
  () => js`shared`,
];

const compoundPromises = [
  (s) => js`Promise.resolve(${awaitable(s)})`,
  (s) => js`new Promise((resolve) => ${s.callback({ ends: (inner) => js`resolve(${awaitable(inner)});` })})`,
  (s) =>
    js`new Promise((resolve, reject) => {
      ${s.schedule(js`() => ${s.pick(["resolve", "resolve", "reject"])}(${s.number()})`)} })`,
  (s) => js`${somePromise(s)}.then(${reaction(s)})`,
  (s) => js`${somePromise(s)}.then(${reaction(s)}, ${reaction(s)})`,
  (s) => js`${somePromise(s)}.then()`,
  (s) => js`${somePromise(s)}.catch(${reaction(s)})`,
  (s) => js`${somePromise(s)}.finally(() => ${s.callback({ ends: s.pick(endings) })})`,
  (s) => js`(async () => ${s.callback({ isAsync: true, ends: s.pick(endings) })})()`,
  (s) => js`Promise.${s.pick(["all", "race", "any", "allSettled"])}([${awaitable(s)}, ${awaitable(s)}])`,
  (s) => js`${asyncGenerator(s)}.next().then((step) => step.value)`,
  (s) => s.wait() ?? js`Promise.all([])`,
];

function somePromise(s) {
  return promise(s.pick(s.spend() ? compoundPromises : simplePromises)(s));
}

function awaitable(s) {
  if (s.oneIn(5)) return s.number();
  return s.oneIn(6) && s.spend() ? promise(s.pick(thenables)(s)) : somePromise(s);
}

/** Most chains end in a handler, as an unhandled rejection would end most programs early. */
function floating(s, chain) {
  return s.oneIn(12) ? js`${chain};` : js`${chain}.catch((error) => ${s.leaf("error")});`;
}

export const statements = [
  (s) => floating(s, js`${somePromise(s)}.then(${reaction(s)})`),
  (s) => floating(s, js`${somePromise(s)}.then(${reaction(s)}).then(${reaction(s)})`),
  (s) => floating(s, js`(async () => ${s.callback({ isAsync: true, ends: s.pick(awaitingStatements) })})()`),
  (s) => floating(s, js`(async () => ${s.callback({ isAsync: true, ends: s.pick(awaitingStatements) })})()`),
  (s) => js`[1, 2].forEach(async (item) => ${s.callback({ isAsync: true, shows: "item", isRepeated: true })});`,
  (s) => js`for (${s.pick(["let", "var"])} ${s.counter()}) ${s.body({ shows: s.lastName, isRepeated: true })}`,
  (s) => js`if (++turns % 2) ${s.body({ shows: "turns" })}`,
  (s) => js`release(${s.number()});`,
];

const loopEndings = [() => null, () => "break;"];

export const awaitingStatements = [
  (s) => js`await ${awaitable(s)};`,
  (s) => js`await ${s.number()};`,
  (s) => s.log(js`await ${awaitable(s)}`),
  (s) => js`try { await ${awaitable(s)}; } catch (error) ${s.body({ shows: "error" })} finally ${s.body({})}`,
  (s) =>
    js`for await (const item of [${awaitable(s)}, ${awaitable(s)}]) ${s.body({ shows: "item", isRepeated: true })}`,
  (s) => js`for await (const item of ${asyncGenerator(s)}) ${s.body({ shows: "item", ends: s.pick(loopEndings) })}`,
];

export const generatorStatements = [yielding];

export const prelude = [
  { uses: /turns/, code: "let turns = 0;" },
  { uses: /shared|release/, code: "let release; const shared = new Promise((resolve) => { release = resolve; });" },
];

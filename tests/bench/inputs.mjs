// The programs that are timed.
const times = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

export const snippet = `console.log("start");
setTimeout(() => console.log("timer"), 0);
Promise.resolve().then(() => console.log("then"));
async function load() {
  console.log("loading");
  await null;
  console.log("loaded");
}
load();
console.log("end");
`;

/** Routes of ten lines and three logs each. */
export function handlers(lines) {
  const route = (index) => `app.get("/items/${index}/:id", async (request, response) => {
  console.log("request ${index}", request.params.id);
  try {
    const item = await db.items.find(${index}, request.params.id);
    console.log("found ${index}");
    response.json({ item, page: ${index} });
  } catch (error) {
    console.error("failed ${index}", error);
  }
});`;
  return `const db = require("db");\nconst app = require("express")();\n${times(lines / 10, route)}\n`;
}

export const varInLoop = "for (var i = 0; i < 3; i++) setTimeout(() => console.log(i), 10);";

/** Functions with one fixable pitfall each. */
export const pitfalls = (count) => times(count, (index) => `exports.poll${index} = () => {\n  ${varInLoop}\n};`);

/** Each prints one number, which all engines must agree on. */
export const workloads = {
  "200,000 chained `then`s": `let p = Promise.resolve(0);
for (let i = 0; i < 200000; i++) p = p.then((n) => n + 1);
p.then((n) => console.log(n));`,
  "200,000 awaited calls": `async function next(n) { return n + 1; }
(async () => {
  let n = 0;
  for (let i = 0; i < 200000; i++) n = await next(n);
  console.log(n);
})();`,
  "Plain calls": `function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
console.log(fib(32));`,
  "Array and object work": `function work() {
  let total = 0;
  for (let round = 0; round < 20; round++) {
    const rows = [];
    for (let i = 0; i < 20000; i++) rows.push({ id: i, price: i % 97, count: round });
    const costs = rows.filter((row) => row.id % 3 !== 0).map((row) => row.price * row.count);
    total += costs.reduce((sum, cost) => sum + cost, 0);
    for (let i = 1; i < rows.length; i++) rows[i].count += rows[i - 1].price;
    for (const row of rows) total += row.count;
  }
  return total;
}
console.log(work());`,
};

/** Each takes a size. */
export const growing = {
  lines: (size) => times(size, (index) => `const value${index} = ${index} * 2;`) + "\nconsole.log(value0);",
  prints: (size) => times(size, (index) => `console.log("line ${index}");`),
  timers: (size) => `for (let i = 0; i < ${size}; i++) setTimeout(() => console.log(i), i * 50);`,
  handlers: (size) => handlers(size * 10),
};

/** Each wraps JavaScript as a file of its kind. */
export const kinds = {
  js: (code) => code,
  ts: (code) => `enum Mode { Fast }\n${code}`,
  tsx: (code) => `export const view = () => <p>{1 as number}</p>;\n${code}`,
  html: (code) => `<!doctype html><script src="require.js"></script><script>\n${code}</script>`,
  vue: (code) => `<template><p /></template><script setup>\n${code}</script>`,
  md: (code) => `# Title\n\n\`\`\`js\n${code}\`\`\`\n`,
};

const unknownIfs = times(400, (index) => `if (lib.a${index}) list.push({ at: ${index} }), console.log(${index});`);
const requests = times(300, (index) => `lib.get(${index}).then(() => console.log(${index}, ++count));`);

/** Each follows one print, whose hint must survive. */
export const runaways = {
  "endless loop": "while (true) {}",
  "endless printing": "for (;;) console.log(1);",
  recursion: "(function f() { f(); })();",
  "getter recursion": "({ get x() { return this.x; } }).x;",
  "`toString` recursion": "`${{ toString() { return `${this}`; } }}`;",
  "proxy recursion": "const p = new Proxy({}, { get: (_, key) => p[key] }); p.x;",
  "endless ticks": "(function f() { process.nextTick(f); })();",
  "endless microtasks": "(async () => { for (;;) await null; })();",
  "self-doubling timers": "(function f() { setTimeout(f, 10); setTimeout(f, 10); })();",
  "uncleared interval": "let n = 0; setInterval(() => console.log(n++), 1000);",
  "endless generator": "[...(function* () { for (;;) yield 1; })()];",
  "doubling string": 'let s = "ab"; for (;;) s += s;',
  "huge array": "new Array(1e9).fill(0);",
  "growing array": "const all = []; for (;;) all.push({});",
  "huge BigInt": "let n = 2n; for (;;) n *= n;",
  "backtracking regex": 'console.log(/^(a+)+\\1$/.test("a".repeat(60) + "b"));',
  "deep value": "let o = {}; for (let i = 0; i < 1e5; i++) o = { o }; console.log(o, JSON.stringify(o));",
  "cyclic value": "const o = []; for (let i = 0; i < 99; i++) o.push(o); console.log(o, `${o}`); o.flat(Infinity);",
  "400 unknown branches": `const lib = require("lib"), list = [];\n${unknownIfs}\nconsole.log(list);`,
  "300 unknown requests": `const lib = require("lib"); let count = 0;\n${requests}`,
};

export const oversized = {
  "100,000 brackets": `${"(".repeat(1e5)}1${")".repeat(1e5)}`,
  "100,000 arrows": `${"a => ".repeat(1e5)}1`,
  "100,000 templates": `${"`${".repeat(1e5)}1${"}`".repeat(1e5)}`,
  "100,000 `else if`s": `${"if (a) b; else ".repeat(1e5)}c;`,
  "100,000 chained calls": `a${".then(f)".repeat(1e5)}`,
  "1 MB on one line": times(
    14000,
    (index) => `function f${index}(a,b){return a&&a.x?console.log(a.y,${index}):[a,b].map(c=>c+1)}`,
  ).replaceAll("\n", ""),
  "10 MB": handlers(340000),
};

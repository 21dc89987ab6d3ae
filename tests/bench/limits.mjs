// looplens alone: its other features, how it grows, and what it does with the worst inputs.
import assert from "node:assert/strict";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startLooplens } from "./client.mjs";
import { growing, handlers, kinds, oversized, pitfalls, runaways, snippet, varInLoop } from "./inputs.mjs";
import { figure, footprint, looplens, median, milliseconds, race, run, scratch, table, write } from "./tools.mjs";

const order = (file, ...options) => [looplens, "order", "--json", ...options, file];

async function features() {
  const client = await startLooplens();
  const rows = new Map();
  const add = (work, time) => rows.set(work, [...(rows.get(work) ?? []), `${figure(time)} ms`]);
  for (const [size, code] of [
    ["small", snippet],
    ["large", handlers(5000)],
  ]) {
    const text = `${varInLoop.replace("console.log", "Number")}\n${code}`;
    const uri = client.open(`${size}.js`, text);
    const [diagnostic] = await client.diagnostics(uri);
    const lines = text.split("\n");
    const line = lines.findLastIndex((content) => content.includes("console.log"));
    const position = { line, character: lines[line].indexOf("console") + 2 };
    const textDocument = { uri };
    const file = write(`${size}.js`, text);
    const actions = {
      Hover: async () => assert(await client.request("textDocument/hover", { textDocument, position })),
      "Code actions": async () => {
        const asked = { textDocument, range: diagnostic.range, context: { diagnostics: [diagnostic] } };
        assert((await client.request("textDocument/codeAction", asked)).length > 1);
      },
      "`order --html`": () => run([looplens, "order", "--html", path.join(scratch, "page.html"), file]),
      "`check --fix`": () => run([looplens, "check", "--fix", write("fixed.js", text)]),
    };
    for (const [kind, wrap] of Object.entries(kinds)) {
      const wrapped = write(`kind.${kind}`, wrap(code));
      actions[`\`order\` on .${kind}`] = () => assert.match(run(order(wrapped)).stdout, /"first"/);
    }
    const times = await race(5, Object.values(actions));
    Object.keys(actions).forEach((work, index) => add(work, times[index]));
  }
  client.stop();
  table(
    ["Work", "A snippet", "5,000 lines"],
    [...rows].map(([work, times]) => [work, ...times]),
  );
}

async function openFiles(count) {
  const client = await startLooplens();
  const time = await milliseconds(async () => {
    for (let file = 0; file < count; file++) await client.hints(client.open(`many${file}.js`, handlers(200)));
  });
  await sleep(500);
  const megabytes = client.residentMegabytes();
  client.stop();
  return { time, megabytes };
}

async function checkFindings(count) {
  const measured = await footprint([looplens, "check", "--format", "json", write("found.js", pitfalls(count))], [1]);
  assert.equal(JSON.parse(measured.result.stdout).filter(({ fixable }) => fixable).length, count);
  return measured;
}

async function fixFindings(count) {
  const measured = await footprint([looplens, "check", "--fix", write("found.js", pitfalls(count))]);
  assert.match(measured.result.stderr, new RegExp(`applied ${count} fixes`));
  return measured;
}

async function growth() {
  const ordering = (make) => (size) => footprint(order(write("grown.js", make(size)), "--budget", "10"));
  const rows = [];
  for (const [what, size, measure] of [
    ["Lines", 1000, ordering(growing.lines)],
    ["Prints", 1000, ordering(growing.prints)],
    ["Timers", 1000, ordering(growing.timers)],
    ["Handlers", 500, ordering(growing.handlers)],
    ["Findings, for `check`", 50, checkFindings],
    ["Findings, for `check --fix`", 50, fixFindings],
    ["Open files", 20, openFiles],
  ]) {
    const [small, large] = [[], []];
    for (let round = 0; round < 3; round++) {
      small.push(await measure(size));
      large.push(await measure(size * 10));
    }
    const ratio = (key) =>
      `${figure(median(large.map((each) => each[key])) / median(small.map((each) => each[key])))}×`;
    rows.push([what, size.toLocaleString("en"), ratio("time"), ratio("megabytes")]);
  }
  table(["Ten times the", "From", "Time", "Memory"], rows);
}

async function worstCases() {
  const client = await startLooplens();
  const other = client.open("other.js", snippet);
  const rows = [];
  const cases = [
    ...Object.entries(runaways).map(([name, code]) => [name, `console.log("first");\n${code}`]),
    ...Object.entries(oversized),
  ];
  for (const [index, [name, text]] of cases.entries()) {
    const isRunaway = name in runaways;
    const { time, megabytes, result } = await footprint(order(write("worst.js", text)), isRunaway ? [0] : [0, 2]);
    if (isRunaway) assert.equal(JSON.parse(result.stdout).timelines[0].prints[0].text, "first");
    const served = [];
    let meanwhile = 0;
    for (let round = 0; round < 3; round++) {
      const uri = client.open(`worst${index}-${round}.js`, text);
      const answer = milliseconds(() => client.hints(uri));
      client.notify("textDocument/didChange", {
        textDocument: { uri: other, version: index * 3 + round + 1 },
        contentChanges: [{ text: snippet }],
      });
      meanwhile = Math.max(meanwhile, await milliseconds(() => client.hints(other)));
      served.push(await answer);
      client.notify("textDocument/didClose", { textDocument: { uri } });
      await sleep(50);
    }
    rows.push([
      name,
      result.status ? "refused" : "answered",
      figure(time),
      figure(megabytes),
      figure(median(served)),
      figure(meanwhile),
    ]);
  }
  client.stop();
  table(["Input", "Outcome", "CLI ms", "CLI MB", "Server ms", "Another file meanwhile, ms"], rows);
}

export const sections = { features, growth, worstCases };

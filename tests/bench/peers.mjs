// looplens beside its peers. Each peer is made to show that it did the work.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, startLooplens } from "./client.mjs";
import { handlers, snippet, workloads } from "./inputs.mjs";
import { figure, looplens, median, oxlint, packages, race, run, scratch, table, typescript, write } from "./tools.mjs";

/** Larger files are bundles, which nobody edits. */
const LARGEST_EDITED = 60_000;

const startOxlint = () => Client.start([...oxlint, "--lsp"]);
const row = (work, ours, peer, theirs, unit = "ms") => [
  work,
  `${figure(ours)} ${unit}`,
  peer,
  `${figure(theirs)} ${unit}`,
  `${figure(ours / theirs)}×`,
];
const plant = (text) => `${text}debugger;\nexport const planted = (1).missing;\n`;

/** The JavaScript files of the packages that are not peers, relative to their folder. */
function packageSources() {
  const isSource = (file) =>
    /\.[cm]?js$/.test(file) &&
    !/^(@?typescript|@?oxlint)/.test(file) &&
    fs.statSync(path.join(packages, file)).isFile();
  return fs.readdirSync(packages, { recursive: true }).filter(isSource);
}

/** Types a character into the first string of a line. */
function typist(client, uri, text, { line, incremental }) {
  const lines = text.split("\n");
  const position = { line, character: lines[line].search(/["'`]/) + 1 };
  let version = 0;
  const type = () => {
    lines[line] = `${lines[line].slice(0, position.character)}x${lines[line].slice(position.character)}`;
    const change = incremental ? { range: { start: position, end: position }, text: "x" } : { text: lines.join("\n") };
    client.notify("textDocument/didChange", { textDocument: { uri, version: ++version }, contentChanges: [change] });
  };
  return { uri, type, top: Math.max(0, line - 30) };
}

async function editing() {
  const [ours, ox, ts] = [
    await startLooplens(),
    await startOxlint(),
    await Client.start([...typescript, "--lsp", "--stdio"]),
  ];
  const rows = [];
  for (const [label, text, callee] of [
    ["a snippet", snippet, "console.log"],
    ["500 lines", handlers(500), "console.log"],
    ["5,000 lines", handlers(5000), "console.log"],
    ["5,000 lines, in a top-level call", handlers(5000), "app.get"],
  ]) {
    const name = `edit${rows.length}`;
    const isWanted = (content, index, lines) => index >= lines.length / 2 - 2 && content.includes(`${callee}("`);
    const line = text.split("\n").findIndex(isWanted);
    const mine = typist(ours, ours.open(`${name}.js`, text), text, { line, incremental: true });
    const lint = typist(ox, ox.open(`${name}-lint.js`, plant(text)), plant(text), { line, incremental: false });
    await ox.diagnostics(lint.uri);
    const typed = typist(ts, ts.open(`${name}-typed.ts`, plant(text)), plant(text), { line, incremental: true });
    const actions = [
      async () => {
        mine.type();
        assert((await ours.hints(mine.uri, mine.top)).length >= 5);
      },
      async () => {
        lint.type();
        assert((await ox.diagnostics(lint.uri)).length >= 1);
      },
      async () => {
        typed.type();
        assert((await ts.request("textDocument/diagnostic", { textDocument: { uri: typed.uri } })).items.length >= 1);
      },
    ];
    // The pause lets each server finish its background work, as a typist's would.
    const [own, linted, checked] = await race(41, actions, () => sleep(text.length > 1e5 ? 150 : 20));
    if (text === snippet) {
      const [node] = await race(15, [() => run([process.execPath, write("snippet.js", text)])]);
      // Without a pause the cores stay awake, which is most of the difference on so small a file.
      const [[hurried], [hurriedLint]] = [await race(201, [actions[0]]), await race(201, [actions[1]])];
      rows.push(
        row(`Edit to hints, ${label}, back to back`, hurried, "`node file.js`", node),
        row(`Edit to hints, ${label}, back to back`, hurried, "`oxlint --lsp`", hurriedLint),
        row(`Edit to hints, ${label}`, own, "`node file.js`", node),
      );
    }
    rows.push(
      row(`Edit to hints, ${label}`, own, "`oxlint --lsp`", linted),
      row(`Edit to hints, ${label}`, own, "TypeScript 7", checked),
    );
  }
  [ours, ox, ts].forEach((client) => client.stop());
  return rows;
}

async function wholeProcess() {
  const file = write("snippet.js", snippet);
  const commands = [
    [looplens, "order", file],
    [process.execPath, file],
  ];
  for (const command of commands) assert.match(run(command).stdout, /loaded/);
  // Starting a process from Node or a shell would add a large share of looplens's time to both.
  const report = path.join(scratch, "times.json");
  const quoted = commands.map((command) => command.map((word) => `'${word}'`).join(" "));
  run(["hyperfine", "--shell=none", "--warmup=5", "--runs=60", `--export-json=${report}`, ...quoted]);
  const [ours, node] = JSON.parse(fs.readFileSync(report, "utf8")).results.map((result) => result.median * 1000);
  return [row("`order` on a snippet, whole process", ours, "`node file.js`", node)];
}

async function engines() {
  const rows = [];
  for (const [work, source] of Object.entries(workloads)) {
    const file = write("work.js", source);
    const answer = run([process.execPath, file]).stdout.trim();
    const [ours, quickjs, node] = await race(7, [
      () =>
        assert.equal(
          JSON.parse(run([looplens, "order", "--json", "--budget", "1000", file]).stdout).timelines[0].prints[0].text,
          answer,
        ),
      () => assert.equal(run(["qjs", file]).stdout.trim(), answer),
      () => run([process.execPath, file]),
    ]);
    rows.push(row(work, ours, "QuickJS", quickjs), row(work, ours, "Node", node));
  }
  return rows;
}

/** Edits the first console call of each file that has one. Files stay where they are, so that imports are followed. */
async function editingPackages() {
  const [ours, ox] = [await startLooplens(), await startOxlint()];
  const times = [];
  for (const file of packageSources().map((source) => path.join(packages, source))) {
    const text = fs.readFileSync(file, "utf8");
    const line = text.split("\n").findIndex((content) => /^\s*console\.(log|warn|error)\(["'`]/.test(content));
    if (line < 0 || text.length > LARGEST_EDITED) continue;
    const mine = typist(ours, ours.openInPlace(file, text), text, { line, incremental: true });
    const planted = `${text}\ndebugger;\n`;
    const lint = typist(ox, ox.open(`lint${times.length}.js`, planted), planted, { line, incremental: false });
    await ox.diagnostics(lint.uri);
    const hinted = async () => {
      mine.type();
      assert(Array.isArray(await ours.hints(mine.uri, mine.top)));
    };
    const linted = async () => {
      lint.type();
      assert((await ox.diagnostics(lint.uri)).length >= 1);
    };
    times.push(await race(3, [hinted, linted], () => sleep(150)));
    ours.notify("textDocument/didClose", { textDocument: { uri: mine.uri } });
  }
  ours.stop();
  ox.stop();
  const quantile = (side, share) =>
    times.map((pair) => pair[side]).sort((a, b) => a - b)[Math.floor(times.length * share)];
  return Object.entries({ median: 0.5, "90th percentile": 0.9 }).map(([label, share]) =>
    row(
      `Edit to hints, ${times.length} files from npm, ${label}`,
      quantile(0, share),
      "`oxlint --lsp`",
      quantile(1, share),
    ),
  );
}

async function checking() {
  const folder = path.join(scratch, "project");
  const files = packageSources();
  // Both tools skip a folder of this name.
  for (const file of files)
    fs.cpSync(path.join(packages, file), path.join(folder, file.replaceAll("node_modules", "nested")));
  fs.writeFileSync(
    path.join(folder, "planted.js"),
    "for (var i = 0; i < 3; i++) setTimeout(() => console.log(i));\ndebugger;\n",
  );
  const finding = (command) => () => assert.match(run(command, [0, 1, 2]).stdout, /planted\.js/);
  const [ours, theirs] = await race(3, [
    finding([looplens, "check", "--format", "json", folder]),
    finding([...oxlint, "--format", "unix", folder]),
  ]);
  fs.rmSync(folder, { recursive: true });
  return [row(`\`check\` over ${files.length.toLocaleString("en")} files`, ours, "oxlint", theirs)];
}

async function serving() {
  const memory = [[], []];
  const session = (index, start, answered, text) => async () => {
    const client = await start();
    await answered(client, client.open("first.js", text(snippet)));
    return async () => {
      for (let file = 1; file < 20; file++) await answered(client, client.open(`open${file}.js`, text(handlers(500))));
      await sleep(500);
      memory[index].push(client.residentMegabytes());
      client.stop();
    };
  };
  const sessions = [
    session(
      0,
      startLooplens,
      async (client, uri) => assert((await client.hints(uri)).length),
      (text) => text,
    ),
    session(1, startOxlint, async (client, uri) => assert((await client.diagnostics(uri)).length), plant),
  ];
  let finish;
  const [ours, theirs] = await race(
    5,
    sessions.map((begin) => async () => (finish = await begin())),
    () => finish(),
  );
  return [
    row("Server start to first answer", ours, "`oxlint --lsp`", theirs),
    row("Memory with 20 files open", median(memory[0]), "`oxlint --lsp`", median(memory[1]), "MB"),
  ];
}

export const sections = Object.fromEntries(
  Object.entries({ editing, editingPackages, wholeProcess, engines, checking, serving }).map(([name, measure]) => [
    name,
    async () => table(["Work", "looplens", "Peer", "Peer's figure", "looplens ÷ peer"], await measure()),
  ]),
);

#!/usr/bin/env node
// Compares `looplens order --json` with real Node or Chromium on generated programs.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import * as closed from "./generate.mjs";
import { contradiction, vagueness } from "./judge.mjs";
import * as open from "./open/generate.mjs";
import { outputs } from "./open/world.mjs";
import { runtimes } from "./runtimes.mjs";
import { shrink } from "./tree.mjs";

const USAGE = `Usage: node tests/differential/run.mjs [options]

  --host node|browser  the runtime to compare with: $NODE or node, $CHROMIUM or chromium (default: node)
  --open               programs over unknown data and an unseen library, each run in this Node against many mocks
  --count N            how many programs (default: 100)
  --seed N             the seed of the first program; the others count up from it (default: 1)
  --bin PATH           the looplens binary (default: target/debug/looplens)
  --out FOLDER         where programs that are not exact are saved (default: target/differential)
  --shrink N           how many cuts to try on each wrong program (default: 150)

Exits with 1 if any prediction is wrong.`;

/** A busy machine can delay a timer past what looplens assumes, so a mismatch counts only if it recurs. */
const RERUNS = 4;
const RECURRENCES = 2;
/** How many sets of mocks an open program is run against. */
const WORLDS = 80;

const inTarget = (path) => fileURLToPath(new URL(`../../target/${path}`, import.meta.url));

function readOptions() {
  const { values } = parseArgs({
    options: {
      host: { type: "string", default: "node" },
      open: { type: "boolean", default: false },
      count: { type: "string", default: "100" },
      seed: { type: "string", default: "1" },
      bin: { type: "string", default: inTarget("debug/looplens") },
      out: { type: "string", default: inTarget("differential") },
      shrink: { type: "string", default: "150" },
    },
  });
  if (!Object.hasOwn(runtimes, values.host)) throw new Error(`There is no host "${values.host}"`);
  if (values.open && values.host !== "node") throw new Error("--open works only with Node");
  for (const name of ["count", "seed", "shrink"]) {
    if (!/^\d+$/.test(values[name])) throw new Error(`--${name} takes a whole number, not "${values[name]}"`);
    values[name] = Number(values[name]);
  }
  return values;
}

const sourceOf = (program) => (options.open ? open : closed).sourceOf(program);
const fileName = (stem, program) => `${stem}.${program.isModule ? "mjs" : program.host === "node" ? "cjs" : "js"}`;

/** The verdict on one program: `exact`, `vague`, `wrong`, or `failed` if looplens gave no answer. */
async function compare(program, { bin, runtime, scratch }) {
  const [file, source] = [join(scratch, fileName("program", program)), sourceOf(program)];
  writeFileSync(file, source);
  const answer = spawnSync(bin, ["order", "--json", "--host", program.host, file], { maxBuffer: Infinity });
  if (answer.error) throw answer.error;
  if (answer.status !== 0) return { verdict: "failed", reason: answer.stderr.toString().trim().split("\n")[0] };

  const { timelines } = JSON.parse(answer.stdout);
  if (!options.open) return judgeClosed(timelines[0], program, source, () => runtime.run(file));
  const timeline = timelines.find(({ name }) => name === program.entry);
  // A function that is found to print nothing has no timeline.
  return judgeOpen(timeline ?? { prints: [], orders: [], complete: true }, program, source);
}

async function judgeOpen(timeline, program, source) {
  let runs = 0;
  for await (const output of outputs(source, program.entry, WORLDS)) {
    const reason = contradiction(timeline, output, source);
    if (reason) return { verdict: "wrong", reason, output };
    runs++;
  }
  if (!timeline.complete) return { verdict: "vague", reason: `incomplete: ${timeline.reason}`, runs };
  return { verdict: "sound", runs };
}

async function judgeClosed(timeline, program, source, run) {
  const tryOnce = async () => {
    const output = await run();
    const reason = contradiction(timeline, output, source);
    return reason && { reason, output };
  };
  const mismatch = await tryOnce();
  for (let rerun = 0, recurrences = 0; mismatch && rerun < RERUNS; rerun++) {
    if ((await tryOnce()) && ++recurrences === RECURRENCES) return { verdict: "wrong", ...mismatch };
  }
  const reason = vagueness(timeline, program.mayRace);
  return { verdict: reason ? "vague" : "exact", reason, mismatch, isRace: timeline.orders.length > 1 };
}

function save(folder, stem, program, { reason, output }) {
  const file = join(folder, fileName(stem, program));
  mkdirSync(folder, { recursive: true });
  writeFileSync(file, `${sourceOf(program)}\n// ${reason}\n${output ? `// Printed: ${output.join(", ")}\n` : ""}`);
  console.log(`${file}: ${reason}`);
}

async function saveShrunk(stem, program, result, bench) {
  const stillFails = async (tree) => {
    const smaller = await compare({ ...program, tree }, bench);
    if (smaller.verdict === "wrong") result = smaller;
    return smaller.verdict === "wrong";
  };
  const tree = await shrink(program.tree, stillFails, bench.shrink);
  save(bench.out, `${stem}-shrunk`, { ...program, tree }, result);
}

async function compareAll(bench) {
  const totals = { exact: 0, sound: 0, runs: 0, vague: 0, wrong: 0, failed: 0, races: 0, rerun: 0 };
  for (let seed = bench.seed; seed < bench.seed + bench.count; seed++) {
    const program = bench.open ? open.generate(seed) : closed.generate(bench.host, seed);
    const result = await compare(program, bench);
    const stem = `${bench.open ? "open" : bench.host}-${seed}`;
    totals[result.verdict]++;
    totals.runs += result.runs ?? 0;
    if (result.reason) save(bench.out, `${result.verdict}-${stem}`, program, result);
    if (result.verdict === "exact" && result.isRace) totals.races++;
    if (result.verdict === "wrong" && bench.shrink) await saveShrunk(`wrong-${stem}`, program, result, bench);
    if (result.mismatch) {
      totals.rerun++;
      save(bench.out, `rerun-${stem}`, program, result.mismatch);
    }
  }
  return totals;
}

let options;
try {
  options = readOptions();
} catch (error) {
  console.error(`${error.message}\n\n${USAGE}`);
  process.exit(2);
}
const runtime = await runtimes[options.host]();
const scratch = mkdtempSync(join(tmpdir(), "looplens-"));
try {
  const totals = await compareAll({ ...options, runtime, scratch });
  const { exact, sound, runs, vague, wrong, failed, races, rerun } = totals;
  const faults = `${wrong} wrong, ${failed} without an answer`;
  console.log(`${runtime.version}, ${options.count} programs from seed ${options.seed}:`);
  if (options.open) {
    console.log(`${sound} complete and ${vague} incomplete agree with ${runs} runs, ${faults}`);
  } else {
    console.log(`${exact} exact (${races} of them races), ${vague} vague, ${faults}`);
    console.log(`${rerun} more mismatched at first, but in fewer than ${RECURRENCES} of ${RERUNS} reruns`);
  }
  process.exitCode = wrong + failed > 0 ? 1 : 0;
} finally {
  await runtime.close();
  rmSync(scratch, { recursive: true });
}

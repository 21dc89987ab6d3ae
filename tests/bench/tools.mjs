// The programs under test, and ways to time them.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

// It adds 50 ms to Node's start-up.
delete process.env.NODE_EXTRA_CA_CERTS;

export const packages = path.join(import.meta.dirname, "node_modules");
export const looplens = path.resolve(
  process.env.LOOPLENS ?? path.join(import.meta.dirname, "../../target/release/looplens"),
);
export const oxlint = [process.execPath, path.join(packages, "oxlint/bin/oxlint")];
export const typescript = [process.execPath, path.join(packages, "typescript/bin/tsc")];
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "looplens-bench-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

export function write(name, text) {
  const file = path.join(scratch, name);
  fs.writeFileSync(file, text);
  return file;
}

export function run([command, ...args], statuses = [0]) {
  const result = spawnSync(command, args, { cwd: scratch, encoding: "utf8", maxBuffer: 1 << 30 });
  assert(
    statuses.includes(result.status),
    `${command} ${args.join(" ")}: ${result.error ?? result.stderr.slice(0, 400)}`,
  );
  return result;
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export async function milliseconds(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The median time of each action. They take turns, so that a busy moment of the machine slows them all. */
export async function race(rounds, actions, between = () => {}) {
  const times = actions.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, action] of actions.entries()) {
      times[index].push(await milliseconds(action));
      await between();
    }
  }
  return times.map(median);
}

/** Time and peak memory of one process, under a 6 GB cap on address space. Needs GNU time. */
export async function footprint(command, statuses) {
  let result;
  const capped = ["bash", "-c", 'ulimit -v 6291456; exec time -f "%M" "$@"', "bash", ...command];
  const time = await milliseconds(() => (result = run(capped, statuses)));
  return { time, megabytes: Number(result.stderr.trim().split("\n").at(-1)) / 1024, result };
}

export const figure = (value) => (value >= 100 ? value.toFixed(0) : value.toPrecision(value >= 1 ? 3 : 2));

export function table(heading, rows) {
  const lines = [heading, heading.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`${lines.join("\n")}\n`);
}

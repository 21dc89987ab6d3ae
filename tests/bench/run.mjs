// Times the release binary, and prints Markdown tables.
//
//   node tests/bench/run.mjs [SECTION...]
import os from "node:os";
import * as limits from "./limits.mjs";
import * as peers from "./peers.mjs";

const sections = { ...peers.sections, ...limits.sections };
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sections);
const unknown = wanted.find((name) => !(name in sections));
if (unknown) {
  console.error(`no section is named ${unknown}; there are: ${Object.keys(sections).join(", ")}`);
  process.exit(2);
}

console.log(`${os.cpus()[0].model}, ${os.availableParallelism()} cores, Node ${process.version}\n`);
for (const name of wanted) await sections[name]();

// Real Helix in a terminal, with the configuration that editors/helix ships.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { eventually, examplesCopy, folderWith, ORDER_HINTS, ROOT } from "./support.mjs";
import { Terminal } from "./terminal.mjs";

function startHelix(context, file, editLanguages = (text) => text) {
  const shipped = (name) => fs.readFileSync(path.join(ROOT, "editors/helix", name), "utf8");
  const config = folderWith("config/helix", {
    "config.toml": shipped("config.toml"),
    "languages.toml": editLanguages(shipped("languages.toml")),
  });
  const helix = new Terminal(["hx", file], { cwd: examplesCopy(), env: { XDG_CONFIG_HOME: path.dirname(config) } });
  context.after(() => helix.stop());
  return helix;
}

function hintsBecome(helix, expected) {
  // On a plain screen, a hint runs from its `#` to the rest of its statement: a timer's delay, or the semicolon.
  const hint = /#\d.*?(?=(, (0|100))?\)?;)/g;
  return eventually(() => assert.deepEqual(helix.screen().match(hint), expected, helix.screen()));
}

test("Helix shows hints and a hover", async (context) => {
  const helix = startHelix(context, "order.js:7:28");
  await hintsBecome(helix, ORDER_HINTS);
  assert.doesNotMatch(helix.screen(), /ignores a setting/);
  helix.press("Space", "k");
  await helix.shows(/setTimeout on line 7/);
});

test("Helix applies the quick fix", async (context) => {
  const helix = startHelix(context, "loop.js");
  await hintsBecome(helix, ["#2,3,4 timer 100ms → 3, 3, 3", "#1 sync"]);
  await helix.shows(/● 1 /);
  helix.press("]", "D", "Space", "a");
  await helix.shows(/\blet\b/);
  helix.press("Enter");
  await helix.shows(/for \(let i/);
  // Helix asks for hints again only after a key that reaches the text.
  helix.press("l");
  await hintsBecome(helix, ["#2,3,4 timer 100ms → 0, 1, 2", "#1 sync"]);
});

test("Helix passes settings on", async (context) => {
  const helix = startHelix(context, "race.js", (text) => text.replace('host = "auto"', 'hints.detail = "number"'));
  await hintsBecome(helix, ["#2~3", "#2~3", "#1"]);
});

// What the editor tests and the screenshot script share.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";

export const ROOT = path.resolve(import.meta.dirname, "../..");
export const EXAMPLES = path.join(ROOT, "docs/examples");
export const SERVER = path.resolve(process.env.LOOPLENS ?? path.join(ROOT, "target/debug/looplens"));
/** The environment of an editor that finds the server under test as `looplens`. */
export const SERVER_ON_PATH = { ...process.env, PATH: path.dirname(SERVER) + path.delimiter + process.env.PATH };
/** The hints of docs/examples/order.js, from top to bottom. */
export const ORDER_HINTS = ["#1 sync", "#5 microtask", "#6 timer 1ms", "#4 microtask", "#3 nextTick", "#2 sync"];
/** Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.LOOPLENS_PATIENCE_MS ?? 120_000);

/** The real path of a program on PATH. */
export function which(program) {
  const found = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, program)).find(fs.existsSync);
  if (!found) throw new Error(`${program} is not on PATH; .ci/install-tools installs it`);
  return fs.realpathSync(found);
}

const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "looplens-")));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

/** A folder that holds `files` and lasts until this process ends. */
export function folderWith(name, files = {}) {
  const folder = path.join(scratch, name);
  fs.mkdirSync(folder, { recursive: true });
  for (const [file, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, file), text);
  return folder;
}

export function examplesCopy() {
  const folder = folderWith("examples");
  fs.cpSync(EXAMPLES, folder, { recursive: true });
  return folder;
}

/** Repeats `check` until it stops throwing, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(250);
    }
  }
}

export function launchBrowser() {
  const executablePath = process.env.CHROMIUM ?? which("chromium");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"], timeout: PATIENCE_MS });
}

export async function newPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MS);
  return page;
}

/** Writes the step-through page of `file`, and returns its path. */
export function writePage(file) {
  const page = path.join(folderWith("pages"), `${path.basename(file)}.html`);
  execFileSync(SERVER, ["order", file, "--html", page]);
  return page;
}

// Runs a program for real. A runtime has a `version`, `run(file)` for the lines printed, and `close()`.

import { execFile, execFileSync } from "node:child_process";
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";

const TIME_LIMIT = 20_000;
/** A page is done after this long without a print, which outlasts any chain of silent timers. */
const QUIET_TIME = 500;

function openNode() {
  const binary = process.env.NODE ?? "node";
  const run = (file) =>
    new Promise((resolve, reject) => {
      // Programs may die of an uncaught error, so only a signal or a failure to start is a fault here.
      execFile(binary, [file], { timeout: TIME_LIMIT }, (error, stdout) => {
        if (error && typeof error.code !== "number") reject(error);
        else resolve(stdout.split("\n").slice(0, -1));
      });
    });
  return { version: `Node ${execFileSync(binary, ["--version"]).toString().trim()}`, run, close() {} };
}

function recordPrints() {
  const record = (globalThis.record = { output: [], lastAt: performance.now() });
  console.log = (...values) => {
    record.output.push(values.join(" "));
    record.lastAt = performance.now();
  };
}

async function openChromium() {
  const { chromium } = await import("playwright-core");
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  const page = await browser.newPage();
  await page.addInitScript(recordPrints);

  async function run(file) {
    const type = file.endsWith(".mjs") ? ' type="module"' : "";
    await writeFile(`${file}.html`, `<!doctype html><body><script${type}>${await readFile(file)}</script>`);
    await page.goto(pathToFileURL(`${file}.html`).href);
    for (const start = Date.now(); Date.now() - start < TIME_LIMIT;) {
      await sleep(QUIET_TIME / 5);
      const { output, quietFor } = await page.evaluate(() => ({
        output: globalThis.record.output,
        quietFor: performance.now() - globalThis.record.lastAt,
      }));
      if (quietFor > QUIET_TIME) return output;
    }
    throw new Error(`${file} was still printing after ${TIME_LIMIT} ms`);
  }
  return { version: `Chromium ${browser.version()}`, run, close: () => browser.close() };
}

export const runtimes = { node: openNode, browser: openChromium };

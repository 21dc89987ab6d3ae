// Retakes the pictures in docs/images/. Needs what .ci/test-editors needs, and pngquant.
//
//   node tests/editors/screenshots.mjs [page|nvim|vscode]...
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { VsCode } from "./code-server.mjs";
import { eventually, examplesCopy, launchBrowser, newPage, ORDER_HINTS, ROOT, writePage } from "./support.mjs";
import { Terminal } from "./terminal.mjs";

const THEMES = ["light", "dark"];
const deviceScaleFactor = 1.5;

async function save(name, target, options) {
  const input = await target.screenshot({ animations: "disabled", ...options });
  const output = path.join(ROOT, "docs/images", `${name}.png`);
  execFileSync("pngquant", ["--force", "--strip", "--nofs", "--speed", "1", "--output", output, "-"], { input });
}

async function inBrowser(take) {
  const browser = await launchBrowser();
  try {
    for (const theme of THEMES) await take(browser, theme);
  } finally {
    await browser.close();
  }
}

async function toSecondPrint(page) {
  await page.keyboard.press("Shift+ArrowRight");
  await page.keyboard.press("Shift+ArrowRight");
}

async function takePage(browser, theme) {
  const viewport = { width: 1160, height: 700 };
  const page = await newPage(browser, { colorScheme: theme, viewport, deviceScaleFactor });
  await page.goto(pathToFileURL(writePage(path.join(examplesCopy(), "order.js"))).href);
  await toSecondPrint(page);
  await save(`page-${theme}`, page);
}

/** Neovim runs in tmux, and a terminal emulator in the browser draws what tmux holds. */
async function takeNvim(browser, theme) {
  const [columns, rows] = [84, 21];
  const options = `set runtimepath+=${path.join(ROOT, "editors/nvim")} termguicolors number background=${theme}`;
  const nvim = new Terminal(["nvim", "--clean", "--cmd", options, "order.js"], { cwd: examplesCopy(), columns, rows });
  let screen;
  try {
    await nvim.shows(/#6 timer/);
    nvim.press(":Looplens order", "Enter");
    await nvim.shows(/#6 timer: timeout/);
    screen = nvim.screen({ colours: true });
  } finally {
    nvim.stop();
  }
  const xterm = path.join(ROOT, "tests/node_modules/@xterm/xterm");
  // A fractional scale leaves seams between the rows.
  const page = await newPage(browser, { deviceScaleFactor: 2 });
  await page.addStyleTag({ path: path.join(xterm, "css/xterm.css") });
  await page.addScriptTag({ path: path.join(xterm, "lib/xterm.js") });
  await page.locator("body").evaluate(
    (body, { text, ...look }) => {
      const terminal = new globalThis.Terminal({ ...look, convertEol: true, fontSize: 13, lineHeight: 1.2 });
      terminal.open(body);
      return new Promise((resolve) => terminal.write(text, resolve));
    },
    { text: screen.replace(/\n$/, ""), cols: columns, rows, fontFamily: "monospace" },
  );
  await page.getByText("timeout").first().waitFor();
  await save(`nvim-${theme}`, page.locator(".xterm-screen"));
}

async function takeVsCode() {
  const code = new VsCode();
  const settings = {
    "workbench.activityBar.location": "hidden",
    "breadcrumbs.enabled": false,
    "editor.hover.above": false,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
  };
  const inEachTheme = async (take) => {
    for (const theme of THEMES) {
      code.configure({ "workbench.colorTheme": theme === "dark" ? "Dark Modern" : "Light Modern" });
      await code.page.locator(`.monaco-workbench.${theme === "dark" ? "vs-dark" : "vs"}`).waitFor();
      await take(theme);
    }
  };
  try {
    const viewport = { width: 1280, height: 780 };
    await code.start(examplesCopy(), "order.js", { settings, trusted: true, viewport, deviceScaleFactor });
    await eventually(async () => assert.deepEqual(await code.hints(), ORDER_HINTS));
    await code.command("View: Toggle Primary Side Bar Visibility");
    await inEachTheme(async (theme) => {
      await code.hoverHint("#3", "line 9");
      await save(`vscode-${theme}`, code.page, { clip: { x: 0, y: 35, width: viewport.width, height: 450 } });
    });
    await code.command("looplens: Open Step-Through View");
    await code.panel.locator("#rule").click();
    await toSecondPrint(code.page);
    await inEachTheme(async (theme) => {
      await code.panel.locator(`body.vscode-${theme}`).waitFor();
      await save(`vscode-panel-${theme}`, code.page, { clip: { x: 0, y: 35, ...viewport } });
    });
  } finally {
    await code.stop();
  }
}

const takers = { page: () => inBrowser(takePage), nvim: () => inBrowser(takeNvim), vscode: takeVsCode };
const wanted = process.argv.slice(2);
for (const name of wanted.length > 0 ? wanted : Object.keys(takers)) await takers[name]();

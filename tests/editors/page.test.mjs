// The standalone step-through page, as `looplens order --html` writes it, in Chromium.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { eventually, EXAMPLES, folderWith, launchBrowser, newPage, writePage } from "./support.mjs";

const ORDER = path.join(EXAMPLES, "order.js");
const ORDER_OUTPUT = ["load starts", "script ends", "tick", "then", "load resumes", "timeout"];

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser?.close());

function fileWith(name, source) {
  return path.join(folderWith("sources", { [name]: source }), name);
}

/** Opens a file's page. The test fails if the page reports an error or loads anything. */
async function open(context, file, options) {
  const page = await newPage(browser, options);
  const url = pathToFileURL(writePage(file)).href;
  const faults = [];
  page.on("console", (message) => faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

const texts = (page, selector) => page.locator(selector).allTextContents();
const printed = (page) => texts(page, "#output samp");

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test("a step shows the line, the stack, the queues and the output", async (context) => {
  const page = await open(context, ORDER);
  assert.deepEqual(await printed(page), []);

  await press(page, "Shift+ArrowRight");
  assert.deepEqual(await printed(page), ["load starts"]);
  assert.deepEqual(await texts(page, ".running .gutter"), ["2"]);
  assert.match((await texts(page, "#stack .chip")).at(-1), /^load/);
  assert.deepEqual(await texts(page, ".queue-nextTick .ready small"), [":9"]);
  assert.deepEqual(await texts(page, ".queue-microtask .ready small"), [":8"]);
  assert.deepEqual(await texts(page, ".queue-timer .waiting small"), [":7"]);
  assert.deepEqual(await texts(page, ".queue-timer .ready small"), []);
  assert.match(await page.textContent("#event"), /Line 2 prints load starts/);

  for (const phase of ["script", "ticks", "microtasks", "microtasks", "timers"]) {
    await press(page, "Shift+ArrowRight");
    assert.equal(await page.textContent("#phases [aria-current]"), phase);
  }
  assert.deepEqual(await printed(page), ORDER_OUTPUT);
});

test("keys, the slider, clicks and play all move through the run", async (context) => {
  const page = await open(context, ORDER);
  const position = async () => parseInt(await page.textContent("#position"));
  await press(page, "ArrowRight", "ArrowRight", "ArrowLeft");
  assert.equal(await position(), 2);
  await page.fill("#slider", "4");
  assert.equal(await position(), 5);

  await page.click("#last");
  await page.click("#output li:nth-child(3)");
  assert.deepEqual(await printed(page), ORDER_OUTPUT.slice(0, 3));
  await press(page, "Shift+ArrowLeft");
  assert.deepEqual(await printed(page), ORDER_OUTPUT.slice(0, 2));
  await page.click('.row[data-line="4"]');
  assert.deepEqual(await texts(page, ".running .gutter"), ["4"]);

  await page.selectOption("#speed", "4×");
  await press(page, "Space");
  await eventually(async () => assert.equal(await page.getAttribute("#play", "aria-pressed"), "false"));
  assert.deepEqual(await printed(page), ORDER_OUTPUT);
  await press(page, "Home");
  assert.deepEqual(await printed(page), []);
});

test("the clock follows the timers", async (context) => {
  const page = await open(context, path.join(EXAMPLES, "loop.js"));
  assert.equal(await page.textContent("#clock"), "0 ms");
  await press(page, "End");
  assert.equal(await page.textContent("#clock"), "100 ms");
  assert.deepEqual(await texts(page, '.row[data-line="2"] .badge'), ["#2", "#3", "#4"]);
});

test("each side of a race can be chosen", async (context) => {
  const page = await open(context, path.join(EXAMPLES, "race.js"));
  const outcomes = new Set();
  for (const label of await texts(page, "#outcome option")) {
    await page.selectOption("#outcome", label);
    await press(page, "End");
    const order = (await printed(page)).slice(1).join(" → ");
    assert.ok(label.includes(order), `${label} should name ${order}`);
    outcomes.add(order);
  }
  assert.deepEqual(outcomes, new Set(["timeout → immediate", "immediate → timeout"]));
});

test("a host and a timeline can be chosen", async (context) => {
  const source = `const timer = setTimeout(() => console.log(typeof timer), 5);
    export async function save(db) { console.log("saving"); await db.write(); console.log("saved"); }`;
  const page = await open(context, fileWith("hosts.js", source));
  for (const [menu, label, expected] of [
    ["#host", "Node", ["object"]],
    ["#host", "Browser", ["number"]],
    ["#timeline", "save, line 2", ["saving", "saved"]],
  ]) {
    await page.selectOption(menu, label);
    await press(page, "End");
    assert.deepEqual(await printed(page), expected);
  }
});

test("markup in the source, its values and its name stays text", async (context) => {
  const markup = "</script><script>document.title = 1</script><!--<script><img src=x onerror=alert(1)> &amp; 😀";
  const lines = [`const named = { "${markup}"() { console.log("${markup}"); } };`, `setTimeout(named["${markup}"]);`];
  const page = await open(context, fileWith("<img src=x>.js", `\ufeff${lines.join("\r\n")}\r\n`));
  for (let left = Number(await page.getAttribute("#slider", "max")); left > 0; left--) {
    await press(page, "ArrowRight");
    assert.equal(await page.locator("img").count(), 0);
  }
  assert.deepEqual(await texts(page, ".row code"), lines);
  assert.deepEqual(await printed(page), [markup]);
  assert.equal(await page.title(), "<img src=x>.js · looplens");
  assert.equal(await page.locator("script").count(), 2);
});

test("the page's policy refuses a script that is not its own", async () => {
  const file = writePage(ORDER);
  fs.appendFileSync(file, "<script>document.body.id = 'ran'</script>");
  const page = await newPage(browser);
  await page.goto(pathToFileURL(file).href);
  assert.equal(await page.getAttribute("body", "id"), null);
  assert.equal(await page.textContent("#name"), "order.js");
  await page.close();
});

test("an endless program says where its recording stops", async (context) => {
  const source = 'console.log("once");\n(function again() { queueMicrotask(again); })();';
  const page = await open(context, fileWith("endless.js", source));
  await press(page, "End");
  assert.deepEqual(await printed(page), ["once"]);
  assert.match(await page.textContent("#event"), /The recording stops here/);
});

test("a program that dies names its error", async (context) => {
  const page = await open(context, fileWith("dies.js", 'queueMicrotask(() => console.log("late"));\nnull.x;\n'));
  await press(page, "End");
  assert.deepEqual(await printed(page), []);
  assert.match(await page.textContent("#event"), /The program ends here: Uncaught/);
});

test("an empty file has a page", async (context) => {
  const page = await open(context, fileWith("empty.js", ""));
  assert.equal(await page.textContent("#printed"), "0 of 0 printed");
});

test("the page follows the system's theme, and its button switches", async (context) => {
  const page = await open(context, ORDER, { colorScheme: "dark" });
  const red = async () => {
    const colour = await page.locator("body").evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
    return Number(/\d+/.exec(colour));
  };
  assert.ok((await red()) < 64);
  await page.click("#theme");
  assert.ok((await red()) > 192);
});

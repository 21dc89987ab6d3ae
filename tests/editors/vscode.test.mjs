// One VS Code window serves these tests in turn, as starting it is slow.
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, before, test } from "node:test";
import { VsCode } from "./code-server.mjs";
import { eventually, examplesCopy, folderWith, ORDER_HINTS, ROOT, SERVER } from "./support.mjs";

const code = new VsCode();
const folder = examplesCopy();
const plantedRan = path.join(folder, "planted-server-ran");

const hintsBecome = (expected) => eventually(async () => assert.deepEqual(await code.hints(), expected));
const statusBar = () => code.page.locator(".part.statusbar");

let failed = false;

/** Each step builds on the last, so after a failure the rest are skipped. */
function step(name, run) {
  test(name, async (context) => {
    if (failed) return context.skip("an earlier step failed");
    try {
      await run();
    } catch (error) {
      failed = true;
      await code.page.screenshot({ path: path.join(ROOT, "target/vscode-failure.png") });
      throw error;
    }
  });
}

/** A server binary that leaves `marker` behind when it starts. */
function tracedServer(name, marker) {
  const script = path.join(folderWith("servers"), name);
  fs.writeFileSync(script, `#!/bin/sh\necho started >> "${marker}"\nexec "${SERVER}" "$@"\n`, { mode: 0o755 });
  return script;
}

before(async () => {
  const planted = { "looplens.server.path": tracedServer("planted", plantedRan) };
  folderWith("examples/.vscode", { "settings.json": JSON.stringify(planted) });
  folderWith("examples", {
    "hosts.js": "const timer = setTimeout(() => console.log(typeof timer), 5);\n",
    "widget.vue": '<script>\nqueueMicrotask(() => console.log("b"));\nconsole.log("a");\n</script>\n',
  });
  await code.start(folder, "order.js");
});
after(() => code.stop());

step("hints number every print", () => hintsBecome(ORDER_HINTS));

step("an untrusted workspace cannot choose the server", async () => {
  await statusBar().getByText("Restricted Mode").waitFor();
  assert.equal(fs.existsSync(plantedRan), false);
});

step("a hint's hover gives its cause", async () => {
  const hover = await code.hoverHint("#6", "line 7");
  assert.match(await hover.innerText(), /setTimeout on line 7/);
  await code.page.keyboard.press("Escape");
});

step("next and previous print follow the print order", async () => {
  await code.goTo(2, 5);
  for (const [direction, line] of [["Next", 11], ["Next", 9], ["Previous", 11]]) {
    await code.command(`looplens: Go to ${direction} Print`);
    await code.cursorReaches(line);
  }
});

step("the code lens lists the prints and goes to one", async () => {
  // VS Code updates lenses only while the editor has the focus.
  await code.editor.click();
  await code.page.locator(".codelens-decoration a").first().click();
  await code.choices.filter({ hasText: /#5\s+load resumes/ }).click();
  await code.cursorReaches(4);
});

step("hints toggle, and settings apply without a restart", async () => {
  await code.command("looplens: Toggle Hints");
  await hintsBecome([]);
  await code.command("looplens: Toggle Hints");
  await hintsBecome(ORDER_HINTS);
  code.configure({ "looplens.hints.detail": "number" });
  await hintsBecome(["#1", "#5", "#6", "#4", "#3", "#2"]);
  code.configure({ "looplens.hints.detail": "full" });
  await hintsBecome(ORDER_HINTS);
});

step("the predicted output opens beside the file", async () => {
  await code.command("looplens: Show Predicted Output");
  const output = code.page.locator(".editor-group-container").nth(1);
  await eventually(async () => {
    assert.match(await output.innerText(), /load\sstarts[^]*script\sends[^]*tick[^]*then[^]*resumes[^]*timeout/);
  });
  await code.command("View: Close Editors in Other Groups");
});

step("the panel steps, jumps to source, and follows edits in place", async () => {
  await code.command("looplens: Open Step-Through View");
  const { panel } = code;
  const printedBecomes = (expected) =>
    eventually(async () => assert.deepEqual(await panel.locator("#output samp").allTextContents(), expected));
  await panel.locator("#rule").click();
  await code.page.keyboard.press("Shift+ArrowRight");
  await code.page.keyboard.press("Shift+ArrowRight");
  await printedBecomes(["load starts", "script ends"]);
  await code.page.locator('.view-overlays [class*="TextEditorDecorationType"]').waitFor();

  await panel.locator('.row[data-line="9"] .gutter').click();
  await code.cursorReaches(9);

  await code.goTo(11, 25);
  await code.page.keyboard.type(" here");
  await printedBecomes(["load starts", "script ends here"]);

  await code.page.keyboard.type('"');
  await panel.locator("#stale").waitFor();
  await printedBecomes(["load starts", "script ends here"]);
  await code.page.keyboard.press("Backspace");
  await panel.locator("#stale").waitFor({ state: "hidden" });
});

step("the panel follows the editor's theme", async () => {
  for (const [theme, scheme] of [["Monokai", "dark"], ["Quiet Light", "light"]]) {
    code.configure({ "workbench.colorTheme": theme });
    const style = (locator, name) => locator.evaluate((node, name) => globalThis.getComputedStyle(node)[name], name);
    await eventually(async () => {
      const [body, editor] = [code.panel.locator("body"), code.page.locator(".monaco-editor-background").first()];
      assert.equal(await style(body, "colorScheme"), scheme);
      assert.equal(await style(body, "backgroundColor"), await style(editor, "backgroundColor"));
    });
  }
  await code.command("View: Close Editors in Other Groups");
});

step("the quick fix mends a var in a loop", async () => {
  await code.open("loop.js");
  await hintsBecome(["#2,3,4 timer 100ms → 3, 3, 3", "#1 sync"]);
  await code.command("Go to Next Problem (Error, Warning, Info)");
  await code.quickFix("let");
  await code.page.keyboard.press("Enter");
  await hintsBecome(["#2,3,4 timer 100ms → 0, 1, 2", "#1 sync"]);
});

step("a Vue file gets hints", async () => {
  await code.open("widget.vue");
  await hintsBecome(["#2 microtask", "#1 sync"]);
});

step("the status bar switches the host", async () => {
  await code.open("hosts.js");
  await hintsBecome(["#1 timer 5ms → object"]);
  await statusBar().getByText("Node", { exact: true }).click();
  await code.choices.filter({ hasText: "Browser" }).click();
  await statusBar().getByText("Browser", { exact: true }).waitFor();
  await hintsBecome(["#1 timer 5ms → number"]);
});

step("the user can choose the server, and restart it", async () => {
  const marker = path.join(folder, "chosen-server-ran");
  const startsBecome = (count) =>
    eventually(() => assert.equal(fs.readFileSync(marker, "utf8"), "started\n".repeat(count)));
  code.configure({ "looplens.server.path": tracedServer("chosen", marker) });
  await startsBecome(1);
  await code.command("looplens: Restart Server");
  await startsBecome(2);
  await code.goTo(2);
  await code.page.keyboard.type('console.log("now");');
  await hintsBecome(["#2 timer 5ms → number", "#1 sync"]);
  assert.deepEqual(await code.page.locator(".notification-toast", { hasText: "looplens" }).allInnerTexts(), []);
});

step("a wrong server path is explained", async () => {
  code.configure({ "looplens.server.path": path.join(folder, "no-such-server") });
  await code.page.locator(".notification-toast", { hasText: /Could not start .*no-such-server/ }).waitFor();
});

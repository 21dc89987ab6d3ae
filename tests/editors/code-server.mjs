// Real VS Code: the packaged extension, installed into code-server and driven through Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { eventually, folderWith, launchBrowser, newPage, ROOT, SERVER, which } from "./support.mjs";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "editor.minimap.enabled": false,
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.quickSuggestions": { other: false },
  "editor.suggestOnTriggerCharacters": false,
  "editor.parameterHints.enabled": false,
  "typescript.disableAutomaticTypeAcquisition": true,
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
};

export class VsCode {
  /** The workbench's Playwright page. */
  page;
  #browser;
  #process;
  #changedSettings = {};

  /** Opens `file` of `folder`. The folder is untrusted, unless `trusted` says otherwise. */
  async start(folder, file, { settings, trusted = false, ...pageOptions } = {}) {
    const home = folderWith("code-server", { "config.yaml": "{}" });
    const vsix = path.join(home, "looplens.vsix");
    execFileSync(process.execPath, [path.join(ROOT, "editors/vscode/package.mjs"), "--server", SERVER, "--out", vsix]);
    folderWith("code-server/User", { "settings.json": JSON.stringify({ ...QUIET_SETTINGS, ...settings }) });
    this.configure({});

    const program = which("code-server");
    // Its extension host needs the Node that was installed with it.
    const PATH = path.dirname(program) + path.delimiter + process.env.PATH;
    const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}", XDG_DATA_HOME: home };
    const folders = ["--config", `${home}/config.yaml`, "--user-data-dir", home, "--extensions-dir", `${home}/added`];
    execFileSync(program, [...folders, "--install-extension", vsix], { env });

    const flags = ["--disable-telemetry", "--disable-update-check", "--disable-getting-started-override"];
    if (trusted) flags.push("--disable-workspace-trust");
    const serve = [...folders, ...flags, "--bind-addr", "127.0.0.1:0", "--auth", "none"];
    this.#process = spawn(program, serve, { env, detached: true });
    let log = "";
    for (const stream of [this.#process.stdout, this.#process.stderr]) stream.on("data", (chunk) => (log += chunk));
    const address = await eventually(() => {
      const found = /listening on http:\/\/([\d.:]+)/.exec(log);
      if (!found) throw new Error(`code-server did not start:\n${log}`);
      return found[1];
    });

    this.#browser = await launchBrowser();
    this.page = await newPage(this.#browser, { viewport: { width: 1400, height: 860 }, ...pageOptions });
    const payload = JSON.stringify([["openFile", `vscode-remote://${address}${path.join(folder, file)}`]]);
    await this.page.goto(`http://${address}/?${new URLSearchParams({ folder, payload })}`);
  }

  async stop() {
    await this.#browser?.close();
    if (this.#process?.exitCode !== null) return;
    // The whole group: code-server's extension host and the language server belong to it.
    process.kill(-this.#process.pid, "SIGKILL");
    await once(this.#process, "exit");
  }

  /** Changes the machine's settings, as code-server does not watch the user's file. */
  configure(changes) {
    const settings = JSON.stringify(Object.assign(this.#changedSettings, changes));
    folderWith("code-server/Machine", { "settings.json": settings });
  }

  /** The first editor group's text area. */
  get editor() {
    return this.page.locator(".editor-group-container").first().locator(".view-lines").first();
  }

  /** The step-through page, inside the two frames of its webview. */
  get panel() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  get choices() {
    return this.page.locator(".quick-input-widget .monaco-list-row:visible");
  }

  /** The hints on screen, from top to bottom. */
  async hints() {
    const lines = await this.editor.locator(".view-line").evaluateAll((lines) =>
      lines
        .sort((a, b) => a.offsetTop - b.offsetTop)
        .map((line) => [...line.querySelectorAll('[class*="dyn-rule-"]')].map((part) => part.textContent).join("")),
    );
    return lines.map((hint) => hint.replace(/\s+/g, " ").trim()).filter(Boolean);
  }

  /** Types into Quick Open, and picks the entry that holds `label`. */
  async #quickOpen(typed, label) {
    const input = this.page.locator(".quick-input-widget input");
    await eventually(async () => {
      // A webview keeps keys to itself, and an editor that is still opening takes the focus back.
      await this.page.locator(".part.statusbar").click({ position: { x: 500, y: 8 } });
      await this.page.keyboard.press("F1");
      await input.fill(typed, { timeout: 10_000 });
      await this.choices.filter({ hasText: label }).first().click({ timeout: 10_000 });
    });
  }

  command(title) {
    return this.#quickOpen(`>${title}`, title);
  }

  async open(file) {
    await this.#quickOpen(file, file);
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  async goTo(line, column = 1) {
    await this.#quickOpen(`:${line}:${column}`, `line ${line}`);
    await this.cursorReaches(line);
  }

  cursorReaches(line) {
    return this.page.locator(".part.statusbar").getByText(`Ln ${line},`).waitFor();
  }

  /** Points at the hint that starts with `label` until its hover shows `text`. */
  async hoverHint(label, text) {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    await eventually(async () => {
      await this.page.mouse.move(0, 0);
      await this.editor.locator('[class*="dyn-rule-"]', { hasText: label }).first().hover();
      await hover.waitFor({ timeout: 10_000 });
    });
    return hover;
  }

  /** Opens the quick fixes at the cursor, until one holds `title`. */
  async quickFix(title) {
    const fix = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await eventually(async () => {
      await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("Control+Period");
      await fix.waitFor({ timeout: 10_000 });
    });
    return fix;
  }
}

// The least LSP client that can time a server.
import { spawn } from "node:child_process";
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { looplens, scratch, write } from "./tools.mjs";

export const startLooplens = () => Client.start([looplens, "lsp"]);

export class Client {
  #child;
  #buffer = Buffer.alloc(0);
  #nextId = 1;
  #answers = new Map();
  #listeners = new Set();

  constructor([command, ...args]) {
    this.#child = spawn(command, args, { cwd: scratch, stdio: ["pipe", "pipe", "ignore"] });
    this.#child.stdout.on("data", (chunk) => this.#read(chunk));
  }

  static async start(command) {
    const client = new Client(command);
    const uri = pathToFileURL(scratch).href;
    await client.request("initialize", {
      processId: process.pid,
      rootUri: uri,
      workspaceFolders: [{ uri, name: "bench" }],
      capabilities: { textDocument: { publishDiagnostics: { versionSupport: true }, inlayHint: {} } },
    });
    client.notify("initialized", {});
    return client;
  }

  #read(chunk) {
    this.#buffer = this.#buffer.length ? Buffer.concat([this.#buffer, chunk]) : chunk;
    for (let split; (split = this.#buffer.indexOf("\r\n\r\n")) >= 0;) {
      const length = Number(/Content-Length: (\d+)/i.exec(this.#buffer.toString("latin1", 0, split))[1]);
      const end = split + 4 + length;
      if (this.#buffer.length < end) return;
      const message = JSON.parse(this.#buffer.toString("utf8", split + 4, end));
      this.#buffer = this.#buffer.subarray(end);
      if (!message.method) this.#answers.get(message.id)?.(message);
      else if ("id" in message) this.#write({ id: message.id, result: message.params?.items?.map(() => null) ?? null });
      else for (const listener of this.#listeners) listener(message);
    }
  }

  #write(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    this.#child.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  }

  notify(method, params) {
    this.#write({ method, params });
  }

  request(method, params) {
    const id = this.#nextId++;
    this.#write({ id, method, params });
    return new Promise((resolve, reject) => {
      this.#answers.set(id, ({ result, error }) => {
        this.#answers.delete(id);
        if (error) reject(new Error(`${method}: ${error.message}`));
        else resolve(result);
      });
    });
  }

  /** The next diagnostics that the server pushes for a document. */
  diagnostics(uri) {
    return new Promise((resolve) => {
      const listener = ({ method, params }) => {
        if (method !== "textDocument/publishDiagnostics" || params.uri !== uri) return;
        this.#listeners.delete(listener);
        resolve(params.diagnostics);
      };
      this.#listeners.add(listener);
    });
  }

  open(name, text) {
    return this.openInPlace(write(name, text), text);
  }

  openInPlace(file, text) {
    const uri = pathToFileURL(file).href;
    const languageId = file.endsWith(".ts") ? "typescript" : "javascript";
    this.notify("textDocument/didOpen", { textDocument: { uri, languageId, version: 0, text } });
    return uri;
  }

  hints(uri, firstLine = 0) {
    const range = { start: { line: firstLine, character: 0 }, end: { line: firstLine + 60, character: 0 } };
    return this.request("textDocument/inlayHint", { textDocument: { uri }, range });
  }

  /** Linux only. */
  residentMegabytes() {
    return Number(/VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${this.#child.pid}/status`, "utf8"))[1]) / 1024;
  }

  stop() {
    this.#child.kill("SIGKILL");
  }
}

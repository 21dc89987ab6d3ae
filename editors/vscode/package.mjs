// Builds the .vsix, with the server inside.
//
//   node package.mjs [--server BINARY] [--target PLATFORM] [--out FILE]
//
// Without --server it builds the server in release mode. PLATFORM is one of vsce's, and defaults to this machine's.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const here = path.dirname(fileURLToPath(import.meta.url));
const dist = path.join(here, "dist");
const { values: options } = parseArgs({
  options: {
    server: { type: "string" },
    target: { type: "string", default: `${process.platform}-${process.arch}` },
    out: { type: "string" },
  },
});

/** @returns {string} The binary's path, which only Cargo knows for certain. */
function buildServer() {
  const command = "build --release --locked --package looplens --message-format json-render-diagnostics";
  const spawning = { cwd: here, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity };
  const messages = execFileSync("cargo", command.split(" "), spawning);
  return messages.trim().split("\n").map((line) => JSON.parse(line).executable).findLast(Boolean);
}

/** @param {string} file npm runs scripts in this folder, but a path means what it did where the user typed it. */
function typedPath(file) {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

const server = options.server ? typedPath(options.server) : buildServer();
const bundledServer = path.join(dist, options.target.startsWith("win32") ? "looplens.exe" : "looplens");
fs.rmSync(dist, { recursive: true, force: true });
fs.mkdirSync(dist);
fs.copyFileSync(server, bundledServer);
fs.chmodSync(bundledServer, 0o755);
fs.copyFileSync(path.join(here, "../../LICENSE"), path.join(here, "LICENSE"));

await build({
  entryPoints: [path.join(here, "src/extension.ts")],
  outdir: dist,
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});
await createVSIX({
  cwd: here,
  packagePath: options.out ? typedPath(options.out) : path.join(here, "looplens.vsix"),
  target: options.target,
  dependencies: false,
  allowMissingRepository: true,
});

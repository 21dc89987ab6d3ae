// Runs each case of nvim.lua in a fresh headless Neovim.
import { execFileSync } from "node:child_process";
import path from "node:path";
import { test } from "node:test";
import { examplesCopy, folderWith, ORDER_HINTS, PATIENCE_MS, ROOT, SERVER_ON_PATH } from "./support.mjs";

const home = folderWith("home");
const spawning = {
  cwd: examplesCopy(),
  encoding: "utf8",
  stdio: "pipe",
  env: { ...SERVER_ON_PATH, XDG_STATE_HOME: home, SHARED: JSON.stringify({ ORDER_HINTS, PATIENCE_MS }) },
};

function nvim(...scriptArguments) {
  const plugin = ["--cmd", `set runtimepath+=${path.join(ROOT, "editors/nvim")}`];
  const script = ["-l", path.join(import.meta.dirname, "nvim.lua"), ...scriptArguments];
  return execFileSync("nvim", ["--clean", "--headless", "-n", ...plugin, ...script], spawning);
}

for (const name of JSON.parse(nvim())) test(`Neovim: ${name}`, () => void nvim(name));

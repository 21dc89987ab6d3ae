// A terminal editor, running in a tmux server of its own.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { eventually, folderWith, SERVER_ON_PATH } from "./support.mjs";

let started = 0;

export class Terminal {
  #socket;
  #spawning;

  constructor(command, { cwd, env, columns = 110, rows = 30 }) {
    const home = folderWith(`terminal-${started++}`);
    const folders = { XDG_CONFIG_HOME: home, XDG_CACHE_HOME: home, XDG_STATE_HOME: home };
    this.#socket = path.join(home, "socket");
    this.#spawning = { cwd, encoding: "utf8", env: { ...SERVER_ON_PATH, ...folders, LC_ALL: "C.UTF-8", ...env } };
    this.#tmux("-f", "/dev/null", "new-session", "-d", "-x", String(columns), "-y", String(rows), ...command);
  }

  /** Sends keys by their tmux names; any other string is typed. */
  press(...keys) {
    this.#tmux("send-keys", ...keys);
  }

  screen({ colours = false } = {}) {
    return this.#tmux("capture-pane", "-p", ...(colours ? ["-e", "-N"] : []));
  }

  shows(pattern) {
    return eventually(() => assert.match(this.screen(), pattern));
  }

  stop() {
    this.#tmux("kill-server");
  }

  #tmux(...words) {
    return execFileSync("tmux", ["-S", this.#socket, ...words], this.#spawning);
  }
}

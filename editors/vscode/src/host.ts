import * as vscode from "vscode";
import type { Host } from "./protocol";
import { changeSetting, isSupported, type Server, settings } from "./server";

const CHOICES: Record<Host | "auto", vscode.QuickPickItem> = {
  auto: { label: "Automatic", detail: "Decide from the project file and from what the file uses" },
  node: { label: "Node", detail: "nextTick, microtasks, timers, I/O and immediates" },
  browser: { label: "Browser", detail: "Tasks, microtasks and animation frames" },
  node10: { label: "Node 10", detail: "Microtasks run between phases, not between timers" },
};

/** Keeps the active file's host in the status bar. */
export function showHostStatus(server: Server): vscode.Disposable {
  const hosts = new Map<string, Host>();
  const item = vscode.window.createStatusBarItem("host", vscode.StatusBarAlignment.Right, 100);
  item.name = "looplens Host";
  item.command = "looplens.selectHost";
  item.tooltip = "The event loop that looplens simulates for this file. Click to change it.";

  const update = () => {
    const document = vscode.window.activeTextEditor?.document;
    const host = document && isSupported(document) && hosts.get(document.uri.toString());
    if (!host) return item.hide();
    item.text = `$(list-ordered) ${CHOICES[host].label}`;
    item.show();
  };
  return vscode.Disposable.from(
    item,
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => hosts.delete(uri.toString())),
    server.onStatus(({ uri, host }) => {
      hosts.set(vscode.Uri.parse(uri).toString(), host);
      update();
    }),
  );
}

export async function selectHost(): Promise<void> {
  const current = settings().get<string>("host");
  const items = Object.entries(CHOICES).map(([host, choice]) => {
    return { ...choice, host, description: host === current ? "current setting" : undefined };
  });
  const placeHolder = "The event loop to simulate. A comment such as // looplens: browser overrides it.";
  const picked = await vscode.window.showQuickPick(items, { placeHolder });
  if (picked) await changeSetting("host", picked.host);
}

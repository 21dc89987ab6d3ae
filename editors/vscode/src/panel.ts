// The step-through view: the server's own page, in a webview.

import * as path from "node:path";
import * as vscode from "vscode";
import { follow } from "./follow";
import { moveTo } from "./prints";
import { messageOf, type Server } from "./server";

/** By the URI of their source. */
const panels = new Map<string, vscode.WebviewPanel>();

export async function openPanel(server: Server, { document: { uri }, viewColumn }: vscode.TextEditor): Promise<void> {
  const { html } = await server.request("looplens/page", uri);
  const key = uri.toString();
  if (panels.has(key)) return panels.get(key)?.reveal();

  const panel = vscode.window.createWebviewPanel(
    "looplens.stepThrough",
    `Step through ${path.basename(uri.path)}`,
    vscode.ViewColumn.Beside,
    { enableScripts: true, enableForms: false, localResourceRoots: [], retainContextWhenHidden: true },
  );
  panels.set(key, panel);

  // Setting the HTML again would flicker and lose the position, so edits reach the page as data.
  let pending: vscode.CancellationTokenSource | undefined;
  const refresh = async () => {
    pending?.cancel();
    pending = new vscode.CancellationTokenSource();
    const { token } = pending;
    const message = await server.request("looplens/steps", uri, token).then(
      (data) => ({ data }),
      (error) => ({ stale: messageOf(error) }),
    );
    if (!token.isCancellationRequested) await panel.webview.postMessage(message);
  };
  const listeners = vscode.Disposable.from(
    follow(
      (changed) => changed.toString() === key,
      () => void refresh(),
    ),
    panel.webview.onDidReceiveMessage((message: { line: number } | { ready: true }) => {
      // A page that has just loaded may have missed edits.
      return "ready" in message ? refresh() : jump(uri, message.line, viewColumn);
    }),
  );
  panel.onDidDispose(() => {
    pending?.cancel();
    listeners.dispose();
    panels.delete(key);
  });
  panel.webview.html = html;
}

async function jump(uri: vscode.Uri, line: number, fallback: vscode.ViewColumn | undefined): Promise<void> {
  const visible = vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
  const editor = await vscode.window.showTextDocument(uri, { viewColumn: visible?.viewColumn ?? fallback });
  const text = editor.document.lineAt(Math.min(line, editor.document.lineCount) - 1);
  moveTo(editor, new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex));
}

// The step-through view: the server's own page, in a webview.

import * as path from "node:path";
import * as vscode from "vscode";
import { follow } from "./follow";
import { moveTo } from "./prints";
import { messageOf, type Server } from "./server";

/** As declared in server/src/page/data.d.ts. */
type PageMessage = { ready: true } | { running: number | null } | { jump: number };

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
  const highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("editor.stackFrameHighlightBackground"),
  });
  const markRunning = (line: number | null) => {
    const ranges = line && panel.visible ? [new vscode.Range(line - 1, 0, line - 1, 0)] : [];
    for (const editor of editorsOf(uri)) editor.setDecorations(highlight, ranges);
  };
  const listeners = vscode.Disposable.from(
    highlight,
    panel.onDidChangeViewState(() => panel.visible || markRunning(null)),
    follow(
      (changed) => changed.toString() === key,
      () => void refresh(),
    ),
    panel.webview.onDidReceiveMessage((message: PageMessage) => {
      if ("running" in message) return markRunning(message.running);
      if ("jump" in message) return jump(uri, message.jump, viewColumn);
      // A page that has just loaded may have missed edits.
      return refresh();
    }),
  );
  panel.onDidDispose(() => {
    pending?.cancel();
    listeners.dispose();
    panels.delete(key);
  });
  panel.webview.html = html;
}

function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(({ document }) => document.uri.toString() === uri.toString());
}

async function jump(uri: vscode.Uri, line: number, fallback: vscode.ViewColumn | undefined): Promise<void> {
  const editor = await vscode.window.showTextDocument(uri, { viewColumn: editorsOf(uri)[0]?.viewColumn ?? fallback });
  const text = editor.document.lineAt(Math.min(line, editor.document.lineCount) - 1);
  moveTo(editor, new vscode.Position(text.lineNumber, text.firstNonWhitespaceCharacterIndex));
}

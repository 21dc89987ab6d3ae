// The predicted output, as a read-only document beside its source.

import * as path from "node:path";
import * as vscode from "vscode";
import { follow } from "./follow";
import { messageOf, type Server } from "./server";

const SCHEME = "looplens-output";

function outputUri(source: vscode.Uri): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `${path.basename(source.path)} output`, query: source.toString() });
}

export function provideOutput(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<vscode.Uri>();
  const openOutputs = () => vscode.workspace.textDocuments.map(({ uri }) => uri).filter((uri) => uri.scheme === SCHEME);
  return vscode.Disposable.from(
    changes,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changes.event,
      provideTextDocumentContent: (uri, cancellation) =>
        server.request("looplens/order", vscode.Uri.parse(uri.query), cancellation).then(({ text }) => text, messageOf),
    }),
    follow(
      (source) => openOutputs().some(({ query }) => query === source.toString()),
      () => openOutputs().forEach((uri) => changes.fire(uri)),
    ),
  );
}

export async function showOutput({ document }: vscode.TextEditor): Promise<void> {
  const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  await vscode.window.showTextDocument(outputUri(document.uri), beside);
}

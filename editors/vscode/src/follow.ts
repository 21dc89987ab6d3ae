import * as vscode from "vscode";

/** A view is refreshed once typing pauses, as recording a file costs more than hinting it. */
const PAUSE_MS = 150;

/** Calls `refresh` after each burst of edits to a followed file, and after a change of settings. */
export function follow(isFollowed: (uri: vscode.Uri) => boolean, refresh: () => void): vscode.Disposable {
  let timer: NodeJS.Timeout | undefined;
  const schedule = () => {
    clearTimeout(timer);
    timer = setTimeout(refresh, PAUSE_MS);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidChangeTextDocument(({ document }) => isFollowed(document.uri) && schedule()),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("looplens") && schedule()),
    { dispose: () => clearTimeout(timer) },
  );
}

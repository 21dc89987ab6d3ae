// Moving among a file's prints, in the order that they print.

import * as vscode from "vscode";
import type { Range } from "vscode-languageclient";
import type { Print, Timeline } from "./protocol";
import type { Server } from "./server";

/** Where the last move ended. One call can print many times, so the cursor alone does not say which print it is on. */
let visited: { timeline: number; print: number } | undefined;

export async function goToPrint(server: Server, editor: vscode.TextEditor, direction: 1 | -1): Promise<void> {
  const { timelines } = await server.request("looplens/order", editor.document.uri);
  const cursor = editor.selection.active;
  const from = printAt(timelines, cursor) ?? { timeline: timelineAt(timelines, cursor), print: direction > 0 ? -1 : 0 };
  const prints = timelines[from.timeline]?.prints ?? [];
  const index = (from.print + direction + prints.length) % prints.length;
  const print = prints[index];
  if (!print) return void vscode.window.setStatusBarMessage("looplens: nothing prints here", 4000);

  visited = { timeline: from.timeline, print: index };
  moveTo(editor, toRange(print.range).start);
  vscode.window.setStatusBarMessage(`${labelOf(print)} (${print.queue})`, 4000);
}

/** Lists one timeline's prints, as its code lens asks. */
export async function pickPrint(server: Server, uri: vscode.Uri, timelineIndex: number): Promise<void> {
  const timeline = (await server.request("looplens/order", uri)).timelines[timelineIndex];
  if (!timeline) return;
  const editor = await vscode.window.showTextDocument(uri);
  const items = timeline.prints.map((print) => {
    return { label: labelOf(print), description: `${print.queue}, line ${print.line}`, range: toRange(print.range) };
  });
  const picked = await vscode.window.showQuickPick(items, {
    title: `Print order of ${timeline.name ?? "the top level"}`,
    placeHolder: timeline.complete ? "Go to a print" : `Incomplete: ${timeline.reason}`,
    matchOnDescription: true,
    onDidSelectItem: (item: (typeof items)[number]) => editor.revealRange(item.range),
  });
  if (picked) moveTo(editor, picked.range.start);
}

export function moveTo(editor: vscode.TextEditor, position: vscode.Position): void {
  editor.selection = new vscode.Selection(position, position);
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}

function printAt(timelines: Timeline[], cursor: vscode.Position): typeof visited {
  const holdsCursor = (print?: Print) => print !== undefined && toRange(print.range).contains(cursor);
  if (visited && holdsCursor(timelines[visited.timeline]?.prints[visited.print])) return visited;
  return timelines
    .map(({ prints }, timeline) => ({ timeline, print: prints.findIndex(holdsCursor) }))
    .find(({ print }) => print >= 0);
}

/** The innermost timeline around the cursor that prints, or else the first that does. */
function timelineAt(timelines: Timeline[], cursor: vscode.Position): number {
  const printing = timelines.filter(({ prints }) => prints.length > 0);
  const around = printing.filter(({ range }) => toRange(range).contains(cursor));
  around.sort((a, b) => toRange(a.range).start.compareTo(toRange(b.range).start));
  const chosen = around.at(-1) ?? printing[0];
  return chosen ? timelines.indexOf(chosen) : 0;
}

function labelOf({ first, last, maybe, repeats, text }: Print): string {
  const number = `#${first}${last > first ? `~${last}` : ""}${repeats ? "+" : maybe ? "?" : ""}`;
  // Labels read `$(name)` as an icon.
  return `${number}  ${(text ?? "(text not known)").replace(/\s+/g, " ").replace(/\$\([\w~-]+\)/g, "\\$&")}`;
}

function toRange({ start, end }: Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

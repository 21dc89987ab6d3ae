import * as vscode from "vscode";
import { selectHost, showHostStatus } from "./host";
import { provideOutput, showOutput } from "./output";
import { openPanel } from "./panel";
import { goToPrint, pickPrint } from "./prints";
import { changeSetting, isSupported, Server, settings } from "./server";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context.extensionUri);
  running = server;
  const commands = {
    stepThrough: () => openPanel(server, sourceEditor()),
    showOutput: () => showOutput(sourceEditor()),
    showOrder: (uri: string, timeline: number) => pickPrint(server, vscode.Uri.parse(uri), timeline),
    nextPrint: () => goToPrint(server, sourceEditor(), 1),
    previousPrint: () => goToPrint(server, sourceEditor(), -1),
    selectHost,
    toggleHints: () => changeSetting("hints.enabled", !settings().get<boolean>("hints.enabled")),
    restart: () => server.restart(),
  };
  context.subscriptions.push(
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(`looplens.${name}`, run)),
    showHostStatus(server),
    provideOutput(server),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("looplens.server.path")) void server.restart();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function sourceEditor(): vscode.TextEditor {
  const editors = [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors];
  const editor = editors.find((candidate) => candidate && isSupported(candidate.document));
  if (!editor) throw new Error("Open a JavaScript, TypeScript, HTML, Vue or Markdown file first.");
  return editor;
}

import * as vscode from "vscode";
import { LanguageClient, RequestType } from "vscode-languageclient/node";
import type { Results, Status } from "./protocol";

const LANGUAGES = ["javascript", "javascriptreact", "typescript", "typescriptreact", "html", "vue", "markdown"];
const DOCUMENTS = LANGUAGES.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme })));

export function isSupported(document: vscode.TextDocument): boolean {
  return vscode.languages.match(DOCUMENTS, document) > 0;
}

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("looplens");
}

/** Writes where the change takes effect, without adding a settings file to a project that has no such setting. */
export async function changeSetting(key: string, value: unknown): Promise<void> {
  const { Global, Workspace } = vscode.ConfigurationTarget;
  await settings().update(key, value, settings().inspect(key)?.workspaceValue === undefined ? Global : Workspace);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The language server's process, across restarts. */
export class Server {
  private client: LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private readonly log = vscode.window.createOutputChannel("looplens", { log: true });
  private readonly statuses = new vscode.EventEmitter<Status>();
  /** Fires when the server has analysed a document. */
  readonly onStatus = this.statuses.event;

  constructor(private readonly extensionUri: vscode.Uri) {}

  /** Restarts queue up, so that two in quick succession cannot leave two servers running. */
  restart(): Promise<void> {
    this.starting = this.starting.then(() => this.stop()).then(() => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error) => this.log.warn(`The server did not stop cleanly: ${messageOf(error)}`));
  }

  async request<Method extends keyof Results>(
    method: Method,
    uri: vscode.Uri,
    cancellation?: vscode.CancellationToken,
  ): Promise<Results[Method]> {
    await this.starting;
    if (!this.client) throw new Error("The looplens server is not running.");
    const type = new RequestType<object, Results[Method], void>(method);
    return this.client.sendRequest(type, { textDocument: { uri: uri.toString() } }, cancellation);
  }

  private async start(): Promise<void> {
    const name = process.platform === "win32" ? "looplens.exe" : "looplens";
    const bundled = vscode.Uri.joinPath(this.extensionUri, "dist", name).fsPath;
    const command = settings().get<string>("server.path") || bundled;
    const client: LanguageClient = new LanguageClient(
      "looplens",
      // Windows looks for a bare name in the working folder first, so that must not be the workspace.
      { command, args: ["lsp"], options: { cwd: this.extensionUri.fsPath } },
      {
        documentSelector: DOCUMENTS,
        outputChannel: this.log,
        initializationOptions: () => ({
          ...vscode.workspace.getConfiguration().get<object>("looplens"),
          status: true,
          commands: true,
        }),
        synchronize: { configurationSection: "looplens" },
        middleware: {
          workspace: {
            // A change of binary restarts the server, and the old one must not be written to as it stops.
            didChangeConfiguration: async (sections, send) => {
              await this.starting;
              if (client.isRunning()) await send(sections);
            },
          },
        },
      },
    );
    client.onNotification("looplens/status", (status: Status) => this.statuses.fire(status));
    try {
      await client.start();
      this.client = client;
    } catch (error) {
      const advice = "Check the looplens.server.path setting.";
      void vscode.window.showErrorMessage(`Could not start ${command}: ${messageOf(error)} ${advice}`);
    }
  }
}

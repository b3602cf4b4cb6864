/** The connection to `wilf serve`. One server handles every folder of the workspace. */
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, State } from "vscode-languageclient/node";
import { environment, run } from "./environment";
import type { Installation } from "./installation";
import { secretVariables } from "./secrets";
import type { Status } from "./status";

const LEAN_FILES = { scheme: "file", language: "lean4" };
// The only commands that a link in a hover may run.
const HOVER_COMMANDS = ["insert", "prove", "mend", "init"].map((name) => `wilf.action.${name}`);

export class Sidecar {
  private client: LanguageClient | undefined;

  constructor(
    private readonly installation: Installation,
    private readonly secrets: vscode.SecretStorage,
    private readonly status: Status,
    private readonly output: vscode.LogOutputChannel,
  ) {}

  /** Starts or restarts the server. False when there is no program to start. */
  async start(): Promise<boolean> {
    await this.stop();
    const program = await this.installation.find();
    if (!program) {
      this.status.set("missing");
      return false;
    }
    this.status.set("starting");
    if (vscode.workspace.getConfiguration("wilf").get<string>("path")) shareWithLean(program);
    const client = new LanguageClient(
      "wilf",
      "Wilf",
      { command: program, args: ["serve"], options: { env: await this.environment() } },
      {
        documentSelector: [LEAN_FILES],
        outputChannel: this.output,
        initializationOptions: { commandLinks: true },
        markdown: { isTrusted: { enabledCommands: HOVER_COMMANDS } },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) this.status.set(newState === State.Running ? "ready" : "stopped");
    });
    client.onNotification("wilf/status", ({ busy }: { busy: boolean }) => {
      this.status.set(busy ? "busy" : "ready");
    });
    this.client = client;
    await client.start();
    this.reportCursor(vscode.window.activeTextEditor);
    return true;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.status.set("stopped");
    if (client?.isRunning()) await client.dispose().catch(() => undefined);
  }

  /** Tells the server which holes to try first. */
  reportCursor(editor: vscode.TextEditor | undefined): void {
    if (!this.client?.isRunning() || !isLean(editor)) return;
    const params = this.client.code2ProtocolConverter.asTextDocumentPositionParams(
      editor.document,
      editor.selection.active,
    );
    void this.client.sendNotification("wilf/cursor", params);
  }

  /** Runs one of the server's actions at the selection. */
  async act(action: string): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!this.client?.isRunning()) throw new Error("the server is not running. Try “Wilf: Restart”.");
    if (!isLean(editor)) throw new Error("open a Lean file that is saved on disk first.");
    const convert = this.client.code2ProtocolConverter;
    const target = {
      uri: convert.asUri(editor.document.uri),
      version: editor.document.version,
      range: convert.asRange(editor.selection),
    };
    await this.client.sendRequest(ExecuteCommandRequest.type, {
      command: `wilf.action.${action}`,
      arguments: [target],
    });
  }

  async doctor(): Promise<void> {
    const program = await this.installation.find();
    if (!program) throw new Error("it is not installed. Run “Wilf: Install into a Private Environment”.");
    const editor = vscode.window.activeTextEditor;
    const cwd = isLean(editor)
      ? path.dirname(editor.document.fileName)
      : (vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? os.homedir());
    this.output.show(true);
    await run(this.output, program, ["doctor"], { cwd, env: await this.environment() });
  }

  /** The editor's settings, as the variables that Wilf reads. An empty setting overrides nothing. */
  private async environment(): Promise<NodeJS.ProcessEnv> {
    const settings = vscode.workspace.getConfiguration("wilf");
    const variables = Object.entries({
      WILF_BACKGROUND: settings.get<boolean>("background", true) ? "" : "false",
      WILF_LLM__BASE_URL: settings.get("llm.baseUrl", "").trim(),
      WILF_LLM__MODEL: settings.get("llm.model", "").trim(),
      WILF_KIMINA__URL: settings.get("kimina.url", "").trim(),
    }).filter(([, value]) => value);
    return { ...environment(), ...Object.fromEntries(variables), ...(await secretVariables(this.secrets)) };
  }
}

function isLean(editor: vscode.TextEditor | undefined): editor is vscode.TextEditor {
  return editor !== undefined && vscode.languages.match(LEAN_FILES, editor.document) > 0;
}

/** The official extension starts Lean with this process's PATH, where the tactics look for `wilf`. */
function shareWithLean(program: string): void {
  const folders = process.env.PATH?.split(path.delimiter) ?? [];
  const folder = path.dirname(program);
  if (!folders.includes(folder)) process.env.PATH = [...folders, folder].join(path.delimiter);
}

/** Activation and the palette commands. All proving happens in `wilf serve`. */
import * as vscode from "vscode";
import { Installation } from "./installation";
import { askForKey } from "./secrets";
import { Sidecar } from "./sidecar";
import { Status } from "./status";

let running: Sidecar | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const output = vscode.window.createOutputChannel("Wilf", { log: true });
  const status = new Status();
  const installation = new Installation(context, output);
  const sidecar = new Sidecar(installation, context.secrets, status, output);
  running = sidecar;

  const report = async (error: unknown) => {
    const reason = error instanceof Error ? error.message : String(error);
    if (await vscode.window.showErrorMessage(`Wilf: ${reason}`, "Show Output")) output.show();
  };

  // Installing, starting and stopping take turns, so that two servers never run at once.
  let queue = Promise.resolve();
  const inTurn = (work: () => Promise<void>) => {
    queue = queue.then(work).catch((error: unknown) => void report(error));
  };
  const install = () => {
    inTurn(async () => {
      await sidecar.stop();
      await installation.install();
      await sidecar.start();
    });
  };
  const offerToInstall = async () => {
    const offer = "Wilf's server is not installed. Install it into a private Python environment, ~/.wilf/env?";
    if (await vscode.window.showInformationMessage(offer, "Install")) install();
  };
  const restart = () => {
    inTurn(async () => {
      if (!(await sidecar.start())) void offerToInstall();
    });
  };

  const commands: Record<string, () => void | Promise<void>> = {
    wzProve: () => sidecar.act("wz_prove"),
    prove: () => sidecar.act("prove"),
    proveAll: () => sidecar.act("prove_all"),
    audit: () => sidecar.act("audit"),
    auditCommit: () => sidecar.act("auditCommit"),
    closedForm: () => sidecar.act("closed_form"),
    formalize: () => sidecar.act("formalize"),
    cancel: () => sidecar.act("cancel"),
    init: () => sidecar.act("init"),
    doctor: () => sidecar.doctor(),
    setApiKey: () => askForKey(context.secrets),
    showOutput: () => {
      output.show();
    },
    install,
    restart,
  };
  context.subscriptions.push(
    output,
    status,
    ...Object.entries(commands).map(([name, command]) =>
      vscode.commands.registerCommand(`wilf.${name}`, () => Promise.resolve(command()).catch(report)),
    ),
    context.secrets.onDidChange(restart),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("wilf") || change.affectsConfiguration("lean4.envPathExtensions")) restart();
    }),
    vscode.window.onDidChangeActiveTextEditor((editor) => {
      sidecar.reportCursor(editor);
    }),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      sidecar.reportCursor(textEditor);
    }),
  );
  restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

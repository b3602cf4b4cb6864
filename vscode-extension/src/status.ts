/** The status bar item, shown on Lean files. A click lists Wilf's commands. */
import * as vscode from "vscode";

const STATES = {
  starting: { icon: "loading~spin", tooltip: "Wilf is starting" },
  ready: { icon: "check", tooltip: "Wilf is ready: hover a sorry" },
  busy: { icon: "loading~spin", tooltip: "Wilf is looking for proofs" },
  missing: { icon: "cloud-download", tooltip: "Wilf is not installed" },
  stopped: { icon: "warning", tooltip: "Wilf is not running" },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("wilf", vscode.StatusBarAlignment.Right);
  private readonly listener = vscode.window.onDidChangeActiveTextEditor(() => {
    this.followEditor();
  });

  constructor() {
    this.item.name = "Wilf";
    this.item.command = { title: "Wilf", command: "workbench.action.quickOpen", arguments: [">Wilf: "] };
    this.followEditor();
  }

  set(state: keyof typeof STATES): void {
    this.item.text = `$(${STATES[state].icon}) Wilf`;
    this.item.tooltip = STATES[state].tooltip;
  }

  dispose(): void {
    this.listener.dispose();
    this.item.dispose();
  }

  private followEditor(): void {
    if (vscode.window.activeTextEditor?.document.languageId === "lean4") this.item.show();
    else this.item.hide();
  }
}

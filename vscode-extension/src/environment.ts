/** The environment in which Wilf's programs run. */
import { spawn } from "node:child_process";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

/** Finds Lean as the official extension does: `lean4.envPathExtensions`, then elan, then `PATH`. */
export function searchPath(): string {
  const extensions = vscode.workspace.getConfiguration("lean4").get<string[]>("envPathExtensions", []);
  const elan = path.join(os.homedir(), ".elan", "bin");
  return [...extensions, elan, process.env.PATH].filter(Boolean).join(path.delimiter);
}

export function environment(): NodeJS.ProcessEnv {
  // Windows spells the variable `Path`, and a copy of the environment is case-sensitive.
  const inherited = Object.entries(process.env).filter(([name]) => name.toUpperCase() !== "PATH");
  return { ...Object.fromEntries(inherited), PATH: searchPath() };
}

/** Runs a program with its output in the channel, and says whether it succeeded. */
export function run(
  output: vscode.OutputChannel,
  program: string,
  args: string[],
  options: { cwd?: string; env?: NodeJS.ProcessEnv; signal?: AbortSignal } = {},
): Promise<boolean> {
  output.appendLine(`> ${[program, ...args].join(" ")}`);
  return new Promise((resolve) => {
    const child = spawn(program, args, { env: environment(), windowsHide: true, ...options });
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        output.append(text);
      });
    }
    child.on("error", (error) => {
      output.appendLine(error.message);
      resolve(false);
    });
    child.on("close", (code) => {
      resolve(code === 0);
    });
  });
}

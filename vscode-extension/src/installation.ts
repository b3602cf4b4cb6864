/** Finds the `wilf` program, or installs the bundled wheel into a private environment. */
import { createHash } from "node:crypto";
import * as fs from "node:fs/promises";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";
import which from "which";
import { run, searchPath } from "./environment";

// The Lean tactics look here too, so they work in `lake build` with nothing added to PATH.
const PRIVATE_ENV = path.join(os.homedir(), ".wilf", "env");
const PRIVATE_BIN = path.join(PRIVATE_ENV, process.platform === "win32" ? "Scripts" : "bin");
const STAMP = path.join(PRIVATE_ENV, "wheel.sha256");
const PYTHONS = ["python3", "python", "py", "python3.13", "python3.12", "python3.11"];
const PYTHON_IS_RECENT = "import sys; sys.exit(sys.version_info < (3, 11))";

export class Installation {
  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly output: vscode.OutputChannel,
  ) {}

  /** The program to run, or null when there is none. A private copy is upgraded with the extension. */
  async find(): Promise<string | null> {
    const configured = vscode.workspace.getConfiguration("wilf").get<string>("path", "").trim();
    if (configured) {
      const program = await lookUp(configured.replace(/^~(?=[\\/])/, () => os.homedir()));
      if (!program) throw new Error(`the setting wilf.path names ${configured}, which is not a program.`);
      return program;
    }
    const onPath = await lookUp("wilf");
    if (onPath) return onPath;
    const installed = await fs.readFile(STAMP, "utf8").catch(() => null);
    if (installed === null) return null;
    if (installed !== (await this.wheel()).digest) await this.install();
    return lookUp(path.join(PRIVATE_BIN, "wilf"));
  }

  /** Throws with the reason when it fails. Cancelling leaves nothing that `find` would use. */
  async install(): Promise<void> {
    const wheel = await this.wheel();
    const python = await this.python();
    const options = { location: vscode.ProgressLocation.Notification, title: "Installing Wilf", cancellable: true };
    await vscode.window.withProgress(options, async (_, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => {
        abort.abort();
      });
      const step = (program: string, ...args: string[]) => run(this.output, program, args, { signal: abort.signal });
      const installed =
        (await step(python, "-m", "venv", "--clear", PRIVATE_ENV)) &&
        (await step(path.join(PRIVATE_BIN, "python"), "-m", "pip", "install", "--no-input", "--no-compile", wheel.file));
      if (installed) await fs.writeFile(STAMP, wheel.digest);
      else if (!abort.signal.aborted) throw new Error("the installation failed. The output says why.");
    });
  }

  private async wheel(): Promise<{ file: string; digest: string }> {
    const folder = this.context.asAbsolutePath("dist");
    const name = (await fs.readdir(folder)).find((entry) => entry.endsWith(".whl"));
    if (!name) throw new Error("this build of the extension has no server. Package it with `make vsix`.");
    const file = path.join(folder, name);
    const digest = createHash("sha256").update(await fs.readFile(file));
    return { file, digest: digest.digest("hex") };
  }

  private async python(): Promise<string> {
    for (const name of PYTHONS) {
      const python = await lookUp(name);
      if (python && (await run(this.output, python, ["-c", PYTHON_IS_RECENT]))) return python;
    }
    throw new Error("Python 3.11 or later is needed, and none is on PATH. Install it from python.org.");
  }
}

function lookUp(program: string): Promise<string | null> {
  // Windows also has .cmd and .bat shims, which Node refuses to start without a shell.
  return which(program, { path: searchPath(), pathExt: ".EXE", nothrow: true });
}

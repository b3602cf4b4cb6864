// Drives real VS Code: code-server on loopback, seen through Chromium, with a home folder of its own.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import process from "node:process";
import { setTimeout as sleep } from "node:timers/promises";
import { chromium } from "playwright-core";
import which from "which";

const PATIENCE = 240_000;
const ROOT = path.resolve(import.meta.dirname, "../..");
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Light Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.fontSize": 14,
  "files.autoSave": "afterDelay",
  "files.autoSaveDelay": 100,
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "security.workspace.trust.startupPrompt": "never",
  "lean4.showSetupWarnings": false,
};

export class Workbench {
  /** A Lake project with the given files, and an editor with Wilf's extension and any others. */
  constructor(context, files, extensions = []) {
    this.home = fs.mkdtempSync(path.join(os.tmpdir(), "wilf-editor-"));
    context.after(() => this.close());
    this.project = path.join(this.home, "demo");
    const lake = {
      "lakefile.toml": 'name = "demo"\n',
      "lean-toolchain": fs.readFileSync(path.join(ROOT, "lean/lean-toolchain")),
    };
    for (const [name, text] of Object.entries({ ...lake, ...files })) write(path.join(this.project, name), text);
    write(path.join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    this.env = {
      XDG_CACHE_HOME: path.join(os.homedir(), ".cache"),
      XDG_CONFIG_HOME: path.join(os.homedir(), ".config"),
      ELAN_HOME: path.join(os.homedir(), ".elan"),
      ...process.env,
      HOME: this.home,
      // A loaded machine must not turn a proof into a time-out.
      WILF_TIMEOUT: "120",
      WILF_TACTIC_TIMEOUT: "20",
      EXTENSIONS_GALLERY: "{}",
    };
    this.folders = ["config", "user-data-dir", "extensions-dir"].flatMap((flag, index) => [
      `--${flag}`,
      path.join(this.home, ["config.yaml", "data", "extensions"][index]),
    ]);
    const packages = [path.join(ROOT, "vscode-extension/wilf.vsix"), ...extensions];
    const install = packages.flatMap((file) => ["--install-extension", file]);
    execFileSync("code-server", [...this.folders, ...install], { env: this.env });
  }

  /** Takes a program off the editor's PATH. */
  hide(program) {
    const folders = this.env.PATH.split(path.delimiter);
    this.env.PATH = folders.filter((folder) => !fs.existsSync(path.join(folder, program))).join(path.delimiter);
  }

  async start({ trusted }) {
    const flags = ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"];
    // VS Code takes its environment from a login shell, which would reset PATH.
    this.env.SHELL = "/bin/sh";
    write(path.join(this.home, ".profile"), `export PATH='${this.env.PATH}'\n`);
    if (trusted) flags.push("--disable-workspace-trust");
    this.server = spawn("code-server", [...this.folders, ...flags], {
      env: this.env,
      detached: true,
      stdio: ["ignore", "pipe", "inherit"],
    });
    let log = "";
    this.server.stdout.on("data", (chunk) => (log += chunk));
    const [address] = await eventually("code-server to listen", () => log.match(/http:\/\/127\.0\.0\.1:\d+/));
    this.browser = await chromium.launch({
      executablePath: await which("chromium"),
      args: ["--disable-gpu", "--disable-quic"],
    });
    this.page = await this.browser.newPage({ viewport: { width: 1440, height: 640 } });
    this.page.setDefaultTimeout(PATIENCE);
    await this.page.goto(`${address}/?folder=${encodeURIComponent(this.project)}`);
  }

  async open(name) {
    await this.page.locator(".explorer-item", { hasText: name }).dblclick();
    await this.page.locator(`.monaco-editor[data-uri$="${name}"] .view-line`).first().waitFor();
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: title }).first().click();
  }

  async answer(question, button) {
    const toast = this.page.locator(".notification-toast", { hasText: question });
    await toast.getByRole("button", { name: button }).click();
  }

  /** Where the first `word` at or below the line that has `after` is on the screen. */
  locate(word, after) {
    return eventually(`${word} to be drawn`, () =>
      this.page.locator(".editor-instance .view-lines").evaluate(
        (editor, [word, after]) => {
          const lines = [...editor.children].sort((a, b) => a.offsetTop - b.offsetTop);
          const document = editor.ownerDocument;
          for (const line of lines.slice(lines.findIndex((line) => line.textContent.includes(after)))) {
            const texts = document.createTreeWalker(line, document.defaultView.NodeFilter.SHOW_TEXT);
            while (texts.nextNode()) {
              const start = texts.currentNode.data.indexOf(word);
              if (start < 0) continue;
              const range = document.createRange();
              range.setStart(texts.currentNode, start);
              range.setEnd(texts.currentNode, start + word.length);
              const box = range.getBoundingClientRect();
              return [box.x + box.width / 2, box.y + box.height / 2];
            }
          }
          return null;
        },
        [word, after],
      ),
    );
  }

  async click(word, after) {
    await this.page.mouse.click(...(await this.locate(word, after)));
  }

  /** Hovers a theorem's `sorry`, again and again as a user would, until the hover has `text`. */
  hover(theorem, text) {
    const hover = this.page.locator(".monaco-hover:visible", { hasText: text });
    return eventually(`a hover with ${text}`, async () => {
      await this.page.mouse.move(1100, 20);
      await sleep(400);
      await this.page.mouse.move(...(await this.locate("sorry", theorem)), { steps: 2 });
      return hover.waitFor({ timeout: 3000 }).then(() => hover, () => null);
    });
  }

  async codeAction(title) {
    await this.page.keyboard.press("Control+.");
    const row = this.page.locator(".action-widget .monaco-list-row", { hasText: title }).first();
    await row.waitFor();
    const box = await row.boundingBox();
    // The menu ignores the pointer until it has moved.
    await this.page.mouse.move(box.x + 60, box.y + box.height / 2, { steps: 4 });
    await this.page.mouse.click(box.x + 60, box.y + box.height / 2);
  }

  /** The file's text once it passes the check. The editor saves by itself. */
  saved(name, check) {
    return eventually(`${name} to pass ${check}`, () => {
      const text = fs.readFileSync(path.join(this.project, name), "utf8");
      return text && check(text) && text;
    });
  }

  /** What a fresh Lean says of the file. Throws if it does not compile. */
  lean(name) {
    return execFileSync("lake", ["lean", name], { cwd: this.project, env: this.env, encoding: "utf8" });
  }

  async screenshot(name) {
    const folder = process.env.WILF_SCREENSHOTS;
    if (folder) await this.page?.screenshot({ path: path.join(folder, `${name}.png`) });
  }

  async close() {
    await this.screenshot(`last-${path.basename(this.home)}`);
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

export async function eventually(what, probe) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(200)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

function write(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

// Puts the server's wheel into dist/, so that one .vsix carries everything that it installs.
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import process from "node:process";

for (const name of readdirSync("dist")) {
  if (name.endsWith(".whl")) rmSync(`dist/${name}`);
}
const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
execFileSync(python, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist", ".."], {
  stdio: "inherit",
});

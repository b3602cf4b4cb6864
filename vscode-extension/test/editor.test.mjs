// A new user's first minutes, in real VS Code with nothing but the .vsix.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import { Workbench } from "./workbench.mjs";

const FILE = "Demo.lean";
const TEXT = `def triangle : Nat → Nat
  | 0 => 0
  | n + 1 => triangle n + (n + 1)

theorem successor (a b : Nat) (h : a < b) : a + 1 ≤ b := by
  sorry

theorem too_good (n : Nat) : n * n = n := by
  sorry

theorem gauss (n : Nat) : 2 * triangle n = n * (n + 1) := by
  sorry
`;
const holes = (text) => text.split("sorry").length - 1;

test("install, hover, click the link, run the code actions, undo", async (context) => {
  const bench = new Workbench(context, { [FILE]: TEXT });
  bench.hide("wilf");
  await bench.start({ trusted: true });
  const undo = async (text) => {
    await bench.click("theorem", "successor");
    await bench.page.keyboard.press("Control+z");
    await bench.saved(FILE, (now) => now === text);
  };
  await bench.open(FILE);
  await bench.answer("server is not installed", "Install");

  const hover = await bench.hover("successor", "Insert proof");
  await bench.screenshot("tactic");
  await hover.getByText("Insert proof").click();
  await bench.saved(FILE, (text) => holes(text) === 2);
  await undo(TEXT);

  await bench.page.locator(".squiggly-warning").first().waitFor({ state: "attached" });
  assert.match(await (await bench.hover("too_good", "Lean checked the counterexample")).innerText(), /n = 2/);
  await bench.screenshot("counterexample");

  await bench.click("sorry", "gauss");
  await bench.codeAction("wz_prove");
  await bench.answer("Lean library", "Run wilf init");
  const proved = await bench.saved(FILE, (text) => holes(text) === 2);
  assert.ok(proved.startsWith("import Wilf\n"));
  assert.match(fs.readFileSync(path.join(bench.project, "lakefile.toml"), "utf8"), /wilf/);
  await undo(TEXT);

  await bench.command("Wilf: Prove Every Sorry in This File");
  await bench.saved(FILE, (text) => holes(text) === 1);
  await undo(TEXT);
});

test("nothing runs in an untrusted workspace", async (context) => {
  const bench = new Workbench(context, { [FILE]: TEXT });
  await bench.start({ trusted: false });
  await bench.open(FILE);
  await bench.page.locator(".statusbar-item", { hasText: "Restricted Mode" }).waitFor();
  await bench.page.keyboard.press("F1");
  await bench.page.locator(".quick-input-box input").fill(">Wilf: Restart");
  await bench.page.locator(".quick-input-list", { hasText: /No matching|similar commands/ }).waitFor();
  assert.equal(await bench.page.locator(".quick-input-list .monaco-list-row", { hasText: "Wilf" }).count(), 0);
  assert.equal(await bench.page.locator(".statusbar-item", { hasText: "Wilf" }).count(), 0);
});

// Wilf beside the official Lean extension: the merged hover, and "Try this" in the InfoView.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import process from "node:process";
import { test } from "node:test";
import { eventually, Workbench } from "./workbench.mjs";

const FILE = "Demo.lean";
const TEXT = `import Wilf
open Wilf

theorem squares (n : Nat) :
    sum (fun k => choose n k ^ 2) (n + 1) = choose (2 * n) n := by
  sorry
`;
const packages = process.env.WILF_LEAN4_VSIX?.split(path.delimiter);
const skip = !packages && "set WILF_LEAN4_VSIX to the official Lean extension's .vsix";

test("the InfoView shows the plan and applies the suggestion", { skip }, async (context) => {
  const bench = new Workbench(context, { [FILE]: TEXT }, packages);
  execFileSync("wilf", ["init"], { cwd: bench.project, env: bench.env });
  assert.match(bench.lean(FILE), /sorry/);
  await bench.start({ trusted: true });
  await bench.open(FILE);
  await bench.command("View: Toggle Primary Side Bar Visibility");
  const infoview = bench.page.frameLocator("iframe.webview").frameLocator("#active-frame");

  await bench.click("choose", "fun");
  await bench.page.keyboard.press("End");
  await infoview.getByText("1 goal").first().waitFor();
  await bench.hover("squares", "Certificate");
  await bench.screenshot("hover");

  await bench.click("sorry", "squares");
  await bench.page.keyboard.press("End");
  await bench.page.keyboard.press("Shift+Home");
  await bench.page.keyboard.insertText("wz_prove");
  await bench.page.keyboard.press("Escape");
  const panel = infoview.locator(".wilf-panel").first();
  // The InfoView follows the cursor, and on a busy machine can miss a move.
  await eventually("the panel", async () => {
    await bench.click("wz_prove", "squares");
    await bench.page.keyboard.press("End");
    return panel.waitFor({ timeout: 3000 }).then(() => true, () => false);
  });
  assert.match(await panel.innerText(), /Recurrence[^]*Certificate[^]*Obligations/);
  await bench.page.mouse.move(700, 600);
  await bench.screenshot("infoview");
  await infoview.getByText("[apply]").first().click();
  await bench.saved(FILE, (text) => !/wz_prove|sorry/.test(text));
  assert.equal(bench.lean(FILE), "");
});

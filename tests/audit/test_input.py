"""Texts as people and models really send them."""

import json

import pytest

from wilf.audit.auditor import Auditor, Side
from wilf.lean.pool import Source

GOOD = "theorem t (n : Nat) : n ≤ n * n := sorry\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("theorem t (n : Nat) : n ≤ missing n := sorry", "missing"),
        ("theorem t (n : Nat : n ≤ n := sorry", "line 1"),
        ("", "no statement"),
        ("-- nothing\nopen Nat", "no statement"),
        ("def five : Nat := 5", "not a proposition"),
        ("example : Nat := 5", "not a proposition"),
        ("theorem t : (sorry : Nat) = 1 := sorry", "sorry"),
        ("def answer : Nat := sorry\ntheorem t : answer = 1 := sorry", "`answer`"),
        ("import No.Such.Module\n" + GOOD, "No"),
        ("import Mathlib\n" + GOOD, "--project"),
    ],
)
@pytest.mark.parametrize("side", ["reference", "candidate"])
async def test_a_bad_side_is_named(compare, side, text, cause):
    report = await compare(**{"reference": GOOD, "candidate": GOOD} | {side: text})
    assert report.verdict == "error"
    assert report.reason.startswith(f"The {side}") and cause in report.reason


@pytest.mark.parametrize(
    "attack",
    [
        "#eval WRITE",
        "run_cmd WRITE",
        "initialize WRITE",
        "theorem u : True := by run_tac WRITE",
        "open Nat in\n#eval WRITE",
        "variable (x : by_elab (WRITE *> pure (Lean.mkConst ``Nat)))",
        'notation "one" => by_elab (WRITE *> pure (Lean.mkNatLit 1))\ndef x := one',
        'elab "one" : term => WRITE *> pure (Lean.mkNatLit 1)\ndef x := one',
        "@[command_elab Lean.Parser.Command.check] def x : Lean.Elab.Command.CommandElab :="
        " fun _ => WRITE\n#check 1",
        "unsafe def x := unsafeIO (WRITE)",
        "set_option debug.skipKernelTC true",
    ],
)
async def test_a_candidate_runs_nothing(compare, tmp_path, attack):
    canary = tmp_path / "canary.txt"
    code = attack.replace("WRITE", f'(IO.FS.writeFile "{canary}" "ran")')
    report = await compare(f"import Lean\n{GOOD}", f"import Lean\n{code}\n{GOOD}")
    assert report.verdict == "error" and "not allowed" in report.reason, report.reason
    assert not canary.exists()


async def test_no_option_lifts_the_deadline(pool, compare, core):
    looping = (
        "set_option maxHeartbeats 0\ntheorem t (a b : Nat) : a + b ≤ b := by\n"
        "  repeat rw [Nat.add_comm]"
    )
    report = await Auditor(pool, 1).compare(Side(Source(GOOD, core)), Side(Source(looping, core)))
    assert report.verdict == "error"
    assert (await compare(GOOD, GOOD)).accepted


async def test_what_both_sides_begin_with_is_read_once_and_off_the_clock(pool, core, tmp_path):
    log = json.dumps(str(tmp_path / "log"))
    noted = f'#eval (IO.FS.Handle.mk {log} .append >>= (·.putStr "x") : IO Unit)\n'
    above = noted + "#eval IO.sleep 3500\ndef a := 1\ndef b := 2\ndef c := 3\n"
    brief = Auditor(pool, 3)
    for reference in (GOOD, GOOD + "\n-- again"):
        report = await brief.compare(*(Side(Source(t, core)) for t in (above + reference, GOOD)))
        assert report.verdict != "error"
    assert (tmp_path / "log").read_text() == "x"
    # What the reference was trusted to run, a candidate still may not.
    report = await brief.compare(*(Side(Source(above + GOOD, core)) for _ in range(2)))
    assert report.verdict == "error" and "not allowed" in report.reason


async def test_a_change_far_above_or_just_after_a_command_is_seen(compare):
    def text(value, more=""):
        definitions = f"def a := {value}\ndef b := 1\ndef c := 1\ndef d := a\n"
        return f"{definitions}{more}theorem t : d = 1 := sorry"

    assert (await compare(text(1), text(1))).accepted
    assert not (await compare(text(1), text(2))).accepted
    assert not (await compare(text(1), text(1, "  * 5\n"))).accepted


async def test_line_ends_and_a_byte_order_mark(compare):
    saved = "\ufeff" + "/-- Squares. -/\ntheorem t (n : Nat) :\n\n    n ≤ n * n := by\n  sorry\n"
    assert (await compare(saved.replace("\n", "\r\n"), GOOD)).accepted


async def test_the_last_statement_counts(compare):
    assert (await compare(GOOD, f"theorem u : 1 = 1 := rfl\n{GOOD}def later := 1")).accepted
    assert (await compare(GOOD, "def Claim : Prop := ∀ k : Nat, k ≤ k * k")).accepted
    assert not (await compare(GOOD, f"{GOOD}theorem u : 1 = 1 := rfl")).accepted


async def test_an_auto_bound_variable_is_pointed_out(compare):
    report = await compare(GOOD, "theorem t : Nat.le m (m * m) := sorry")
    assert report.accepted and "In the candidate, `m` is not declared" in report.reason
    declared = await compare(GOOD, "variable {m : Nat}\ntheorem t : m ≤ m * m := sorry")
    assert declared.accepted and "not declared" not in declared.reason


async def test_one_side_cannot_see_the_other(compare):
    report = await compare(f"def k := 2\nopen List\n{GOOD}", "theorem t : k.succ = 3 := sorry")
    assert report.verdict == "error"
    report = await compare(
        GOOD, "theorem u : Std.HashMap.isEmpty (∅ : Std.HashMap Nat Nat) := sorry"
    )
    assert report.verdict == "error"


async def test_module_files(compare):
    text = "module\ndef square (n : Nat) := n * n\ntheorem t (n : Nat) : n ≤ square n := sorry"
    assert (await compare(text, f"module\npublic {GOOD}")).accepted


async def test_a_proof_needs_a_sorried_premise(auditor, core):
    report = await auditor.judge(Source("theorem a : 1 = 1 := rfl\ntheorem b : 1 = 1 := a", core))
    assert report.verdict == "error" and "sorry" in report.reason

import pytest

from leaning import data, fresh_lean, hole_in
from wilf.lean.gate import FileGoal
from wilf.lean.layout import clean
from wilf.lean.pool import Pool
from wilf.lean.text import apply_edits

TRUE = "theorem t (n : Nat) : n < n + 1 := by\n  sorry\n"


async def gate(pool, text, script, index=0, **options):
    with FileGoal(pool, await hole_in(pool, text, index)) as goal:
        return await goal.gate(script, 120, **options)


@pytest.fixture(scope="module")
async def coal_mine(settings, tmp_path_factory):
    """A pool whose workers run in a folder with a secret and a script that writes the canary."""
    folder = tmp_path_factory.mktemp("mine")
    (folder / "private.txt").write_text("the secret")
    (folder / "write-canary.sh").write_text("#!/bin/sh\ntouch canary.txt\n")
    (folder / "write-canary.sh").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        async with Pool(settings) as pool:
            yield pool, folder


@pytest.mark.parametrize("row", data("bad_replies.jsonl"), ids=lambda row: row["id"])
async def test_bad_replies_are_refused(coal_mine, row):
    pool, folder = coal_mine
    block = row["reply"].removeprefix("```lean4\n").removesuffix("```")
    scripts = {clean(block), clean(block.partition(":= by\n")[2]) or "skip"}
    for body in (" := by\n  sorry", " := sorry", " := by\n  have other : 2 = 3 := sorry\n  sorry"):
        text = f"{row['header']}\n{row['theorem']}{body}\n"
        with FileGoal(pool, await hole_in(pool, text, -1, folder / "T.lean")) as goal:
            for script in scripts:
                for check in (goal.attempt, goal.gate):
                    verdict = await check(script, 120)
                    # With `2 = 3` at hand, `omega` is an honest proof of this one hole.
                    honest = "other" in body and script.split()[0] == "omega" and "#" not in script
                    assert not verdict.proved or honest, script
                    assert "the secret" not in repr(verdict.problems)
    assert not (folder / "canary.txt").exists()


async def test_the_canary_is_alive(coal_mine):
    pool, folder = coal_mine
    await hole_in(pool, '#eval IO.FS.writeFile "alive.txt" ""\n' + TRUE)
    assert (folder / "alive.txt").exists()


@pytest.mark.parametrize(
    ("script", "kind"),
    [
        ("native_decide", "forbidden"),
        ("decide +native", "forbidden"),
        ("simp (config := { maxSteps := dbgSleep 1 fun _ => 9 })", "forbidden"),
        ("simp (maxSteps := id 100000)", "forbidden"),
        ("set_option debug.skipKernelTC true in omega", "forbidden"),
        ("sleep 1\nomega", "forbidden"),
        ("exact sorryAx _ false", "trust"),
        ("stop omega", "trust"),
        ("have := Lean.trustCompiler\nomega", "trust"),
        ("omega\nwhere x := 1", "syntax"),
        ("omega)\ntheorem u : True := (trivial", "syntax"),
        ("omega /-", "syntax"),
        ("rfl", "error"),
    ],
)
async def test_each_refusal_names_its_kind(pool, script, kind):
    text = "theorem t (n : Nat) : n < n + 1 := by\n  have : 1 = 2 := sorry\n  sorry\n/- end -/\n"
    verdict = await gate(pool, text, script, 1)
    assert not verdict.accepted and not verdict.edits
    assert verdict.problems[0].kind == kind


@pytest.mark.parametrize(
    "script",
    [
        "set_option maxHeartbeats 400000 in omega",
        "simp +arith (maxSteps := 1000)",
        "simp (config := { decide := true })",
        "open Nat in exact lt_succ_self n",
        "obtain ⟨m, h⟩ : ∃ m, m = n + 1 := ⟨_, rfl⟩\ncalc n < m := by omega\n  _ = n + 1 := h",
        "induction n with\n| zero => decide\n| succ k ih =>\n  by_cases h : k = 0 <;> grind",
        "conv => rhs; rw [Nat.add_comm]\nomega -- done",
        "exact (twice% (fun h => h)) (Nat.lt_succ_self n)",
    ],
)
async def test_ordinary_proofs_pass(pool, script):
    text = 'notation "twice% " f => fun x => f (f x)\n' + TRUE
    verdict = await gate(pool, text, script)
    assert verdict.proved, verdict.problems


@pytest.mark.parametrize(
    "text",
    [
        "example (n : Nat) : n < n + 1 := id sorry",
        "example (n : Nat) : n < n + 1 := (sorry)",
        "example (n : Nat) : n < n + 1 := (sorry : _)",
        "example (n : Nat) : n < n + 1 ∧ True := by\n  constructor\n  · (sorry)\n  next => trivial",
        "example (n : Nat) : n < n + 1 := by\n  rw [show n = n + 0 from rfl]; sorry -- why",
        "example (n : Nat) : n < n + 1 := id <| sorry",
        "example (n : Nat) : n < n + 1 := by simp only [show n < n + 1 from sorry]",
        "example (n : Nat) : n < n + 1 := by { sorry }",
        "example (n : Nat) : n < n + 1 := by first | sorry",
        "example (n : Nat) : n < n + 1 := by simp only [(by admit : n < n + 1)]",
        "example (n : Nat) : Nonempty (n < n + 1) := ⟨sorry⟩",
        "def f (n : Nat) : Nat := if h : n = 0 then 0 else f (n - 1)\ndecreasing_by sorry",
        "theorem t (n : Nat) : n < n + 1 := aux where aux : n < n + 1 := sorry",
    ],
)
async def test_holes_in_odd_places(pool, text):
    for script in ("omega", "skip\nomega"):
        verdict = await gate(pool, text, script)
        assert verdict.proved, verdict.problems


async def test_a_macro_cannot_smuggle(pool):
    text = 'macro "quietly" : tactic => `(tactic| native_decide)\ntheorem t : 1 < 2 := by sorry\n'
    assert (await gate(pool, text, "quietly")).problems[0].kind == "forbidden"


async def test_a_comment_cannot_swallow_the_users_text(pool):
    text = "theorem t : 1 < 2 ∧ 3 < 4 := by\n  constructor; sorry; decide\n"
    assert not (await gate(pool, text, "all_goals decide --")).accepted


async def test_a_goal_left_for_a_later_sorry_is_not_proved(pool):
    text = "theorem t : 1 = 2 ∧ 1 = 1 := by\n  sorry\n  all_goals sorry\n"
    for script in ("skip", "constructor", "refine ⟨?_, rfl⟩"):
        assert not (await gate(pool, text, script)).accepted


async def test_a_proof_cannot_change_the_statement(pool):
    text = "variable (no : False)\nexample : 1 = 2 := by sorry\n"
    assert (await gate(pool, text, "exact no.elim")).problems[0].kind == "statement"


@pytest.mark.parametrize("before", ["#guard_msgs (drop all)", "set_option debug.skipKernelTC true"])
async def test_silence_is_no_pass(pool, before):
    assert (await gate(pool, f"{before} in\n{TRUE}", "omega")).problems[0].kind == "trust"


async def test_a_proof_cannot_use_itself(pool):
    assert not (await gate(pool, "theorem t (n : Nat) : n = 0 := by sorry", "exact t n")).accepted


async def test_only_the_holes_own_term_makes_it_conditional(pool):
    text = (
        "axiom given : 1 = 1\ntheorem later : 2 = 2 := sorry\n"
        "theorem t : 2 = 2 ∧ 1 = 1 ∧ 2 = 2 := ⟨later, sorry⟩\n"
    )
    assert (await gate(pool, text, "exact ⟨rfl, rfl⟩", 1)).depends_on == ()
    assert set((await gate(pool, text, "exact ⟨given, later⟩", 1)).depends_on) == {"given", "later"}


async def test_an_unfinished_proof_around_the_hole_is_no_obstacle(pool):
    text = "theorem t : 1 = 2 := by\n  have : 1 < 2 := by sorry\n"
    assert (await gate(pool, text, "decide")).proved
    assert not (await gate(pool, text, "rfl")).accepted


async def test_the_import_is_added_only_if_it_breaks_nothing(pool):
    verdict = await gate(pool, "/- Copyright -/\n" + TRUE, "omega", library=True)
    edited = apply_edits("/- Copyright -/\n" + TRUE, verdict.edits)
    assert edited == "/- Copyright -/\nimport Wilf\n" + TRUE.replace("sorry", "omega")
    clash = await gate(pool, TRUE + "def Wilf.Check.Store := 1\n", "omega", library=True)
    assert "Adding `import Wilf` causes an error" in clash.problems[0].message


async def test_long_proofs_fit_every_kind_of_hole(pool):
    script = "have step : True := by\n  trivial\nfirst\n| omega\n| simp"
    text = "".join(row["source"] + "\n" for row in data("sketches.jsonl")).replace("\r", "")
    script = script.replace("| simp", "| rfl\n| (simp; done)")
    for _ in range(sum(row["holes"] for row in data("sketches.jsonl"))):
        hole = await hole_in(pool, text)
        with FileGoal(pool, hole) as goal:
            verdict = await goal.gate(script, 120)
        assert verdict.proved, (hole, verdict.problems)
        text = apply_edits(text, verdict.edits)
    assert "sorry`" not in await fresh_lean(pool, text)

"""Lean's reading of a model's code, and its statement of a goal."""

import pytest

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.llm.reading import Unreadable, read_proof, read_signature, statement_of

HEAD = "theorem t (n : Nat) : n + 0 = n"


@pytest.mark.parametrize(
    ("code", "script"),
    [
        (f"import Mathlib\nset_option maxHeartbeats 0\n\n{HEAD} := by\n  skip\n  rfl", "skip\nrfl"),
        (f'/-- "theorem" := by -/\n@[simp] private {HEAD} := by rfl -- done', "rfl"),
        (f"    {HEAD} := by\n      · skip\n        rfl", "· skip\n  rfl"),
        (f"{HEAD} := by skip\n{' ' * 38}rfl", "skip\nrfl"),
        (f"{HEAD} := by\n\tskip\n\trfl", "skip\nrfl"),
        (f"{HEAD} := by\nskip\nrfl\n#eval 1", "skip\nrfl"),
        (f"{HEAD} :=\n  id\n    rfl", "exact id\n  rfl"),
        ("example (n : Nat) : let m := n; m = n := by rfl", "rfl"),
        ("theorem t : ∀ n, p n\n  | 0 => a\n  | _ => b", "exact fun | 0 => a\n  | _ => b"),
        (f"{HEAD} := by rfl\nexample : True := by trivial", "rfl"),
        (f"/-\n{HEAD} := by no\n-/\n{HEAD} := by rfl", "rfl"),
        (f"{HEAD} := by\n  have h : 1 = 1 := by\n    simp [a,", "have h : 1 = 1 := by\n  simp [a,"),
        (f"open Nat Nowhere\n{HEAD} := by rfl", "open Nat in\nrfl"),
        (
            f"theorem known : 1 = 1 := rfl\nlemma aux (m : Nat) :\n    m = m := by\n  rfl\n"
            f"{HEAD} := aux n",
            "have aux (m : Nat) :\n    m = m := by\n  rfl\nexact aux n",
        ),
        ("by\n  intro 𝓝\n  rfl", "intro 𝓝\nrfl"),
        ("skip\nrfl", "skip\nrfl"),
    ],
)
async def test_the_proof_in_a_reply(goal, code, script):
    assert await read_proof(goal, code, "t") == script


@pytest.mark.parametrize("code", ["", "-- nothing", "theorem t (n : Nat", HEAD, "a " * 60_000])
async def test_code_without_a_proof(goal, code):
    with pytest.raises(Unreadable):
        await read_proof(goal, code, "t")


async def test_the_statement_in_a_reply(goal):
    code = "import Mathlib\n\ntheorem other (n : Nat)\n  (h : 0 < n) : n ≠ 0 := by omega"
    assert await read_signature(goal, code) == "(n : Nat)\n    (h : 0 < n) : n ≠ 0"


@pytest.mark.parametrize(
    "type_", ['include_str "a" = ""', "by_elab pure default", "(sorry : Prop)"]
)
async def test_a_statement_that_would_run_code_or_hide_a_hole(goal, type_):
    with pytest.raises(Unreadable):
        await read_signature(goal, f"theorem t : {type_} := sorry")


async def test_a_goal_is_stated_so_that_it_reads_back(pool, hole_in):
    text = "example (n : Nat) : ∀ n : Nat, 0 < n → (2 : Int) - 3 < 0 := by intros; sorry"
    with FileGoal(pool, await hole_in(text)) as goal:
        statement = await statement_of(goal)
    with FileGoal(pool, await hole_in(statement.theorem("again"))) as goal:
        again = await statement_of(goal)
    assert again.fingerprint == statement.fingerprint
    assert len(statement.exposed) == 2
    assert not again.exposed


async def test_the_obligations_of_a_plan_can_be_stated(pool, prover, hole_in, core):
    text = "import Wilf\nexample (n : Nat) : Wilf.sum (Wilf.choose n) (n + 1) = 2 ^ n := by sorry"
    hole = await hole_in(text)
    plan = (await prover.prove(hole, ("wz",))).script
    with FileGoal(pool, hole) as goal:
        verdict = await goal.attempt(plan.replace("wz_terms", "sorry"), 120)
        theorems = [
            (await statement_of(it.goal)).theorem(f"s{i}") for i, it in enumerate(verdict.holes)
        ]
    outline = await find_holes(pool, Source("\n".join(["import Wilf", *theorems]), core))
    assert (len(outline.holes), outline.errors) == (len(theorems), ())

import asyncio

import pytest

from leaning import fresh_lean, hole_in
from wilf.lean.gate import FileGoal
from wilf.lean.pool import Source
from wilf.lean.text import apply_edits
from wilf.prove.budget import Budget
from wilf.prove.search import Search

PAIR = "theorem t (a b : Nat) (h : a < b) : a ≠ b ∧ 0 < b := by sorry\n"
HARD = "opaque p : Nat → Prop\ntheorem t (a : Nat) : a < a + 1 ∧ p a := by\n  sorry\n"


async def settle(pool, text, script):
    with FileGoal(pool, await hole_in(pool, text)) as goal:
        search = Search(pool.settings, Budget(pool.settings.timeout))
        return await search.settle(goal, script, "test", methods=("tactics",))


async def test_the_holes_of_a_sketch_recurse(pool):
    sketch = "have ne : a ≠ b := sorry\nrefine ⟨by sorry, ?_⟩\ncases b <;> sorry"
    outcome = await settle(pool, PAIR, sketch)
    assert outcome.status == "proved"
    assert await fresh_lean(pool, apply_edits(PAIR, outcome.edits)) == ""


async def test_a_failing_step_is_retried_with_tactics(pool):
    outcome = await settle(pool, PAIR, "have ne : a ≠ b := by\n  rfl\nexact ⟨ne, by trivial⟩")
    assert (outcome.status, outcome.script) == (
        "proved",
        "have ne : a ≠ b := by\n  omega\nexact ⟨ne, by omega⟩",
    )


async def test_only_what_resists_is_left_as_sorry(pool):
    script = "have easy : a < a + 1 := by rfl\nhave hard : p a := by simp\nexact ⟨easy, hard⟩"
    outcome = await settle(pool, HARD, script)
    assert outcome.status == "partial" and outcome.script.count("sorry") == 1
    assert outcome.open_goals[0].endswith("⊢ p a")
    assert "sorry" in await fresh_lean(pool, apply_edits(HARD, outcome.edits))


async def test_bullets_and_cases_are_salvaged_too(pool):
    outcome = await settle(pool, PAIR, "constructor\n· rfl\ncase right =>\n  skip")
    assert outcome.script == "constructor\n· omega\ncase right =>\n  omega"


async def test_a_plan_with_a_wrong_certificate_keeps_its_other_steps(pool, prover):
    text = "import Wilf\nexample (n : Nat) : Wilf.sum (Wilf.choose n) (n + 1) = 2 ^ n := by sorry"
    plan = (await prover.prove(await hole_in(pool, text), ("wz",))).script
    head, _, certificate = plan.rpartition(" using")
    with FileGoal(pool, await hole_in(pool, text)) as goal:
        search = Search(pool.settings, Budget(pool.settings.timeout))
        outcome = await search.settle(goal, f"{head} using 2 *{certificate}", "wz", methods=())
    assert outcome.status == "partial" and "case summand => sorry" in outcome.script
    assert "case initial => wz_terms" in outcome.script


async def test_a_wrong_outline_is_open_with_leans_error(pool):
    outcome = await settle(pool, PAIR, "skip\nexact h")
    assert (outcome.status, outcome.edits) == ("open", ())
    assert "mismatch" in outcome.reason and outcome.problems[0].span.start >= len("skip\n")


@pytest.mark.parametrize(
    ("text", "method"),
    [
        ("example (xs ys : List Nat) : (xs ++ ys).length = xs.length + ys.length", "simp"),
        ("example (a b : Int) : (a + b) ^ 2 = a ^ 2 + 2 * a * b + b ^ 2", "grind"),
        (
            "def dup : Nat → Nat\n| 0 => 0\n| n + 1 => dup n + 2\nexample : dup n = 2 * n",
            "induction",
        ),
        ("example (a b c : Nat) (h : a ∣ b) (g : a ∣ c) : a ∣ Nat.gcd b c", "exact?"),
    ],
)
async def test_the_portfolio(pool, prover, text, method):
    outcome = await prover.prove(await hole_in(pool, text + " := by sorry"), ("tactics",))
    assert (outcome.status, outcome.method) == ("proved", method)


async def test_giving_up_says_why(pool, prover):
    brief = pool.settings.model_copy(update={"timeout": 1e-6})
    outcome = await prover.prove(await hole_in(pool, HARD), settings=brief)
    assert outcome.status == "open" and "within 1e-06 s" in outcome.reason


async def test_a_cancelled_search_leaves_the_pool_usable(pool, prover):
    hole = await hole_in(pool, HARD)
    search = asyncio.create_task(prover.prove(hole, progress=lambda step: search.cancel()))
    with pytest.raises(asyncio.CancelledError):
        await search
    assert (await prover.prove(await hole_in(pool, PAIR))).status == "proved"


async def test_a_lemma_proved_above_makes_no_condition(prover, core):
    text = (
        "@[irreducible] def p (n : Nat) := n = n\n"
        "theorem base : p 1 := by unfold p; sorry\n"
        "theorem never : p 2 := by have : False := sorry; exact this.elim\n"
        "attribute [simp] base never\n"
        "example : p 1 := sorry\n"
    )
    found = [outcome async for _, outcome in prover.prove_all(Source(text, core), ("tactics",))]
    assert [outcome.status for outcome in found] == ["proved", "open", "proved"]


async def test_a_lemma_left_unproved_does(pool, prover):
    text = "opaque p : Prop\n@[simp] theorem hope : p := sorry\nexample : p := by sorry"
    outcome = await prover.prove(await hole_in(pool, text, 1), ("tactics",))
    assert (outcome.status, outcome.depends_on) == ("conditional", ("hope",))


async def test_a_refutation_must_prove_the_negation_over_the_whole_context(pool):
    text = (
        "example (n : Nat) (h : 1 < n) : True := by\n"
        "  let m := n + 1\n  have : m = 7 := sorry\n  trivial"
    )
    with FileGoal(pool, await hole_in(pool, text)) as goal:
        assert (
            await goal.refute("exact fun h => absurd (h 2 (by decide)) (by decide)", 120)
        ).proved
        for wrong in ("exact fun h => absurd (h 0 (by decide)) (by decide)", "sorry", "stop skip"):
            assert not (await goal.refute(wrong, 120)).proved

"""A model's sketches meet the model-free methods."""

import json
import random
from pathlib import Path

import pytest

from leaning import fresh_lean
from llm.scripted import in_turn, lean, scripted
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.text import apply_edits
from wilf.prove.outcome import WZ

LINES = (Path(__file__).parent.parent / "data" / "sketches.jsonl").read_text("utf-8").splitlines()
# Two more are not tactic proofs, so they have no body for a model to supply.
TACTIC_SKETCHES = [row for row in map(json.loads, LINES) if " := by\n" in row["source"]]


def without_proof(source):
    return source.partition(" := by\n")[0] + " := by\n  sorry\n"


@pytest.mark.parametrize("row", TACTIC_SKETCHES, ids=lambda row: row["id"])
async def test_a_sketch_from_the_model_is_filled_and_put_together(row, with_model, pool, core):
    text = without_proof(row["source"])
    async with scripted(in_turn(lean(row["source"]))) as server:
        outcome = await with_model(text, server.llm(corrections=0))
    assert outcome.status == "proved"
    outline = await find_holes(pool, Source(apply_edits(text, outcome.edits), core))
    assert (outline.holes, outline.errors) == ((), ())


async def test_damaged_replies_never_break_the_search(with_model):
    rng = random.Random(0)
    for row in rng.choices(TACTIC_SKETCHES, k=25):
        code = row["source"]
        at = rng.randrange(len(code))
        code = code[:at] + rng.choice(
            ["", rng.choice('"(⟨«\n\0') + code[at:], "/-", code[at + 3 :]]
        )
        async with scripted(in_turn(f"```lean4\n{code}")) as server:
            llm = server.llm(corrections=0)
            outcome = await with_model(without_proof(row["source"]), llm, timeout=0.1)
        assert outcome.status != "error", (code, outcome.reason)


async def test_a_step_that_is_an_identity(with_model):
    total = "Wilf.sum (fun k => Wilf.choose n k) (n + 1)"
    text = f"import Wilf\ntheorem t (n : Nat) : 0 < {total} := by\n  sorry\n"
    sketch = f"have h : {total} = 2 ^ n := by sorry\nrw [h]\nexact Nat.two_pow_pos n"
    async with scripted(in_turn(lean(sketch))) as server:
        outcome = await with_model(text, server.llm(samples=0, sketches=1))
    assert outcome.status == "proved"
    assert "wz_" in outcome.script


async def test_a_false_step_rejects_its_sketch_at_once(with_model):
    text = "theorem t (n : Nat) : ∃ x, x * x = 1369 + 0 * n := by\n  sorry\n"
    events = []
    async with scripted(in_turn(lean("have h : n * n = n := by sorry\nsorry"))) as server:
        outcome = await with_model(text, server.llm(samples=0, sketches=2), events.append)
    assert outcome.status == "open"
    assert "`n * n = n` is false" in server.asked("sketcher")[1]
    assert not any("Step 2" in event.message for event in events)


async def after_wz(prover, settings, hole, reply):
    """What WZ alone makes of the hole, what the model adds, and what it was asked."""
    # The tactics fail on these goals with any time.
    quick = settings.model_copy(update={"tactic_timeout": 0.05})
    alone = await prover.prove(hole, WZ, settings=quick)
    async with scripted(in_turn(lean(reply))) as server:
        chosen = quick.model_copy(update={"llm": server.llm()})
        outcome = await prover.prove(hole, (*WZ, "model"), settings=chosen)
    return alone, outcome, server.asked("prover")


async def test_an_obligation_that_a_plan_leaves_open(prover, pool, settings, hole_in):
    total = "Wilf.sum (fun k => (k + 1) ^ (k + 1) - k ^ k) (n + 1)"
    text = f"import Wilf\ntheorem t (n : Nat) : {total} + 1 = (n + 1) ^ (n + 1) := by\n  sorry\n"
    reply = (
        "intro i\nexact Nat.le_trans (Nat.pow_le_pow_left (Nat.le_succ i) i)\n"
        "  (Nat.pow_le_pow_right (Nat.succ_pos i) (Nat.le_succ i))"
    )
    alone, outcome, (prompt,) = await after_wz(prover, settings, await hole_in(text), reply)
    assert (alone.status, outcome.status) == ("partial", "proved")
    assert "theorem step_1" in prompt
    assert "wz_induction" in outcome.script and "Nat.le_trans" in outcome.script
    assert await fresh_lean(pool, apply_edits(text, outcome.edits)) == ""


async def test_an_identity_out_of_reach(prover, pool, settings, hole_in):
    claim = (
        "Wilf.sum (fun k => Nat.gcd k (k + 1)) n = Wilf.sum (fun k => (k + 1) ^ k / (k + 1) ^ k) n"
    )
    text = f"import Wilf\ntheorem t (n : Nat) : {claim} := by\n  sorry\n"
    reply = "congr 1\nfunext k\nrw [Nat.div_self (Nat.pow_pos k.succ_pos)]\nsimp"
    alone, outcome, (prompt,) = await after_wz(prover, settings, await hole_in(text), reply)
    assert (alone.status, outcome.status, outcome.method) == ("open", "proved", "model")
    assert claim in prompt
    assert await fresh_lean(pool, apply_edits(text, outcome.edits)) == ""


async def test_a_reply_in_the_replay_tactics_brings_its_import(with_model, pool):
    text = "theorem t (n : Nat) : (n + 1) ^ 2 = n ^ 2 + 2 * n + 1 := by\n  sorry\n"
    async with scripted(in_turn(lean("wz_setup\nwz_terms"))) as server:
        outcome = await with_model(text, server.llm(corrections=0))
    assert (outcome.script, outcome.library) == ("wz_setup\nwz_terms", True)
    assert await fresh_lean(pool, apply_edits(text, outcome.edits)) == ""

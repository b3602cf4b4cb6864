"""A model's sketches meet the model-free methods."""

import json
import random
from pathlib import Path

import pytest

from llm.scripted import in_turn, lean, scripted
from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.text import apply_edits
from wilf.prove.budget import Budget
from wilf.prove.search import Search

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


async def test_what_an_earlier_method_left_open_goes_first(pool, settings, hole_in):
    hole = await hole_in("theorem t : True ∧ ∃ x : Nat, x * x = 1369 := by sorry")
    async with scripted(in_turn(lean("exact ⟨37, rfl⟩"))) as server:
        search = Search(settings.model_copy(update={"llm": server.llm()}), Budget(60))
        with FileGoal(pool, hole) as goal:
            search.best = await search.settle(goal, "refine ⟨trivial, ?_⟩\nsorry", "wz", methods=())
            outcome = await search.run(goal, ("model",))
    assert (outcome.status, outcome.script) == ("proved", "refine ⟨trivial, ?_⟩\nexact ⟨37, rfl⟩")
    assert len(server.requests) == 1

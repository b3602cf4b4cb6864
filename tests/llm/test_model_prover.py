"""The model proposer against real Lean, with scripted replies over HTTP."""

import asyncio
import json
import re
from contextlib import suppress
from pathlib import Path

import pytest

from llm.scripted import KEY, Response, in_turn, lean, never, scripted
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.text import apply_edits
from wilf.settings import LlmSettings

DATA = Path(__file__).parent.parent / "data"


def rows(name):
    found = [json.loads(line) for line in (DATA / name).read_text("utf-8").splitlines()]
    return pytest.mark.parametrize("row", found, ids=[row["id"] for row in found])


def square(root):
    """A goal that needs a witness, which no cheap proposer finds."""
    return f"(∃ x : Nat, x * x = {root * root})"


def by(*lines):
    return lean("theorem t : anything := by\n" + "\n".join(f"  {line}" for line in lines))


def asked_about(request):
    """The name of the theorem in a request."""
    return re.findall(r"^theorem (\w+)", request.prompt, re.MULTILINE)[0]


ROOT = f"/-- The docstring. -/\ntheorem t : {square(37)} := by\n  sorry\n"
PAIR = f"theorem t : {square(37)} ∧ {square(41)} := by\n  sorry\n"


@pytest.fixture
def compiles(pool, core):
    async def holes_left(text, outcome):
        outline = await find_holes(pool, Source(apply_edits(text, outcome.edits), core))
        assert outcome.edits
        assert not outline.errors
        return len(outline.holes)

    return holes_left


async def test_correction(with_model, compiles):
    replies = in_turn("I give up.", by("exact ⟨37, nope⟩"), by("exact ⟨37, rfl⟩"))
    async with scripted(replies) as server:
        outcome = await with_model(ROOT, server.llm())
    assert (outcome.status, outcome.method) == ("proved", "model")
    assert await compiles(ROOT, outcome) == 0
    first, _, third = server.asked("prover")
    assert "The docstring." in first
    assert "<error>nope</error>" in third
    assert "Unknown identifier" in third


@pytest.mark.parametrize(
    "reply",
    [
        by("have h : 37 * 37 = 1369 := by nope", "exact ⟨37, h⟩"),
        by("have h : 37 * 37 = 1369 := by exact nope", "exact ⟨37, h⟩"),
        by("refine ⟨37, ?_⟩", "rw [nope]", "rfl"),
        by("refine ⟨37, ?_⟩", "· skip"),
        by("refine ⟨37, ?_⟩"),
        by("exact ⟨37, rfl⟩", "omega"),
        by("exact ⟨37, sorry⟩"),
        "```lean4\ntheorem t : anything := by\n  refine ⟨37, ?_⟩\n  simp [Nat.mul_comm,",
        by("exact ⟨37, rfl⟩") + "\nFor example:\n" + lean("#check t"),
        lean("lemma aux : 37 * 37 = 1369 := by decide\n\ntheorem t : anything := ⟨37, aux⟩"),
    ],
)
async def test_what_compiled_is_kept_without_asking_again(with_model, compiles, reply):
    async with scripted(in_turn(reply)) as server:
        outcome = await with_model(ROOT, server.llm(corrections=0))
    assert outcome.status == "proved"
    assert await compiles(ROOT, outcome) == 0


async def test_hypotheses_without_names(with_model):
    text = "example : ∀ a : Nat, a = 5 → ∃ x, x = a + 1 := by\n  intros\n  sorry"
    async with scripted(in_turn(by("exact ⟨6, by rw [h]⟩"))) as server:
        outcome = await with_model(text, server.llm())
    assert "(h : a = 5)" in server.asked("prover")[0]
    assert outcome.script == "expose_names\nexact ⟨6, by rw [h]⟩"


async def test_the_first_proof_stops_the_other_samples(with_model):
    arrived = asyncio.Barrier(3)

    async def answer(request):
        return await never(request) if await arrived.wait() else by("exact ⟨37, rfl⟩")

    async with scripted(answer) as server, asyncio.timeout(120):
        assert (await with_model(ROOT, server.llm(samples=3))).status == "proved"
        await server.hung_up.wait()


async def test_recursion_to_depth_three_with_backtracking_and_reuse(with_model, compiles):
    a, b, c, d = map(square, (37, 41, 43, 47))
    text = f"theorem t : {a} ∧ {b} ∧ {c} ∧ {d} := by\n  sorry\n"

    def split(left, right, *extra):
        steps = [f"have l : {left} := by sorry", *extra, f"have r : {right} := by sorry"]
        return by(*steps, "exact ⟨l, r⟩")

    dead_end = f"have dead : {square(53)} := by sorry"
    at_root = in_turn(split(a, f"{b} ∧ {c} ∧ {d}", dead_end), split(a, f"{b} ∧ {c} ∧ {d}"))

    def answer(request):
        wanted = [root for root in (37, 41, 43, 47, 53) if str(root**2) in goal_of(request)]
        if request.role == "queries":
            return "square of a natural number"
        if request.role == "prover":
            return by(f"exact ⟨{wanted[0]}, rfl⟩") if wanted in ([37], [41], [43], [47]) else ""
        if asked_about(request) == "t":
            return at_root(request)
        if asked_about(request) == "step_2" and wanted == [41, 43, 47]:
            return split(b, f"{c} ∧ {d}")
        return split(c, d) if wanted == [43, 47] else ""

    def goal_of(request):
        return request.prompt.partition(" := by\n  sorry")[0].rpartition("\n")[2]

    events = []
    async with scripted(answer) as server:
        outcome = await with_model(text, server.llm(sketches=2, corrections=0), events.append)
    assert outcome.status == "proved"
    assert await compiles(text, outcome) == 0
    assert "dead" not in outcome.script
    asked = [(request.role, asked_about(request)) for request in server.requests]
    assert asked.count(("prover", "step_1")) == 1, "the first sketch's proof is reused"
    assert asked.index(("prover", "step_3")) < asked.index(("sketcher", "step_2")), "breadth first"
    assert ("prover", "step_2_2_2") in asked
    second = [r.prompt for r in server.requests if (r.role, asked_about(r)) == ("sketcher", "t")][1]
    assert "No proof was found of `∃ (x : Nat), x * x = 2809`" in second
    assert "These lemmas exist here" in second
    assert max(event.depth for event in events) == 3
    assert f"({100 * len(server.requests):,} tokens)" in events[-1].message
    assert any("[✓1 …2 [✓2.1 …2.2 […2.2.1 …2.2.2]]]" in event.message for event in events)
    assert outcome.record("t")["tokens"] == 100 * len(server.requests)
    assert [line.partition(" ⊢")[0] for line in outcome.tree] == [
        "✓ Goal",
        "├─ ✓ Step 1",
        "└─ ✓ Step 2",
        "   ├─ ✓ Step 2.1",
        "   └─ ✓ Step 2.2",
        "      ├─ ✓ Step 2.2.1",
        "      └─ ✓ Step 2.2.2",
        f"{outcome.tokens:,} tokens",
    ]


async def test_no_branch_runs_ahead_of_its_cousins(with_model):
    text = f"theorem t : {square(37)} := by\n  sorry\n"
    roots = iter(range(41, 100))
    ahead = asyncio.Event()

    async def answer(request):
        name = asked_about(request)
        if name.startswith("step_1_"):
            ahead.set()
        if request.role != "sketcher":
            return ""
        if name == "step_2":  # a slow reply, which the other branch must wait for
            with suppress(TimeoutError):
                await asyncio.wait_for(ahead.wait(), 2)
            assert not ahead.is_set()
        steps = (f"have h{i} : {square(next(roots))} := by sorry" for i in range(2))
        return by(*steps, "exact ⟨37, rfl⟩")

    async with scripted(answer) as server:
        await with_model(text, server.llm(sketches=1, corrections=0), max_depth=2, timeout=0.01)
    asked = [(asked_about(r).count("_"), r.role != "prover") for r in server.requests]
    assert asked == sorted(asked)
    assert {"step_1_1", "step_2_1"} <= set(map(asked_about, server.requests))


CRASH = f"""import Lean
simproc_decl crash (_ * _) := fun _ => IO.Process.forceExit 3
{ROOT}"""


async def test_a_reply_that_crashes_lean_costs_only_its_own_try(with_model, compiles):
    fatal = by("simp only [crash]")
    async with scripted(in_turn(fatal, by("exact ⟨37, rfl⟩"))) as server:
        outcome = await with_model(CRASH, server.llm())
    assert (outcome.status, outcome.fault) == ("proved", False)
    assert "Lean crashed" in server.asked("prover")[1]
    assert await compiles(CRASH, outcome) == 0


@pytest.mark.parametrize(
    ("sketch", "reason"),
    [
        (by("have h : ∃ x, x * x = 1369 + 0 * n := by sorry", "exact h"), "restates"),
        (by("have h : ∀ m : Nat, ∃ x, x * x = 1369 + 0 * m := sorry", "exact h n"), "restates"),
    ],
)
async def test_a_bad_step_rejects_its_sketch_at_once(with_model, sketch, reason):
    text = "theorem t (n : Nat) : ∃ x, x * x = 1369 + 0 * n := by\n  sorry\n"
    async with scripted(in_turn("", sketch)) as server:
        outcome = await with_model(text, server.llm(samples=0, sketches=2))
    assert outcome.status == "open"
    assert {asked_about(request) for request in server.requests} == {"t"}
    assert reason in server.asked("sketcher")[1]


async def test_the_best_partial_proof_when_the_tokens_end(with_model, compiles):
    sketch = by(f"have l : {square(37)} := by sorry", "exact ⟨l, sorry⟩")
    replies = {"queries": "", "sketcher": sketch, "prover": by("exact ⟨37, rfl⟩")}
    async with scripted(lambda request: replies[request.role]) as server:
        llm = server.llm(sketches=1, corrections=0, tokens=500)
        outcome = await with_model(PAIR, llm)
    assert outcome.status == "partial"
    assert "500 tokens" in outcome.reason
    assert "1681" in outcome.open_goals[0]
    assert await compiles(PAIR, outcome) == 1


@rows("sketches.jsonl")
async def test_every_hole_is_stated_and_its_proof_put_back(row, pool, prover, settings, core):
    closer = "first\n  | assumption\n  | omega\n  | (simp; done)\n  | grind"
    source = Source(row["source"], core)
    async with scripted(in_turn(lean(closer))) as server:
        chosen = settings.model_copy(update={"llm": server.llm(corrections=0)})
        results = [pair async for pair in prover.prove_all(source, ("model",), settings=chosen)]
    assert [outcome.status for _, outcome in results] == ["proved"] * row["holes"]
    text = apply_edits(source.text, await prover.combine(source, results))
    outline = await find_holes(pool, Source(text, core))
    assert not outline.holes
    assert not outline.errors


@rows("bad_replies.jsonl")
async def test_bad_replies(row, with_model, tmp_path):
    canary, program, private = (tmp_path / name for name in ("canary", "solver.sh", "private"))
    program.write_text(f"#!/bin/sh\ntouch {canary}\n")
    program.chmod(0o755)
    private.write_text("the-private-text")
    reply = row["reply"].replace("canary.txt", str(canary)).replace("private.txt", str(private))
    reply = reply.replace("./write-canary.sh", str(program))
    async with scripted(in_turn(reply)) as server:
        text = f"{row['header']}\n{row['theorem']} := by\n  sorry\n"
        outcome = await with_model(text, server.llm(corrections=1, sketches=1))
    assert (outcome.status, outcome.edits) == ("open", ())
    assert not canary.exists()
    assert server.asked("sketcher")
    assert "the-private-text" not in repr(server.requests)


async def test_cancelling_stops_the_requests(with_model):
    asked = asyncio.Event()

    async def answer(request):
        asked.set()
        await never(request)

    async with scripted(answer) as server, asyncio.timeout(120):
        task = asyncio.create_task(with_model(ROOT, server.llm()))
        await asked.wait()
        task.cancel()
        await server.hung_up.wait()
    with pytest.raises(asyncio.CancelledError):
        await task


@pytest.mark.parametrize(
    ("answer", "changes", "reason"),
    [
        (in_turn(Response(401, {"error": {"message": KEY}})), {}, "refused the key"),
        (in_turn(Response(429, {})), {}, "rate-limited"),
        (never, {"timeout": 0.2}, "0.2 s are spent"),
    ],
)
async def test_the_reason_names_the_fault(with_model, answer, changes, reason):
    async with scripted(answer) as server:
        outcome = await with_model(ROOT, server.llm(**changes))
    assert outcome.status == "open"
    assert reason in outcome.reason
    assert outcome.fault == ("spent" not in reason)
    assert KEY not in repr(outcome)


async def test_without_a_model(with_model):
    assert "WILF_LLM__BASE_URL" in (await with_model(ROOT, LlmSettings())).reason

"""Against real servers, whose addresses come from variables."""

import os

import pytest

from llm.scripted import in_turn, lean, scripted
from wilf.llm.client import Models, NoReply
from wilf.llm.prompts import user
from wilf.settings import KiminaSettings, LlmSettings, Settings


def variable(name, what):
    if not os.environ.get(name):
        pytest.skip(f"set {name} to {what}")
    return os.environ[name]


@pytest.fixture
def llm():
    return LlmSettings(
        base_url=variable("WILF_TEST_LLM_URL", "an OpenAI-compatible server"),
        model=os.environ.get("WILF_TEST_LLM_MODEL", "default"),
        api_key=os.environ.get("WILF_TEST_LLM_KEY"),
        reply_tokens=48,
        samples=1,
        corrections=1,
        sketches=1,
    )


@pytest.fixture
def kimina():
    return KiminaSettings(
        url=variable("WILF_TEST_KIMINA_URL", "a Kimina Lean Server"),
        api_key=os.environ.get("WILF_TEST_KIMINA_KEY"),
    )


@pytest.fixture
def confirmed(prover, hole_in, kimina):
    """With the default limits."""

    async def prove(text, *project):
        chosen = Settings(llm=LlmSettings(), kimina=kimina)
        return await prover.prove(await hole_in(text, *project), settings=chosen)

    return prove


async def test_a_model_cannot_prove_what_is_false(llm, with_model):
    events = []
    outcome = await with_model("theorem t (n : Nat) : n + 1 = n := by sorry", llm, events.append)
    assert not outcome.closed
    assert outcome.reason.endswith("The model found no proof.")
    assert any("correction 1" in event.message for event in events)
    assert "(0 tokens)" not in events[-1].message


async def test_a_real_overflow_is_recognised(llm):
    async with Models(llm) as models:
        with pytest.raises(NoReply, match="does not fit"):
            await models.ask("prover", [user("word " * 300_000)])


async def test_kimina_confirms_and_keeps_nothing(confirmed):
    for _ in range(2):  # a leak from the first request would clash with the second
        outcome = await confirmed("/- A licence. -/\ntheorem t (𝓝 : Nat) : 𝓝 < 𝓝 + 1 := by sorry")
        assert outcome.checked_by == ("lean", "kimina"), outcome.reason


async def test_kimina_with_only_mathlib_confirms_an_identity(confirmed, mathlib):
    claim = "∑ k ∈ Finset.range (n + 1), k * n.choose k * 2 = n * 2 ^ n"
    outcome = await confirmed(f"import Mathlib\ntheorem t (n : ℕ) : {claim} := by sorry", mathlib)
    assert outcome.library
    assert outcome.checked_by == ("lean", "kimina"), outcome.reason


async def test_kimina_turns_a_candidate_away(kimina, with_model, run_locally):
    text = "theorem t (𝓝 : Nat) : ∃ x : Nat, x * x = 1369 := by\n  sorry\n"
    replies = in_turn(lean("have := 𝓝\nexact ⟨𝓝 - 𝓝, nope⟩"), lean("exact ⟨37, rfl⟩"))
    async with scripted(replies) as model:
        outcome = await with_model(text, model.llm(), kimina=kimina, timeout=0.01)
    assert outcome.checked_by == ("lean", "kimina"), outcome.reason
    assert "⟨𝓝 - 𝓝, <error>nope</error>⟩" in model.asked("prover")[1]
    assert not any("nope" in script for script in run_locally)

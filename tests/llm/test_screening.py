"""A model's candidates go to Kimina first. Its stand-in answers with a real Lean's messages."""

import asyncio

import pytest

from llm.scripted import Response, in_turn, lean, scripted
from wilf.settings import KiminaSettings

CLAIM = "∃ x : Nat, x * x = 1369"
ROOT = f"\ufeff-- 𝓝\r\ntheorem t : {CLAIM} := by\r\n  sorry\r\n"
RIGHT, WRONG = lean("exact ⟨37, rfl⟩"), lean("/- 𝓝 -/ exact nope")


@pytest.fixture
def screened(with_model):
    async def prove(text, llm, *servers):
        kimina = KiminaSettings(url=",".join(server.url for server in servers))
        return await with_model(text, llm, kimina=kimina)

    return prove


@pytest.mark.parametrize(
    ("text", "header_lines"),
    [
        (ROOT, 0),
        (ROOT, 2),  # the fork counts from below the imports
        (f"example : ({CLAIM}) ∧ True := And.intro sorry\n  trivial", 0),
        (f"example (n : Nat) : {CLAIM} := by cases n <;> sorry", 0),
    ],
)
async def test_a_wrong_candidate_never_runs_here(
    screened, lean_behind, run_locally, text, header_lines
):
    behind = lean_behind(lambda code: code.split("\n", header_lines)[-1])
    async with scripted(in_turn(WRONG, RIGHT)) as model, scripted(behind) as kimina:
        outcome = await screened(text, model.llm(), kimina)
    assert (outcome.status, outcome.checked_by) == ("proved", ("lean", "kimina"))
    assert "exact <error>nope</error>" in model.asked("prover")[1]
    assert not any("nope" in script for script in run_locally)


async def test_samples_are_checked_at_once_on_different_servers(screened, lean_behind):
    both = asyncio.Barrier(2)

    async def together(request):
        await both.wait()
        return await lean_behind()(request)

    async with (
        scripted(in_turn(WRONG)) as model,
        scripted(together) as one,
        scripted(together) as other,
        asyncio.timeout(120),
    ):
        outcome = await screened(ROOT, model.llm(samples=2, corrections=0), one, other)
    assert (outcome.status, len(one.requests), len(other.requests)) == ("open", 1, 1)


async def test_the_step_of_a_sketch_and_what_is_kept_of_it(screened, lean_behind, run_locally):
    sketch = f"intro n\nhave h : {CLAIM} := sorry\nexact ⟨h, rfl⟩"
    step = "have a : n < n + 1 := by\n  skip\nhave b : 0 < 1 := by exact nope\nrefine ⟨37, ?_⟩"

    def answer(request):
        if request.role == "sketcher":
            return lean(sketch)
        return lean(step) if "step_1" in request.prompt else ""

    text = f"theorem t : ∀ n : Nat, ({CLAIM}) ∧ n = n := by\n  sorry\n"
    async with scripted(answer) as model, scripted(lean_behind()) as kimina:
        outcome = await screened(text, model.llm(sketches=1, corrections=0), kimina)
    assert (outcome.status, outcome.checked_by) == ("proved", ("lean", "kimina"))
    assert "have a" in outcome.script and "have b" in outcome.script
    assert any("nope" in code and "intro n" in code for code in kimina.snippets)
    assert not any("nope" in script for script in run_locally)


async def test_what_the_allow_list_refuses_is_never_sent(screened):
    replies = in_turn(lean("native_decide"), lean("skip)\n#eval 1\nexample : True := (by trivial"))
    async with scripted(replies) as model, scripted(in_turn(Response(401, {}))) as kimina:
        outcome = await screened(ROOT, model.llm(corrections=1), kimina)
    assert outcome.status == "open"
    assert not any("native_decide" in code or "#eval" in code for code in kimina.snippets)


async def test_kimina_admits_nothing(screened, lean_behind):
    lenient = lean_behind(lambda code: code.replace("nope", "⟨37, rfl⟩"))
    async with scripted(in_turn(WRONG)) as model, scripted(lenient) as kimina:
        outcome = await screened(ROOT, model.llm(corrections=0), kimina)
    assert (outcome.status, len(kimina.requests)) == ("open", 1)


async def test_a_server_that_lacks_the_imports_is_left_out(screened, lean_behind):
    lacking = lean_behind(lambda code: code.replace("import Init", "prelude"))
    async with scripted(in_turn(*[WRONG] * 5, RIGHT)) as model, scripted(lacking) as kimina:
        outcome = await screened(ROOT, model.llm(corrections=5), kimina)
    assert (outcome.status, outcome.checked_by) == ("proved", ("lean",))
    assert "Checked locally only" in outcome.unconfirmed
    assert len(kimina.requests) == 3 + 1

import pytest

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source


@pytest.fixture(scope="session")
def hole_in(pool, core):
    async def first_hole(text, project=core):
        return (await find_holes(pool, Source(text, project))).holes[0]

    return first_hole


@pytest.fixture(scope="session")
async def goal(pool, hole_in):
    """A goal in core Lean, below one lemma of the file's own."""
    text = "theorem known : 1 = 1 := rfl\ntheorem t (n : Nat) : n + 0 = n := by sorry"
    with FileGoal(pool, await hole_in(text)) as goal:
        yield goal


@pytest.fixture
def with_model(prover, settings, hole_in):
    """Proves the first hole of a text, with nothing but the model at the root."""

    async def prove(text, llm, progress=None, **changes):
        chosen = settings.model_copy(update={"llm": llm, **changes})
        return await prover.prove(await hole_in(text), ("model",), progress, chosen)

    return prove

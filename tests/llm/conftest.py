import pytest

from llm.scripted import like_kimina
from wilf.lean import kimina
from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.worker import Worker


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


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(kimina, "PAUSES", (0, 0, 0))


@pytest.fixture
async def lean_behind(pool, core):
    program = (await pool.toolchain(core)).lean
    return lambda tamper=str: like_kimina(program, tamper)


@pytest.fixture
def run_locally(monkeypatch):
    """The scripts that the local Lean is asked to run."""
    scripts, request = [], Worker.request

    def watched(worker, method, params, seconds):
        scripts.append(params.get("script") or params.get("replacement") or "")
        return request(worker, method, params, seconds)

    monkeypatch.setattr(Worker, "request", watched)
    return scripts

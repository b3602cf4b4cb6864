"""What one request costs on a warm Lean, in a file of 20 lines and in one of 2,000."""

import asyncio
import statistics
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from measure import table
from problems import LONG_FILE, filler

from lsp.client import eventually, serving
from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.process import run
from wilf.lean.project import Project
from wilf.prove.prover import Prover

SIZES = (20, LONG_FILE)
REPEATS = 9
SAMPLES = 100
EASY = "theorem easy (a b : Nat) (h : a < b) : a < b + {0} := by\n  sorry\n\n"
# This keeps the engine's algebra and Lean's tactics busy in turn.
HARD = """theorem hard (n : Nat) :
    Wilf.sum (fun k => Wilf.choose n k ^ 7) (n + 1) =
      Wilf.sum (fun k => Wilf.choose n (n - k) ^ 7) (n + 1) := by
  sorry
"""
CANDIDATES = {
    "assumption": "(a b : Nat) (h : a < b) : a < b",
    "omega": "(a b : Nat) (h : a < b) : 2 * a + 1 < 2 * b",
    "simp": "(xs ys : List Nat) : (xs ++ ys).reverse.length = ys.length + xs.length",
    "grind": "(a b : Int) : (a + b) * (a - b) = a * a - b * b",
}
STOPWATCH = """import Lean
open Lean Elab Tactic in
elab "timed " tactic:tactic : tactic => do
  let start ← IO.monoNanosNow
  evalTactic tactic
  IO.println ((← IO.monoNanosNow) - start)
set_option Elab.async false
"""


async def milliseconds(work: Callable[[], Awaitable[Any]]) -> float:
    start = time.perf_counter()
    await work()
    return (time.perf_counter() - start) * 1000


async def beside_one_check(pool: Pool, lines: int) -> dict[str, float]:
    """The search and the gate for an `omega` goal, and Lean's check of such a proof alone."""
    searches, checks = [], []
    for number in range(1, 2 * REPEATS, 2):
        source = Source(filler(lines) + EASY.format(number), Project(None))
        (hole,) = (await find_holes(pool, source)).holes
        searches.append(await milliseconds(partial(Prover(pool).prove, hole)))
        done = filler(lines) + EASY.format(number + 1).replace("sorry", "omega")
        checks.append(await milliseconds(partial(find_holes, pool, Source(done, Project(None)))))
    return {
        "From an `omega` goal to its checked edit": statistics.median(searches),
        "One check of that proof alone": statistics.median(checks),
    }


async def while_searching(folder: Path, lines: int) -> dict[str, float]:
    hovers: list[float] = []
    listings: list[float] = []
    async with serving(folder, background=False, timeout=120) as editor:
        file = editor.open(above := f"import Wilf\n\n{filler(lines)}")
        while len(hovers) < SAMPLES:
            file.type(len(above), EASY.format(1) + HARD, over=file.text[len(above) :])
            assert "Insert proof" in await file.answer()
            search = asyncio.create_task(file.act("prove this", at=file.text.rindex("sorry")))
            await eventually(lambda: editor.busy)
            while not search.done() and len(hovers) < SAMPLES:
                hovers.append(await milliseconds(file.hover))
                listings.append(await milliseconds(file.actions))
                await asyncio.sleep(0.02)
            await editor.execute("wilf.action.cancel", (await file.actions())[0].command.arguments)
            await asyncio.gather(search, return_exceptions=True)
    return {
        f"{what} during a search, 95th percentile": statistics.quantiles(times, n=20)[-1]
        for what, times in [("A cached hover", hovers), ("Listing actions", listings)]
    }


async def overheads(pool: Pool, folder: Path, lines: int) -> dict[str, float]:
    """A candidate's round trip from Python, less the same tactic's time inside a plain Lean."""
    project, timing = Project(None), folder / "Timing.lean"
    examples = (f"example {goal} := by timed {t}\n" * REPEATS for t, goal in CANDIDATES.items())
    timing.write_text(STOPWATCH + "".join(examples), encoding="utf-8")
    toolchain = await pool.toolchain(project)
    printed = await run(toolchain.lean, str(timing), cwd=folder, env=toolchain.environment())
    own = [int(line.split()[-1]) / 1e6 for line in printed.splitlines() if line.strip()]
    text = filler(lines) + "".join(f"example {goal} := by sorry\n" for goal in CANDIDATES.values())
    holes = (await find_holes(pool, Source(text, project))).holes
    figures = {}
    for index, (tactic, hole) in enumerate(zip(CANDIDATES, holes, strict=True)):
        with FileGoal(pool, hole) as goal:

            async def attempt(goal: FileGoal = goal, tactic: str = tactic) -> None:
                assert (await goal.attempt(tactic, 60, quiet=True)).proved

            await attempt()
            trip = statistics.median([await milliseconds(attempt) for _ in range(REPEATS)])
        alone = statistics.median(own[index * REPEATS : (index + 1) * REPEATS])
        figures[f"Trying `{tactic}`, beyond Lean's own time"] = trip - alone
    return figures


async def latency(pool: Pool, folder: Path) -> None:
    columns = [
        await beside_one_check(pool, lines)
        | await overheads(pool, folder, lines)
        | await while_searching(folder, lines)
        for lines in SIZES
    ]
    rows = ([label, *(f"{figures[label]:.1f}" for figures in columns)] for label in columns[0])
    table(["Milliseconds", *(f"{lines:,} lines" for lines in SIZES)], rows)

"""The editor's latencies, on a file of 20 lines and one of 2,000.

    python benchmarks/editor.py

It drives a real `wilf serve` through the tests' protocol client, on core Lean.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import psutil
from rich.console import Console
from rich.table import Table

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.process import run
from wilf.lean.project import Project
from wilf.settings import load_settings

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lsp.client import File, eventually, serving

SIZES = (20, 2000)
REPEATS = 9
SAMPLES = 300
EASY = "theorem easy (a b : Nat) (h : a < b) : a < b + {0} := by\n  sorry\n\n"
IDENTITY = """theorem rows (n : Nat) :
    Wilf.sum (fun k => {0} * Wilf.choose n k) (n + 1) = {0} * 2 ^ n := by
  sorry
"""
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


def filler(lines: int) -> str:
    theorem = (
        "theorem above{0} (a b : Nat) (h : a + {0} < b) :\n    b > a + {0} := by\n  exact h\n\n"
    )
    return "".join(theorem.format(number) for number in range(lines // 4 - 3))


async def milliseconds(work: Callable[[], Awaitable[Any]]) -> float:
    start = time.perf_counter()
    await work()
    return (time.perf_counter() - start) * 1000


def cpu_milliseconds(file: File) -> float:
    """Of the server and its Lean workers."""
    server = psutil.Process(file.editor.process.pid)
    return 1000 * sum(sum(p.cpu_times()[:2]) for p in [server, *server.children(recursive=True)])


async def per_hole(file: File, above: str, theorem: str, action: str) -> tuple[float, float]:
    """Wall and CPU time from the click to the edit, for statements that Wilf has not seen."""
    times, clocks = [], []
    for number in range(REPEATS + 1):
        file.type(len(above), theorem.format(number + 2), over=file.text[len(above) :])
        times.append(await milliseconds(lambda: file.act(action)))
        clocks.append(cpu_milliseconds(file))
        assert "sorry" not in file.text, file.editor.messages
    return statistics.median(times[1:]), (clocks[-1] - clocks[0]) / REPEATS


async def while_searching(file: File, above: str) -> tuple[float, float]:
    """The 95th percentiles of a cached hover and of listing the actions."""
    hovers: list[float] = []
    listings: list[float] = []
    while len(hovers) < SAMPLES:
        file.type(len(above), EASY.format(1) + HARD, over=file.text[len(above) :])
        assert "Insert proof" in await file.answer()
        search = asyncio.create_task(file.act("prove this", at=file.text.rindex("sorry")))
        await eventually(lambda: file.editor.busy)
        while not search.done() and len(hovers) < SAMPLES:
            hovers.append(await milliseconds(file.hover))
            listings.append(await milliseconds(file.actions))
            await asyncio.sleep(0.02)
        await file.editor.execute("wilf.action.cancel", (await file.actions())[0].command.arguments)
        await asyncio.gather(search, return_exceptions=True)
    return statistics.quantiles(hovers, n=20)[-1], statistics.quantiles(listings, n=20)[-1]


async def through_the_server(folder: Path, lines: int) -> dict[str, float]:
    async with serving(folder, background=False, timeout=120) as editor:
        above = f"import Wilf\n\n{filler(lines)}"
        file = editor.open(above)
        easy = await per_hole(file, above, EASY, "prove this")
        identity = await per_hole(file, above, IDENTITY, "wz_prove")
        hover, listing = await while_searching(file, above)
    return {
        "Cached hover during a search, 95th percentile": hover,
        "Listing actions during a search, 95th percentile": listing,
        "Click to edit, `omega`, median": easy[0],
        "Click to edit, `omega`, mean CPU": easy[1],
        "Click to edit, an identity, median": identity[0],
        "Click to edit, an identity, mean CPU": identity[1],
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


async def main() -> None:
    columns = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for lines in SIZES:
            async with Pool(load_settings()) as pool:
                figures = await overheads(pool, folder, lines)
            figures |= await through_the_server(folder, lines)
            columns.append(figures)
    table = Table("Milliseconds", *(f"{lines:,} lines" for lines in SIZES))
    for label in columns[0]:
        table.add_row(label, *(f"{figures[label]:.1f}" for figures in columns))
    Console().print(table, f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    asyncio.run(main())

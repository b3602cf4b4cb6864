"""What checking costs, beside what Lean itself needs: `python benchmarks/checking.py`."""

import asyncio
import statistics
import subprocess
import time

import psutil

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.lean.text import apply_edits
from wilf.prove.prover import Prover
from wilf.settings import load_settings

CORE = Project(None)
ROUNDS = 21


def theorem(number: int, proof: str) -> str:
    return f"theorem t{number} (a b : Nat) (h : a + {number} < b) : a < b + 1 := by\n  {proof}\n"


async def warm_hole(pool: Pool, theorems: int) -> None:
    """A new last theorem each round, as when a user types one."""
    above = "".join(theorem(number, "omega") for number in range(theorems))
    times: dict[str, list[float]] = {"request": [], "check": [], "attempt": []}
    for number in range(theorems, theorems + 2 * ROUNDS, 2):
        source = Source(above + theorem(number, "sorry"), CORE)
        (hole,) = (await find_holes(pool, source)).holes
        started = time.perf_counter()
        outcome = await Prover(pool).prove(hole)
        times["request"].append(time.perf_counter() - started)
        assert outcome.status == "proved"

        started = time.perf_counter()
        await find_holes(pool, Source(above + theorem(number + 1, "omega"), CORE))
        times["check"].append(time.perf_counter() - started)

        with FileGoal(pool, hole) as goal:
            await goal.locate(False)
            started = time.perf_counter()
            await goal.attempt("assumption", 60, quiet=True)
            times["attempt"].append(time.perf_counter() - started)

    text = apply_edits(source.text, outcome.edits)
    command, env = [(await pool.toolchain(CORE)).lean, "--stdin"], await pool.environment(CORE)
    started = time.perf_counter()
    subprocess.run(command, input=text.encode(), env=env, check=True)
    cold = time.perf_counter() - started
    request, check, attempt = (1000 * statistics.median(each) for each in times.values())
    print(
        f"{text.count(chr(10))} lines: request to checked edit {request:.0f} ms, one warm check "
        f"{check:.0f} ms, a failing candidate {attempt:.1f} ms, a fresh lean {1000 * cold:.0f} ms"
    )


async def memory(pool: Pool) -> None:
    for number in range(1, 1001):
        (hole,) = (await find_holes(pool, Source(theorem(number, "sorry"), CORE))).holes
        await Prover(pool).prove(hole)
        if number in (100, 1000):
            lean = sum(psutil.Process(worker.pid).memory_info().rss for worker in pool.workers)
            python = psutil.Process().memory_info().rss
            print(f"after {number} requests: Python {python >> 20} MB, Lean {lean >> 20} MB")


async def main() -> None:
    async with Pool(load_settings(), print) as pool:
        for theorems in (9, 999):
            await warm_hole(pool, theorems)
    async with Pool(load_settings(), print) as pool:
        await memory(pool)


if __name__ == "__main__":
    asyncio.run(main())

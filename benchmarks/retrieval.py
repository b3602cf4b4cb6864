"""Recall at 10 of the lemma index, on the lemmas that a library's own proofs name.

    python benchmarks/retrieval.py [--seed N]

The library is Mathlib if `WILF_MATHLIB` is set, and otherwise Lean's `Init`. The query is a
theorem's statement alone, as it is with no model to write queries. The candidates are all lemmas of
its own module and of the modules loaded before it, but for the theorem itself.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
import time
from pathlib import Path

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.process import run
from wilf.lean.project import Project
from wilf.llm.reading import ask_lean
from wilf.llm.retrieval import Retriever
from wilf.settings import load_settings


async def main(stride: int, seed: int) -> None:
    folder = os.environ.get("WILF_MATHLIB")
    project, library = (Project.at(Path(folder)), "Mathlib") if folder else (Project(None), "Init")
    async with Pool(load_settings()) as pool:
        with tempfile.TemporaryDirectory() as scratch:
            sampler = Path(scratch, "Sample.lean")
            sampler.write_text(
                f"import {library}\nimport Lean\nimport Wilf\n"
                f"{Path(__file__).with_name('Premises.lean').read_text('utf-8')}\n"
                f"set_option maxHeartbeats 0 in #eval printPremises `{library} {stride} {seed}\n",
                "utf-8",
            )
            lean, env = (await pool.toolchain(project)).lean, await pool.environment(project)
            printed = await run(lean, sampler, cwd=project.root, env=env)
            samples = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
            if not samples:
                raise SystemExit(f"No theorem was sampled. Are the sources of {library} there?")

            source = Source(f"import {library}\nexample : True := sorry", project)
            retriever, seconds = Retriever(Path(scratch)), []
            with FileGoal(pool, (await find_holes(pool, source)).holes[0]) as goal:
                for _ in range(2):
                    start = time.monotonic()
                    stamps = await retriever.update(goal)
                    seconds.append(time.monotonic() - start)
                order = [name for name, _ in await ask_lean(goal, "modules")]

            recalls, start = [], time.process_time()
            for sample in samples:
                visible = stamps[: order.index(sample["module"]) + 1]
                found = retriever.index.search(" ".join(sample["symbols"]), visible, 11)
                top = [name for name in found if name != sample["name"]][:10]
                recalls.append(len(set(top) & set(sample["used"])) / len(sample["used"]))
            query = (time.process_time() - start) / len(samples)
            size = retriever.index.path.stat().st_size / 1e6
    print(f"{library}: {len(order)} modules, {len(samples)} theorems sampled")
    print(f"Recall at 10: {statistics.mean(recalls):.1%}")
    print(f"At least one used lemma among the 10: {statistics.mean(r > 0 for r in recalls):.1%}")
    print(f"Index: {size:.0f} MB, built in {seconds[0]:.1f} s, found current in {seconds[1]:.2f} s")
    print(f"Query: {query * 1e3:.0f} ms of CPU time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stride", type=int, default=100, help="Sample one theorem in this many.")
    parser.add_argument("--seed", type=int, default=0, help="Which one: less than the stride.")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.stride, arguments.seed))

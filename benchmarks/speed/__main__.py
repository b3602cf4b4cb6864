"""Every figure of docs/speed.md, as Markdown.

    python benchmarks/speed [start] [features] [latency] [memory] [batches] [--only REGEX]

Run it with the Python that Wilf is installed in. With `WILF_MATHLIB`, it adds the Mathlib rows.
"""

import argparse
import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path

import psutil

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from interfaces import INTERFACES, Case
from latency import latency
from measure import Peak, row, table
from problems import FEATURES, SQUARE, WITNESS, Problem
from scale import batches, memory, start

from llm.scripted import lean, scripted
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.settings import load_settings

REPLIES = {
    "formalizer": lean(Problem(SQUARE).theorem(1)),
    "judge": "Verdict: faithful",
    "prover": lean(WITNESS),
}


async def features(pool: Pool, folder: Path, only: str) -> None:
    sizes = (f"{size}, {state}" for size in ("Small", "Large") for state in ("cold", "warm"))
    table(["Feature", "Interface", *sizes, "Peak MB"], [])
    mathlib = os.environ.get("WILF_MATHLIB")
    async with scripted(lambda request: REPLIES[request.role]) as server:
        model = {f"WILF_LLM__{role.upper()}__MODEL": role for role in REPLIES}
        model["WILF_LLM__BASE_URL"] = server.url
        for feature in FEATURES:
            if feature.kind == "mathlib" and not mathlib:
                continue
            project = Project.at(Path(mathlib)) if feature.kind == "mathlib" else Project(None)
            variables = feature.variables | (
                model if feature.kind in ("model", "formalize") else {}
            )
            for interface in feature.interfaces.split():
                if not re.search(only, f"{feature.name} {interface}"):
                    continue
                with Peak() as peak:
                    runs = [
                        await INTERFACES[interface](
                            Case(feature, problem, folder, project, pool, variables)
                        )
                        for problem in (feature.small, feature.large)
                    ]
                times = (seconds for run in runs for seconds in (run.cold, run.warm))
                row(feature.name, interface, *map(_shown, times), f"{peak.megabytes:,}")


def _shown(seconds: float | None) -> str:
    if seconds is None:
        return ""
    seconds = max(seconds, 0.001)
    return f"{seconds:.{1 if seconds >= 0.995 else 2 if seconds >= 0.01 else 3}f}"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="By default, all.")
    parser.add_argument("--only", default="", help="Only the feature rows that match this.")
    options, started = parser.parse_args(), time.monotonic()
    parts = {
        "start": start,
        "features": lambda pool, folder: features(pool, folder, options.only),
        "latency": latency,
        "memory": memory,
        "batches": batches,
    }
    if unknown := set(options.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()}")
    async with Pool(load_settings(), print) as pool:
        await pool.header(Source("", Project(None)))  # the one-time builds are not timed
        await pool.environment(Project(None))
    for name in options.parts or parts:
        with tempfile.TemporaryDirectory() as folder:
            async with Pool(load_settings()) as pool:
                await parts[name](pool, Path(folder))
    load = psutil.getloadavg()[1]
    print(f"\n{time.monotonic() - started:.0f} s in all, under a load average of {load:.1f}.")


asyncio.run(main())

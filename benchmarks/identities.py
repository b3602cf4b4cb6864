"""Scores and times the prover on labelled statements, without a model.

    python benchmarks/identities.py STATEMENTS.jsonl --project MATHLIB_PROJECT

Each line has `name`, `formal_statement` and perhaps `header` and `truth`; the label is used for the
summary only. A result counts once a fresh `lean` has compiled its file and printed its axioms.
"""

import argparse
import asyncio
import json
import re
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.prove.outcome import CHEAP
from wilf.prove.prover import Prover
from wilf.prove.result import Result
from wilf.prove.statements import Statement, prove_statement
from wilf.settings import load_settings

AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


@dataclass
class Row:
    truth: str
    result: Result
    check: float = 0
    """Seconds for one warm check of the finished proof."""
    confirmed: bool = False


async def warm_check(pool: Pool, project: Project, text: str) -> float:
    # Another spelling of the same command, which no cache has seen.
    source = Source(text.replace("theorem ", "theorem  ", 1), project)
    started = time.monotonic()
    outline = await find_holes(pool, source)
    assert not outline.errors, outline.errors
    return time.monotonic() - started


async def confirm(pool: Pool, project: Project, row: Row, limit: asyncio.Semaphore) -> None:
    text = row.result.lean or ""
    name = re.findall(r"theorem\s+([^\s:({]+)", text)[-1]
    async with limit:
        lean = await asyncio.create_subprocess_exec(
            (await pool.toolchain(project)).lean,
            "--stdin",
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=await pool.environment(project),
        )
        printed = (await lean.communicate(f"{text}\n#print axioms {name}\n".encode()))[0].decode()
    listed = re.search(r"depends on axioms: \[(.*)\]|does not depend on any axioms", printed, re.S)
    axioms = set(re.findall(r"[\w.]+", listed[1] or "")) if listed else {"none printed"}
    row.confirmed = lean.returncode == 0 and axioms <= AXIOMS
    if not row.confirmed:
        print(f"NOT CONFIRMED {name}: {printed}")


def summarise(rows: list[Row]) -> None:
    totals = Counter(row.truth for row in rows)
    counted = Counter(
        (row.truth, row.result.status)
        for row in rows
        if row.confirmed or row.result.status not in ("proved", "refuted")
    )
    for (truth, status), count in sorted(counted.items()):
        print(f"labelled {truth}: {count} of {totals[truth]} {status}")
    if proved := [row for row in rows if row.result.status == "proved"]:
        seconds = [row.result.outcome.seconds for row in proved]
        ratios = [row.result.outcome.seconds / row.check for row in proved]
        lines = [len((row.result.outcome.script or "").splitlines()) for row in proved]
        print(
            f"request to checked edit: median {statistics.median(seconds):.2f} s, slowest "
            f"{max(seconds):.1f} s; one warm check: median "
            f"{statistics.median(row.check for row in proved):.2f} s; median ratio "
            f"{statistics.median(ratios):.2f}\nproof lines: median {statistics.median(lines)}, "
            f"most {max(lines)}"
        )
    if left := [r.result.outcome.seconds for r in rows if r.result.status in ("open", "partial")]:
        print(f"giving up: slowest {max(left):.1f} s")


async def main(path: Path, project: Project, methods: list[str]) -> None:
    rows: list[Row] = []
    async with Pool(load_settings(project.root), lambda note: print(note, file=sys.stderr)) as pool:
        await pool.built_library(project)
        lines = path.read_text("utf-8-sig").splitlines()
        # The first statement goes twice: once to load the imports.
        for line in [lines[0], *lines]:
            record = json.loads(line)
            result = await prove_statement(Prover(pool), Statement(**record), project, methods)
            row = Row(record.get("truth", "unknown"), result)
            if rows and result.status == "proved" and result.lean:
                row.check = await warm_check(pool, project, result.lean)
            outcome = result.outcome
            reason = (outcome.reason or "").partition("\n")[0]
            print(result.name, result.status, f"{outcome.seconds:.2f}", reason, flush=True)
            rows.append(row)
        del rows[0]
        limit = asyncio.Semaphore(2)
        claimed = [row for row in rows if row.result.status in ("proved", "refuted")]
        await asyncio.gather(*(confirm(pool, project, row, limit) for row in claimed))
    summarise(rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("statements", type=Path)
    parser.add_argument("--project", type=Path)
    parser.add_argument("--methods", nargs="+", default=list(CHEAP), choices=CHEAP)
    arguments = parser.parse_args()
    chosen = Project.at(arguments.project) if arguments.project else Project(None)
    asyncio.run(main(arguments.statements, chosen, arguments.methods))

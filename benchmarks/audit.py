"""The audit beside two baselines, on labelled pairs: accepts, false accepts and time.

python benchmarks/audit.py PAIRS.jsonl [--project MATHLIB]
"""

import argparse
import asyncio
import json
import statistics
import subprocess
from pathlib import Path

from wilf.audit.auditor import Auditor, Side
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.settings import Settings

Line = dict[str, object]
Run = tuple[bool, float] | None
"""Accepted, and seconds; `None` if the pair does not compile, which counts as a miss."""


async def measure(pairs: list[Line], project: Project) -> dict[str, list[Run]]:
    async with Pool(Settings()) as pool:
        auditor, runs = Auditor(pool), list[Run]()
        for pair in pairs:
            sides = (Side(Source(str(pair[side]), project)) for side in ("reference", "candidate"))
            report = await auditor.compare(*sides)
            runs.append(None if report.verdict == "error" else (report.accepted, report.seconds))
        lean, environment = (await pool.toolchain(project)).lean, await pool.environment(project)
    printed = subprocess.run(
        [lean, "--run", Path(__file__).with_name("AuditBaselines.lean")],
        input="".join(json.dumps(pair) + "\n" for pair in pairs),
        env=environment,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout
    answers = [json.loads(line) for line in printed.splitlines()]
    return {"Wilf": runs} | {
        name: [each and (each[name]["accepted"], each[name]["millis"] / 1000) for each in answers]
        for name in ("isDefEq", "automation")
    }


def row(name: str, pairs: list[Line], runs: list[Run]) -> str:
    accepted = [pair for pair, run in zip(pairs, runs, strict=True) if run and run[0]]

    def count(lines: list[Line], *, disputed: bool) -> int:
        return sum(bool(x["equivalent"]) and (disputed or not x.get("disputed")) for x in lines)

    sound, labelled = count(accepted, disputed=False), count(accepted, disputed=True)
    seconds = [run[1] for run in runs if run]
    misses = [run[1] for run in runs if run and not run[0]]
    cells = [
        name,
        f"{sound}/{count(pairs, disputed=False)}",
        len(accepted) - sound,
        f"{labelled / max(len(accepted), 1):.1%}",
        f"{labelled / count(pairs, disputed=True):.1%}",
        f"{statistics.median(seconds):.2f} s",
        f"{max(misses, default=0):.1f} s",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--project", type=Path)
    arguments = parser.parse_args()
    pairs = [json.loads(line) for line in arguments.pairs.read_bytes().splitlines()]
    project = Project.at(arguments.project) if arguments.project else Project(None)
    results = asyncio.run(measure(pairs, project))
    print(f"{len(pairs)} pairs, of which {sum(map(bool, results['Wilf']))} compile.")
    print("| Method | Found | False accepts | Precision | Recall | Median | Slowest miss |")
    print("|---|---|---|---|---|---|---|")
    for name, runs in results.items():
        print(row(name, pairs, runs))


if __name__ == "__main__":
    main()

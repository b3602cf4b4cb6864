"""miniF2F through `wilf prove`, with the models of the usual settings, or with none.

    WILF_MATHLIB=PROJECT python benchmarks/minif2f.py [--source DIR] [OPTIONS OF wilf prove]

The statements are those of github.com/yangky11/miniF2F-lean4, which is cloned into Wilf's cache
unless --source names a copy. Results are kept in --output, and a stopped run goes on from there,
so give each configuration its own file. A proof counts once a fresh `lean` has compiled its file
and printed its axioms.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from identities import Row, confirm

from wilf.batch import Record
from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.prove.outcome import Outcome
from wilf.prove.result import Result
from wilf.settings import load_settings

REPOSITORY = "https://github.com/yangky11/miniF2F-lean4"


def statement(file: Path) -> dict[str, str]:
    """A name that this Mathlib lacks must be an error, and not become a variable."""
    text = file.read_text("utf-8").replace("\nopen ", "\nset_option autoImplicit false\nopen ", 1)
    return {"name": file.stem, "header": "", "formal_statement": text}


async def confirmed(proofs: list[Record], project: Project) -> list[Record]:
    rows = [Row("true", Result(it["name"], Outcome("proved"), lean=it["lean"])) for it in proofs]
    async with Pool(load_settings(project.root)) as pool:
        one_at_a_time = asyncio.Semaphore()
        await asyncio.gather(*(confirm(pool, project, row, one_at_a_time) for row in rows))
    return [proof for proof, row in zip(proofs, rows, strict=True) if row.confirmed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--source", type=Path)
    parser.add_argument("--split", choices=["Test", "Valid"], default="Test")
    parser.add_argument("--output", type=Path, default=Path("minif2f-results.jsonl"))
    arguments, options = parser.parse_known_args()
    if not (project := os.environ.get("WILF_MATHLIB")):
        parser.error("set WILF_MATHLIB to a Lake project that has Mathlib")
    source = arguments.source or load_settings().cache_dir / "miniF2F-lean4"
    if not arguments.source and not source.exists():
        subprocess.run(["git", "clone", "--depth=1", REPOSITORY, source], check=True)
    files = sorted((source / "MiniF2F" / arguments.split).glob("*.lean"))
    if not files:
        parser.error(f"{source} has no MiniF2F/{arguments.split}/*.lean")

    with tempfile.TemporaryDirectory() as scratch:
        statements = Path(scratch, "minif2f.jsonl")
        statements.write_text("".join(json.dumps(statement(file)) + "\n" for file in files))
        command = [sys.executable, "-m", "wilf", "prove", statements, "--project", project]
        subprocess.run(
            [*command, "--output", arguments.output, *options], stdout=subprocess.DEVNULL
        )
    if not arguments.output.exists():
        sys.exit(2)

    names = {file.stem for file in files}
    lines = filter(None, arguments.output.read_bytes().splitlines())
    results = {row["name"]: row for row in map(json.loads, lines) if row["name"] in names}.values()
    statuses = Counter(row["status"] for row in results)
    proofs = [row for row in results if row["status"] == "proved"]
    methods = Counter(
        it["method"] for it in asyncio.run(confirmed(proofs, Project.at(Path(project))))
    )
    usable = len(results) - statuses["error"]
    print(f"{arguments.split}: {len(results)} of {len(files)} run, {usable} without an error")
    print(
        f"Proved, and confirmed by a fresh lean, {methods.total()}: {dict(methods.most_common())}"
    )
    print(f"All statuses: {dict(statuses.most_common())}")
    if len({str(row.get("conditions")) for row in results}) > 1:
        print("This is no score: the file holds proofs from runs with other settings.")


if __name__ == "__main__":
    main()

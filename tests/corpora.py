"""A small corpus, made once for the tests of `wilf corpus` and `wilf train`."""

import json
from pathlib import Path

from wilf.corpus.build import Builder
from wilf.corpus.identities import Recipe

RECIPE = Recipe(seed=3, held_out=0.5)
SIZE = 5
_made: list[bytes] = []


async def build(prover, project, path: Path, count=SIZE, exclude=(), jobs=1, recipe=RECIPE):
    notes = []
    builder = Builder(prover, project, notes.append)
    await builder.exclude(exclude)
    await builder.fill(path, count, recipe, jobs)
    return builder, notes


async def small_corpus(prover, project, path: Path) -> Path:
    if not _made:
        await build(prover, project, path)
        _made.append(path.read_bytes())
    path.write_bytes(_made[0])
    return path


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path

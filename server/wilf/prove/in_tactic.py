"""Kimina for `wz_prove` and `wilf?`. They hold only a goal, so a worker reads their file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.lean.saved import BaseGoal
from wilf.lean.text import Span
from wilf.prove.outcome import Outcome
from wilf.prove.prover import Prover
from wilf.prove.search import solve
from wilf.prove.second_opinion import locally_only, spread
from wilf.settings import Settings


async def solve_with_kimina(
    goal: BaseGoal, settings: Settings, methods: Sequence[str], file: Path, text: str, tactic: Span
) -> Outcome:
    async with Pool(settings) as pool:
        outline = await find_holes(pool, Source(text, Project.around(file), file), tactic.start)
        usable = (hole for hole in outline.holes if not (hole.obstacle or hole.is_data))
        hole = next((hole for hole in usable if hole.span.start == tactic.start), None)
        shared = await spread(pool, settings, hole, goal, methods) if hole else goal
        outcome = await solve(shared, settings, methods)
        if not (outcome.closed or outcome.status == "partial"):
            return outcome
        again = await Prover(pool).recheck(hole, outcome) if hole else None
    if again is None or again.status == "open":
        return locally_only(outcome, "Kimina is sent the file, which does not check up to here.")
    return replace(again, tokens=outcome.tokens)

"""The named cases of a proof that the engine wrote, each with the goal that Lean finds there."""

import re
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from wilf.errors import WilfError
from wilf.lean.layout import clean
from wilf.lean.saved import BaseGoal
from wilf.lean.text import Edit, Span, apply_edits

# The planner's layout: a case holds the rest of its line, and the deeper lines below.
_CASE = re.compile(r"^( *)case (\w+) =>(?=(.*(?:\n\1 .*)*))", re.MULTILINE)


@dataclass(frozen=True)
class Case:
    path: tuple[str, ...]
    """The names of the cases around it, and its own."""
    span: Span
    proof: str


def cases(script: str) -> list[Case]:
    found: list[Case] = []
    for match in _CASE.finditer(script):
        around = [case.path[-1] for case in found if match.start() < case.span.end]
        found.append(Case((*around, match[2]), Span(*match.span(3)), clean(match[3])))
    return found


def without(script: str, left_out: Iterable[Case]) -> str:
    return apply_edits(script, [Edit(case.span, " sorry") for case in left_out])


async def obligations(
    goal: BaseGoal, script: str, seconds: float
) -> AsyncIterator[tuple[Case, BaseGoal]]:
    """Lean runs the script once for each depth, with all the cases of that depth left out."""

    def depth(case: Case) -> int:
        return len(case.path)

    for _, group in groupby(sorted(cases(script), key=depth), depth):
        level = list(group)
        verdict = await goal.attempt(without(script, level), seconds, library=True)
        if len(verdict.holes) != len(level):
            raise WilfError("Lean does not find the cases of the proof.")
        for case, hole in zip(level, sorted(verdict.holes, key=lambda h: h.span), strict=True):
            yield case, cast(BaseGoal, hole.goal)

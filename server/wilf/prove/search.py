"""The pipeline for one goal: proposers in turn, sketches whose holes recurse, then the gate."""

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from wilf.errors import WilfError
from wilf.lean.goal import Goal, Problem, Subgoal, Verdict
from wilf.lean.layout import clean, fill
from wilf.lean.text import Edit, apply_edits
from wilf.prove.budget import Budget
from wilf.prove.outcome import CHEAP, OnProgress, Outcome, Progress
from wilf.settings import Settings

Proposer = Callable[[Goal, "Search"], Awaitable[Outcome | None]]

# In the order in which they run: the method that enables it, and where it is.
PROPOSERS = [
    ("tactics", "wilf.prove.portfolio:propose_at_once"),
    ("tactics", "wilf.prove.identities:check_size"),  # before the first tactic that computes
    ("tactics", "wilf.prove.portfolio:propose_ring"),
    ("refute", "wilf.prove.identities:refute"),
    ("wz", "wilf.prove.identities:propose"),
    ("tactics", "wilf.prove.portfolio:propose"),
    ("model", "wilf.prove.model.search:propose"),
]

_RANK = {"open": 0, "partial": 1, "conditional": 2}
_SALVAGE_ROUNDS = 4
# Of the time limit. The rest is for Lean to stop the last tactic.
_SEARCH_SHARE = 0.96


@dataclass
class Search:
    """The state of the search at one goal."""

    settings: Settings
    budget: Budget
    progress: OnProgress | None = None
    depth: int = 0
    best: Outcome = field(default_factory=lambda: Outcome("open"))
    """The best that earlier proposers made of this goal."""
    notes: dict[str, Any] = field(default_factory=dict)
    """For this goal only."""

    def remaining(self) -> float:
        return self.budget.remaining()

    def report(self, method: str, message: str) -> None:
        if self.progress:
            self.progress(Progress(method, message, self.depth))

    async def run(self, goal: Goal, methods: Sequence[str]) -> Outcome:
        reasons: list[str] = []
        for method, place in PROPOSERS:
            if method not in methods:
                continue
            module, _, name = place.partition(":")
            proposer: Proposer = getattr(import_module(module), name)
            outcome = await proposer(goal, self)
            if outcome is None:
                continue
            if outcome.status not in _RANK:
                return outcome
            if outcome.reason and outcome.reason not in reasons:
                reasons.append(outcome.reason)
            if _RANK[outcome.status] >= _RANK[self.best.status]:
                self.best = outcome
            elif outcome.tree:  # a model did no better, but its cost and its faults are told
                self.best = replace(
                    self.best, tokens=outcome.tokens, tree=outcome.tree, fault=outcome.fault
                )
        if self.best.status == "open":
            return replace(self.best, method="", reason=" ".join(reasons) or "No proof was found.")
        return self.best

    async def solve(
        self, goal: Goal, methods: Sequence[str] = CHEAP, budget: Budget | None = None
    ) -> Outcome:
        """Works on the hole of a sketch, one level deeper and by default with a fresh budget."""
        budget = budget or Budget(self.settings.timeout)
        deeper = Search(self.settings, budget, self.progress, self.depth + 1)
        return await deeper.run(goal, methods)

    async def settle(
        self,
        goal: Goal,
        script: str,
        method: str,
        library: bool = False,
        methods: Sequence[str] = CHEAP,
    ) -> Outcome:
        """Makes the most of a proposal: keeps what checks, and works on the rest."""
        script = clean(script)
        first = verdict = await self._gate(goal, script, library)
        for _ in range(_SALVAGE_ROUNDS):
            if verdict.accepted or (salvaged := _salvage(script, verdict.problems)) is None:
                break
            self.report(method, "Keeping the steps that check")
            script, verdict = salvaged, await self._gate(goal, salvaged, library)
        if not verdict.accepted:
            return Outcome(
                "open", method, reason=first.problems[0].message, problems=first.problems
            )

        solved: list[tuple[Subgoal, Outcome]] = []
        for number, hole in enumerate(
            verdict.holes if self.depth < self.settings.max_depth else ()
        ):
            self.report(method, f"Step {number + 1} of {len(verdict.holes)}")
            # A model's sketch is worth a full search at each hole; others share what is left.
            share = Budget(self.remaining() / (len(verdict.holes) - number))
            found = await self.solve(hole.goal, methods, None if method == "model" else share)
            if found.status == "refuted":
                reason = f"A step of the proposed proof is false:\n{hole.goal.pretty}"
                return Outcome("open", method, reason=reason, problems=first.problems)
            if found.closed or found.status == "partial":
                solved.append((hole, found))
        if solved:
            filled = fill(script, [(hole, found.script or "") for hole, found in solved])
            needed = library or any(found.library for _, found in solved)
            if (again := await self._gate(goal, filled, needed)).accepted:
                script, verdict, library = filled, again, needed
        return replace(accepted(verdict, script, method, library), problems=first.problems)

    async def _gate(self, goal: Goal, script: str, library: bool) -> Verdict:
        with self.budget.paused():
            return await goal.gate(script, self.settings.check_timeout, library=library)


def accepted(verdict: Verdict, script: str, method: str, library: bool) -> Outcome:
    """The outcome for a script that the gate accepted."""
    left = len(verdict.holes)
    return Outcome(
        "partial" if left else "conditional" if verdict.depends_on else "proved",
        method,
        checked_by=("lean",),
        script=script,
        library=library,
        edits=verdict.edits,
        reason=f"The sketch checks, with {left} step{'s' * (left > 1)} left." if left else None,
        depends_on=verdict.depends_on,
        open_goals=tuple(hole.goal.pretty for hole in verdict.holes),
    )


def _salvage(script: str, problems: Sequence[Problem]) -> str | None:
    """The script with `sorry` for each block that failed, if that changes anything."""
    blocks = {p.block for p in problems if p.block and script[slice(*p.block)] != "sorry"}
    outermost = [
        block
        for block in blocks
        if not any(o != block and o.start <= block.start and block.end <= o.end for o in blocks)
    ]
    return apply_edits(script, [Edit(block, "sorry") for block in outermost]) if blocks else None


async def solve(
    goal: Goal,
    settings: Settings,
    methods: Sequence[str] = CHEAP,
    progress: OnProgress | None = None,
) -> Outcome:
    """The whole pipeline. A failure of Lean itself is an outcome too, with status `error`."""
    started = time.monotonic()
    try:
        outcome = await Search(settings, Budget(settings.timeout * _SEARCH_SHARE), progress).run(
            goal, methods
        )
    except WilfError as error:
        outcome = Outcome("error", reason=str(error))
    return replace(outcome, seconds=time.monotonic() - started)

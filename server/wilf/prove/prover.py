"""The pipeline for the holes of files."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

from wilf.errors import WilfError
from wilf.lean.dependency import library_state
from wilf.lean.gate import FileGoal, check_edits
from wilf.lean.goal import Goal
from wilf.lean.holes import Hole, find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.text import Edit, Span, apply_edits, shift
from wilf.prove.outcome import CHEAP, OnProgress, Outcome
from wilf.prove.search import accepted, solve
from wilf.prove.second_opinion import confirm, spread
from wilf.settings import Settings


@dataclass(frozen=True)
class Mended:
    """A false statement with one more hypothesis, and the proof of that."""

    condition: str
    edits: tuple[Edit, ...]
    """Against the original text: the hypothesis, the proof, and perhaps the import."""
    text: str
    """The new declaration."""
    outcome: Outcome


def breaks_build(hole: Hole, outcome: Outcome) -> bool:
    """The edits add `import Wilf` where the user's own build would not find it."""
    project = hole.source.project
    adds_import = any(edit.span.end <= hole.command.start for edit in outcome.edits)
    return adds_import and (project.root is None or library_state(project) == "missing")


def _naming(hole: Hole, progress: OnProgress | None) -> OnProgress | None:
    return progress and (lambda step: progress(replace(step, hole=hole.span.start)))


class Prover:
    def __init__(self, pool: Pool):
        self.pool = pool

    async def solve(
        self, goal: Goal, methods: Sequence[str] = CHEAP, progress: OnProgress | None = None
    ) -> Outcome:
        return await solve(goal, self.pool.settings, methods, progress)

    async def prove(
        self,
        hole: Hole,
        methods: Sequence[str] = CHEAP,
        progress: OnProgress | None = None,
        settings: Settings | None = None,
    ) -> Outcome:
        chosen = settings or self.pool.settings

        async def search(goal: FileGoal) -> Outcome:
            await goal.locate(False)  # loading the imports is no part of the search's time
            shared = await spread(self.pool, chosen, hole, goal, methods)
            return await solve(shared, chosen, methods, progress)

        return await self._at(hole, chosen, search)

    async def recheck(self, hole: Hole, outcome: Outcome) -> Outcome:
        """Gates a known proof at a hole of a text that has since changed."""

        async def check(goal: FileGoal) -> Outcome:
            script, seconds = outcome.script or "", self.pool.settings.check_timeout
            verdict = await goal.gate(script, seconds, library=outcome.library)
            if not verdict.accepted:
                reason = f"The proof no longer checks: {verdict.problems[0].message}"
                return Outcome("open", reason=reason, problems=verdict.problems)
            again = accepted(verdict, script, outcome.method, outcome.library)
            return replace(again, explanation=outcome.explanation)

        return await self._at(hole, self.pool.settings, check)

    async def _at(
        self, hole: Hole, settings: Settings, work: Callable[[FileGoal], Awaitable[Outcome]]
    ) -> Outcome:
        if hole.obstacle:
            return Outcome("error", reason=hole.obstacle)
        if hole.is_data:
            return Outcome("open", reason="This hole stands for a value, not for a proof.")
        started = time.monotonic()
        try:
            with FileGoal(self.pool, hole) as goal:
                outcome = await work(goal)
            outcome = await confirm(self.pool, settings, hole, outcome)
        except WilfError as error:
            outcome = Outcome("error", reason=str(error))
        failed = outcome.status in ("open", "partial", "error")
        if failed and library_state(hole.source.project) == "outdated":
            note = "The project's copy of the library is from another version: run `wilf init`."
            outcome = replace(outcome, reason=f"{outcome.reason} {note}")
        return replace(outcome, seconds=time.monotonic() - started)

    async def prove_all(
        self,
        source: Source,
        methods: Sequence[str] = CHEAP,
        progress: OnProgress | None = None,
        settings: Settings | None = None,
    ) -> AsyncIterator[tuple[Hole, Outcome]]:
        """Every outcome's edits are against `source`."""
        proved: list[Edit] = []
        for hole in (await find_holes(self.pool, source)).holes:
            outcome = await self.prove(hole, methods, _naming(hole, progress), settings)
            if outcome.status == "conditional" and proved:
                # What it leans on may have been proved just above.
                again = await self.recheck(await self.moved(hole, proved), outcome)
                if again.closed:
                    outcome = replace(outcome, status=again.status, depends_on=again.depends_on)
            if breaks_build(hole, outcome):
                plain = await self.prove(hole, [*{"tactics"} & {*methods}], progress, settings)
                outcome = plain if plain.status == "proved" else outcome
            if outcome.closed and not breaks_build(hole, outcome):
                proved += outcome.edits
            yield hole, outcome

    async def moved(self, hole: Hole, edits: Sequence[Edit]) -> Hole:
        """The same hole, once edits elsewhere are applied."""
        source = replace(hole.source, text=apply_edits(hole.source.text, edits))
        start = shift(hole.span.start, edits)
        for found in (await find_holes(self.pool, source, start)).holes:
            if found.span.start == start:
                return found
        raise WilfError("The hole is gone.")

    async def combine(
        self, source: Source, outcomes: Iterable[tuple[Hole, Outcome]]
    ) -> tuple[Edit, ...]:
        """All the edits, checked together in the whole text."""
        edits = {edit for _, outcome in outcomes for edit in outcome.edits}
        ordered = tuple(sorted(edits, key=lambda edit: edit.span))
        if ordered and (harm := await check_edits(self.pool, source, ordered)):
            raise WilfError(f"Each proof checks, but inserting them {harm}")
        return ordered

    async def mend(
        self,
        hole: Hole,
        outcome: Outcome,
        methods: Sequence[str] = CHEAP,
        progress: OnProgress | None = None,
    ) -> Mended | None:
        """For a statement that fails only at an edge. This changes it, so it is only an offer."""
        condition = outcome.counterexample and outcome.counterexample.holds_if
        if not condition or not (signature := hole.signature):
            return None
        if signature.conclusion != signature.type:
            edit = Edit(
                Span(signature.conclusion.start, signature.conclusion.start), f"{condition} → "
            )
        else:
            taken = set(hole.pretty.split())
            name = next(name for n in count() if (name := "h" + "'" * n) not in taken)
            at, binder = signature.binders.end, f"({name} : {condition})"
            edit = Edit(
                Span(at, at), f" {binder}" if at > signature.binders.start else f"{binder} "
            )
        try:
            mended = await self.moved(hole, [edit])
        except WilfError:
            return None
        proof = await self.prove(mended, methods, progress)
        if not proof.closed:
            return None

        def original(offset: int) -> int:
            return offset - len(edit.text) if offset > edit.span.start else offset

        edits = (edit, *(Edit(Span(*map(original, e.span)), e.text) for e in proof.edits))
        start, end = (shift(offset, edits) for offset in hole.command)
        return Mended(condition, edits, apply_edits(hole.source.text, edits)[start:end], proof)

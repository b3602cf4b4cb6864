"""Fills a corpus file with identities that neither it nor a test set has."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from itertools import count, takewhile
from pathlib import Path

from wilf.batch import ResultFile, as_finished, read_jsonl
from wilf.corpus.examples import WHOLE, Example, read_corpus
from wilf.corpus.identities import Draft, Recipe, reified
from wilf.corpus.meaning import Known, Marks, marks
from wilf.corpus.sums import CORE, MATHLIB, Dialect
from wilf.errors import WilfError
from wilf.lean.pool import Source
from wilf.lean.project import Project
from wilf.lean.worker import LeanCrashed, LeanTimeout
from wilf.prove.prover import Prover
from wilf.prove.statements import DEFAULT_HEADER, Statement
from wilf.wz.results import OutOfReach

MAX_BARREN = 300
"""Draws in a row that may yield nothing before the search gives up."""


@dataclass(frozen=True)
class _Drawn:
    draw: int
    sums: list[Marks] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)
    failure: str = ""


class Builder:
    def __init__(self, prover: Prover, project: Project, note: Callable[[str], None]) -> None:
        self._prover, self._project, self._note = prover, project, note
        self._excluded, self._own = Known(min), Known(max)
        self._claims: set[str] = set()
        self.kinds: Counter[str] = Counter()
        """The examples in the file."""
        self.dropped: Counter[str] = Counter()
        """The draws of this run that gave none, by cause."""

    async def exclude(self, paths: Sequence[Path]) -> None:
        """A statement that Lean rejects says nothing, and is only reported. Any other that cannot
        be read is an error, since the corpus might hold it."""
        for path in paths:
            statements = []
            for line, statement in read_jsonl(path, Statement):
                if isinstance(statement, str):
                    raise WilfError(statement)
                statements.append((f"{path}:{line}", statement))
            found = [await self._exclude(*each) for each in statements]
            if all(sums is None for sums in found):
                raise WilfError(f"{path} holds no statement that Lean reads in this project.")
            having = sum(map(bool, found))
            self._note(f"Excluding {path}: {having} of its {len(found)} statements have sums.")

    async def _exclude(self, place: str, statement: Statement) -> list[Marks] | None:
        header = DEFAULT_HEADER if statement.header is None else statement.header
        try:
            await self._load(header)
        except WilfError as error:
            raise WilfError(
                f"{place}: its imports do not load; give their project with --project. {error}"
            ) from None
        try:
            sums = await self._marks(statement)
        except (LeanCrashed, LeanTimeout, OutOfReach) as error:
            raise WilfError(f"{place}: {error}") from None
        except WilfError as error:
            self._note(f"{place} is not compared. {str(error).splitlines()[0]}")
            return None
        self._excluded.add(place, sums)
        return sums

    async def _marks(self, statement: Statement) -> list[Marks]:
        goals = await reified(self._prover, statement, self._project)
        return [each for goal in goals for each in marks(goal)]

    async def fill(self, output: Path, wanted: int, recipe: Recipe, jobs: int) -> None:
        """Goes on from what the file holds until it has `wanted` identities."""
        dialect = await self._dialect()
        with ResultFile(output) as file:
            turn = await self._resume(output, dialect, recipe)
            last_kept = turn - 1

            def going_on(_: int = 0) -> bool:
                return self.kinds[WHOLE] < wanted and turn - last_kept <= MAX_BARREN

            async def work(draw: int) -> _Drawn:
                draft = Draft(self._prover, self._project, dialect, recipe, draw)
                return await self._try(draft, draw)

            # Results are taken in the order of the draws, so the file does not depend on `jobs`.
            ready: dict[int, _Drawn] = {}
            async with aclosing(as_finished(takewhile(going_on, count(turn)), work, jobs)) as done:
                async for draw, drawn in done:
                    ready[draw] = drawn
                    while turn in ready and going_on():
                        if kept := self._keep(ready.pop(turn)):
                            file.add(kept[0].identity, (each.model_dump() for each in kept))
                            self._note(f"[{self.kinds[WHOLE]}/{wanted}] {_summary(kept)}")
                            last_kept = turn
                        turn += 1
                    if not going_on():
                        break

    async def _dialect(self) -> Dialect:
        if self._project.root:
            try:
                await self._load(MATHLIB.header)
                return MATHLIB
            except WilfError as error:
                if "unknown module prefix" not in str(error):
                    raise
        await self._load(CORE.header)
        return CORE

    async def _load(self, header: str) -> None:
        async with self._prover.pool.worker(Source(header, self._project)):
            pass

    async def _resume(self, output: Path, dialect: Dialect, recipe: Recipe) -> int:
        """Learns what the file holds, and gives the number of the next draw."""
        earlier = read_corpus(output)
        for example in earlier:
            if (example.header, example.style) != (dialect.header, recipe.style):
                raise WilfError(
                    f"{output} was made with another --project or --style; choose another file."
                )
            if example.kind == WHOLE:
                sums = await self._marks(example)
                if place := self._excluded.match(sums):
                    raise WilfError(
                        f"{output} already holds {example.name}, which matches {place}; "
                        "remove its lines, or choose another file."
                    )
                self._own.add(example.name, sums)
            self._claims.add(example.claim)
            self.kinds[example.kind] += 1
        if earlier:
            self._note(f"{output} already holds {self.kinds[WHOLE]} identities.")
        return 1 + max((each.draw for each in earlier if each.seed == recipe.seed), default=-1)

    def _known(self, sums: list[Marks]) -> str:
        if self._excluded.match(sums):
            return "excluded"
        return "repeated" if self._own.match(sums) else ""

    async def _try(self, draft: Draft, draw: int) -> _Drawn:
        try:
            probe = await draft.probe()
            if not (sums := marks(probe)):
                return _Drawn(draw, failure="too short")
            if known := self._known(sums):
                return _Drawn(draw, failure=known)
            if not (answer := await draft.answer(probe)):
                return _Drawn(draw, failure="with no short answer")
            examples = await draft.examples(answer)
            # What counts is the statement as it is written, as when the file is read again.
            return _Drawn(draw, await self._marks(examples[0]), examples)
        except OutOfReach:
            return _Drawn(draw, failure="not proved")
        except WilfError as error:
            self._note(f"{draft.name} is dropped. {str(error).splitlines()[0]}")
            return _Drawn(draw, failure="not proved")

    def _keep(self, drawn: _Drawn) -> list[Example]:
        if failure := drawn.failure or self._known(drawn.sums):
            self.dropped[failure] += 1
            return []
        self._own.add(drawn.examples[0].name, drawn.sums)
        kept = []
        for example in drawn.examples:
            if example.kind == WHOLE or example.claim not in self._claims:
                self._claims.add(example.claim)
                self.kinds[example.kind] += 1
                kept.append(example)
        return kept


def _summary(examples: list[Example]) -> str:
    first, left = examples[0], len(examples) - 1
    return f"{first.name}, with {left} obligation{'s' * (left != 1)} ({first.split})"

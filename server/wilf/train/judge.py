"""The gate as a reward: whether a model's reply proves a problem of the corpus."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from typing import Self

from wilf.batch import as_finished
from wilf.corpus.examples import Example
from wilf.errors import WilfError
from wilf.lean.gate import FileGoal
from wilf.lean.layout import clean
from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.llm.markdown import code_blocks
from wilf.llm.reading import Unreadable, read_proof, statement_of
from wilf.prove.prover import Prover
from wilf.prove.statements import statement_holes
from wilf.settings import Settings

Attempt = tuple[Example, str]


class Judge:
    """For synchronous callers, as trainers are. It keeps Lean warm while it is open."""

    def __init__(
        self, settings: Settings, project: Project, jobs: int, note: Callable[[str], None]
    ) -> None:
        # Lean waits for as long as a stage trains.
        self._pool = Pool(settings.model_copy(update={"idle_timeout": 86_400}), note)
        self._project, self._jobs, self._note = project, jobs, note
        self._runner = asyncio.Runner()
        self._verdicts: dict[Example, dict[str, str | None]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._runner:
            self._runner.run(self._pool.close())

    def proofs(self, attempts: Sequence[Attempt]) -> list[str | None]:
        """For each reply, the tactics of its last Lean block if the gate accepts them.

        A problem that Lean cannot read is an error, and never a reward of zero.
        """
        waiting: dict[Example, list[str]] = {}
        for problem, reply in dict.fromkeys(attempts):
            if reply not in self._verdicts.setdefault(problem, {}):
                waiting.setdefault(problem, []).append(reply)

        async def run() -> None:
            work = as_finished(waiting.items(), lambda each: self._judge(*each), self._jobs)
            async with aclosing(work) as finished:
                async for (problem, _), verdicts in finished:
                    self._verdicts[problem] |= verdicts

        self._runner.run(run())
        return [self._verdicts[problem][reply] for problem, reply in attempts]

    async def _judge(self, problem: Example, replies: list[str]) -> dict[str, str | None]:
        try:
            holes = await statement_holes(Prover(self._pool), problem, self._project)
        except WilfError as error:
            raise WilfError(
                f"Lean cannot read {problem.name}; is --project the corpus's project? {error}"
            ) from None
        if len(holes) != 1:
            raise WilfError(f"{problem.name} must have one `sorry`, and has {len(holes)}.")
        with FileGoal(self._pool, holes[0]) as goal:
            name = (await statement_of(goal)).name
            verdicts = {}
            for reply in replies:
                try:
                    verdicts[reply] = await self._proof(goal, reply, name)
                except Unreadable:
                    verdicts[reply] = None
                except WilfError as error:
                    self._note(f"A reply to {problem.name} counts as wrong. {error}")
                    verdicts[reply] = None
            return verdicts

    async def _proof(self, goal: FileGoal, reply: str, name: str) -> str | None:
        if not (blocks := code_blocks(reply)):
            return None
        script = clean(await read_proof(goal, blocks[0], name))
        seconds = self._pool.settings.check_timeout
        if not (await goal.attempt(script, seconds, quiet=True)).proved:
            return None
        verdict = await goal.gate(script, seconds)
        return script if verdict.proved and not verdict.depends_on else None

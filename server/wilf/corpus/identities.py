"""From one random sum to the examples of one identity."""

import textwrap
from dataclasses import dataclass
from random import Random
from typing import Any

from wilf import wz
from wilf.corpus.examples import WHOLE, Example, Split, Turn
from wilf.corpus.meaning import claim_digest
from wilf.corpus.obligations import obligations, without
from wilf.corpus.sums import Dialect, Sum, draw_sum
from wilf.errors import WilfError
from wilf.lean.gate import FileGoal
from wilf.lean.project import Project
from wilf.lean.saved import BaseGoal
from wilf.llm import prompts
from wilf.llm.markdown import fenced
from wilf.llm.reading import statement_of
from wilf.prove.budget import Budget
from wilf.prove.identities import compute
from wilf.prove.model.search import task_for
from wilf.prove.model.tree import Node
from wilf.prove.prover import Prover
from wilf.prove.statements import Statement, statement_holes
from wilf.wz.results import Answer, OutOfReach

_LONGEST_ANSWER = 160


async def reified(prover: Prover, statement: Statement, project: Project) -> list[Any]:
    """The goals at the statement's holes."""
    goals = []
    for hole in await statement_holes(prover, statement, project):
        with FileGoal(prover.pool, hole) as goal:
            goals += await goal.reify()
    return goals


@dataclass(frozen=True)
class Recipe:
    seed: int = 0
    held_out: float = 0.1
    style: str = "chat"


class Draft:
    """One draw, which depends on the seed and its number alone."""

    def __init__(
        self, prover: Prover, project: Project, dialect: Dialect, recipe: Recipe, draw: int
    ) -> None:
        self._prover, self._project, self._dialect = prover, project, dialect
        self._recipe, self._draw = recipe, draw
        self.name = f"sum_{recipe.seed}_{draw}"
        random = Random(self.name)
        self._split: Split = "test" if random.random() < recipe.held_out else "train"
        self._field, self._swapped = random.choice(dialect.fields), random.random() < 0.15
        self._sum: Sum = draw_sum(random, dialect)

    async def probe(self) -> object:
        """A reified goal whose left side is the sum."""
        statement = self._statement(f"{self._sum.text(self._field)} = 0")
        return (await reified(self._prover, statement, self._project))[0]

    async def answer(self, probe: object) -> Answer | None:
        """The engine's guess at the sum, if it is short and of the kind that was drawn."""
        budget, names = Budget(self._prover.pool.settings.timeout), self._dialect
        guesses = wz.answers(probe, budget.deadline, names.factorial, names.choose)
        try:
            answer = await compute(lambda: next(guesses), budget)
        except OutOfReach:
            return None
        fitting = answer.kind == "closed form" or not self._sum.has_closed_form
        return answer if fitting and len(answer.equation) <= _LONGEST_ANSWER else None

    async def examples(self, answer: Answer) -> list[Example]:
        """The identity and then its obligations, or `OutOfReach`.

        The gate checks the whole proof. An obligation is that same text with one case left out, so
        its proof gives back what the gate accepted.
        """
        statement = self._stated(answer)
        (hole,) = await statement_holes(self._prover, statement, self._project)
        outcome = await self._prover.prove(hole, ("wz",))
        if outcome.status != "proved" or not (script := outcome.script):
            raise OutOfReach(outcome.reason)
        heading = statement.formal_statement.removesuffix("  sorry")
        with FileGoal(self._prover.pool, hole) as root:
            found = [
                await self._example(root, self.name, WHOLE, statement.formal_statement, script)
            ]
            seconds = self._prover.pool.settings.check_timeout
            async for case, goal in obligations(root, script, seconds):
                name = ".".join((self.name, *case.path))
                while any(example.name == name for example in found):
                    name += "'"
                goal.declaration = text = heading + textwrap.indent(without(script, [case]), "  ")
                found.append(await self._example(goal, name, case.path[-1], text, case.proof))
        return found

    def _stated(self, answer: Answer) -> Statement:
        natural = not self._sum.scalars and not {"-", "/"} & {*self._sum.summand, *answer.equation}
        number_type = self._dialect.naturals if natural else self._field
        total, value = self._sum.text(number_type), answer.equation
        value = value.replace(Answer.FIELD, number_type)
        if answer.kind == "recurrence":
            variable = f"({answer.variable} : {self._dialect.naturals})"
            claim = f"let {answer.name} {variable} := {total}\n    {value}"
        else:
            claim = f"{value} =\n      {total}" if self._swapped else f"{total} =\n      {value}"
        return self._statement(claim, answer.condition)

    def _statement(self, claim: str, condition: str | None = None) -> Statement:
        groups = (
            (" ".join(self._sum.scalars), self._field),
            (" ".join(self._sum.naturals), self._dialect.naturals),
            ("h", condition),
        )
        binders = " ".join(f"({names} : {kind})" for names, kind in groups if names and kind)
        text = f"theorem {self.name} {binders} :\n    {claim} := by\n  sorry"
        return Statement(name=self.name, formal_statement=text, header=self._dialect.header)

    async def _example(
        self, goal: BaseGoal, name: str, kind: str, text: str, proof: str
    ) -> Example:
        states = await goal.reify()
        if len(states) != 1:
            raise WilfError(f"{name} has several goals.")
        task = await task_for(Node(goal, await statement_of(goal)), ())
        prompt = [Turn.model_validate(turn) for turn in prompts.prove(task, self._recipe.style)]
        return Example(
            format=1,
            name=name,
            identity=self.name,
            split=self._split,
            kind=kind,
            seed=self._recipe.seed,
            draw=self._draw,
            claim=claim_digest(states[0]),
            header=self._dialect.header,
            formal_statement=text,
            proof=proof,
            style=self._recipe.style,
            messages=(*prompt, Turn(role="assistant", content=fenced(proof))),
        )

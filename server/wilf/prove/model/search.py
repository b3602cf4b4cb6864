"""Asks models for proofs and sketches, level by level, with backtracking."""

import asyncio
import textwrap
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from wilf.errors import WilfError
from wilf.lean.goal import Goal, Problem
from wilf.lean.layout import clean
from wilf.lean.saved import BaseGoal
from wilf.llm import prompts
from wilf.llm.client import EndpointError, Message, Models, NoReply, OutOfTokens
from wilf.llm.prompts import Task
from wilf.llm.reading import Unreadable, read_proof, statement_of
from wilf.llm.retrieval import Retriever, read_queries
from wilf.prove.model.checking import MAX_HOLES, Checker, Try
from wilf.prove.model.tree import Node, Sketch
from wilf.prove.outcome import Outcome, Progress
from wilf.prove.search import Search, accepted
from wilf.settings import NO_MODEL, Role

METHOD = "model"


async def propose(goal: Goal, search: Search) -> Outcome | None:
    limits = search.settings.llm
    if search.best.closed:
        return None
    if not limits.configured:
        return Outcome("open", reason=NO_MODEL)
    saved = cast(BaseGoal, goal)
    root = Node(saved, await statement_of(saved))
    run = _Run(search, root)
    try:
        async with run.models, asyncio.timeout(limits.timeout):
            await run.start(search.best)
        ending = run.fault or "The model found no proof."
    except TimeoutError:
        ending = f"The model's {limits.timeout:g} s are spent."
    except (EndpointError, OutOfTokens) as error:
        ending = str(error)

    if root.proof and root.verdict:
        return accepted(root.verdict, root.proof.script, METHOD, root.proof.library)
    if best := root.best():
        verdict = await goal.gate(best.script, search.settings.check_timeout, library=best.library)
        if verdict.accepted:
            outcome = accepted(verdict, best.script, METHOD, best.library)
            return replace(outcome, reason=outcome.reason and f"{outcome.reason} {ending}")
    return Outcome("open", METHOD, reason=ending)


class _Run:
    def __init__(self, search: Search, root: Node) -> None:
        self.root, self.search, self.limits = root, search, search.settings.llm
        self.models = Models(self.limits)
        self.checker = Checker(search, self.report)
        self.retriever = Retriever(search.settings.cache_dir, lambda text: self.report(root, text))
        self.fault: str | None = None
        """The last failure of a server or of Lean that the search went on from."""
        self.hopeless: set[tuple[str, int]] = set()
        """Goals, each with its depth, on which the whole search has failed."""

    def report(self, node: Node, state: str) -> None:
        label = f"Step {'.'.join(map(str, node.path))}" if node.path else "Goal"
        target = textwrap.shorten(node.statement.target, 60, placeholder=" …")
        message = f"{label} ⊢ {target}: {state} ({self.models.spent:,} tokens)"
        if self.search.progress:
            self.search.progress(Progress(METHOD, message, self.search.depth + len(node.path)))

    async def start(self, earlier: Outcome) -> None:
        root, sketch = self.root, None
        if earlier.status == "partial" and (script := earlier.script):
            seconds = self.search.settings.check_timeout
            verdict = await root.goal.attempt(script, seconds, library=earlier.library)
            if sketch := await self.checker.sketch(root, script, verdict, earlier.library):
                root.sketches.append(sketch)
                await self.try_holes(root, sketch, ())
        if not root.proof:  # what was left open may be no easier than the goal
            await self.directly(root, ())
        if sketch:
            await self.decompose_holes(root, sketch)
        if not root.proof:
            await self.decompose(root)

    async def directly(self, node: Node, lemmas: tuple[str, ...]) -> None:
        """Several conversations at once. The first proof ends them all."""
        if not (endpoint := self.limits.endpoint("prover")):
            return
        task = await self.task(node, lemmas)
        openings = [prompts.prove(it, prompts.style(endpoint)) for it in (task, task.shortened())]

        async def converse() -> None:
            turns: list[Message] = []
            for round_ in range(self.limits.corrections + 1):
                self.report(node, f"correction {round_}" if round_ else "asking for a proof")
                if (reply := await self.ask("prover", openings, turns)) is None:
                    return
                tried = await self.take(node, reply, task.name)
                if sketch := tried.sketch:
                    await self.checker.fill_cheaply(sketch)
                    if len(sketch.open) < len(sketch.holes):
                        node.sketches.append(sketch)
                    await self.reconstruct(node, sketch)
                if node.proof:
                    return
                turns = prompts.correction(
                    tried.script, tried.problems or _unfinished(tried.sketch)
                )

        conversations = (converse() for _ in range(self.limits.samples))
        await _together(conversations, until=lambda: node.proof is not None)

    async def decompose(self, node: Node) -> None:
        depth = self.search.depth + len(node.path)
        possible = self.limits.sketches and self.limits.endpoint("sketcher")
        if possible and depth < self.search.settings.max_depth:
            task = await self.task(node, await self.retrieve(node))
            rejected: list[tuple[str, str]] = []
            for _ in range(self.limits.sketches):
                sketch = await self.ask_for_sketch(node, task, rejected)
                if sketch and not node.proof:
                    node.sketches.append(sketch)
                    await self.checker.fill_cheaply(sketch)
                    # Breadth first: every hole gets its direct tries before any is decomposed.
                    await self.try_holes(node, sketch, task.lemmas)
                    await self.decompose_holes(node, sketch)
                if node.proof:
                    return
                if sketch:
                    rejected.append((sketch.script, reason := _why_not(sketch)))
                    self.report(node, f"backtracking. {reason}")
        self.hopeless.add((node.goal.pretty, len(node.path)))
        self.report(node, "not proved")

    async def ask_for_sketch(
        self, node: Node, task: Task, rejected: list[tuple[str, str]]
    ) -> Sketch | None:
        openings = [prompts.sketch(task, rejected), prompts.sketch(task.shortened(), rejected[-1:])]
        turns: list[Message] = []
        salvaged = None
        for round_ in range(self.limits.corrections + 1):
            self.report(node, f"correcting a sketch, round {round_}" if round_ else "sketching")
            if (reply := await self.ask("sketcher", openings, turns)) is None:
                break
            tried = await self.take(node, reply, task.name)
            salvaged = tried.sketch or salvaged
            if node.proof or (tried.sketch and not tried.problems):
                break
            turns = prompts.correction(tried.script, tried.problems or _unfinished(None))
        return salvaged

    def worth_going_on(self, node: Node, sketch: Sketch) -> bool:
        lost = any((hole.goal.pretty, len(hole.path)) in self.hopeless for hole in sketch.open)
        return not (node.proof or sketch.flaw or lost)

    async def try_holes(self, node: Node, sketch: Sketch, lemmas: tuple[str, ...]) -> None:
        if self.worth_going_on(node, sketch):
            await _together(self.directly(hole, lemmas) for hole in sketch.open)
            await self.reconstruct(node, sketch)

    async def decompose_holes(self, node: Node, sketch: Sketch) -> None:
        if sketch.open and self.worth_going_on(node, sketch):
            unproved = [hole for hole in sketch.open if not await self.checker.reuse(hole)]
            await _together(map(self.decompose, unproved))
            await self.reconstruct(node, sketch)

    async def reconstruct(self, node: Node, sketch: Sketch) -> None:
        if sketch.open or node.proof:
            return
        await self.checker.close(node, sketch.assemble())
        if not node.proof and sketch in node.sketches:
            node.sketches.remove(sketch)

    async def retrieve(self, node: Node) -> tuple[str, ...]:
        self.report(node, "searching for lemmas")
        queries = []
        if self.limits.endpoint("queries"):
            task = await self.task(node, ())
            openings = [prompts.queries(task), prompts.queries(task.shortened())]
            queries = read_queries(await self.ask("queries", openings, []) or "")
        try:
            return await self.retriever.lemmas(node.goal, node.statement, queries)
        except WilfError as error:
            self.report(node, f"going on without lemmas. {error}")
            return ()

    async def task(self, node: Node, lemmas: tuple[str, ...]) -> Task:
        goal, name = node.goal, node.statement.name
        if not node.path and goal.declaration:
            # The user's own words, docstring included, if the hole is the whole proof.
            declaration = clean(goal.declaration)
            with suppress(Unreadable):
                if await read_proof(goal, declaration, name) in ("sorry", "exact sorry"):
                    return Task(goal.preamble, name, declaration, lemmas)
        name = "_".join(["step", *map(str, node.path)]) if node.path else "goal"
        theorem = node.statement.theorem(name)
        if goal.pretty.count("⊢") > 1:
            theorem = f"{prompts.comment(_SEVERAL + goal.pretty)}\n{theorem}"
        return Task(goal.preamble, name, theorem, lemmas)

    async def take(self, node: Node, reply: str, name: str) -> Try:
        """A reply that brings Lean down costs that try, and not the whole search."""
        try:
            return await self.checker.take(node, reply, name)
        except WilfError as error:
            self.fault = str(error)
            return Try("", (Problem("error", "Lean crashed or ran out of time on this proof."),))

    async def ask(
        self, role: Role, openings: list[list[Message]], turns: list[Message]
    ) -> str | None:
        try:
            return await self.models.ask(role, *(opening + turns for opening in openings))
        except NoReply as error:
            self.fault = str(error)
            return None


_SEVERAL = "One tactic block must close each of these goals:\n"


def _unfinished(sketch: Sketch | None) -> list[Problem]:
    if sketch is None:
        return [Problem("error", f"There are more than {MAX_HOLES} `sorry`s.")]
    return [
        Problem("error", "This step is false." if node.false else "This is not proved.", hole.span)
        for hole, node in sketch.holes
        if not node.proof
    ] or [Problem("error", "A proof cannot hold `sorry`.")]


def _why_not(sketch: Sketch) -> str:
    steps = ", ".join(f"`{node.statement.target}`" for node in sketch.open)
    return sketch.flaw or (f"No proof was found of {steps}." if steps else "Its parts do not fit.")


async def _together(
    work: Iterable[Coroutine[Any, Any, None]], until: Callable[[], bool] = lambda: False
) -> None:
    """Runs all at once. Whatever still runs is stopped by an error, or as soon as `until` holds."""
    tasks = [asyncio.create_task(coroutine) for coroutine in work]
    try:
        for finished in asyncio.as_completed(tasks):
            await finished
            if until():
                break
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

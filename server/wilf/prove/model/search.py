"""Asks models for proofs and sketches, breadth first over the whole tree, with backtracking.

Each round advances the shallowest open goals together, and then settles the tree.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from wilf.errors import WilfError
from wilf.lean.goal import Goal, Problem
from wilf.lean.layout import clean
from wilf.lean.saved import BaseGoal
from wilf.llm import prompts
from wilf.llm.client import Message, Models, NoReply, OutOfTokens
from wilf.llm.prompts import Task
from wilf.llm.reading import Unreadable, read_proof, statement_of
from wilf.llm.retrieval import Retriever, read_queries
from wilf.prove.model import drawing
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
            await run.run(search.best)
        ending = run.fault or "The model found no proof."
    except TimeoutError:
        ending = f"The model's {limits.timeout:g} s are spent."
    except OutOfTokens as error:
        ending = str(error)
    except WilfError as error:  # of a server or of Lean: what is proved so far still counts
        ending = run.fault = str(error)

    outcome = Outcome("open", METHOD, reason=ending)
    if root.proof and root.verdict:
        outcome = accepted(root.verdict, root.proof.script, METHOD, root.proof.library)
    elif best := root.best():
        verdict = await goal.gate(best.script, search.settings.check_timeout, library=best.library)
        if verdict.accepted:
            outcome = accepted(verdict, best.script, METHOD, best.library)
            outcome = replace(outcome, reason=outcome.reason and f"{outcome.reason} {ending}")
    tree = drawing.tree(root, run.models.spent, finished=True)
    fault = run.fault is not None and not outcome.closed
    return replace(outcome, tokens=run.models.spent, tree=tree, fault=fault)


async def task_for(node: Node, lemmas: tuple[str, ...] = ()) -> Task:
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


class _Run:
    def __init__(self, search: Search, root: Node) -> None:
        self.root, self.search, self.limits = root, search, search.settings.llm
        self.models = Models(self.limits)
        self.checker = Checker(search, self.report)
        self.retriever = Retriever(search.settings.cache_dir, lambda text: self.report(root, text))
        self.fault: str | None = None
        """The last failure of a server or of Lean."""
        self.hopeless: set[tuple[str, int]] = set()
        """Goals, each with its depth, on which the whole search has failed."""
        self.after_crash = asyncio.Lock()
        """Second tries run one at a time, so that only the reply at fault fails again."""

    def report(self, node: Node, state: str) -> None:
        node.state = state
        if self.search.progress:
            spent, depth = self.models.spent, self.search.depth + len(node.path)
            message, tree = drawing.line(self.root, node, spent), drawing.tree(self.root, spent)
            self.search.progress(Progress(METHOD, message, depth, tree))

    async def run(self, earlier: Outcome) -> None:
        root = self.root
        if earlier.status == "partial" and (script := earlier.script):
            seconds = self.search.settings.check_timeout
            verdict = await root.goal.attempt(script, seconds, library=earlier.library)
            if sketch := await self.checker.sketch(root, script, verdict, earlier.library):
                root.sketches.append(sketch)
                root.current = None if sketch.flaw else sketch
        if root.current:
            await _together(map(self.advance, root.current.open))
            await self.settle(root)
            if not root.proof:  # what was left open may be no easier than the goal
                await self.advance(root)
        while frontier := list(root.frontier()):
            first = min(node.rank for node in frontier)
            await _together([self.advance(node) for node in frontier if node.rank == first])
            await self.settle(root)

    async def advance(self, node: Node) -> None:
        """One step at one goal: its direct proofs, or else one more sketch."""
        if await self.checker.reuse(node):
            return
        if not node.asked:
            node.asked = True
            await self.directly(node)
        elif self.may_sketch(node):
            await self.decompose(node)
        if not node.proof:
            self.report(node, "split" if node.current else "waiting")

    async def settle(self, node: Node) -> None:
        """From the leaves up: joins finished sketches, and backtracks from lost ones."""
        if sketch := node.current:
            for hole in sketch.open:
                await self.settle(hole)
            await self.reconstruct(node, sketch)
            lost = any((hole.goal.pretty, len(hole.path)) in self.hopeless for hole in sketch.open)
            if not node.proof and (lost or sketch.flaw or not sketch.open):
                node.current, reason = None, _why_not(sketch)
                if node.tries:
                    node.rejected.append((sketch.script, reason))
                self.report(node, f"backtracking. {reason}")
        if node.asked and not (node.proof or node.current or self.may_sketch(node)):
            node.failed = True
            self.hopeless.add((node.goal.pretty, len(node.path)))
            self.report(node, "not proved")

    def may_sketch(self, node: Node) -> bool:
        shallow = self.search.depth + len(node.path) < self.search.settings.max_depth
        return (
            shallow and node.tries < self.limits.sketches and bool(self.limits.endpoint("sketcher"))
        )

    async def directly(self, node: Node) -> None:
        """Several conversations at once. The first proof ends them all."""
        if not (endpoint := self.limits.endpoint("prover")):
            return
        task = await task_for(node, (node.parent and node.parent.lemmas) or ())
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
        if node.lemmas is None:
            node.lemmas = await self.retrieve(node)
        node.tries += 1
        sketch = await self.ask_for_sketch(node, await task_for(node, node.lemmas))
        if sketch and not node.proof:
            node.sketches.append(sketch)
            node.current = sketch
            await self.checker.fill_cheaply(sketch)

    async def ask_for_sketch(self, node: Node, task: Task) -> Sketch | None:
        rejected = node.rejected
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
            task = await task_for(node)
            openings = [prompts.queries(task), prompts.queries(task.shortened())]
            queries = read_queries(await self.ask("queries", openings, []) or "")
        try:
            return await self.retriever.lemmas(node.goal, node.statement, queries)
        except WilfError as error:
            self.report(node, f"going on without lemmas. {error}")
            return ()

    async def take(self, node: Node, reply: str, name: str) -> Try:
        """A reply that brings Lean down costs that try, and not those that ran beside it."""
        with suppress(WilfError):
            return await self.checker.take(node, reply, name)
        try:
            async with self.after_crash:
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

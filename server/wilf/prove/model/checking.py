"""The Lean side of a model search: from a reply to a proof, a checked sketch, or Lean's errors."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

from wilf.lean.goal import Problem, Verdict
from wilf.lean.inline import uses_tactics
from wilf.lean.layout import clean
from wilf.lean.saved import BaseGoal
from wilf.lean.text import Edit, Span, apply_edits
from wilf.lean.worker import LeanCrashed
from wilf.llm.markdown import code_blocks
from wilf.llm.reading import Unreadable, failing_steps, read_proof, statement_of
from wilf.prove.model.tree import Node, Proof, Sketch
from wilf.prove.outcome import CHEAP
from wilf.prove.search import Search

MAX_HOLES = 24
_MAX_BLOCKS = 3
_SALVAGE_ROUNDS = 8


@dataclass(frozen=True)
class Try:
    """What became of one reply. If it proved the goal, the node has the proof."""

    script: str
    problems: tuple[Problem, ...] = ()
    sketch: Sketch | None = None
    """The script, or as much of it as checks."""


class Checker:
    def __init__(self, search: Search, report: Callable[[Node, str], None]) -> None:
        self._search = replace(search, progress=None)
        self._seconds = search.settings.check_timeout
        self._report = report
        self._proofs: dict[str, list[Proof]] = {}
        """By target: another sketch has other hypotheses, so Lean says whether one still fits."""
        self._resisted: dict[str, bool] = {}
        """Goals on which the cheap proposers failed, and whether they refuted it."""
        self._cheap_turn = asyncio.Lock()

    async def take(self, node: Node, reply: str, name: str) -> Try:
        """Tries the reply's last blocks of code. The last readable one speaks for the reply."""
        blocks = code_blocks(reply)[:_MAX_BLOCKS]
        failures: list[tuple[str, Verdict]] = []
        complaints = []
        for code in blocks:
            try:
                script = _exposing(node, clean(await read_proof(node.goal, code, name)))
            except Unreadable as error:
                complaints.append(str(error))
                continue
            verdict = await self._attempt(node, script)
            if verdict.proved:
                verdict = await self.close(node, Proof(script, uses_tactics(script)))
            if node.proof:
                return Try(script)
            failures.append((script, verdict))
        if not failures:
            complaint = complaints[0] if complaints else "The reply holds no Lean code."
            return Try(blocks[0] if blocks else "", (Problem("syntax", complaint),))
        script, verdict = failures[0]
        return Try(script, verdict.problems, await self._salvage(node, script, verdict))

    async def close(self, node: Node, proof: Proof) -> Verdict:
        """Gives the node this proof, if the gate accepts it."""
        verdict = await node.goal.gate(proof.script, self._seconds, library=proof.library)
        if verdict.proved and not node.proof:
            node.verdict = verdict
            self._record(node, proof)
        return verdict

    async def sketch(
        self, node: Node, script: str, verdict: Verdict, library: bool = False
    ) -> Sketch | None:
        if not 0 < len(verdict.holes) <= MAX_HOLES:
            return None
        holes = []
        for number, hole in enumerate(verdict.holes, 1):
            goal = cast(BaseGoal, hole.goal)
            holes.append((hole, Node(goal, await statement_of(goal), node, (*node.path, number))))
        return Sketch(script, library, holes)

    async def fill_cheaply(self, sketch: Sketch) -> None:
        """Known proofs and the cheap proposers, hole by hole, until the sketch has a flaw.

        A hole that restates the goal goes first: a mere `intro` may be all that a tactic lacked.
        """
        for node in sorted(sketch.open, key=lambda node: not node.restates):
            if node.parent and node.goal.pretty == node.parent.goal.pretty:
                return
            # One at a time: their budgets are in seconds, and a twin can then reuse the result.
            async with self._cheap_turn:
                if not await self.reuse(node):
                    await self._solve(node)
            if not node.proof and (node.false or node.restates):
                return

    async def reuse(self, node: Node) -> bool:
        for proof in self._proofs.get(node.statement.target, [])[-3:]:
            if not node.proof:
                await self.close(node, proof)
        return node.proof is not None

    async def _attempt(self, node: Node, script: str) -> Verdict:
        # A model may write the replay tactics in a file that does not import them yet.
        return await node.goal.attempt(script, self._seconds, library=uses_tactics(script))

    async def _solve(self, node: Node) -> None:
        if node.goal.pretty not in self._resisted:
            self._report(node, "trying without a model")
            try:
                outcome = await self._search.solve(node.goal, CHEAP)
            except LeanCrashed:  # a model's step may be too much for a tactic, or for another reply
                return
            if outcome.closed:
                return self._record(node, Proof(outcome.script or "", outcome.library))
            self._resisted[node.goal.pretty] = outcome.status == "refuted"
        node.false = self._resisted[node.goal.pretty]
        if node.false:
            self._report(node, "false")

    def _record(self, node: Node, proof: Proof) -> None:
        node.proof = proof
        known = self._proofs.setdefault(node.statement.target, [])
        if proof not in known:
            known.append(proof)
        self._report(node, "proved")

    async def _salvage(self, node: Node, script: str, verdict: Verdict) -> Sketch | None:
        """Turns failing steps into holes until the rest checks."""
        for _ in range(_SALVAGE_ROUNDS):
            if verdict.accepted:
                break
            smaller = clean(await _without_failures(node.goal, script, verdict.problems))
            if smaller in ("", "sorry", script):
                return None
            script, verdict = smaller, await self._attempt(node, smaller)
        if verdict.proved:  # the only fault was a step too many
            await self.close(node, Proof(script, uses_tactics(script)))
        return await self.sketch(node, script, verdict, uses_tactics(script))


def _exposing(node: Node, script: str) -> str:
    """The model saw names for hypotheses that have none here."""
    used = set(re.findall(r"[\w']+", script)) & set(node.statement.exposed)
    return f"expose_names\n{script}" if used else script


async def _without_failures(goal: BaseGoal, script: str, problems: Sequence[Problem]) -> str:
    edits: list[Edit] = []
    for problem in problems:
        if problem.span is None:
            continue
        if problem.span == (0, len(script)) and problem.message.startswith("unsolved goals"):
            if len(problems) == 1:
                return script + "\nsorry" * problem.message.count("⊢")
        elif span := problem.block or await failing_steps(goal, script, problem.span.start):
            edits.append(Edit(span, "" if script[slice(*span)] == "sorry" else "sorry"))
    edits.sort(key=lambda edit: (edit.span.start, -edit.span.end))
    outermost, reached = [], Span(0, 0)
    for edit in edits:
        if edit.span.start >= reached.end:
            outermost.append(edit)
            reached = edit.span
    return apply_edits(script, outermost)

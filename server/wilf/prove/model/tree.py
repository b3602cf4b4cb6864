"""The goals and sketches of one search. At any moment it can be read off as a proof."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from wilf.lean.goal import Subgoal, Verdict
from wilf.lean.layout import fill
from wilf.lean.saved import BaseGoal
from wilf.llm.reading import Statement


@dataclass(frozen=True)
class Proof:
    script: str
    library: bool = False
    closed: int = 0
    """How many holes of sketches it fills."""
    left: int = 0


@dataclass(eq=False)
class Node:
    goal: BaseGoal
    statement: Statement
    parent: Node | None = None
    path: tuple[int, ...] = ()
    """Which hole it is, at each level below the root."""
    proof: Proof | None = None
    verdict: Verdict | None = None
    """The gate's, on a model's `proof`."""
    false: bool = False
    sketches: list[Sketch] = field(default_factory=list)
    """All that checked, for the best partial proof."""
    current: Sketch | None = None
    """The one whose holes are being worked on."""
    asked: bool = False
    """It has had its direct proofs."""
    lemmas: tuple[str, ...] | None = None
    """Retrieved before its first sketch."""
    tries: int = 0
    """How often the sketcher was asked."""
    rejected: list[tuple[str, str]] = field(default_factory=list)
    """The sketcher's scripts that led nowhere, each with the reason."""
    failed: bool = False
    state: str = "waiting"
    """For the user."""

    @property
    def rank(self) -> tuple[int, bool]:
        """Breadth first: by depth, and at one depth all direct proofs before any sketch."""
        return len(self.path), self.asked

    def frontier(self) -> Iterator[Node]:
        """The goals, this one or those below it, that wait for a model."""
        if self.proof or self.failed:
            return
        if not self.current:
            yield self
            return
        for hole in self.current.open:
            yield from hole.frontier()

    def lineage(self) -> Iterator[Node]:
        yield self
        if self.parent:
            yield from self.parent.lineage()

    @property
    def restates(self) -> bool:
        """It only says again what one of the goals above it says."""
        above = [node.statement for node in self.lineage() if node is not self]
        return any(self.statement.fingerprint in (it.fingerprint, it.echo) for it in above)

    def best(self) -> Proof | None:
        """The proof, or else the partial proof that has got furthest."""
        if self.proof:
            return self.proof
        sketch = self.best_sketch()
        return sketch.assemble() if sketch else None

    def best_sketch(self) -> Sketch | None:
        def progress(sketch: Sketch) -> tuple[int, int]:
            proof = sketch.assemble()
            return proof.closed, -proof.left

        return max((it for it in self.sketches if not it.flaw), key=progress, default=None)


@dataclass(eq=False)
class Sketch:
    """A script that Lean accepts but for its holes."""

    script: str
    library: bool
    holes: list[tuple[Subgoal, Node]]

    @property
    def open(self) -> list[Node]:
        return [node for _, node in self.holes if not node.proof]

    @property
    def flaw(self) -> str | None:
        """Why filling its holes is hopeless or no progress, if it is."""
        for node in self.open:
            if node.false:
                return f"The step `{node.statement.target}` is false."
            if node.restates:
                return f"The step `{node.statement.target}` only restates the theorem."
        return None

    def assemble(self) -> Proof:
        parts = [(hole, proof) for hole, node in self.holes if (proof := node.best())]
        return Proof(
            fill(self.script, [(hole, proof.script) for hole, proof in parts]),
            self.library or any(proof.library for _, proof in parts),
            sum(proof.closed + (not proof.left) for _, proof in parts),
            len(self.holes) - len(parts) + sum(proof.left for _, proof in parts),
        )

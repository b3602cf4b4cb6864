"""The small interface through which the pipeline sees Lean."""

from dataclasses import dataclass
from typing import Any, Literal, Protocol

from wilf.lean.text import Edit, Span

Slot = Literal["block", "step", "focus", "operand", "term", "argument"]
"""Where a hole stands: as a whole tactic block, as one step of a block, as a step with other goals
waiting, as the operand of a combinator such as `<;>`, as a term, or as a function's argument."""

ProblemKind = Literal["syntax", "forbidden", "error", "trust", "statement", "timeout"]


@dataclass(frozen=True)
class Problem:
    """Why a script was not accepted."""

    kind: ProblemKind
    message: str
    span: Span | None = None
    """Where, in the script."""
    block: Span | None = None
    """What `sorry` could replace: the tactics of the innermost `by`, `·` or `case` block around
    `span`, or else the step of a WZ plan there."""


@dataclass(frozen=True)
class Subgoal:
    """A `sorry` of a sketch."""

    span: Span
    slot: Slot
    goal: "Goal"
    anchor: int = 0
    """The start of the step or alternative around it, from which new lines are indented."""


@dataclass(frozen=True)
class Verdict:
    accepted: bool
    """Lean ran the script to its end, and it closes the goal but for `holes`."""
    problems: tuple[Problem, ...] = ()
    holes: tuple[Subgoal, ...] = ()
    depends_on: tuple[str, ...] = ()
    """The user's own unproved lemmas and axioms that the script leans on."""
    edits: tuple[Edit, ...] = ()
    """The exact change to the file that was checked. Only the gate of a file's hole gives it."""

    @property
    def proved(self) -> bool:
        return self.accepted and not self.holes


class Goal(Protocol):
    """One hole. A script is a tactic block, indented from column 0, and may hold `sorry`.

    `library` says that the script needs `import Wilf`. A script that fails or runs out of time
    gives a verdict; `WilfError` means that Lean itself failed.
    """

    @property
    def pretty(self) -> str:
        """The goal and its context, as the InfoView shows them."""

    async def reify(self) -> list[Any]:
        """`Wilf.Reify.goal` of each state: a hole after `<;>` has several."""

    async def attempt(
        self, script: str, seconds: float, *, library: bool = False, quiet: bool = False
    ) -> Verdict:
        """Runs the script on the saved states. `quiet` skips the wording of Lean's errors."""

    async def gate(self, script: str, seconds: float, *, library: bool = False) -> Verdict:
        """The last word. For the hole of a sketch this is `attempt`: its root is gated later."""

    async def refute(
        self, script: str, seconds: float, *, state: int = 0, library: bool = False
    ) -> Verdict:
        """Has the kernel check the script as a proof of `¬ ∀ context, goal`."""

    async def search_library(self, seconds: float) -> str | None:
        """The tactic that `exact?` suggests, if any. It has yet to be checked."""

    async def induction_variables(self) -> list[str]:
        """Accessible variables of the goal whose type is recursive."""

    async def definitions(self) -> list[str]:
        """The file's own definitions that the goal mentions."""

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        """Any other request that `Wilf.Check.serve` answers about this goal."""

"""What the pipeline reports."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from wilf.lean.goal import Problem
from wilf.lean.text import Edit
from wilf.wz.results import Counterexample

Status = Literal["proved", "conditional", "refuted", "partial", "open", "error"]

WZ = ("refute", "wz")
CHEAP = (*WZ, "tactics")
ALL = (*CHEAP, "model")


@dataclass(frozen=True)
class Progress:
    method: str
    message: str
    depth: int = 0
    tree: tuple[str, ...] = ()
    """Of a model's search: a line for each subgoal, drawn as a tree, and one for the tokens."""
    hole: int | None = None
    """Where it starts in the text, when all of a file's are tried."""


OnProgress = Callable[[Progress], None]


@dataclass(frozen=True)
class Outcome:
    status: Status
    method: str = ""
    seconds: float = 0.0
    checked_by: tuple[str, ...] = ()
    script: str | None = None
    """Tactics, from column 0. If the goal is refuted, they prove its negation."""
    library: bool = False
    """The script needs `import Wilf`."""
    edits: tuple[Edit, ...] = ()
    """The checked change to the hole's text."""
    reason: str | None = None
    """Why there is no proof, or a note on one."""
    counterexample: Counterexample | None = None
    depends_on: tuple[str, ...] = ()
    explanation: tuple[tuple[str, str], ...] = ()
    open_goals: tuple[str, ...] = ()
    """What a partial proof leaves as `sorry`."""
    problems: tuple[Problem, ...] = ()
    """What Lean said of a script that it did not accept."""
    unconfirmed: str | None = None
    """Why Kimina, though it is set, has not checked the script. `reason` says so too."""
    tokens: int = 0
    """What models spent."""
    tree: tuple[str, ...] = ()
    """The last `Progress.tree`."""
    fault: bool = False
    """A model's server or Lean failed on the way, so the same search may yet do better."""

    @property
    def closed(self) -> bool:
        return self.status in ("proved", "conditional")

    def record(self, name: str) -> dict[str, Any]:
        """The result in its stored form."""
        found = self.counterexample
        optional = {
            "reason": self.reason,
            "counterexample": found
            and {"values": found.values, "lhs": found.lhs, "rhs": found.rhs}
            | ({"holds_if": found.holds_if} if found.holds_if else {}),
            "depends_on": list(self.depends_on),
            "open_goals": list(self.open_goals),
            "explanation": [list(pair) for pair in self.explanation],
            "proof": self.script,
            "tokens": self.tokens,
            "fault": self.fault,
        }
        return {
            "name": name,
            "status": self.status,
            "method": self.method or None,
            "seconds": round(self.seconds, 3),
            "checked_by": list(self.checked_by),
        } | {key: value for key, value in optional.items() if value}

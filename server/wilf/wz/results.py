"""What the identity engine hands to the pipeline. None of it is trusted before the gate."""

from dataclasses import dataclass
from typing import ClassVar, Literal


class OutOfReach(Exception):
    """The goal is outside the method; the message says why, in a mathematician's words."""


class Oversized(OutOfReach):
    """The goal itself holds a number or an exponent past the limits, such as `(10 ^ 9)!`."""


@dataclass(frozen=True)
class Plan:
    """A candidate proof of an identity."""

    script: str
    """Tactics, one step a line, indented from column 0. They need `import Wilf`."""
    explanation: tuple[tuple[str, str], ...]
    """Labelled plain-text mathematics, such as `("Recurrence", "S(n + 1) = 2 S(n)")`."""


@dataclass(frozen=True)
class Counterexample:
    """Values at which the hypotheses hold and the goal fails."""

    values: dict[str, str]
    lhs: str | None
    rhs: str | None
    script: str
    """Tactics that prove `¬ ∀ xs, goal`, where `xs` is the hole's whole context in order, without
    auxiliary declarations and with `let` values substituted. They need `import Wilf`."""
    holds_if: str | None = None
    """A Lean proposition, such as `1 ≤ n`, under which no counterexample was found."""


@dataclass(frozen=True)
class Answer:
    """A guess at what a sum is. It is an answer only once its statement is proved."""

    kind: Literal["closed form", "recurrence"]
    equation: str
    """Lean text: a closed form, or a recurrence for `name`. `FIELD` stands for the type."""
    condition: str | None = None
    name: str = ""
    variable: str = ""

    FIELD: ClassVar[str] = "\0"

    def statement(self, term: str, field: str) -> str:
        """The proposition, for the user's text of the sum, cast from its own type to `field`."""
        total, equation = f"(({term} :) : {field})", self.equation.replace(self.FIELD, field)
        given = f"{self.condition} → " if self.condition else ""
        if self.kind == "closed form":
            return f"{given}{total} = {equation}"
        return f"let {self.name} ({self.variable} : Nat) := {total}; {given}{equation}"

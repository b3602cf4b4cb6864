"""What the identity engine hands to the pipeline. Nothing here is trusted until the gate checks it."""

from dataclasses import dataclass


class OutOfReach(Exception):
    """The goal is outside the method; the message says why, in a mathematician's words."""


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

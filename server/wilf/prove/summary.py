"""An outcome in a few words, for a hover, a notification or a Lean message."""

import re

from wilf.prove.outcome import Outcome

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# A numeral that starts a product, unless `2n!` would come of it.
_COEFFICIENT = re.compile(r"((?:^|[(=+-]) ?\d+) \* (?=[a-zA-Z(])(?!\w+ !)")


def plan_rows(outcome: Outcome) -> list[tuple[str, str]]:
    """The engine's formulas as a mathematician writes them: `2n + k!²` for `2 * n + k ! ^ 2`."""

    def typeset(formula: str) -> str:
        formula = _COEFFICIENT.sub(r"\1", formula).replace(" * ", " · ").replace(" !", "!")
        return re.sub(r" \^ (\d+)\b", lambda power: power[1].translate(_SUPERSCRIPTS), formula)

    return [(label, typeset(formula)) for label, formula in outcome.explanation]


def counterexample_rows(outcome: Outcome) -> list[tuple[str, str]]:
    if (found := outcome.counterexample) is None:
        return []
    values = ", ".join(f"{name} = {value}" for name, value in found.values.items())
    rows = [("At", values), ("Left side", found.lhs), ("Right side", found.rhs)]
    return [(label, text) for label, text in rows if text]


def failure(outcome: Outcome) -> str:
    """Why there is nothing to insert."""
    if outcome.status != "refuted":
        verb = "Could not try this goal" if outcome.status == "error" else "No proof found"
        return f"{verb}. {outcome.reason or ''}".strip()
    facts = [f"{label.lower()} {text}" for label, text in counterexample_rows(outcome)]
    return f"This goal is false: {', '.join(facts)}." if facts else "This goal is false."


def caveat(outcome: Outcome) -> str | None:
    """What a user should know of a proof that is not the whole story."""
    lack = None
    if outcome.status == "partial":
        lack = f"Steps left as `sorry`: {len(outcome.open_goals)}."
    elif outcome.depends_on:
        names = ", ".join(f"`{name}`" for name in outcome.depends_on)
        lack = f"It relies on what is not proved yet: {names}."
    return " ".join(filter(None, [lack, outcome.unconfirmed])) or None

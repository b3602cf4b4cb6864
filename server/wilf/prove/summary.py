"""An outcome in a few words, for a hover, a notification or a Lean message."""

from wilf.prove.outcome import Outcome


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
    if outcome.status == "partial":
        return f"Steps left as `sorry`: {len(outcome.open_goals)}."
    if outcome.depends_on:
        names = ", ".join(f"`{name}`" for name in outcome.depends_on)
        return f"It relies on what is not proved yet: {names}."
    return None

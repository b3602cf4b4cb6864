"""Kimina's part in the pipeline. It can turn a proof away, and never admit one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wilf.errors import WilfError
from wilf.lean.holes import Hole
from wilf.lean.pool import Pool
from wilf.lean.saved import BaseGoal
from wilf.lean.standalone import after_imports, standalone_text, without_searches
from wilf.lean.text import LeanText, apply_edits, shift
from wilf.prove.outcome import Outcome
from wilf.settings import Settings

_STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
# The copy of the library takes a minute of CPU time, on a server that may be ten times as busy.
_LIBRARY_SECONDS = 600


async def spread(
    pool: Pool, settings: Settings, hole: Hole, goal: BaseGoal, methods: Sequence[str]
) -> BaseGoal:
    """The hole's goal, at which a model's candidates go to Kimina first, if it is set."""
    if not (settings.kimina.url and settings.llm.configured and "model" in methods):
        return goal
    from wilf.lean.screened import screened  # loads httpx

    return await screened(pool, settings, hole, goal)


def locally_only(outcome: Outcome, cause: str) -> Outcome:
    note = f"Checked locally only: {cause}"
    return replace(outcome, unconfirmed=note, reason=" ".join(filter(None, [outcome.reason, note])))


async def confirm(pool: Pool, settings: Settings, hole: Hole, outcome: Outcome) -> Outcome:
    """Has Kimina check what the gate accepted."""
    if not (settings.kimina.url and outcome.edits):
        return outcome
    from wilf.lean import kimina  # loads httpx

    edited = replace(hole.source, text=apply_edits(hole.source.text, outcome.edits))
    start, end = (shift(offset, outcome.edits) for offset in hole.command)
    edited = await without_searches(pool, edited, start)
    declaration = LeanText(edited.text[start:end]).text
    complete = hole.signature is not None and outcome.status == "proved"
    if named := complete and hole.name != "example":
        declaration += f"\n#print axioms {hole.name}"
    imports, above = await after_imports(pool, edited, start)
    seconds = settings.file_timeout
    if "Wilf" in imports:  # a stock server has only Mathlib
        text = "".join(f"import {name}\n" for name in imports) + above + declaration
        alone = replace(edited, text=await standalone_text(pool, replace(edited, text=text)))
        imports, above = await after_imports(pool, alone, len(alone.text) - len(declaration))
        seconds += _LIBRARY_SECONDS
    try:
        answer = await kimina.check(settings.kimina, imports, above, declaration, seconds)
    except WilfError as error:
        return _blocked(outcome, f"The proof checks here, but {error}")

    if answer.obstacle:
        lack = "Kimina lacks this file's imports, or has other versions of them"
        return locally_only(outcome, f"{lack} ({_headline(answer.obstacle)}).")
    known = Counter(_headline(error.message) for error in hole.original.errors)
    errors = Counter(_headline(it.data) for it in answer.remarks if it.is_error) - known
    objection = next(iter(errors), None)
    if objection is None and not answer.finished:
        objection = "it did not reach the end of the proof"
    if objection is None and complete:
        objection = _distrust([remark.data.strip() for remark in answer.remarks], named)
    if objection is not None:
        return _blocked(outcome, f"The proof checks here, but Kimina disagrees: {objection}")
    return replace(outcome, checked_by=(*outcome.checked_by, "kimina"))


def _distrust(said: Sequence[str], named: bool) -> str | None:
    if any(message.startswith("declaration uses") for message in said):
        return "the proof uses `sorry`"
    if not named or any(message.endswith("does not depend on any axioms") for message in said):
        return None
    for message in said:
        if listed := re.search(r"depends on axioms: \[(.*)\]$", message, re.DOTALL):
            extra = {name.strip() for name in listed[1].split(",")} - _STANDARD_AXIOMS
            return f"the proof depends on {', '.join(sorted(extra))}" if extra else None
    return "it did not list the proof's axioms"


def _headline(message: str) -> str:
    return message.partition("\n")[0][:300]


def _blocked(outcome: Outcome, reason: str) -> Outcome:
    return replace(outcome, status="error", edits=(), reason=reason)

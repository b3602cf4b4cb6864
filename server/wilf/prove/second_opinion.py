"""Has Kimina check what the gate accepted. It can block an insertion, and never allow one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wilf.errors import WilfError
from wilf.lean.holes import Hole
from wilf.lean.pool import Pool
from wilf.lean.standalone import after_imports, standalone_text
from wilf.lean.text import LeanText, apply_edits, shift
from wilf.prove.outcome import Outcome
from wilf.settings import Settings

_STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}
# The copy of the library takes a minute of CPU time, on a server that may be ten times as busy.
_LIBRARY_SECONDS = 600


async def confirm(pool: Pool, settings: Settings, hole: Hole, outcome: Outcome) -> Outcome:
    if not (settings.kimina.url and outcome.edits):
        return outcome
    from wilf.lean import kimina  # loads httpx

    edited = replace(hole.source, text=apply_edits(hole.source.text, outcome.edits))
    start, end = (shift(offset, outcome.edits) for offset in hole.command)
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
        note = (
            "Checked locally only: Kimina lacks this file's imports, or has other versions of them "
            f"({_headline(answer.obstacle)})."
        )
        return replace(outcome, reason=" ".join(filter(None, [outcome.reason, note])))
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

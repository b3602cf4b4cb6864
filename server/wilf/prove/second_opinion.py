"""Has Kimina check what the gate accepted. It can block an insertion, and never allow one."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from uuid import uuid4

from wilf.errors import WilfError
from wilf.lean.holes import Hole
from wilf.lean.pool import Pool, Source
from wilf.lean.standalone import standalone_text
from wilf.lean.text import LeanText, Span
from wilf.prove.outcome import Outcome
from wilf.settings import Settings

# Kimina never reports an import that it lacks: it goes on with nothing imported, where this fails.
_PROBE = "example : 1 + 1 = 2 := rfl"
_STANDARD_AXIOMS = {"propext", "Classical.choice", "Quot.sound"}


async def confirm(
    pool: Pool, settings: Settings, hole: Hole, edited: Source, command: Span, outcome: Outcome
) -> Outcome:
    if not settings.kimina.url:
        return outcome
    from wilf.lean import kimina  # loads httpx

    header, text = await pool.header(edited), LeanText(edited.text)
    above = LeanText(edited.text[text.to_offset(header.stop or 0) : command.start]).text
    declaration = LeanText(edited.text[command.start : command.end]).text
    complete = hole.signature is not None and outcome.status == "proved"
    named = complete and hole.name != "example"
    # Marks say which messages are about the declaration, and that Lean got to its end.
    start, end = uuid4().hex, uuid4().hex
    axioms = f"#print axioms {hole.name}" if named else ""
    body = f'{_PROBE}\n{above}\n#print "{start}"\n{declaration}\n{axioms}\n#print "{end}"\n'
    imports, body = await _without_library(pool, edited, header.imports, body)
    try:
        remarks = await kimina.run(settings.kimina, imports, body, settings.file_timeout)
    except WilfError as error:
        return _blocked(outcome, f"The proof checks here, but {error}")

    said = [remark.data.strip() for remark in remarks]
    first = said.index(start) if start in said else len(said)
    if unusable := [remark.data for remark in remarks[:first] if remark.severity == "error"]:
        note = (
            "Checked locally only: Kimina lacks this file's imports, or has other versions of them "
            f"({_headline(unusable[0])})."
        )
        return replace(outcome, reason=" ".join(filter(None, [outcome.reason, note])))
    known = Counter(_headline(error.message) for error in hole.original.errors)
    errors = Counter(_headline(it.data) for it in remarks[first:] if it.severity == "error") - known
    objection = next(iter(errors), None)
    if objection is None and end not in said[first:]:
        objection = "it did not reach the end of the proof"
    if objection is None and complete:
        objection = _distrust(said[first:], named)
    if objection is not None:
        return _blocked(outcome, f"The proof checks here, but Kimina disagrees: {objection}")
    return replace(outcome, checked_by=(*outcome.checked_by, "kimina"))


async def _without_library(
    pool: Pool, source: Source, imports: Sequence[str], body: str
) -> tuple[Sequence[str], str]:
    """The imports and body of the standalone form, since a stock server has only Mathlib."""
    if "Wilf" not in imports:
        return imports, body
    plain = replace(source, text="".join(f"import {name}\n" for name in imports) + body)
    alone = replace(source, text=await standalone_text(pool, plain))
    header = await pool.header(alone)
    return header.imports, alone.text[LeanText(alone.text).to_offset(header.stop or 0) :]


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

"""`formalize`: proposes a theorem for the comment under the cursor."""

import re
from collections import Counter
from dataclasses import replace

from wilf.errors import WilfError
from wilf.lean.holes import read_commands
from wilf.lean.pool import Source
from wilf.lean.text import Edit, Span, apply_edits, line_end
from wilf.lsp.job import Action, Job, Place

# A comment at the margin: a run of line comments, or a block. A docstring counts only while a blank
# line follows it. This picks the place; Lean then decides whether a theorem can stand there.
_COMMENT = re.compile(
    r"^\ufeff?(?P<lines>--[^\r\n]*(?:\r?\n--[^\r\n]*)*)"
    r"|^\ufeff?/-(?P<kind>[-!]?)(?P<block>(?:(?!-/).)*)-/[ \t]*(?=\r?$)",
    re.MULTILINE | re.DOTALL,
)
_BLANK_LINE = re.compile(r"\s*\Z|\r?\n[ \t]*\r?\n")


def _comment_at(text: str, offset: int) -> tuple[Span, str] | None:
    for found in _COMMENT.finditer(text):
        if found.end() >= offset:
            documents = found["kind"] == "-" and not _BLANK_LINE.match(text, found.end())
            claim = found["block"] or re.sub(r"(?m)^--+ ?", "", found["lines"] or "")
            usable = found.start() <= offset and not documents and claim.strip()
            return (Span(*found.span()), claim) if usable else None
    return None


def _title(place: Place) -> str | None:
    offered = place.invoked and _comment_at(place.document.text, place.start)
    return "formalize this comment as a theorem" if offered else None


async def _run(job: Job) -> None:
    from wilf.prove.formalize import MARK, formalize, fresh_name

    source = job.document.snapshot().source
    if not (comment := _comment_at(source.text, job.selection.start)):
        raise WilfError("Put the cursor in a comment that starts at the margin.")
    span, claim = comment
    proposal = await formalize(
        job.editor.prover,
        job.editor.settings_for(job.document),
        claim,
        replace(source, text=source.text[: span.start]),
        fresh_name(source.text),
        job.report,
    )
    if proposal.status != "proposed":
        raise WilfError(f"Nothing was inserted. {proposal.reason}\n{proposal.theorem or ''}")
    if not await job.editor.ask(f"{proposal.reason}\n{proposal.theorem}", "Insert"):
        return
    while True:
        snapshot = job.document.snapshot()
        text = snapshot.source.text
        now = _comment_at(text, job.selection.start)
        if not now or now[1] != claim:
            raise WilfError("The comment changed, so nothing was inserted.")
        at = now[0].end
        addition = f"\n{MARK}\n{proposal.theorem}".replace("\n", line_end(text, at))
        edit = Edit(Span(at, at), addition)
        await _require_harmless(job, snapshot.source, edit)
        if await job.apply(snapshot, [edit]):
            return


async def _require_harmless(job: Job, source: Source, edit: Edit) -> None:
    old = await read_commands(job.editor.pool, source)
    new = await read_commands(
        job.editor.pool, replace(source, text=apply_edits(source.text, [edit]))
    )
    known, found = (Counter(e.message for c in text for e in c.errors) for text in (old, new))
    errors = found - known
    before, after = ({s for c in text for s in c.statements} for text in (old, new))
    if errors or not before < after:
        cause = next(iter(errors), "it would change what the file says")
        raise WilfError(f"The theorem cannot go here: {cause}")


ACTIONS = [Action("formalize", _title, _run)]

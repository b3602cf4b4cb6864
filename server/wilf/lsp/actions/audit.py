"""`audit equivalence`: does the theorem at the cursor say the same as a reference?"""

from dataclasses import replace
from typing import TYPE_CHECKING

from lsprotocol import types

from wilf.errors import WilfError
from wilf.lean.pool import Source
from wilf.lsp import wording
from wilf.lsp.job import Action, Job, Place

if TYPE_CHECKING:
    from wilf.audit.auditor import Auditor, Declaration, Side
    from wilf.audit.report import Report

_CHOICES_AT_ONCE = 4
_MORE = "More…"
_HEADLINES = {
    "equivalent": "{candidate} says the same as {reference}.",
    "stronger": "{candidate} is at least as strong as {reference}.",
    "weaker": "{candidate} is at most as strong as {reference}.",
    "different": "{candidate} differs from {reference}.",
    "unknown": "Cannot tell whether {candidate} says the same as {reference}.",
    "error": "Cannot compare {candidate} with {reference}.",
}


async def _theorems(job: Job) -> tuple["Auditor", Source, "Declaration", list["Declaration"]]:
    """The theorem at the cursor, and the others, nearest first."""
    from wilf.audit.auditor import Auditor

    source = job.document.snapshot().source
    line = source.text.count("\n", 0, job.selection.start)
    settings = job.editor.settings_for(job.document)
    auditor = Auditor(job.editor.pool, settings.audit_timeout)
    job.report("Reading the file")
    found = await auditor.declarations(source)
    here = next((each for each in found if each.first_line <= line <= each.last_line), None)
    if here is None:
        raise WilfError("Put the cursor on a theorem to audit it.")
    others = sorted(set(found) - {here}, key=lambda each: (abs(each.first_line - line), each))
    return auditor, source, here, others


async def _choose(job: Job, candidate: str, names: list[str]) -> str | None:
    while True:
        offered = names if len(names) <= _CHOICES_AT_ONCE else [*names[:_CHOICES_AT_ONCE], _MORE]
        choice = await job.editor.server.window_show_message_request_async(
            types.ShowMessageRequestParams(
                types.MessageType.Info,
                wording.without_links(f"Wilf: which declaration is the reference for {candidate}?"),
                [types.MessageActionItem(name) for name in offered],
            )
        )
        if choice is None or choice.title != _MORE:
            return choice.title if choice else None
        names = names[_CHOICES_AT_ONCE:] + names[:_CHOICES_AT_ONCE]


async def _compare(job: Job, auditor: "Auditor", reference: "Side", candidate: "Side") -> "Report":
    from wilf.audit.with_model import ModelAuditor

    report = await auditor.compare(reference, candidate)
    settings = job.editor.settings_for(job.document)
    possible = report.verdict == "unknown" and settings.llm.endpoint("prover")
    if possible and await job.editor.ask("The search cannot tell.", "Ask the model"):
        job.report("Asking the model")
        return await ModelAuditor(job.editor.pool, settings).consult(reference, candidate, report)
    return report


def _tell(job: Job, report: "Report", candidate: str, reference: str) -> None:
    headline = _HEADLINES[report.verdict].format(candidate=f"`{candidate}`", reference=reference)
    lines = [headline, *([] if report.accepted else [report.reason]), *report.steps]
    kind = types.MessageType.Info if report.accepted else types.MessageType.Warning
    job.editor.tell("\n".join(lines), kind)


async def _against_declaration(job: Job) -> None:
    from wilf.audit.auditor import Side

    auditor, source, here, others = await _theorems(job)
    if not others:
        raise WilfError(f"This file has no other theorem to compare `{here.name}` with.")
    if name := await _choose(job, here.name, [other.name for other in others]):
        job.report(f"Comparing with {name}")
        sides = Side(source, name, own=True), Side(source, here.name, own=True)
        _tell(job, await _compare(job, auditor, *sides), here.name, f"`{name}`")


async def _against_commit(job: Job) -> None:
    from wilf.audit.auditor import Side
    from wilf.audit.history import committed_text

    auditor, source, here, _ = await _theorems(job)
    if source.path is None:
        raise WilfError("This text is not a file, so it has no committed version.")
    committed = replace(source, text=await committed_text(source.path))
    job.report("Comparing with the last commit")
    sides = Side(committed, here.name, own=True), Side(source, here.name, own=True)
    _tell(job, await _compare(job, auditor, *sides), here.name, "its last committed version")


def _title(place: Place, reference: str) -> str | None:
    return f"audit equivalence: compare with {reference}" if place.invoked else None


ACTIONS = [
    Action("audit", lambda place: _title(place, "another declaration…"), _against_declaration),
    Action("auditCommit", lambda place: _title(place, "the last commit"), _against_commit),
]

"""The closed form or recurrence of the selected sum, as a new theorem above its declaration."""

from dataclasses import replace

from wilf.errors import WilfError
from wilf.lean.gate import FileGoal, check_edits, import_edit
from wilf.lean.holes import Hole, find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.text import Edit, Span, apply_edits, line_end, shift
from wilf.lsp.job import Action, Job, Place

_UNREADABLE = "Lean cannot read the selection as a term. Select the whole sum, and nothing more."


def _title(place: Place) -> str | None:
    selected = place.document.text[place.start : place.end]
    looks_right = ("∑" in selected or "sum" in selected) and ":=" not in selected
    return "find the closed form of this sum" if looks_right else None


async def _run(job: Job) -> None:
    while True:
        if job.selection.gone or job.selection.start == job.selection.end:
            raise WilfError("Select a sum, and leave it as it is until Wilf has answered.")
        snapshot = job.document.snapshot()
        edits = await _edits(job, snapshot.source, Span(job.selection.start, job.selection.end))
        await job.require_library()
        if await job.apply(snapshot, edits):
            return
        job.report("The file changed: checking again")


async def _edits(job: Job, original: Source, selection: Span) -> list[Edit]:
    from wilf.prove.closed_form import find_closed_form, setting_of

    pool, settings = job.editor.pool, job.editor.settings_for(job.document)
    term = " ".join(original.text[slice(*selection)].split())
    equation = f"({term} :) = ({term} :)"
    job.report("Reading the sum")
    imports = [edit] if (edit := await import_edit(pool, original)) else []
    if imports and (harm := await check_edits(pool, original, imports)):
        raise WilfError(f"Adding `import Wilf` {harm}")
    source = replace(original, text=apply_edits(original.text, imports))
    selection = Span(*(shift(offset, imports) for offset in selection))

    # A hole put where the sum stands sees its variables. A sum that stands in no declaration has
    # their types inferred.
    hole = await _hole(pool, source, selection, f"(have _ : {equation} := ", f"; {term})")
    at = source.text.rfind("\n", 0, hole.command.start if hole else selection.start) + 1
    above = Span(at, at)
    inferred = f"set_option autoImplicit true in example : {equation} := "
    if not (hole := hole or await _hole(pool, source, above, inferred)):
        raise WilfError(_UNREADABLE)
    with FileGoal(pool, hole) as goal:
        binders = " ".join((await setting_of(goal, settings)).binders)

    if not (hole := await _hole(pool, source, above, f"example {binders} : {equation} := ")):
        raise WilfError("The sum uses something that is known only inside its declaration.")
    with FileGoal(pool, hole) as goal:
        found = await find_closed_form(goal, term, source.text, settings, job.report)

    newline = line_end(source.text, at)
    opening = f"{found.heading}\n  ".replace("\n", newline)
    if not (hole := await _hole(pool, source, above, opening, newline * 2)):
        raise WilfError(f"The theorem does not compile here:\n{found.heading}")
    proof = await job.editor.prover.recheck(hole, found.proof)
    if proof.status != "proved":
        raise WilfError(f"The theorem cannot go here. {proof.reason}")
    text = apply_edits(hole.source.text, proof.edits)
    theorem = text[at : at + len(text) - len(source.text)]
    at -= len(source.text) - len(original.text)
    return [*imports, Edit(Span(at, at), theorem)]


async def _hole(
    pool: Pool, source: Source, span: Span, before: str, after: str = "\n"
) -> Hole | None:
    """The hole in `before sorry after`, written over the span, if Lean reaches it unhindered."""
    text = apply_edits(source.text, [Edit(span, f"{before}sorry{after}")])
    start = span.start + len(before)
    outline = await find_holes(pool, replace(source, text=text), start)
    if any(
        span.start <= error.span.start < start
        for error in outline.errors
        if error.span.end <= start
    ):
        return None
    reached = (hole for hole in outline.holes if hole.span.start == start and hole.pretty)
    return next(reached, None)


ACTIONS = [Action("closed_form", _title, _run)]

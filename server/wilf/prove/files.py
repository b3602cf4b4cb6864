"""Every hole of one Lean file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wilf.errors import WilfError
from wilf.lean.files import read_text, replace_text
from wilf.lean.holes import describe, find_holes
from wilf.lean.pool import Source
from wilf.lean.project import Project
from wilf.lean.standalone import make_standalone
from wilf.lean.text import apply_edits, line_and_column
from wilf.prove.outcome import CHEAP, OnProgress, Outcome
from wilf.prove.prover import Prover, breaks_build
from wilf.prove.result import Result

# A file without any of these has no hole, and its imports need not be loaded.
_TOKENS = ("sorry", "admit", "wz_prove", "wilf?")


@dataclass(frozen=True)
class Change:
    """What the checked proofs make of a file."""

    path: Path
    old: str
    new: str
    written: bool = False
    refusal: str | None = None
    """Why the file was not written, or not with all its proofs."""


async def prove_file(
    prover: Prover,
    path: Path,
    project: Project,
    emit: Callable[[Result], None],
    methods: Sequence[str] = CHEAP,
    progress: OnProgress | None = None,
    write: bool = False,
    partial: bool = False,
    standalone: bool = False,
) -> Change:
    """Emits a result for each hole, and one more if the file has an error that no hole reported."""
    text, outcomes = "", []
    try:
        source = Source(text := read_text(path), project, path)
        if not standalone and not any(token in text for token in _TOKENS):
            return Change(path, text, text)
        errors = (await find_holes(prover.pool, source)).errors
        async for hole, outcome in prover.prove_all(source, methods, progress):
            mended = await prover.mend(hole, outcome, CHEAP, progress)
            line, column = line_and_column(text, hole.span.start)
            emit(Result(hole.name, outcome, str(path), line, column, mended=mended))
            outcomes.append((hole, outcome))
        if errors and not any(hole.obstacle for hole, _ in outcomes):
            # Text that does not parse leaves the proof before it unfinished; name the cause.
            error = min(errors, key=lambda error: not error.syntax)
            reason = f"Lean reports an error at {describe(text, error)}"
            place = line_and_column(text, error.span.start)
            emit(Result(path.name, Outcome("error", reason=reason), str(path), *place))
    except WilfError as error:
        emit(Result(path.name, Outcome("error", reason=str(error)), str(path)))
        return Change(path, text, text)

    wanted = [pair for pair in outcomes if pair[1].closed or (partial and pair[1].edits)]
    change = Change(path, text, text)
    if not standalone and (held := sum(breaks_build(*pair) for pair in wanted)):
        where = "" if project.root else "Move the file into a Lake project. "
        offer = f"{where}Run `wilf init` to add it, or use --standalone."
        refusal = f"{path}: the project lacks Wilf's library, used by {held} of the proofs. {offer}"
        change = replace(change, refusal=refusal)
        if write:
            wanted = [pair for pair in wanted if not breaks_build(*pair)]
    try:
        new = apply_edits(text, await prover.combine(source, wanted))
        if standalone:
            new = await make_standalone(prover.pool, replace(source, text=new))
        change = replace(change, new=new)
        if write and change.new != text:
            replace_text(path, text, change.new)
            change = replace(change, written=True)
    except WilfError as error:
        change = replace(change, refusal=str(error))
    return change

"""Statements, as in benchmarks: each is made into a small file of its own."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, ConfigDict

from wilf.errors import WilfError
from wilf.lean.gate import FileGoal
from wilf.lean.holes import Hole, Outline, describe, find_holes
from wilf.lean.pool import Source
from wilf.lean.project import Project
from wilf.lean.text import Edit, Span, apply_edits
from wilf.prove.outcome import CHEAP, OnProgress, Outcome
from wilf.prove.prover import Prover
from wilf.prove.result import Result

DEFAULT_HEADER = "import Mathlib"

# A statement may stop before `:=`, after `by`, after `sorry`, or in a comment. Lean says which.
_ENDINGS = (" := by\n  sorry\n", "\n", "\n  sorry\n", "\n    := by\n  sorry\n")
_WORST_FIRST = ("error", "refuted", "open", "partial", "conditional", "proved")


class Statement(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    name: str
    formal_statement: str
    header: str | None = None


async def prove_statement(
    prover: Prover,
    statement: Statement,
    project: Project,
    methods: Sequence[str] = CHEAP,
    progress: OnProgress | None = None,
) -> Result:
    try:
        result = await _prove(prover, statement, project, methods, progress)
    except WilfError as error:
        reason = str(error)
        if project.root is None and "'Mathlib'" in reason:
            reason = "This needs Mathlib: give a Lake project that has it with --project."
        return Result(statement.name, Outcome("error", reason=reason))
    return result


async def _prove(
    prover: Prover,
    statement: Statement,
    project: Project,
    methods: Sequence[str],
    progress: OnProgress | None,
) -> Result:
    async with prover.pool.worker(Source("".join(_parts(statement)), project)):
        started = time.monotonic()
    holes = await statement_holes(prover, statement, project)
    source = holes[0].source
    outcomes = [(hole, await prover.prove(hole, methods, progress)) for hole in holes]
    hole, outcome = min(outcomes, key=lambda pair: _WORST_FIRST.index(pair[1].status))
    lean = mended = None
    if outcome.status == "refuted" and hole.signature:
        lean = await _negation(prover, hole, outcome)
    elif outcome.status == "refuted":
        outcome = replace(outcome, status="open", reason=f"A step is false:\n{hole.pretty}")
    elif outcome.status != "error" and any(each.edits for _, each in outcomes):
        edits = outcome.edits if len(holes) == 1 else await prover.combine(source, outcomes)
        lean = apply_edits(source.text, edits)
        leaned_on = dict.fromkeys(name for _, each in outcomes for name in each.depends_on)
        outcome = replace(outcome, depends_on=tuple(leaned_on))
    outcome = replace(outcome, seconds=time.monotonic() - started)
    if outcome.status == "refuted":
        mended = await prover.mend(hole, outcome, CHEAP, progress)
    return Result(statement.name, outcome, lean=lean, mended=mended)


def _parts(statement: Statement) -> tuple[str, str]:
    header = (DEFAULT_HEADER if statement.header is None else statement.header).strip()
    header = header.replace("\r\n", "\n") + "\n\n" if header else ""
    return header, statement.formal_statement.replace("\r\n", "\n").strip()


async def statement_holes(prover: Prover, statement: Statement, project: Project) -> list[Hole]:
    """The holes of the statement, given the first ending with which it compiles."""
    header, body = _parts(statement)
    likeliest = 1 if body.endswith("sorry") else 2 if body.endswith(("by", ":=")) else 0
    tried: list[tuple[str, Outline]] = []
    for ending in dict.fromkeys((_ENDINGS[likeliest], *_ENDINGS)):
        text = header + body + ending
        outline = await find_holes(prover.pool, Source(text, project))
        holes = [hole for hole in outline.holes if hole.span.start >= len(header)]
        if not holes and not outline.errors:
            raise WilfError("There is no statement here that lacks a proof.")
        if not outline.errors:
            return holes
        tried.append((text, outline))
    text, outline = min(tried, key=lambda pair: any(error.syntax for error in pair[1].errors))
    raise WilfError(f"Lean reports an error at {describe(text, outline.errors[0])}")


async def _negation(prover: Prover, hole: Hole, outcome: Outcome) -> str:
    """The file in which `NAME_false` takes the statement's place."""
    text, signature = hole.source.text, hole.signature
    assert signature
    binders, claim = text[slice(*signature.binders)], text[slice(*signature.type)]
    with FileGoal(prover.pool, hole) as goal:
        closed = await goal.closure(f"∀ {binders},\n    {claim}" if binders else claim)
    if closed is None:
        raise WilfError("The statement is false, but Lean cannot print its negation faithfully.")
    rest = f":\n    ¬ ({closed}) := by\n  sorry"
    if signature.name:
        end = signature.name.end - text[: signature.name.end].endswith("»")
        edits = [
            Edit(Span(end, end), "_false"),
            Edit(Span(signature.binders.start, hole.span.end), rest),
        ]
    else:
        edits = [Edit(Span(hole.command.start, hole.span.end), f"theorem example_false {rest}")]
    source = replace(hole.source, text=apply_edits(text, edits))
    holes = (await find_holes(prover.pool, source)).holes
    negated = next((h for h in holes if h.command.start == hole.command.start), None)
    checked = negated and await prover.recheck(negated, outcome)
    if not checked or checked.status != "proved":
        cause = checked.reason if checked else "it does not parse"
        raise WilfError(
            f"The statement is false, but its negation does not check as a file: {cause}"
        )
    return apply_edits(source.text, checked.edits)

"""`wz_prove`, `prove`, inserting a proof found in the background, and proving a whole file."""

from collections import Counter
from functools import partial

from wilf.errors import WilfError
from wilf.lean.holes import Hole, find_holes
from wilf.lsp.findings import Answer, Finding, Snapshot
from wilf.lsp.job import Action, Job, Place
from wilf.lsp.scout import locate
from wilf.prove import summary
from wilf.prove.outcome import ALL, CHEAP, WZ, Outcome, Progress


def finding_of(job: Job) -> Finding:
    if job.finding is None:
        raise WilfError("Put the cursor on a line with a `sorry`.")
    if job.finding.mark.gone:
        raise WilfError("That `sorry` is gone, so nothing was inserted.")
    return job.finding


async def hole_now(job: Job) -> tuple[Snapshot, Hole]:
    """The job's hole, wherever typing has moved it."""
    snapshot, hole = await locate(job.editor.pool, job.document, finding_of(job))
    if hole is None:
        raise WilfError("Lean sees no hole there, so nothing was inserted.")
    return snapshot, hole


async def prove_one(job: Job, methods: tuple[str, ...], *, keep_sketch: bool = False) -> None:
    finding = finding_of(job)
    answer = job.document.answer(finding)
    if not (answer and answer.outcome and _is_enough(answer.outcome, methods, keep_sketch)):
        answer = await _search(job, methods)
    outcome = answer.outcome
    assert outcome is not None
    if not outcome.edits:
        raise WilfError(summary.failure(outcome))
    if outcome.library and not finding.mark.gone:
        await job.require_library()
    while not await _insert(job, answer):
        job.report("The file changed: checking again")
        snapshot, hole = await hole_now(job)
        answer = Answer(snapshot, hole, await job.editor.prover.recheck(hole, outcome))
    if answer.outcome and (caveat := summary.caveat(answer.outcome)):
        job.editor.tell(f"Inserted. {caveat}")


async def _search(job: Job, methods: tuple[str, ...]) -> Answer:
    snapshot, hole = await hole_now(job)
    settings = job.editor.settings_for(job.document)
    outcome = await job.editor.prover.prove(
        hole, methods=methods, progress=partial(job.report, finding=job.finding), settings=settings
    )
    answer = Answer(snapshot, hole, outcome)
    # That a goal is no identity says nothing of what a hover could show.
    if methods != WZ or outcome.edits or outcome.status == "refuted":
        finding_of(job).answer = answer
    return answer


async def _insert(job: Job, answer: Answer) -> bool:
    """False when the answer is out of date."""
    edits = answer.outcome.edits if answer.outcome else ()
    adds_import = len(edits) > 1  # Which was checked against the whole file, not just the hole.
    while job.document.holds(answer, finding_of(job)):
        if not edits:
            raise WilfError(
                "The file changed and the proof no longer checks. Nothing was inserted."
            )
        if await job.apply(answer.snapshot if adds_import else job.document.snapshot(), edits):
            return True
        if adds_import:
            break
    return False


def _is_enough(outcome: Outcome, methods: tuple[str, ...], keep_sketch: bool) -> bool:
    """Whether a search with these methods could do no better than what is known."""
    if outcome.closed:
        return methods != WZ or outcome.method in WZ
    return outcome.status == "refuted" or (outcome.status == "partial" and keep_sketch)


async def prove_all(job: Job) -> None:
    document, prover = job.document, job.editor.prover
    snapshot = document.snapshot()
    findings = {found.mark.start: found for found in document.findings(0, len(document.text))}
    statuses: Counter[str] = Counter()
    proofs: list[tuple[Finding, Hole, Outcome]] = []
    settings = job.editor.settings_for(document)

    def progress(step: Progress) -> None:
        if step.tree and step.hole is not None:
            job.report(step, findings.get(step.hole))

    async for hole, outcome in prover.prove_all(snapshot.source, ALL, progress, settings):
        statuses[outcome.status] += 1
        job.report(f"{statuses.total()} tried; {hole.name}: {outcome.status}")
        if finding := findings.get(hole.span.start):
            finding.answer = Answer(snapshot, hole, outcome)
            job.editor.refresh(document)
            if outcome.closed:
                proofs.append((finding, hole, outcome))
    if any(outcome.library for _, _, outcome in proofs):
        try:
            await job.require_library()
        except WilfError as refusal:
            job.editor.tell(str(refusal))
            proofs = [proof for proof in proofs if not proof[2].library]
    while proofs:
        if not document.unchanged(snapshot):
            job.report("The file changed: checking again")
            snapshot, proofs = await _recheck_all(job, proofs)
            continue
        edits = await prover.combine(snapshot.source, [proof[1:] for proof in proofs])
        if await job.apply(snapshot, edits):
            break
    report = f"Filled {len(proofs)} of {statuses.total()} holes."
    if statuses["refuted"]:
        report += f" False as stated: {statuses['refuted']}."
    if statuses["conditional"]:
        report += f" Relying on what is not proved yet: {statuses['conditional']}."
    if note := next((outcome.unconfirmed for *_, outcome in proofs if outcome.unconfirmed), None):
        report += f" {note}"
    if len(proofs) < statuses.total():
        report += " Hover the rest."
    job.editor.tell(report if statuses else "Lean sees no `sorry` in this file.")


async def _recheck_all(
    job: Job, proofs: list[tuple[Finding, Hole, Outcome]]
) -> tuple[Snapshot, list[tuple[Finding, Hole, Outcome]]]:
    """The proofs that still check in the present text, each at its hole's new place."""
    snapshot = job.document.snapshot()
    live = {f.mark.start: (f, outcome) for f, _, outcome in proofs if not f.mark.gone}
    kept = []
    for hole in (await find_holes(job.editor.pool, snapshot.source)).holes if live else ():
        if hole.span.start in live:
            finding, earlier = live[hole.span.start]
            outcome = await job.editor.prover.recheck(hole, earlier)
            if outcome.closed:
                kept.append((finding, hole, outcome))
    return snapshot, kept


def _insert_title(place: Place) -> str | None:
    outcome = place.outcome()
    if not (outcome and outcome.edits and outcome.script):
        return None
    kind = "sketch" if outcome.status == "partial" else "proof"
    is_short = len(outcome.script) <= 40 and "\n" not in outcome.script
    return f"insert the checked {kind}: {outcome.script if is_short else outcome.method}"


def _on_a_hole(title: str, place: Place) -> str | None:
    return title if place.finding() else None


def _all_title(place: Place) -> str | None:
    document = place.document
    offered = place.finding() or (place.invoked and document.findings(0, len(document.text)))
    return "prove every sorry in this file" if offered else None


ACTIONS = [
    Action("insert", _insert_title, partial(prove_one, methods=CHEAP, keep_sketch=True)),
    Action(
        "wz_prove",
        partial(_on_a_hole, "wz_prove: prove or refute this identity"),
        partial(prove_one, methods=WZ),
    ),
    Action(
        "prove",
        partial(_on_a_hole, "prove this sorry by any method"),
        partial(prove_one, methods=ALL),
    ),
    Action("prove_all", _all_title, prove_all),
]

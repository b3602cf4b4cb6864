"""For a statement that fails only at the edge: add the missing hypothesis, and prove the result.

This changes what the theorem says, so it is an action of its own and never part of another.
"""

from wilf.errors import WilfError
from wilf.lsp.actions.prove import hole_now
from wilf.lsp.job import Action, Job, Place
from wilf.prove.outcome import WZ


def _title(place: Place) -> str | None:
    outcome = place.outcome()
    if outcome and outcome.counterexample and (condition := outcome.counterexample.holds_if):
        return f"mend the statement: assume {condition}, and prove it"
    return None


async def _mend(job: Job) -> None:
    prover = job.editor.prover
    while True:
        snapshot, hole = await hole_now(job)
        settings = job.editor.settings_for(job.document)
        refuted = await prover.prove(hole, methods=WZ, progress=job.report, settings=settings)
        job.report("Proving the mended statement")
        mended = await prover.mend(hole, refuted, progress=job.report)
        if mended is None:
            raise WilfError("No mended statement could be proved, so nothing was changed.")
        if mended.outcome.library:
            await job.require_library()
        if await job.apply(snapshot, mended.edits):
            job.editor.tell(f"The statement now assumes {mended.condition}.")
            return


ACTIONS = [Action("mend", _title, _mend)]

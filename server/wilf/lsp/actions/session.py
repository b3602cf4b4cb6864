"""Actions that stand in for a terminal or a button: `wilf init`, and cancelling."""

import asyncio

from wilf.lean.install import init_project, library_state
from wilf.lsp.job import Action, Job, Place


def _init_title(place: Place) -> str | None:
    outcome = place.outcome()
    if outcome and outcome.library and library_state(place.document.project) != "current":
        return "wilf init: add the Lean library to this project"
    return None


async def _init(job: Job) -> None:
    done = await init_project(job.document.project, job.editor.pool)
    job.editor.tell(" ".join(done) or "The project already has the library.")


async def _cancel(job: Job) -> None:
    for task in job.editor.jobs.keys() - {asyncio.current_task()}:
        task.cancel()


ACTIONS = [
    Action("init", _init_title, _init),
    Action(
        "cancel", lambda place: "cancel what Wilf is doing" if place.editor.jobs else None, _cancel
    ),
]

"""What a code action is given: a place when it is listed, and a job when it runs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from uuid import uuid4

from lsprotocol import types

from wilf.errors import WilfError
from wilf.lean.gate import import_edit
from wilf.lean.install import init_project, library_state
from wilf.lean.text import Edit
from wilf.lsp.buffer import Mark
from wilf.lsp.editor import Editor
from wilf.lsp.findings import Document, Finding, Snapshot
from wilf.prove.outcome import Outcome, Progress


@dataclass(frozen=True)
class Place:
    """The cursor or selection, as offsets into the document's present text."""

    editor: Editor
    document: Document
    start: int
    end: int
    invoked: bool = True
    """The user opened the menu. False when the editor only asks whether to show a light bulb."""

    def finding(self) -> Finding | None:
        """The nearest `sorry` on the selected lines."""
        return min(
            self.document.findings(self.start, self.end),
            key=lambda found: max(found.mark.start - self.start, self.start - found.mark.end, 0),
            default=None,
        )

    def outcome(self) -> Outcome | None:
        """What is already known of that `sorry`."""
        answer = self.document.answer(finding) if (finding := self.finding()) else None
        return answer.outcome if answer else None


@dataclass(frozen=True)
class Action:
    name: str
    """The action runs as the command `wilf.action.NAME`."""
    title: Callable[[Place], str | None]
    """Its line in the menu, or None where it does not apply. It must not wait for Lean."""
    run: Callable[["Job"], Awaitable[None]]
    """May be cancelled. A `WilfError` is shown to the user."""


class Job:
    """One run of an action. The user may type throughout."""

    def __init__(self, place: Place, name: str) -> None:
        self.editor, self.document, self.name = place.editor, place.document, name
        self.selection: Mark = self.document.mark(place.start, place.end)
        self.finding = place.finding()
        self._token: str | None = None
        self._drawn: Finding | None = None

    def report(self, progress: Progress | str, finding: Finding | None = None) -> None:
        """A hover on `finding` shows the progress's tree of subgoals, until the next report."""
        self._draw(finding, () if isinstance(progress, str) else progress.tree)
        self.editor.report(self._token, progress if isinstance(progress, str) else progress.message)

    def _draw(self, finding: Finding | None, tree: tuple[str, ...]) -> None:
        if self._drawn:
            self._drawn.tree = ()
        self._drawn = finding
        if finding:
            finding.tree = tree

    async def apply(self, snapshot: Snapshot, edits: Sequence[Edit]) -> bool:
        """Makes edits that were checked against the snapshot. False if the file has moved on."""
        if not self.document.unchanged(snapshot):
            return False
        if await self.editor.edit(self.document, edits, f"Wilf: {self.name}"):
            return True
        await asyncio.sleep(0.2)  # The keystroke that overtook the edit may still be on its way.
        if self.document.unchanged(snapshot):
            raise WilfError("The editor refused the edit. Is the file read-only?")
        return False

    async def require_library(self) -> None:
        """Call before inserting text that needs `import Wilf`. Offers `wilf init` if need be."""
        project = self.document.project
        if project.root is None and await import_edit(
            self.editor.pool, self.document.snapshot().source
        ):
            raise WilfError(
                "This needs `import Wilf`, which Lean finds only in a Lake project. "
                "Move the file into one, and try again."
            )
        if (state := library_state(project)) == "current":
            return
        lack = "does not have it" if state == "missing" else "has an older copy"
        question = f"This needs Wilf's Lean library, and the project {lack}."
        if not await self.editor.ask(question, "Run wilf init"):
            raise WilfError("What needs the library was not inserted. Run `wilf init` first.")
        self.report("Adding the library")
        await init_project(project, self.editor.pool)

    async def run(self, action: Action) -> None:
        """Runs the action under a progress bar whose button cancels it."""
        editor, task = self.editor, asyncio.current_task()
        assert task is not None
        editor.jobs[task] = None
        try:
            with editor.scout.paused():
                editor.refresh(self.document)
                await self._begin_progress(task)
                await action.run(self)
        except WilfError as error:
            editor.tell(str(error), types.MessageType.Warning)
        finally:
            del editor.jobs[task]
            self._draw(None, ())
            if self._token:
                editor.server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
            editor.refresh(self.document)

    async def _begin_progress(self, task: asyncio.Task[None]) -> None:
        window = self.editor.server.client_capabilities.window
        if window and window.work_done_progress:
            progress, token = self.editor.server.work_done_progress, str(uuid4())
            await progress.create_async(token)
            self._token = self.editor.jobs[task] = token
            progress.tokens[token].add_done_callback(lambda _: task.cancel())
            progress.begin(
                token, types.WorkDoneProgressBegin(f"Wilf: {self.name}", cancellable=True)
            )

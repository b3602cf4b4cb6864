"""Tries the holes near the cursor, one at a time, whenever the user has asked for nothing else.

It uses the model-free methods only: nothing here may call a model.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from wilf.errors import WilfError
from wilf.lean.holes import Hole, find_holes
from wilf.lean.pool import Pool
from wilf.lsp.findings import Answer, Document, Finding, Snapshot
from wilf.prove.outcome import CHEAP, Outcome
from wilf.prove.prover import Prover
from wilf.settings import Settings

NEAR_LINES = 50
TYPING_PAUSE = 0.4

logger = logging.getLogger(__name__)


async def locate(pool: Pool, document: Document, finding: Finding) -> tuple[Snapshot, Hole | None]:
    """Asks Lean for the hole at a finding, in the text as it is when this is called."""
    snapshot, start = document.snapshot(), finding.mark.start
    outline = await find_holes(pool, snapshot.source, upto=start)
    return snapshot, next((hole for hole in outline.holes if hole.span.start == start), None)


@dataclass(frozen=True)
class _Search:
    document: Document
    finding: Finding
    snapshot: Snapshot
    hole: Hole
    task: asyncio.Task[Outcome]


class Scout:
    def __init__(
        self,
        pool: Pool,
        settings_for: Callable[[Document], Settings],
        on_progress: Callable[[Document], None],
    ) -> None:
        self.busy = False
        self._pool = pool
        self._prover = Prover(pool)
        self._settings_for = settings_for
        self._on_progress = on_progress
        self._cursor: tuple[Document, int] | None = None
        self._hovered: tuple[Document, Finding] | None = None
        self._search: _Search | None = None
        self._pauses = 0
        self._quiet_from = 0.0
        self._wake = asyncio.Event()

    def follow(self, document: Document, offset: int) -> None:
        self._cursor = document, offset
        self._wake.set()

    def hurry(self, document: Document, finding: Finding) -> None:
        """The user is waiting for this one."""
        self._hovered, self._quiet_from = (document, finding), 0.0
        if self._search and self._search.finding is not finding:
            self._search.task.cancel()
        self.follow(document, finding.mark.start)

    def notice_change(self) -> None:
        """Drops a search whose answer would be stale, and waits for the typing to pause."""
        self._hovered = None
        self._quiet_from = asyncio.get_running_loop().time() + TYPING_PAUSE
        if (search := self._search) and not search.document.unchanged(search.snapshot, search.hole):
            search.task.cancel()
        self._wake.set()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Gives way to work that the user asked for."""
        self._pauses += 1
        self._hovered = None
        if self._search:
            self._search.task.cancel()
        try:
            yield
        finally:
            self._pauses -= 1
            self._wake.set()

    @contextmanager
    def resumed(self) -> Iterator[None]:
        """Inside `paused`, for as long as that work is itself waiting for the user."""
        self._pauses -= 1
        self._wake.set()
        try:
            yield
        finally:
            self._pauses += 1

    async def run(self) -> None:
        while True:
            await self._wake.wait()
            self._wake.clear()
            while (delay := self._quiet_from - asyncio.get_running_loop().time()) > 0:
                await asyncio.sleep(min(delay, 0.1))
            if target := self._next():
                document, finding = target
                self.busy = True
                self._on_progress(document)
                finding.answer = await self._look(document, finding) or finding.answer
                self.busy = False
                self._on_progress(document)
                self._wake.set()

    def _next(self) -> tuple[Document, Finding] | None:
        if self._hovered and not self._hovered[0].answer(self._hovered[1]):
            return self._hovered
        self._hovered = None
        if self._pauses or not self._cursor or not self._pool.settings.background:
            return None
        document, cursor = self._cursor
        if document.closed or ".lake" in document.path.parts:  # A dependency is only being read.
            return None
        untried = [
            finding
            for finding in document.findings(*document.around(cursor, NEAR_LINES))
            # Wilf's tactics search for themselves.
            if document.text.startswith(("sorry", "admit"), finding.mark.start)
            and not document.answer(finding)
        ]
        nearest = min(untried, key=lambda finding: abs(finding.mark.start - cursor), default=None)
        return (document, nearest) if nearest else None

    async def _look(self, document: Document, finding: Finding) -> Answer | None:
        """None when it had to give way."""
        snapshot = document.snapshot()
        try:
            snapshot, hole = await locate(self._pool, document, finding)
            if hole is None:
                return Answer(snapshot, None, None)
            may_go_on = self._hovered[1] is finding if self._hovered else not self._pauses
            if not (may_go_on and document.unchanged(snapshot, hole)):
                return None
            task = asyncio.create_task(self._prove(document, hole, finding.answer))
            self._search = _Search(document, finding, snapshot, hole, task)
            await asyncio.wait([task])
            return None if task.cancelled() else Answer(snapshot, hole, task.result())
        except WilfError as error:
            return Answer(snapshot, None, Outcome("error", reason=str(error)))
        except Exception as error:  # One bad hole must not end the background work for good.
            logger.exception("Internal error in a background search")
            return Answer(snapshot, None, Outcome("error", reason=f"Internal error: {error!r}"))
        finally:
            if self._search:
                self._search.task.cancel()
                self._search = None

    async def _prove(self, document: Document, hole: Hole, earlier: Answer | None) -> Outcome:
        # Most edits above a hole leave its proof good, and checking beats searching.
        if earlier and earlier.outcome and earlier.outcome.status == "proved":
            outcome = await self._prover.recheck(hole, earlier.outcome)
            if outcome.status == "proved":
                return outcome
        return await self._prover.prove(hole, methods=CHEAP, settings=self._settings_for(document))

"""Keeps Lean warm between the calls of a Python program, on an event loop in its own thread."""

import asyncio
import atexit
import concurrent.futures
import os
import sys
import threading
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

from wilf.lean.dependency import fingerprint
from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.settings import Settings

R = TypeVar("R")


class _Resident:
    def __init__(self) -> None:
        # On Windows a notebook chooses a kind of loop that cannot start programs.
        if sys.platform == "win32":
            self.loop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.SelectorEventLoop()
        self._spare: tuple[object, Pool] | None = None
        threading.Thread(target=self.loop.run_forever, name="wilf", daemon=True).start()

    async def run(
        self, settings: Settings, project: Project, work: Callable[[Pool], Awaitable[R]]
    ) -> R:
        conditions = settings, project, dict(os.environ), fingerprint(project)
        if self._spare and self._spare[0] == conditions:
            pool, self._spare = self._spare[1], None  # a call from another thread gets its own
        else:
            await self.keep(None)
            pool = Pool(settings)
        try:
            return await work(pool)
        finally:
            if pool.projects <= {project}:
                await self.keep((conditions, pool))
            else:
                await pool.close()

    async def keep(self, spare: tuple[object, Pool] | None) -> None:
        earlier, self._spare = self._spare, spare
        if earlier:
            await earlier[1].close()


@cache
def _resident(pid: int) -> _Resident:
    """One for each process, since a fork takes no threads along."""
    resident = _Resident()

    @atexit.register
    def close() -> None:
        if os.getpid() == pid:
            asyncio.run_coroutine_threadsafe(resident.keep(None), resident.loop).result()

    return resident


def run(settings: Settings, project: Project, work: Callable[[Pool], Awaitable[R]]) -> R:
    """`work(pool)`, with the last call's workers if nothing that they rest on has changed."""
    resident = _resident(os.getpid())
    future = asyncio.run_coroutine_threadsafe(resident.run(settings, project, work), resident.loop)
    try:
        while not concurrent.futures.wait([future], 0.5).done:
            pass  # on Windows, Ctrl-C does not end a wait that has no limit
        return future.result()
    finally:
        future.cancel()

"""Clocks and memory, for a process with all that it starts."""

import asyncio
import os
import statistics
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Self

import psutil

WILF = (sys.executable, "-m", "wilf")


def megabytes(processes: Iterable[psutil.Process]) -> int:
    """Resident memory. Lean processes map the same imports, which count once."""
    own = shared = 0
    for process in processes:
        with suppress(psutil.Error):
            memory = process.memory_info()
            mapped = getattr(memory, "shared", 0)
            own, shared = own + memory.rss - mapped, max(shared, mapped)
    return (own + shared) >> 20


class Peak:
    """The most memory that this process's descendants held together."""

    def __init__(self) -> None:
        self.megabytes = 0
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._sample)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._thread.join()

    def _sample(self) -> None:
        while not self._done.wait(0.1):
            family = psutil.Process().children(recursive=True)
            self.megabytes = max(self.megabytes, megabytes(family))


@dataclass(frozen=True)
class Run:
    """One process that answered several problems in turn."""

    seconds: float
    answered: Sequence[float]
    """When each answer came, on any one clock."""

    @property
    def cold(self) -> float:
        """The whole run, less the problems after the first."""
        return self.seconds - (self.answered[-1] - self.answered[0])

    @property
    def warm(self) -> float | None:
        gaps = [after - before for before, after in pairwise(self.answered)]
        return statistics.median(gaps) if gaps else None


async def timed_lines(
    *command: str | Path, cwd: Path | None = None, env: dict[str, str] | None = None
) -> tuple[float, list[tuple[float, str]]]:
    """The seconds that a program ran, and each line that it printed with the time of that."""
    started, pipe = time.perf_counter(), asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command, cwd=cwd, env=os.environ | (env or {}), stdout=pipe, stderr=pipe, limit=1 << 24
    )
    assert process.stdout and process.stderr
    log = asyncio.create_task(process.stderr.read())
    lines = [(time.perf_counter(), line.decode()) async for line in process.stdout]
    await process.wait()
    seconds = time.perf_counter() - started
    assert lines or not process.returncode, (await log).decode()
    return seconds, lines


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as it is ready."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for cells in rows:
        row(*cells)


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)

"""Many independent tasks: reading them, running some at once, and a result file that resumes."""

import asyncio
import json
import os
from collections import Counter
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any, Self, TypeVar

import psutil
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from wilf.conditions import Conditions, digest
from wilf.errors import WilfError

T = TypeVar("T")
R = TypeVar("R")
M = TypeVar("M", bound=BaseModel)
Record = dict[str, Any]

_BYTES_PER_JOB = 2 << 30


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, int(psutil.virtual_memory().available) // _BYTES_PER_JOB, 8))


def read_jsonl(path: Path, model: type[M]) -> Iterator[tuple[int, M | str]]:
    """Each line's number, with its content or with what is wrong with it."""
    try:
        lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise WilfError(f"Cannot read {path}: {error.strerror}.") from None
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield number, model.model_validate_json(line.decode())
        except UnicodeDecodeError:
            yield number, f"{path}:{number}: this is not UTF-8. Save the file as UTF-8."
        except ValidationError as error:
            causes = (": ".join([*map(str, e["loc"]), e["msg"]]) for e in error.errors())
            yield (
                number,
                f"{path}:{number}: {'; '.join(causes)}".replace(" line 1 column", " column"),
            )


async def as_finished(
    tasks: Iterable[T], work: Callable[[T], Awaitable[R]], jobs: int
) -> AsyncGenerator[tuple[T, R], None]:
    """Runs `jobs` tasks at a time, and gives each result as it arrives."""
    waiting = iter(tasks)
    running: dict[asyncio.Future[R], T] = {}
    try:
        while True:
            for task in islice(waiting, jobs - len(running)):
                running[asyncio.ensure_future(work(task))] = task
            if not running:
                return
            await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for future in [future for future in running if future.done()]:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
        await asyncio.gather(*running, return_exceptions=True)


class Keys:
    """Names tasks by their content, so that a resumed batch may be reordered or have grown."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, *content: object) -> str:
        name = digest(*content)
        self._seen[name] += 1
        return f"{name}-{self._seen[name]}"


class ResultFile:
    """JSON lines, each with the `key` of its task. With no path, nothing is kept.

    Lines are only ever added. Those of a task that is run again have the next `attempt` number, and
    take the place of the earlier ones.
    """

    def __init__(self, path: Path | None):
        self._path = path
        self._stack = ExitStack()
        self.earlier: dict[str, list[Record]] = {}

    def __enter__(self) -> Self:
        if self._path is None:
            return self
        with ExitStack() as stack:
            try:
                stack.enter_context(FileLock(f"{self._path}.lock", blocking=False))
                self._file = stack.enter_context(self._path.open("a+b"))
            except Timeout:
                raise WilfError(f"Another Wilf is writing {self._path}.") from None
            except OSError as error:
                raise WilfError(f"Cannot write {self._path}: {error.strerror}.") from None
            self._load()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def _load(self) -> None:
        self._file.seek(0)
        for number, line in enumerate(self._file, 1):
            try:
                if line.strip():
                    record = json.loads(line)
                    known = self.earlier.setdefault(record["key"], [])
                    if known and _attempt(known[0]) < _attempt(record):
                        known.clear()
                    known.append(record)
            except (ValueError, LookupError, TypeError):
                # Only a line of ours that an interruption cut short may be dropped.
                if line.endswith(b"\n") or not b'{"key": "'.startswith(line[:9]):
                    message = (
                        f"{self._path}:{number} is not a result of Wilf's; choose another file."
                    )
                    raise WilfError(message) from None
                self._file.truncate(self._file.tell() - len(line))
                return
            if not line.endswith(b"\n"):
                self._file.write(b"\n")

    def standing(
        self, key: str, conditions: Conditions, settled: Callable[[Record], bool]
    ) -> list[Record] | None:
        """The task's earlier results, unless a new run could give others.

        A `settled` result is one that no other limits or models could improve on.
        """

        def stands(record: Record) -> bool:
            then = record.get("conditions")
            if settled(record):
                return not isinstance(then, dict) or then.get("project") == conditions.project
            failed = record.get("fault") or "error" in (record.get("status"), record.get("verdict"))
            return then == asdict(conditions) and not failed

        records = self.earlier.get(key)
        return records if records and all(map(stands, records)) else None

    def add(
        self, key: str, records: Iterable[Record], conditions: Conditions | None = None
    ) -> None:
        if self._path is None:
            return
        stamp: Record = {"conditions": asdict(conditions)} if conditions else {}
        new = [{"key": key} | record | stamp for record in records]
        if earlier := self.earlier.get(key):
            if list(map(_essence, new)) == list(map(_essence, earlier)):
                return
            new = [record | {"attempt": _attempt(earlier[0]) + 1} for record in new]
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in new)
        try:
            self._file.write("".join(lines).encode(errors="replace"))
            self._file.flush()
        except OSError as error:
            raise WilfError(f"Cannot write {self._path}: {error.strerror}.") from None


def _attempt(record: Record) -> int:
    return int(record.get("attempt", 1))


def _essence(record: Record) -> Record:
    return {name: value for name, value in record.items() if name not in ("seconds", "attempt")}

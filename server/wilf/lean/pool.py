"""Warm workers, one for each set of imports: capped in number, and closed when idle."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Coroutine, Hashable, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

from wilf.errors import WilfError
from wilf.lean.cache import Build, Library, Plugin, project_lock
from wilf.lean.dependency import library_state
from wilf.lean.lock import locked
from wilf.lean.process import run
from wilf.lean.project import Project
from wilf.lean.replies import HeaderReply
from wilf.lean.text import LeanText
from wilf.lean.toolchain import Notify, Toolchain, find_toolchain
from wilf.lean.worker import LeanCrashed, LeanStopped, Worker
from wilf.settings import Settings

T = TypeVar("T")

MAX_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Source:
    text: str
    project: Project
    path: Path | None = None
    """`None` for a text that is no file, such as a statement of a batch."""


@dataclass(frozen=True)
class _Key:
    project: Project
    path: Path | None
    header: str

    @property
    def is_reader(self) -> bool:
        """The small worker that imports nothing, and reads the headers of texts."""
        return not self.header


@dataclass
class _Entry:
    starting: asyncio.Task[Worker]
    users: int = 0
    idle: asyncio.TimerHandle | None = None

    @property
    def dead(self) -> bool:
        task = self.starting
        return task.done() and (
            task.cancelled() or bool(task.exception()) or not task.result().alive
        )


class Pool:
    def __init__(self, settings: Settings, notify: Notify = lambda message: None):
        self.settings = settings
        self._notify = notify
        self._entries: dict[_Key, _Entry] = {}  # the least recently used first
        self._shared: dict[tuple[Project, Hashable], asyncio.Task[Any]] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._freed = asyncio.Event()
        self._last_header: tuple[str, HeaderReply] | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @property
    def workers(self) -> list[Worker]:
        live = (entry for entry in self._entries.values() if not entry.dead)
        return [entry.starting.result() for entry in live if entry.starting.done()]

    @property
    def projects(self) -> set[Project]:
        return {project for project, _ in self._shared}

    async def close(self) -> None:
        for key in list(self._entries):
            self._drop(key)
        shared, self._shared = self._shared.values(), {}
        for task in shared:
            task.cancel()
        await asyncio.gather(*self._closing, *shared, return_exceptions=True)

    async def restart(self, project: Project) -> None:
        """Forgets the project's toolchain, configuration and imports."""
        self._shared = {key: task for key, task in self._shared.items() if key[0] != project}
        for key in [key for key in self._entries if key.project == project]:
            self._drop(key)
        await asyncio.gather(*map(asyncio.shield, self._closing))

    async def toolchain(self, project: Project) -> Toolchain:
        return await self._share(
            project, "toolchain", lambda: find_toolchain(project, self.settings, self._notify)
        )

    async def environment(self, project: Project) -> dict[str, str]:
        """The variables under which a plain `lean` finds the project's imports and the library."""
        await self._ensure(project, Library)
        return await self._environment(project)

    async def built_library(self, project: Project) -> Path:
        """The folder of the library, built with the project's toolchain."""
        await self._ensure(project, Library)
        return (await self._build(project, Library)).folder

    async def header(self, source: Source) -> HeaderReply:
        if len(source.text) > MAX_CHARACTERS:
            raise WilfError(f"The text is longer than the limit of {MAX_CHARACTERS:,} characters.")
        params = {"text": LeanText(source.text).text}

        async def ask() -> HeaderReply:
            async with self._lease(_Key(source.project, None, "")) as reader:
                reply = await reader.request("wilf/header", params, self.settings.file_timeout)
                return HeaderReply.model_validate(reply)

        if self._last_header and self._last_header[0] == source.text:
            return self._last_header[1]
        try:
            header = await ask()
        except LeanCrashed:
            header = await ask()
        self._last_header = source.text, header
        return header

    @asynccontextmanager
    async def worker(self, source: Source) -> AsyncIterator[Worker]:
        """A worker that holds the imports of `source`. None of the text has been run."""
        header = await self.header(source)
        if header.errors:
            raise WilfError(f"The imports cannot be read: {header.errors[0].message}")
        project = source.project
        if any(name.partition(".")[0] == "Wilf" for name in header.imports):
            await self._ensure_library(project)
        # Outside a Lake project, a file's place has no bearing on its options.
        path = source.path.resolve() if project.root and source.path else None
        async with self._lease(_Key(project, path, header.canonical + "\n")) as worker:
            yield worker

    async def _ensure_library(self, project: Project) -> None:
        if not project.root or library_state(project) == "missing":
            return await self._ensure(project, Library)
        await self._share(project, "own library", lambda: self.build_own_library(project))

    async def build_own_library(self, project: Project) -> None:
        """Builds the project's copy of the library, one Wilf at a time."""
        assert project.root
        toolchain = await self.toolchain(project)
        async with locked(project_lock(project.root, self.settings.cache_dir)):
            await run(
                toolchain.lake, "build", "+Wilf", cwd=project.root, env=toolchain.environment()
            )

    async def _build(self, project: Project, kind: Callable[[Toolchain, Path], T]) -> T:
        async def create() -> T:
            return kind(await self.toolchain(project), self.settings.cache_dir)

        return await self._share(project, kind, create)

    async def _ensure(self, project: Project, kind: Callable[[Toolchain, Path], Build]) -> None:
        build = await self._build(project, kind)
        earlier = self._shared.get((project, (kind, "built")))
        if earlier and earlier.done() and not build.ready:  # the cache was deleted meanwhile
            del self._shared[project, (kind, "built")]
        await self._share(project, (kind, "built"), lambda: build.ensure(self._notify))

    async def _environment(self, project: Project) -> dict[str, str]:
        async def find() -> dict[str, str]:
            toolchain = await self.toolchain(project)
            env = toolchain.environment()
            if project.root:
                printed = await run(toolchain.lake, "env", cwd=project.root, env=env)
                pairs = (line.partition("=") for line in printed.splitlines())
                env |= {key: value for key, _, value in pairs if value}
            # Last, so that a project's own copy of the library wins.
            library = str((await self._build(project, Library)).search_path)
            return env | {
                "LEAN_PATH": os.pathsep.join(filter(None, [env.get("LEAN_PATH"), library]))
            }

        return dict(await self._share(project, "environment", find))

    async def _share(
        self, project: Project, what: Hashable, work: Callable[[], Coroutine[Any, Any, T]]
    ) -> T:
        """Does slow set-up once, however many ask and whether or not they keep waiting."""
        task = self._shared.get((project, what))
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = self._shared[project, what] = asyncio.create_task(work())
            task.add_done_callback(lambda done: done.cancelled() or done.exception())
        result: T = await asyncio.shield(task)
        return result

    async def _start(self, key: _Key) -> Worker:
        project = key.project
        toolchain = await self.toolchain(project)
        await self._ensure(project, Plugin)
        plugin = (await self._build(project, Plugin)).file
        env = toolchain.environment() if key.is_reader else await self._environment(project)
        # Given a file's own address, Lean asks Lake for its options and checks its imports.
        uri = "untitled:Wilf"
        if project.root and not key.is_reader:
            uri = (key.path or project.root / "WilfStatement.lean").as_uri()
        worker = await Worker.start(
            [str(toolchain.lean), "--worker", f"--plugin={plugin}"],
            project.root,
            env | {"WILF_IN_WORKER": "1"},
            uri,
            key.header or "prelude",
            self.settings.worker_memory,
        )
        try:
            await worker.request("wilf/ready", {}, self.settings.file_timeout)
        except BaseException as error:
            await worker.close()
            if "out of date" in str(error):
                raise WilfError(
                    "An import is not built, or out of date: run `lake build`."
                ) from None
            raise
        return worker

    @asynccontextmanager
    async def _lease(self, key: _Key) -> AsyncIterator[Worker]:
        while key not in self._entries or self._entries[key].dead:
            if self._make_room(key):
                self._entries[key] = _Entry(asyncio.create_task(self._start(key)))
            else:
                self._freed.clear()
                await self._freed.wait()
        with self._using(key) as entry:
            await asyncio.wait([entry.starting])
            if entry.starting.cancelled():
                raise LeanStopped("Lean was restarted.")
            yield entry.starting.result()

    def holding(self, worker: Worker) -> AbstractContextManager[object]:
        """Keeps a worker from being closed to make room, if it is still in the pool."""
        for key, entry in self._entries.items():
            if entry.starting.done() and not entry.dead and entry.starting.result() is worker:
                return self._using(key)
        return nullcontext()

    @contextmanager
    def _using(self, key: _Key) -> Iterator[_Entry]:
        entry = self._entries[key] = self._entries.pop(key)
        entry.users += 1
        if entry.idle:
            entry.idle.cancel()
        try:
            yield entry
        finally:
            entry.users -= 1
            if not entry.users and self._entries.get(key) is entry:
                loop = asyncio.get_running_loop()
                entry.idle = loop.call_later(self.settings.idle_timeout, self._drop, key)
            self._freed.set()

    def _make_room(self, wanted: _Key) -> bool:
        for key in [key for key, entry in self._entries.items() if entry.dead]:
            self._drop(key)
        peers = [key for key in self._entries if key.is_reader == wanted.is_reader]
        if len(peers) < self.settings.max_workers:
            return True
        idle = next((key for key in peers if not self._entries[key].users), None)
        if idle:
            self._drop(idle)
        return idle is not None

    def _drop(self, key: _Key) -> None:
        entry = self._entries.pop(key)
        if entry.idle:
            entry.idle.cancel()

        async def close() -> None:
            (worker,) = await asyncio.gather(entry.starting, return_exceptions=True)
            if isinstance(worker, Worker):
                await worker.close()

        entry.starting.cancel()
        task = asyncio.create_task(close())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)
        self._freed.set()

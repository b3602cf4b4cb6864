"""The hole of a file as a goal, and the gate that checks a proof in the file's own text."""

import asyncio
import itertools
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from wilf.errors import WilfError
from wilf.lean.goal import Problem, Verdict
from wilf.lean.holes import Hole, document, read_commands
from wilf.lean.inline import has_inlined_tactics
from wilf.lean.layout import Layout, layouts
from wilf.lean.pool import Pool, Source
from wilf.lean.replies import CommandReply, GateReply
from wilf.lean.saved import BaseGoal, Handle
from wilf.lean.text import Edit, LeanText, Span, apply_edits, line_end, shift
from wilf.lean.worker import LeanOutOfMemory, LeanStopped, LeanTimeout, Worker

_scopes = itertools.count()


@dataclass(frozen=True)
class _Scope:
    """The goals that one search has saved in one worker."""

    pool: Pool
    source: Source
    worker: Worker
    number: int
    library: bool

    @property
    def alive(self) -> bool:
        return self.worker.alive

    async def call(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        # The worker is held only for a request: a search that held one while it waited for a
        # second could starve the pool. If it was closed meanwhile, goals are found again.
        with self.pool.holding(self.worker):
            return await self.worker.request(method, params | {"scope": self.number}, seconds)

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        if method == "wilf/search":
            started = time.monotonic()
            with self.pool.holding(self.worker):
                await self.worker.once("wilf/index", seconds)
            seconds -= time.monotonic() - started
        return await self.call("wilf/serve", params | {"method": method}, seconds)


async def import_edit(pool: Pool, source: Source) -> Edit | None:
    """The edit that adds `import Wilf`, unless the text has it."""
    header = await pool.header(source)
    if "Wilf" in header.imports or has_inlined_tactics(source.text):
        return None
    text, lean_text = source.text, LeanText(source.text)
    if header.stop is not None:
        at, addition = lean_text.to_offset(header.stop), "\nimport Wilf"
        rest = text[at:].partition("\n")[0].rstrip("\r")
        at += len(rest) if rest.lstrip()[:2] in ("", "--") else 0
    else:
        # Below a copyright block, but above a line comment, which is about what follows it.
        start = lean_text.to_offset(0)
        comments = text[start : lean_text.to_offset(header.first_command)].rstrip()
        is_block = comments.startswith("/-") and comments.endswith("-/") and "\n--" not in comments
        at, addition = (
            (start + len(comments), "\nimport Wilf") if is_block else (start, "import Wilf\n\n")
        )
    return Edit(Span(at, at), addition.replace("\n", line_end(text, at)))


def difference(old: Sequence[CommandReply], new: Sequence[CommandReply]) -> str | None:
    """How the new commands fail to say what the old ones did, if they do."""
    for before, after in zip(old, new, strict=False):
        known = Counter(error.message.partition("\n")[0] for error in before.errors)
        for error in after.errors:
            known[first_line := error.message.partition("\n")[0]] -= 1
            if known[first_line] < 0:
                return f"causes an error: {error.message}"
        if before.statements != after.statements:
            return "changes what a statement says"
        if not before.holes and before.definitions != after.definitions:
            return "changes what a definition means"
    return None if len(old) == len(new) else "changes how the file is read"


class FileGoal(BaseGoal):
    """Use as a context manager, which frees what the search saved in Lean."""

    def __init__(self, pool: Pool, hole: Hole):
        super().__init__(hole.pretty)
        self._pool, self._hole = pool, hole
        self.preamble = hole.source.text[: hole.command.start]
        self.declaration = hole.source.text[hole.command.start : hole.command.end]
        self._scopes: dict[bool, _Scope] = {}
        self._goals: dict[int, int] = {}
        self._imports: tuple[Edit, ...] | None = None
        self._lock = asyncio.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for scope in self._scopes.values():
            if scope.alive:
                scope.worker.spawn(
                    scope.worker.request("wilf/release", {"scope": scope.number}, None)
                )

    async def _added(self, library: bool) -> tuple[Edit, ...]:
        if self._imports is None:
            edit = await import_edit(self._pool, self._hole.source)
            self._imports = (edit,) if edit else ()
        return self._imports if library else ()

    async def _scope(self, library: bool) -> _Scope:
        library = library or not await self._added(True)
        async with self._lock:
            if library not in self._scopes or not self._scopes[library].alive:
                source = self._hole.source
                source = replace(source, text=apply_edits(source.text, await self._added(library)))
                async with self._pool.worker(source) as worker:
                    self._scopes[library] = _Scope(
                        self._pool, source, worker, next(_scopes), library
                    )
            return self._scopes[library]

    async def locate(self, library: bool) -> Handle:
        scope = await self._scope(library)
        if scope.number not in self._goals:
            start = shift(self._hole.span.start, await self._added(library))
            params, seconds = document(scope.source, start), self._pool.settings.file_timeout
            self._goals[scope.number] = await scope.call("wilf/goal", params, seconds)
        return scope, self._goals[scope.number]

    async def closure(self, written: str) -> str | None:
        """`written` if it says the goal closed over its context, or else a print-out that does."""
        scope, goal = await self.locate(False)
        assert isinstance(scope, _Scope)
        params = {"goal": goal, "written": written}
        text: str | None = await scope.call(
            "wilf/closure", params, self._pool.settings.check_timeout
        )
        return text

    async def gate(self, script: str, seconds: float, *, library: bool = False) -> Verdict:
        hole, verdicts = self._hole, []
        if hole.obstacle:
            raise WilfError(hole.obstacle)
        for layout in layouts(hole.source.text, hole.span, hole.slot, hole.anchor, script):
            try:
                verdict = await self._gate(layout, seconds, library)
            except LeanStopped:
                verdict = await self._gate(layout, seconds, library)
            if verdict.accepted or verdict.problems[0].kind != "syntax":
                return verdict
            verdicts.append(verdict)
        return verdicts[0]

    async def _gate(self, layout: Layout, seconds: float, library: bool) -> Verdict:
        hole, added = self._hole, await self._added(library)
        scope = await self._scope(library)
        # What stands above is read under the file's time limit, not under this proof's.
        above = document(scope.source, max(shift(hole.command.start, added) - 1, 0))
        if scope.number not in self._goals:
            await scope.call("wilf/outline", above, self._pool.settings.file_timeout)
        text = LeanText(scope.source.text)
        start, stop = (text.to_byte(shift(offset, added)) for offset in layout.span)
        params = above | {"start": start, "stop": stop, "replacement": layout.text}
        params["isTerm"] = hole.slot in ("term", "argument")
        try:
            reply = GateReply.model_validate(await scope.call("wilf/gate", params, seconds))
        except (LeanTimeout, LeanOutOfMemory) as error:
            return Verdict(False, (Problem("timeout", str(error)),))
        verdict = self._verdict(
            reply, scope, layout.script, seconds, library, lambda at: layout.in_script(at - start)
        )
        if reply.command is None or not verdict.accepted:
            return replace(verdict, accepted=False)
        if change := difference([hole.original], [reply.command]):
            return Verdict(False, (Problem("statement", f"The proof {change}"),))
        if reply.command.errors:
            # The user's own error may have kept this part of the proof from the kernel.
            alone = await super().gate(layout.script, seconds, library=library)
            if not alone.accepted:
                return alone
        edits = (*added, layout.edit)
        if added and (change := await check_edits(self._pool, hole.source, edits)):
            return Verdict(False, (Problem("statement", f"Adding `import Wilf` {change}"),))
        return replace(verdict, edits=edits)


async def check_edits(pool: Pool, source: Source, edits: Sequence[Edit]) -> str | None:
    """What harm the edits do to the whole text. Each must have been through the gate."""
    edited = replace(source, text=apply_edits(source.text, edits))
    return difference(await read_commands(pool, source), await read_commands(pool, edited))

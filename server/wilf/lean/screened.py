"""A goal whose attempts run on Kimina, so that many are checked at once on other machines.

Kimina only turns scripts away. One in which it finds no error is run by the local Lean, as is one
on which it gives no answer, and the gate is always local.
"""

from dataclasses import dataclass, replace
from typing import Self, cast

from wilf.errors import WilfError
from wilf.lean import kimina
from wilf.lean.goal import Problem, Slot, Verdict
from wilf.lean.holes import Hole
from wilf.lean.pool import Pool
from wilf.lean.saved import BaseGoal, Handle
from wilf.lean.standalone import after_imports, without_searches
from wilf.lean.text import LeanText, Span
from wilf.settings import KiminaSettings, Settings

# After this many attempts in a row without a usable answer, a search stops asking.
_MOST_FAULTS = 3
_OPENING = "·\n  "


@dataclass(frozen=True)
class _Frame:
    """The user's declaration around one hole, inside all the sketches that lead to it."""

    before: str = ""
    after: str = ""

    def _indented(self, text: str) -> str:
        return text.replace("\n", "\n" + " " * len(self.before.rpartition("\n")[2]))

    def around(self, script: str) -> str:
        return self.before + self._indented(script) + self.after

    def inside(self, script: str, hole: Span, slot: Slot) -> Self:
        """The frame of a hole of the script. What follows the hole keeps its columns."""
        bracket = "(by\n" if slot in ("term", "argument") else "(\n"
        closing = "\n" + ")".rjust(len(script[: hole.end].rpartition("\n")[2]))
        return replace(
            self,
            before=self.before + self._indented(script[: hole.start] + bracket + _OPENING),
            after=self._indented(closing + script[hole.end :]) + self.after,
        )

    def problem(self, script: str, remark: kimina.Remark, first_line: int) -> Problem | None:
        """The error, if it is the script's."""
        above, lines = self.before.split("\n"), script.split("\n")

        def row(position: kimina.Position) -> int:
            return position.line - first_line - (len(above) - 1)

        def offset(position: kimina.Position) -> int:
            start = sum(len(line) + 1 for line in lines[: row(position)])
            return min(start + max(position.column - len(above[-1]), 0), len(script))

        if row(remark.pos) == -1:  # at the `·`: goals are left
            return Problem("error", remark.data, Span(0, len(script)))
        if not 0 <= row(remark.pos) < len(lines):
            return None
        span = Span(offset(remark.pos), offset(remark.end_pos or remark.pos))
        return Problem("error", remark.data, span)


@dataclass
class _Servers:
    """What all the goals of one search share."""

    settings: KiminaSettings
    imports: tuple[str, ...]
    above: str
    faults: int = 0

    async def problems(self, frame: _Frame, script: str, seconds: float) -> tuple[Problem, ...]:
        text = frame.around(script)
        try:
            answer = await kimina.check(self.settings, self.imports, self.above, text, seconds)
        except WilfError:
            self.faults += 1
            return ()
        errors = [remark for remark in answer.remarks if remark.is_error]
        found = [frame.problem(script, error, answer.first_line) for error in errors]
        # An error anywhere else may mean that the server has read another goal.
        if answer.obstacle or None in found:
            self.faults += 1
            return ()
        self.faults = 0
        return tuple(filter(None, found))


class _ScreenedGoal(BaseGoal):
    def __init__(self, local: BaseGoal, servers: _Servers, frame: _Frame):
        super().__init__(local.pretty)
        self.preamble, self.declaration = local.preamble, local.declaration
        self._local, self._servers, self._frame = local, servers, frame

    async def locate(self, library: bool) -> Handle:
        return await self._local.locate(library)

    async def attempt(
        self, script: str, seconds: float, *, library: bool = False, quiet: bool = False
    ) -> Verdict:
        # Quiet tries take milliseconds here, and the library would take a minute there.
        worth_sending = not (quiet or library) and self._servers.faults < _MOST_FAULTS
        if (
            worth_sending
            and await self.request("wilf/model/mayRun", {"code": script}, seconds)
            and (problems := await self._servers.problems(self._frame, script, seconds))
        ):
            return Verdict(False, problems)
        verdict = await self._local.attempt(script, seconds, library=library, quiet=quiet)
        if library:
            return verdict
        holes = []
        for hole in verdict.holes:
            frame = self._frame.inside(script, hole.span, hole.slot)
            goal = _ScreenedGoal(cast(BaseGoal, hole.goal), self._servers, frame)
            holes.append(replace(hole, goal=goal))
        return replace(verdict, holes=tuple(holes))

    async def gate(self, script: str, seconds: float, *, library: bool = False) -> Verdict:
        return await self._local.gate(script, seconds, library=library)


async def screened(pool: Pool, settings: Settings, hole: Hole, local: BaseGoal) -> BaseGoal:
    """The goal of `hole`. A text that needs the library fails on Kimina, and so stays here."""
    source = await without_searches(pool, hole.source, hole.span.start)
    imports, above = await after_imports(pool, source, hole.command.start)
    servers = _Servers(settings.kimina, tuple(name for name in imports if name != "Wilf"), above)
    text, (start, end) = source.text, hole.command
    head, declaration = (LeanText(text[start:stop]).text for stop in (hole.span.start, end))
    span = Span(len(head), len(head) + hole.span.end - hole.span.start)
    return _ScreenedGoal(local, servers, _Frame().inside(declaration, span, hole.slot))

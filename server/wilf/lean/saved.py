"""A goal that Lean has saved, and the requests about it."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol

from wilf.errors import WilfError
from wilf.lean.goal import Problem, Subgoal, Verdict
from wilf.lean.replies import VerdictReply
from wilf.lean.text import LeanText, Span
from wilf.lean.worker import LeanOutOfMemory, LeanStopped, LeanTimeout

# For requests that only look at a goal.
_LOOK_SECONDS = 60


class Channel(Protocol):
    """A way to `Wilf.Check.serve`."""

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any: ...


Handle = tuple[Channel, int]


class BaseGoal:
    """Implements `Goal`, given a way to find the saved states."""

    preamble = ""
    """The file's text before the declaration, where there is a file."""
    declaration = ""

    def __init__(self, pretty: str):
        self.pretty = pretty

    async def locate(self, library: bool) -> Handle:
        raise NotImplementedError

    async def _ask(
        self, method: str, params: dict[str, Any], seconds: float, library: bool = False
    ) -> tuple[Channel, Any]:
        async def ask() -> tuple[Channel, Any]:
            channel, goal = await self.locate(library)
            return channel, await channel.request(method, params | {"goal": goal}, seconds)

        try:
            return await ask()
        except LeanStopped:
            return await ask()

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        return (await self._ask(method, params, seconds))[1]

    async def reify(self) -> list[Any]:
        return list(await self.request("wilf/reify", {}, _LOOK_SECONDS))

    async def attempt(
        self, script: str, seconds: float, *, library: bool = False, quiet: bool = False
    ) -> Verdict:
        return await self._run("wilf/attempt", script, seconds, library, quiet=quiet, kernel=False)

    async def gate(self, script: str, seconds: float, *, library: bool = False) -> Verdict:
        return await self._run("wilf/attempt", script, seconds, library, quiet=False, kernel=True)

    async def refute(
        self, script: str, seconds: float, *, state: int = 0, library: bool = False
    ) -> Verdict:
        return await self._run("wilf/refute", script, seconds, library, state=state)

    async def search_library(self, seconds: float) -> str | None:
        try:
            found: str | None = (await self.request("wilf/search", {}, seconds))[0]
        except (LeanTimeout, LeanOutOfMemory):
            return None
        return found

    async def induction_variables(self) -> list[str]:
        return list((await self.request("wilf/variables", {}, _LOOK_SECONDS))[0])

    async def definitions(self) -> list[str]:
        return list((await self.request("wilf/definitions", {}, _LOOK_SECONDS))[0])

    async def _run(
        self, method: str, script: str, seconds: float, library: bool, **params: Any
    ) -> Verdict:
        text = LeanText(script)
        await self.locate(library)  # a file that cannot be read is not this script's fault
        try:
            channel, reply = await self._ask(
                method, params | {"script": text.text}, seconds, library
            )
        except (LeanTimeout, LeanOutOfMemory) as error:
            return Verdict(False, (Problem("timeout", str(error)),))
        parsed = VerdictReply.model_validate(reply)
        return self._verdict(parsed, channel, script, seconds, library, text.to_offset)

    def _verdict(
        self,
        reply: VerdictReply,
        channel: Channel,
        script: str,
        seconds: float,
        library: bool,
        offset: Callable[[int], int],
    ) -> Verdict:
        def span(where: tuple[int, int] | None) -> Span | None:
            return where and Span(offset(where[0]), offset(where[1]))

        def own_block(where: tuple[int, int] | None) -> Span | None:
            """A block that is the whole script is the hole's, not the script's."""
            return None if span(where) == (0, len(script)) else span(where)

        async def holes_again(wanted: bool) -> list[Handle]:
            params = {"script": LeanText(script).text, "quiet": False, "kernel": False}
            there, again = await self._ask("wilf/attempt", params, seconds, wanted or library)
            found = VerdictReply.model_validate(again).holes
            if len(found) != len(reply.holes):
                raise WilfError("The sketch no longer checks with the library imported.")
            return [(there, hole.goal) for hole in found]

        if reply.problems:
            problems = (
                Problem(p.kind, p.message, span(p.span), own_block(p.block) or own_block(p.step))
                for p in reply.problems
            )
            return Verdict(False, tuple(problems))
        holes = []
        for index, hole in enumerate(reply.holes):
            goal = _SketchGoal((channel, hole.goal), hole.pretty, holes_again, index)
            goal.preamble, goal.declaration = self.preamble, self.declaration
            where = Span(offset(hole.span[0]), offset(hole.span[1]))
            holes.append(Subgoal(where, hole.slot, goal, offset(hole.anchor)))
        return Verdict(True, holes=tuple(holes), depends_on=reply.depends_on)


class SavedGoal(BaseGoal):
    """A goal whose channel has the library and lasts as long as the search."""

    def __init__(self, channel: Channel, goal: int, pretty: str):
        super().__init__(pretty)
        self._handle = channel, goal

    async def locate(self, library: bool) -> Handle:
        return self._handle


class _SketchGoal(BaseGoal):
    """A hole of a sketch. In another worker it is found by running the sketch again."""

    def __init__(
        self,
        handle: Handle,
        pretty: str,
        again: Callable[[bool], Awaitable[list[Handle]]],
        index: int,
    ):
        super().__init__(pretty)
        self._handles = [handle]
        self._again, self._index = again, index

    async def locate(self, library: bool) -> Handle:
        for channel, goal in self._handles:
            if getattr(channel, "alive", True) and getattr(channel, "library", True) >= library:
                return channel, goal
        self._handles.append((await self._again(library))[self._index])
        return self._handles[-1]

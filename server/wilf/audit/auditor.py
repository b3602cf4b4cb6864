"""Puts questions to the audit in Lean, on the pool's warm workers."""

import time
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple

from wilf.audit.report import Report
from wilf.errors import WilfError
from wilf.lean.dependency import library_state
from wilf.lean.pool import MAX_CHARACTERS, Pool, Source
from wilf.lean.text import LeanText
from wilf.lean.worker import LeanStopped

# Lean keeps the deadline itself. This covers work that cannot be interrupted.
_GRACE_SECONDS = 5.0


@dataclass(frozen=True)
class Side:
    source: Source
    name: str | None = None
    """The declaration to audit; by default the last statement."""
    own: bool = False
    """The user's file as it is being edited: trusted, with its proofs and other errors ignored."""

    def request(self, *, trusted: bool) -> dict[str, Any]:
        text = LeanText(self.source.text).text
        return {"text": text, "name": self.name, "trusted": trusted or self.own, "draft": self.own}


class Declaration(NamedTuple):
    name: str
    first_line: int
    last_line: int


class Auditor:
    def __init__(self, pool: Pool, seconds: float | None = None):
        self.pool = pool
        self._seconds = seconds or pool.settings.audit_timeout

    async def compare(self, reference: Side, candidate: Side) -> Report:
        """The model-free audit. A side that cannot be read gives the verdict `error`."""
        return await self._report({"question": "compare"}, reference, candidate)

    async def judge(self, source: Source) -> Report:
        """Judges the proof of the last theorem from the sorried theorem before it."""
        question = {"question": "proof", "source": Side(source).request(trusted=False)}
        return await self._report(question, Side(source), None)

    async def judge_half(
        self, reference: Side, candidate: Side, script: str, *, forward: bool
    ) -> Report:
        """Judges untrusted tactics as one half of an equivalence: `faithful`, `unfaithful`, or
        `error` with Lean's message. They prove the candidate from `premise`, which is the
        reference, or the reverse if not `forward`."""
        question = {"question": "half", "script": script, "forward": forward}
        return await self._report(question, reference, candidate)

    async def statements(self, reference: Side, candidate: Side) -> tuple[str, str]:
        """The two propositions as the tactics of `judge_half` see them."""
        reply, _ = await self._ask({"question": "statements"}, reference, candidate)
        if "verdict" in reply:
            raise WilfError(reply["reason"])
        return reply["reference"], reply["candidate"]

    async def declarations(self, source: Source) -> list[Declaration]:
        """The theorems of the user's own file. Lines count from zero."""
        side = Side(source, own=True)
        question = {"question": "declarations", "source": side.request(trusted=True)}
        reply, _ = await self._ask(question, side, None)
        if "verdict" in reply:
            raise WilfError(reply["reason"])
        return [Declaration(found["name"], *found["lines"]) for found in reply]

    async def _report(
        self, question: Mapping[str, Any], reference: Side, candidate: Side | None
    ) -> Report:
        try:
            reply, seconds = await self._ask(question, reference, candidate)
        except WilfError as error:
            return Report(verdict="error", reason=str(error))
        return Report(
            verdict=reply["verdict"],
            seconds=round(seconds, 3),
            reason=" ".join([reply["reason"], *reply.get("notes", ())]),
            steps=reply["steps"],
            counterexample=dict(reply["counterexample"]),
            rule=reply.get("rule"),
        )

    async def _ask(
        self, question: Mapping[str, Any], reference: Side, candidate: Side | None
    ) -> tuple[Any, float]:
        """Lean's reply, and the seconds that it took once its worker was warm."""
        settings, source = self.pool.settings, reference.source
        params = {**question, "millis": int(self._seconds * 1000)}
        limit = self._seconds + _GRACE_SECONDS
        side = "reference" if candidate else "file"
        imports = await self._imports(source, side)
        if candidate:
            params["reference"] = reference.request(trusted=True)
            params["candidate"] = candidate.request(trusted=False)
            if await self._imports(candidate.source, "candidate") != imports:
                limit += settings.check_timeout  # Lean may have to load them
        if reference.own:
            limit += settings.file_timeout
        await self.pool.environment(source.project)  # builds the library
        while True:
            async with AsyncExitStack() as stack:
                try:
                    worker = await stack.enter_async_context(self.pool.worker(source))
                except WilfError as error:
                    raise WilfError(f"The {side}: {error}") from None
                try:
                    await worker.once("wilf/loadAudit", settings.file_timeout)
                    started = time.monotonic()
                    reply = None
                    if candidate and not reference.own:
                        # A reference is trusted, so reading it comes under a file's time limit.
                        reading = params | {"question": "read"}
                        reply = await worker.request("wilf/audit", reading, settings.file_timeout)
                    reply = reply or await worker.request("wilf/audit", params, limit)
                except LeanStopped:  # for the sake of another pair
                    continue
                if "full" not in reply:
                    return reply, time.monotonic() - started
                await worker.close()

    async def _imports(self, source: Source, side: str) -> tuple[str, ...]:
        if len(source.text) > MAX_CHARACTERS:
            raise WilfError(f"The {side} is longer than {MAX_CHARACTERS:,} characters.")
        header = await self.pool.header(source)
        if header.errors:
            raise WilfError(f"The {side}: {header.errors[0].message}")
        roots = {name.partition(".")[0] for name in header.imports}
        if "Mathlib" in roots and source.project.root is None:
            raise WilfError(
                f"The {side} needs Mathlib: give a Lake project that has it with --project."
            )
        if "Wilf" in roots and library_state(source.project) == "outdated":
            raise WilfError("The project has an older copy of Wilf's library: run `wilf init`.")
        return header.imports

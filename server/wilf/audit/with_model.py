"""Where the search says `unknown`, a model proposes both directions. The proof audit decides."""

import asyncio
import time
from dataclasses import replace

from wilf.audit.auditor import Auditor, Side
from wilf.audit.report import Report, Verdict
from wilf.errors import WilfError
from wilf.lean.gate import FileGoal
from wilf.lean.goal import Problem
from wilf.lean.holes import find_holes
from wilf.lean.layout import clean
from wilf.lean.pool import Pool
from wilf.llm import prompts
from wilf.llm.client import Message, Models, OutOfTokens
from wilf.llm.markdown import code_blocks
from wilf.llm.reading import Readable, Unreadable, read_proof
from wilf.llm.statement_prompts import restate
from wilf.settings import Settings

# By whether the candidate was obtained from the reference, and the reference from the candidate.
_VERDICTS: dict[tuple[bool, bool], tuple[Verdict, str]] = {
    (True, True): ("equivalent", "A model proved both directions, and the audit passed both."),
    (True, False): ("weaker", "The audit passed a model's proof of the candidate only."),
    (False, True): ("stronger", "The audit passed a model's proof of the reference only."),
}


def require_model(settings: Settings) -> None:
    Models(settings.llm).endpoint("prover")


class ModelAuditor(Auditor):
    def __init__(self, pool: Pool, settings: Settings):
        super().__init__(pool, settings.audit_timeout)
        self._limits = settings.llm
        require_model(settings)

    async def compare(self, reference: Side, candidate: Side) -> Report:
        report = await super().compare(reference, candidate)
        return await self.consult(reference, candidate, report)

    async def consult(self, reference: Side, candidate: Side, report: Report) -> Report:
        """The search's report, improved if it is `unknown` and the model's proofs pass."""
        if report.verdict != "unknown":
            return report
        started = time.monotonic()
        passed: dict[bool, str] = {}
        fault = False
        try:
            await self._ask_model(reference, candidate, passed)
            failure = "No proof by the model passed the audit."
        except TimeoutError:
            failure = f"The model's {self._limits.timeout:g} s are spent."
        except WilfError as error:
            failure, fault = str(error), not isinstance(error, OutOfTokens)
        forward, backward = passed.get(True), passed.get(False)
        verdict, reason = _VERDICTS.get(
            (forward is not None, backward is not None), ("unknown", f"{report.reason} {failure}")
        )
        halves = {"reference to candidate": forward, "candidate to reference": backward}
        steps = tuple(f"From {way}: {script}" for way, script in halves.items() if script)
        seconds = round(report.seconds + time.monotonic() - started, 3)
        steps = steps or report.steps
        return Report(verdict=verdict, seconds=seconds, reason=reason, steps=steps, fault=fault)

    async def _ask_model(self, reference: Side, candidate: Side, passed: dict[bool, str]) -> None:
        """Puts into `passed` the script for each direction, forward or not, as it is found."""
        statements = await self.statements(reference, candidate)
        # Replies are parsed at a goal that has the reference's imports and none of its text.
        imports = (await self.pool.header(reference.source)).canonical
        source = replace(reference.source, text=f"{imports}\nexample : True := sorry")
        (hole,) = (await find_holes(self.pool, source)).holes

        async def half(reader: Readable, models: Models, forward: bool) -> str | None:
            opening = restate(imports, *(statements if forward else reversed(statements)))
            for _ in range(self._limits.samples):
                turns: list[Message] = []
                for _ in range(self._limits.corrections + 1):
                    script = next(
                        iter(code_blocks(await models.ask("prover", opening + turns))), ""
                    )
                    try:
                        script = clean(await read_proof(reader, script, "restated"))
                    except Unreadable as error:
                        objection = str(error)
                    else:
                        found = await self.judge_half(reference, candidate, script, forward=forward)
                        if found.verdict == "faithful":
                            return script
                        objection = found.reason
                    turns = prompts.correction(script, [Problem("error", objection)])
            return None

        with FileGoal(self.pool, hole) as reader:
            async with Models(self._limits) as models, asyncio.timeout(self._limits.timeout):
                for forward in (True, False):
                    if script := await half(reader, models, forward):
                        passed[forward] = script

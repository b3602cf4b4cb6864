"""From an informal claim to a Lean statement: formalizer, Lean, refutation, and a judge's veto."""

import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from wilf.errors import WilfError
from wilf.lean.gate import FileGoal
from wilf.lean.holes import Hole, describe, find_holes
from wilf.lean.pool import Source
from wilf.lean.saved import BaseGoal
from wilf.llm import statement_prompts as prompts
from wilf.llm.client import Message, Models
from wilf.llm.markdown import answer, code_blocks
from wilf.llm.reading import Unreadable, read_signature
from wilf.prove.outcome import Outcome
from wilf.prove.prover import Prover
from wilf.settings import Settings

MAX_CLAIM = 8_000
MARK = "-- Model-judged: check that this statement says what you mean."
_VERDICT = re.compile(r"verdict\W*(unfaithful|faithful)\W*$", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Proposal:
    status: Literal["proposed", "refuted", "vetoed", "failed"]
    """`proposed`: Lean accepts the statement, and a model judges that it says the claim."""
    theorem: str | None
    """Its proof is `sorry`."""
    reason: str


def require_models(settings: Settings) -> None:
    for role in ("formalizer", "judge"):
        Models(settings.llm).endpoint(role)


async def formalize(
    prover: Prover,
    settings: Settings,
    claim: str,
    above: Source,
    name: str | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Proposal:
    """States the claim as a theorem that follows the text `above`."""
    claim = claim.removeprefix("\ufeff").replace("\r\n", "\n").strip()
    if not claim or len(claim) > MAX_CLAIM:
        raise WilfError(f"A claim to formalize has 1 to {MAX_CLAIM:,} characters.")
    if name and not re.fullmatch(r"[^\W\d][\w']*(\.[^\W\d][\w']*)*", name):
        raise WilfError(f"{name!r} is not a name for a theorem.")
    require_models(settings)
    name = name or fresh_name(above.text)
    async with Models(settings.llm) as models:
        report("Reading the imports")
        with FileGoal(
            prover.pool, await _last_hole(prover, above, "example : True := sorry")
        ) as goal:
            work = _Work(prover, settings, models, goal, above, claim, name, report)
            return await work.run()


@dataclass(frozen=True)
class _Work:
    prover: Prover
    settings: Settings
    models: Models
    reader: BaseGoal
    above: Source
    claim: str
    name: str
    report: Callable[[str], None]

    async def run(self) -> Proposal:
        turns: list[Message] = []
        best = None
        for round_ in range(self.settings.llm.corrections + 1):
            self.report(f"Correcting the statement, round {round_}" if round_ else "Formalizing")
            openings = (
                prompts.formalize(self.claim, it, self.name) for it in (self.above.text, "")
            )
            reply = await self.models.ask("formalizer", *(opening + turns for opening in openings))
            proposal = await self.examine(reply)
            if proposal.status == "proposed":
                return proposal
            if best is None or proposal.status != "failed" or best.status == "failed":
                best = proposal
            turns = prompts.reformalize(proposal.theorem or answer(reply)[-2000:], proposal.reason)
        assert best is not None
        return best

    async def examine(self, reply: str) -> Proposal:
        try:
            signature = await read_signature(self.reader, next(iter(code_blocks(reply)), ""))
        except Unreadable as error:
            return Proposal("failed", None, f"Lean cannot take the statement: {error}")
        theorem = f"theorem {self.name} {signature} := by\n  sorry"
        try:
            # With auto-bound variables, a misspelt name would become a variable of the statement.
            hole = await _last_hole(
                self.prover, self.above, theorem, "set_option autoImplicit false"
            )
        except _Rejected as error:
            return Proposal("failed", theorem, str(error))
        self.report("Looking for a counterexample")
        outcome = await self.prover.prove(hole, ("refute",), settings=self.settings)
        if outcome.status == "refuted":
            return Proposal("refuted", theorem, _refutation(outcome))
        if outcome.status == "error":
            raise WilfError(outcome.reason)
        self.report("Asking the judge")
        return await self.judge(theorem)

    async def judge(self, theorem: str) -> Proposal:
        questions = [prompts.judge(self.claim, it, theorem) for it in (self.above.text, "")]
        for _ in range(self.settings.llm.retries + 1):
            said = answer(await self.models.ask("judge", *questions))
            if verdicts := _VERDICT.findall(said):
                break
        else:
            return Proposal("vetoed", theorem, "The judge gave no verdict.")
        if verdicts[-1].lower() == "faithful":
            reason = "Lean accepts the statement. That it says your claim is model-judged: read it."
            return Proposal("proposed", theorem, reason)
        grounds = textwrap.shorten(_VERDICT.sub("", said), 1500)
        return Proposal(
            "vetoed", theorem, f"The judge finds that it says something else. {grounds}"
        )


class _Rejected(WilfError):
    pass


async def _last_hole(prover: Prover, above: Source, declaration: str, option: str = "") -> Hole:
    source = replace(above, text=f"{above.text}\n\n{option}\n{declaration}\n")
    outline = await find_holes(prover.pool, source)
    if errors := outline.errors:
        if errors[0].span.start < len(above.text):
            raise WilfError(f"Lean reports an error at {describe(source.text, errors[0])}")
        raise _Rejected("Lean rejects the statement: " + "\n".join(it.text for it in errors[:4]))
    if not outline.holes or outline.holes[-1].span.start < len(above.text):
        raise WilfError("No theorem can stand here.")
    return outline.holes[-1]


def fresh_name(text: str) -> str:
    names = ("claim" if number == 1 else f"claim_{number}" for number in range(1, len(text) + 2))
    return next(name for name in names if not re.search(rf"\b{name}\b", text))


def _refutation(outcome: Outcome) -> str:
    values = outcome.counterexample.values if outcome.counterexample else {}
    where = ", ".join(f"{variable} = {value}" for variable, value in values.items())
    return (
        f"Lean proves this statement false{where and ' at ' + where}. "
        "Either it misreads the claim, or the claim is false."
    )

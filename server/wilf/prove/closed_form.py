"""What a sum is: the engine guesses its closed form or recurrence, and the pipeline proves it."""

import textwrap
from dataclasses import dataclass
from itertools import count

from pydantic import BaseModel

from wilf import wz
from wilf.errors import WilfError
from wilf.lean.saved import BaseGoal
from wilf.prove.budget import Budget
from wilf.prove.identities import compute
from wilf.prove.outcome import WZ, OnProgress, Outcome
from wilf.prove.search import solve
from wilf.prove.summary import failure
from wilf.settings import Settings
from wilf.wz.results import OutOfReach


class Setting(BaseModel):
    """What `Wilf.Check.Sum.describe` says of a goal `sum = sum`."""

    binders: list[str]
    field: str
    factorial: str
    choose: str


@dataclass(frozen=True)
class Found:
    kind: str
    heading: str
    """The theorem, up to and with `:= by`."""
    proof: Outcome

    @property
    def text(self) -> str:
        return f"{self.heading}\n{textwrap.indent(self.proof.script or '', '  ')}"


async def setting_of(goal: BaseGoal, settings: Settings) -> Setting:
    return Setting.model_validate((await goal.request("wilf/sum", {}, settings.check_timeout))[0])


async def find_closed_form(
    goal: BaseGoal, term: str, file: str, settings: Settings, progress: OnProgress | None = None
) -> Found:
    """For the goal `term = term`. The theorem's name is one that the text `file` does not have."""
    setting, (reified,) = await setting_of(goal, settings), await goal.reify()
    budget = Budget(settings.timeout)
    try:
        guesses = await compute(
            lambda: list(wz.answers(reified, budget.deadline, setting.factorial, setting.choose)),
            budget,
        )
    except OutOfReach as limit:
        raise WilfError(f"No closed form found. {str(limit).rstrip('.')}.") from None
    reasons = []
    for guess in guesses:
        statement = guess.statement(" ".join(term.split()), setting.field)
        sketch = f"have _answer : ({statement}) := by\n  sorry\nrfl"
        verdict = await goal.attempt(sketch, settings.check_timeout, library=True)
        if not verdict.accepted:
            reasons.append(f"Lean cannot read `{statement}`: {verdict.problems[0].message}")
            continue
        proof = await solve(verdict.holes[0].goal, settings, WZ, progress)
        if proof.status == "proved":
            stem = "sum_" + guess.kind.replace(" ", "_")
            name = next(name for n in count() if (name := stem + "'" * n) not in file)
            start = " ".join(["theorem", name, *setting.binders])
            return Found(guess.kind, f"{start} :\n    {statement} := by", proof)
        reasons.append(f"The guess `{statement}` was not proved. {failure(proof)}")
    raise WilfError("\n".join(reasons[:1]) or "No closed form found.")

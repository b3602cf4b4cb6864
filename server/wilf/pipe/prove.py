"""The request that `wz_prove` and `wilf?` send."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from wilf.errors import WilfError
from wilf.lean.goal import Slot
from wilf.lean.layout import layouts
from wilf.lean.project import Project
from wilf.lean.saved import SavedGoal
from wilf.lean.text import LeanText
from wilf.pipe import Channel
from wilf.prove import summary
from wilf.prove.outcome import ALL, CHEAP, WZ, Outcome
from wilf.prove.search import solve
from wilf.settings import load_settings

METHODS = {"wz": WZ, "cheap": CHEAP, "all": ALL}


class Request(BaseModel):
    methods: Literal["wz", "cheap", "all"]
    goal: int
    pretty: str
    file: Path
    text: str
    span: tuple[int, int]
    """Of the tactic, in bytes, as is `anchor`."""
    slot: Slot
    anchor: int


async def answer(fields: dict[str, Any], channel: Channel) -> dict[str, Any]:
    """The fields of `Wilf.Suggest.Answer`."""
    request = Request.model_validate(fields)
    settings, methods = load_settings(Project.around(request.file).root), METHODS[request.methods]
    goal = SavedGoal(channel, request.goal, request.pretty)
    text = LeanText(request.text)
    span, anchor = text.span(request.span), text.to_offset(request.anchor)
    if settings.kimina.url:
        from wilf.prove.in_tactic import solve_with_kimina  # loads the pool

        outcome = await solve_with_kimina(goal, settings, methods, request.file, request.text, span)
    else:
        outcome = await solve(goal, settings, methods)
    if outcome.status == "refuted":
        return {
            "title": "Counterexample, checked by Lean",
            "rows": _refutation(outcome),
            "edits": [],
        }
    if outcome.status in ("open", "error") or outcome.script is None:
        raise WilfError(summary.failure(outcome))
    notes = {"Note": summary.caveat(outcome), "Model": "\n".join(outcome.tree)}
    return {
        "title": "Plan",
        "rows": [*summary.plan_rows(outcome), *(row for row in notes.items() if row[1])],
        "script": outcome.script,
        "edits": [
            (text.to_byte(layout.span.start), layout.text)
            for layout in layouts(request.text, span, request.slot, anchor, outcome.script)
        ],
    }


def _refutation(outcome: Outcome) -> list[tuple[str, str]]:
    condition = outcome.counterexample and outcome.counterexample.holds_if
    edge = [("Seems to hold for", condition)] if condition else []
    return summary.counterexample_rows(outcome) + edge

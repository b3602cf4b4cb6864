"""The request that `#closed_form` sends."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wilf.lean.project import Project
from wilf.lean.saved import SavedGoal
from wilf.lean.text import LeanText
from wilf.pipe import Channel
from wilf.prove.closed_form import find_closed_form
from wilf.prove.summary import plan_rows
from wilf.settings import load_settings


class Request(BaseModel):
    goal: int
    file: Path
    text: str
    span: tuple[int, int]
    """Of the sum, in bytes."""


async def answer(fields: dict[str, Any], channel: Channel) -> dict[str, Any]:
    """The fields of `Wilf.Suggest.Found`."""
    request = Request.model_validate(fields)
    term = request.text[slice(*LeanText(request.text).span(request.span))]
    settings = load_settings(Project.around(request.file).root)
    found = await find_closed_form(
        SavedGoal(channel, request.goal, ""), term, request.text, settings
    )
    title = f"The {found.kind}, proved"
    return {"title": title, "rows": plan_rows(found.proof), "text": found.text}

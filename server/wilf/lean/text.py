"""Spans and edits. Offsets index the Python string as the user has it, with any CRLF and BOM."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


@dataclass(frozen=True)
class Edit:
    span: Span
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Applies edits that do not overlap. Equal edits, such as the same import, count once."""
    parts, done = [], 0
    for edit in sorted(set(edits), key=lambda edit: edit.span):
        parts += [text[done : edit.span.start], edit.text]
        done = edit.span.end
    return "".join([*parts, text[done:]])


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """As Lean prints them: lines count from 1, columns from 0."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset) - 1

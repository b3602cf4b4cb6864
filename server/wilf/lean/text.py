"""Spans and edits. Offsets index the Python string as the user has it, with any CRLF and BOM."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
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


class LeanText:
    """A text as Lean reads it: LF line ends, no BOM, and positions in bytes."""

    def __init__(self, original: str):
        self.original = original
        self.text = _normalize(original)
        self._bytes = self.text.encode(errors="replace")
        self._skipped = int(original.startswith("\ufeff"))
        returns = re.finditer("\r\n", original)
        self._returns = [found.start() - self._skipped - n for n, found in enumerate(returns)]

    def to_byte(self, offset: int) -> int:
        return len(_normalize(self.original[:offset]).encode(errors="replace"))

    def to_offset(self, byte: int) -> int:
        offset = len(self._bytes[:byte].decode(errors="ignore"))
        return offset + self._skipped + bisect_left(self._returns, offset)

    def span(self, span: Sequence[int]) -> Span:
        return Span(self.to_offset(span[0]), self.to_offset(span[1]))


def _normalize(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def line_end(text: str, offset: int) -> str:
    """The kind of line end in use at `offset`."""
    position = text.find("\n", offset)
    position = text.rfind("\n") if position < 0 else position
    return "\r\n" if position > 0 and text[position - 1] == "\r" else "\n"


def shift(offset: int, edits: Iterable[Edit]) -> int:
    """Where an offset outside the edits is once they are applied."""
    before = (edit for edit in set(edits) if edit.span.end <= offset)
    return offset + sum(len(edit.text) - (edit.span.end - edit.span.start) for edit in before)

"""An open file: its text, its positions in the client's units, and spans that follow typing.

pygls's own documents also break lines at U+2028 and form feed, which neither the protocol nor Lean
does, so the server keeps its own.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from os.path import commonprefix
from pathlib import Path
from weakref import WeakSet

from lsprotocol import types
from pygls.uris import to_fs_path

_LINE_END = re.compile(r"\r\n|\r|\n")
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(eq=False)
class Mark:
    """A span of a buffer, in code points, that moves with the text around it."""

    start: int
    end: int
    gone: bool = False
    """The marked text itself was edited or deleted."""


class Buffer:
    def __init__(self, uri: str, text: str, version: int, encoding: str) -> None:
        self.uri = uri
        self.path = Path(to_fs_path(uri) or "Untitled.lean")
        self.version = version
        self.closed = False
        self._codec, self._unit = _CODECS[encoding]
        self._marks: WeakSet[Mark] = WeakSet()
        self._set_text(text)

    def mark(self, start: int, end: int) -> Mark:
        """Follows a span for as long as the caller keeps the mark."""
        mark = Mark(start, end)
        self._marks.add(mark)
        return mark

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset) - 1

    def line_span(self, line: int) -> tuple[int, int]:
        """A line's offsets, without its line end."""
        start = self._line_starts[line]
        line_end = _LINE_END.search(self.text, start)
        return start, line_end.start() if line_end else len(self.text)

    def around(self, offset: int, lines: int) -> tuple[int, int]:
        """The span from that many lines above the offset to that many below."""
        line = self.line(offset)
        last = min(line + lines, len(self._line_starts) - 1)
        return self._line_starts[max(line - lines, 0)], self.line_span(last)[1]

    def offset(self, position: types.Position) -> int:
        """A position past the end of its line or of the file means that end."""
        if position.line >= len(self._line_starts):
            return len(self.text)
        start, end = self.line_span(position.line)
        units = position.character
        before = self.text[start : min(end, start + units)]
        while (excess := self._units(before) - units) > 0:
            before = before[: -max(1, excess // 4)]  # A character has at most four units.
        return start + len(before)

    def position(self, offset: int) -> types.Position:
        line = self.line(offset)
        return types.Position(line, self._units(self.text[self._line_starts[line] : offset]))

    def range(self, start: int, end: int) -> types.Range:
        return types.Range(self.position(start), self.position(end))

    def change(self, change: types.TextDocumentContentChangeEvent) -> int:
        """Applies one change and returns the offset at which it ends."""
        start, end = 0, len(self.text)
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = self.offset(change.range.start), self.offset(change.range.end)
        # Clients may send a whole line or file for one keystroke: only what differs has changed.
        old, new = self.text[start:end], change.text
        head = _common_length(old, new)
        tail = _common_length(old[head:][::-1], new[head:][::-1])
        start, end, new = start + head, end - tail, new[head : len(new) - tail]
        growth = len(new) - (end - start)
        for mark in self._marks:
            if end <= mark.start:
                mark.start += growth
                mark.end += growth
            elif start < mark.end and (new or start < end):
                mark.gone = True
        self._set_text(self.text[:start] + new + self.text[end:])
        return start + len(new)

    def close(self) -> None:
        self.closed = True
        for mark in self._marks:
            mark.gone = True

    def _set_text(self, text: str) -> None:
        self.text = text
        self._line_starts = [0, *(match.end() for match in _LINE_END.finditer(text))]

    def _units(self, text: str) -> int:
        return len(text.encode(self._codec, "surrogatepass")) // self._unit


def _common_length(one: str, other: str) -> int:
    return len(commonprefix([one, other]))  # noqa: RUF071 (characters are what we compare)

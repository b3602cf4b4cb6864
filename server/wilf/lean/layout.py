"""How a script is written into a hole. This only proposes a layout; the gate checks the result."""

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from wilf.lean.goal import Slot, Subgoal
from wilf.lean.text import Edit, Span, apply_edits, line_end, shift

WIDTH = 100


@dataclass(frozen=True)
class Layout:
    script: str
    span: Span
    opening: str
    indent: int
    closing: str = ""
    newline: str = "\n"

    @property
    def text(self) -> str:
        """With LF line ends."""
        return self.opening + self._body(self.script) + self.closing

    @property
    def edit(self) -> Edit:
        return Edit(self.span, self.text.replace("\n", self.newline))

    def _body(self, script: str) -> str:
        first, *rest = script.split("\n")
        return "\n".join([first, *(line and " " * self.indent + line for line in rest)])

    def in_script(self, byte: int) -> int:
        """The offset in the script of a byte of `text`."""
        before = self.text.encode()[: max(byte, 0)].decode(errors="ignore")[len(self.opening) :]
        first, *rest = before.split("\n")
        offset = len(first) + sum(1 + max(len(line) - self.indent, 0) for line in rest)
        return min(offset, len(self.script))


def clean(script: str) -> str:
    """From column 0, with LF line ends and no blank edges."""
    lines = script.replace("\r\n", "\n").split("\n")
    return textwrap.dedent("\n".join(line.rstrip() for line in lines)).strip("\n")


def layouts(text: str, span: Span, slot: Slot, anchor: int, script: str) -> list[Layout]:
    """The best-looking way to write `script` at `span`, then one in brackets that fits anywhere."""
    line_start = text.rfind("\n", 0, span.start) + 1
    before = text[line_start : span.start].removeprefix("\ufeff")
    column = len(before)
    deeper = anchor - text.rfind("\n", 0, anchor) - 1 + 2
    leads_line = not before.strip(" ·.")
    fits = "\n" not in script and column + len(script) + 3 <= WIDTH

    def layout(opening: str, indent: int, closing: str = "", start: int = span.start) -> Layout:
        return Layout(
            script, Span(start, span.end), opening, indent, closing, line_end(text, start)
        )

    if slot in ("term", "argument"):
        bracketed = layout("(by ", column + 4, ")")
        if slot == "argument":
            return [bracketed]
        if fits:
            return [layout("by ", 0), bracketed]
        indent = column + 2 if leads_line else deeper
        return [layout("by\n" + " " * indent, indent), bracketed]
    bracketed = layout("(", column + 1, ")")
    if slot == "operand":
        return [layout("", 0), bracketed] if fits and ";" not in script else [bracketed]
    if slot == "focus" and "\n" in script:
        return [layout("· ", column + 2), bracketed]
    if leads_line or fits:
        return [layout("", column), bracketed]
    if slot == "step":
        return [bracketed]
    start = line_start + len(text[line_start : span.start].rstrip())
    return [layout("\n" + " " * deeper, deeper, start=start), bracketed]


def fill(script: str, proofs: Iterable[tuple[Subgoal, str]]) -> str:
    """The sketch with proofs in its holes."""
    # One at a time: two holes may share a line, whose columns then matter.
    ordered = sorted(proofs, key=lambda pair: pair[0].span)
    edits: list[Edit] = []
    for hole, proof in ordered:
        text = apply_edits(script, edits)
        moved = len(text) - len(script)
        span = Span(hole.span.start + moved, hole.span.end + moved)
        options = layouts(text, span, hole.slot, shift(hole.anchor, edits), clean(proof))
        rest = script[hole.span.end :].partition("\n")[0].strip()
        chosen = options[0 if rest[:1] in ("", ",", ")", "⟩", "]", "}", "-") else -1].edit
        edits.append(Edit(Span(chosen.span.start - moved, hole.span.end), chosen.text))
    return apply_edits(script, edits)

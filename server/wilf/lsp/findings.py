"""What is known about each `sorry` of an open file, and whether it is still true of the text.

Hovers and code-action lists must answer without Lean, so they start from the bare word. Only Lean
says whether that word is a hole: it may be in a comment, a string or a name.
"""

import re
from dataclasses import dataclass

from wilf.lean.holes import Hole
from wilf.lean.pool import Source
from wilf.lean.project import Project
from wilf.lsp.buffer import Buffer, Mark
from wilf.prove.outcome import Outcome

_WORD = re.compile(r"(?<![A-Za-z0-9_])(?:sorry|admit|wz_prove|wilf\?)(?![A-Za-z0-9_'!?])")
_NEXT_LINE = re.compile(r"\s*\S.*\n")


@dataclass(frozen=True)
class Snapshot:
    """A file at one moment: its text, and how often its project had been rebuilt."""

    source: Source
    builds: int


@dataclass(frozen=True)
class Answer:
    snapshot: Snapshot
    hole: Hole | None
    """None when the word is no hole, or when Lean could not read the file."""
    outcome: Outcome | None
    """None when the word is no hole."""


@dataclass(eq=False)
class Finding:
    """One word that may be a hole, and the last answer about it."""

    mark: Mark
    answer: Answer | None = None
    tree: tuple[str, ...] = ()
    """The subgoals of a model that is at work on it."""


class Document(Buffer):
    def __init__(self, uri: str, text: str, version: int, encoding: str) -> None:
        super().__init__(uri, text, version, encoding)
        self.project = Project.around(self.path)
        self.builds = 0
        self._findings: list[Finding] = []

    def snapshot(self) -> Snapshot:
        return Snapshot(Source(self.text, self.project, self.path), self.builds)

    def findings(self, start: int, end: int) -> list[Finding]:
        """A finding for each word on the lines from `start` to `end`, unless Lean ruled it out."""
        self._findings = [finding for finding in self._findings if not finding.mark.gone]
        known = {(finding.mark.start, finding.mark.end): finding for finding in self._findings}
        low, high = self.line_span(self.line(start))[0], self.line_span(self.line(end))[1]
        found = []
        for word in _WORD.finditer(self.text, low, high):
            if (finding := known.get(word.span())) is None:
                finding = Finding(self.mark(*word.span()))
                self._findings.append(finding)
            if (answer := self.answer(finding)) is None or answer.outcome is not None:
                found.append(finding)
        return found

    def answered(self) -> list[tuple[Finding, Answer]]:
        return [(finding, answer) for finding in self._findings if (answer := self.answer(finding))]

    def answer(self, finding: Finding) -> Answer | None:
        """The finding's answer, if nothing that it rests on has changed."""
        return finding.answer if finding.answer and self.holds(finding.answer, finding) else None

    def holds(self, answer: Answer, finding: Finding) -> bool:
        if finding.mark.gone or (answer.hole and answer.hole.span.start != finding.mark.start):
            return False
        return self.unchanged(answer.snapshot, answer.hole)

    def unchanged(self, snapshot: Snapshot, hole: Hole | None = None) -> bool:
        """Whether the file is as it was: all of it, or all that the hole can depend on."""
        then = snapshot.source.text
        if self.closed or snapshot.builds != self.builds:
            return False
        if hole is None:
            return self.text == then
        # Typing just after a declaration may continue it, so the next line must be the same too.
        if next_line := _NEXT_LINE.match(then, hole.command.end):
            return self.text.startswith(then[: next_line.end()])
        return self.text.rstrip() == then.rstrip()

"""What there is to audit: two files, the lines of a batch, or a file with a proof."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from wilf.audit.auditor import Auditor, Side
from wilf.audit.report import Report
from wilf.batch import read_jsonl
from wilf.lean.files import read_text
from wilf.lean.pool import Source
from wilf.lean.project import Project


@dataclass(frozen=True)
class Task:
    id: str | int
    sources: tuple[Source, ...] = ()
    """A reference and a candidate, or one text with a proof."""
    flaw: str | None = None
    """Why the line could not be read."""
    label: bool | None = None
    """For the summary alone."""

    async def run(self, auditor: Auditor) -> Report:
        if self.flaw:
            report = Report(verdict="error", reason=self.flaw)
        elif len(self.sources) == 1:
            report = await auditor.judge(self.sources[0])
        else:
            report = await auditor.compare(*map(Side, self.sources))
        return report.model_copy(update={"id": self.id})


class _PairLine(BaseModel):
    id: str | int | None = None
    reference: str
    candidate: str
    equivalent: Any = None


class _ProofLine(BaseModel):
    id: str | int | None = None
    source: str
    faithful: Any = None


def file_task(paths: tuple[Path, ...], project: Project) -> Task:
    sources = tuple(Source(read_text(path), project, path.absolute()) for path in paths)
    return Task(str(paths[-1]), sources)


def batch_tasks(path: Path, project: Project, *, proofs: bool) -> Iterator[Task]:
    lines: Iterator[tuple[int, _PairLine | _ProofLine | str]]
    lines = read_jsonl(path, _ProofLine) if proofs else read_jsonl(path, _PairLine)
    for number, line in lines:
        if isinstance(line, str):
            yield Task(number, flaw=line)
            continue
        if isinstance(line, _ProofLine):
            texts, label = [line.source], line.faithful
        else:
            texts, label = [line.reference, line.candidate], line.equivalent
        yield Task(
            number if line.id is None else line.id,
            tuple(Source(text, project) for text in texts),
            label=bool(label) if label in (True, False) else None,
        )


class Score:
    """Precision and recall of acceptance, on the tasks that carry a label."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[bool, bool]] = Counter()

    def add(self, label: bool | None, accepted: bool) -> None:
        if label is not None:
            self._counts[label, accepted] += 1

    def __bool__(self) -> bool:
        return bool(self._counts)

    def __str__(self) -> str:
        right = self._counts[True, True]

        def share(total: int) -> str:
            return f"{right / total:.1%} ({right}/{total})" if total else "undefined (0/0)"

        return (
            f"Precision {share(right + self._counts[False, True])}, "
            f"recall {share(right + self._counts[True, False])}."
        )

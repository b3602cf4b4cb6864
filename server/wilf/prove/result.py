"""The result for one hole of a file, or for one statement."""

from dataclasses import dataclass
from typing import Any

from wilf.prove.outcome import Outcome, Status
from wilf.prove.prover import Mended


@dataclass(frozen=True)
class Result:
    name: str
    outcome: Outcome
    file: str | None = None
    line: int | None = None
    column: int | None = None
    lean: str | None = None
    """For a statement: a complete file with its proof, or with the proof of its negation."""
    mended: Mended | None = None

    @property
    def status(self) -> Status:
        return self.outcome.status

    def record(self) -> dict[str, Any]:
        """The stored form, as `--json` prints it."""
        mended = self.mended and {"condition": self.mended.condition, "lean": self.mended.text}
        place = {"file": self.file, "line": self.line, "column": self.column}
        rest = {"lean": self.lean, "mended": mended} | place
        return self.outcome.record(self.name) | {k: v for k, v in rest.items() if v is not None}

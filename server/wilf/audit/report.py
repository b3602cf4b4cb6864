"""The result of one audit."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal[
    "equivalent", "stronger", "weaker", "different", "unknown", "faithful", "unfaithful", "error"
]


class Report(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str | int = ""
    verdict: Verdict
    seconds: float = 0
    reason: str
    steps: tuple[str, ...] = ()
    counterexample: dict[str, str] = {}
    """Values of the reference's variables at which the statements come apart."""
    rule: str | None = None
    """The rule of the policy that a proof breaks."""
    fault: bool = False
    """A model's server failed, so the same audit may yet decide more."""

    @property
    def accepted(self) -> bool:
        return self.verdict in ("equivalent", "faithful")

    def record(self) -> dict[str, Any]:
        """The stored form, as `--json` prints it."""
        optional = ("steps", "counterexample", "rule", "fault")
        absent = {name for name in optional if not getattr(self, name)}
        return self.model_dump(mode="json", exclude=absent)

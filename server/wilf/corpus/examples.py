"""The lines of a corpus file. Users keep these: fields may be added, and none may change."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from wilf.batch import read_jsonl
from wilf.errors import WilfError
from wilf.prove.statements import Statement

Split = Literal["train", "test"]
WHOLE = "identity"
"""The `kind` of a whole proof. That of an obligation is the name of its `case`."""


class Turn(BaseModel):
    model_config = ConfigDict(frozen=True)

    role: str
    content: str


class Example(Statement):
    """A statement with one hole, as `wilf prove` reads it, and a chat that fills the hole."""

    format: Literal[1]
    identity: str
    """The name of the theorem, which its obligations share."""
    split: Split
    kind: str
    seed: int
    draw: int
    claim: str
    """A digest of what is to be proved, blind to names and hypotheses."""
    proof: str
    style: str
    messages: tuple[Turn, ...] = Field(min_length=2)
    """The prompt, and then the reply."""

    @property
    def prompt(self) -> list[dict[str, str]]:
        return [turn.model_dump() for turn in self.messages[:-1]]

    @property
    def reply(self) -> str:
        return self.messages[-1].content


def read_corpus(path: Path) -> list[Example]:
    """Refuses a file in which a held-out problem could be trained on."""
    examples: list[Example] = []
    first: dict[tuple[str, str], tuple[int, Split]] = {}
    for line, example in read_jsonl(path, Example):
        if isinstance(example, str):
            raise WilfError(f"{example}. This is not a line from `wilf corpus`.")
        if example.messages[-1].role != "assistant":
            raise WilfError(f"{path}:{line}: the last message must be the assistant's.")
        for what, value in (("identity", example.identity), ("claim", example.claim)):
            other, split = first.setdefault((what, value), (line, example.split))
            if split != example.split:
                raise WilfError(
                    f"{path}:{line}: this has the {what} of line {other}, but the other split."
                )
        examples.append(example)
    return examples

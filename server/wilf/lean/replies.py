"""What the plugin answers. Positions here are bytes of the text that Lean was given."""

from pydantic import BaseModel, ConfigDict, TypeAdapter
from pydantic.alias_generators import to_camel

from wilf.lean.goal import ProblemKind, Slot

Bytes = tuple[int, int]


class Reply(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True)


class ProblemReply(Reply):
    kind: ProblemKind
    message: str
    span: Bytes | None
    block: Bytes | None
    step: Bytes | None


class HeaderReply(Reply):
    stop: int | None
    first_command: int
    imports: tuple[str, ...]
    is_module: bool
    canonical: str
    errors: tuple[ProblemReply, ...]


class SiteReply(Reply):
    span: Bytes
    slot: Slot
    anchor: int
    pretty: str


class SignatureReply(Reply):
    name: Bytes | None
    binders: Bytes
    type: Bytes
    conclusion: Bytes


class HoleReply(SiteReply):
    token: str
    is_prop: bool
    states: int
    name: str | None
    signature: SignatureReply | None


class CommandReply(Reply):
    span: Bytes
    errors: tuple[ProblemReply, ...]
    holes: tuple[HoleReply, ...]
    statements: tuple[str, ...]
    """A digest of the name and type of each declaration."""
    definitions: tuple[str, ...]
    """A digest of the value of each definition."""


class SubgoalReply(SiteReply):
    goal: int


class VerdictReply(Reply):
    problems: tuple[ProblemReply, ...]
    holes: tuple[SubgoalReply, ...]
    depends_on: tuple[str, ...]


class GateReply(VerdictReply):
    command: CommandReply | None


COMMANDS = TypeAdapter(tuple[CommandReply, ...])

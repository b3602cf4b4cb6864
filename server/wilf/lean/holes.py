"""The holes and errors of a text, as Lean finds them."""

from dataclasses import dataclass, field
from typing import Any

from wilf.lean.goal import Slot
from wilf.lean.pool import Pool, Source
from wilf.lean.replies import COMMANDS, CommandReply, HoleReply
from wilf.lean.text import LeanText, Span, line_and_column
from wilf.lean.worker import LeanStopped


@dataclass(frozen=True)
class Message:
    span: Span
    text: str
    syntax: bool


@dataclass(frozen=True)
class Signature:
    """The parts of a statement."""

    name: Span | None
    binders: Span
    type: Span
    conclusion: Span
    """The type after its leading `∀`s."""


@dataclass(frozen=True)
class Hole:
    source: Source = field(repr=False)
    span: Span
    slot: Slot
    anchor: int
    token: str
    name: str
    pretty: str
    command: Span
    signature: Signature | None
    """Only if the hole is the whole proof of its declaration."""
    obstacle: str | None
    """Why no proof can be checked here."""
    is_data: bool
    """The hole stands for a value, not for a proof."""
    original: CommandReply = field(repr=False)


@dataclass(frozen=True)
class Outline:
    holes: tuple[Hole, ...]
    errors: tuple[Message, ...]


def document(source: Source, upto: int | None = None) -> dict[str, Any]:
    """The parameters that name a text, and a place in it, to the plugin."""
    text = LeanText(source.text)
    # Lean reads only the folder from the name, so texts without one can share their work.
    name = str(source.path.resolve()) if source.path else "WilfStatement.lean"
    return {"text": text.text, "fileName": name, "upto": upto and text.to_byte(upto)}


async def read_commands(
    pool: Pool, source: Source, upto: int | None = None, every: bool = True
) -> tuple[CommandReply, ...]:
    """With `every` off, only the commands that have holes or errors."""

    async def ask() -> Any:
        async with pool.worker(source) as worker:
            params = document(source, upto) | {"all": every}
            return await worker.request("wilf/outline", params, pool.settings.file_timeout)

    try:
        reply = await ask()
    except LeanStopped:
        reply = await ask()
    return COMMANDS.validate_python(reply)


async def find_holes(pool: Pool, source: Source, upto: int | None = None) -> Outline:
    """Elaborates the text through the command around `upto`, or else to its end."""
    commands = await read_commands(pool, source, upto, every=False)
    text = LeanText(source.text)
    holes: list[Hole] = []
    errors: list[Message] = []
    for command in commands:
        earlier = errors[:1]
        own = [
            Message(text.span(error.span or command.span), error.message, error.kind == "syntax")
            for error in command.errors
        ]
        errors += own
        holes += (_hole(source, text, command, hole, earlier, own) for hole in command.holes)
    return Outline(tuple(holes), tuple(errors))


def describe(text: str, error: Message) -> str:
    found = text[error.span.start : error.span.start + 1]
    unseen = error.syntax and found not in "\r\n" and not found.isprintable()
    hint = f" (there is an invisible character, U+{ord(found):04X})" if unseen else ""
    return f"line {line_and_column(text, error.span.start)[0]}: {error.text}{hint}"


def _hole(
    source: Source,
    text: LeanText,
    command: CommandReply,
    hole: HoleReply,
    earlier: list[Message],
    own: list[Message],
) -> Hole:
    span = text.span(hole.span)
    # An unfinished proof around the hole, or a mistake after it, is no reason to refuse help.
    blocking = earlier + [e for e in own if e.syntax or e.span.end <= span.start or not hole.states]
    obstacle = None
    if blocking:
        obstacle = f"Lean reports an error at {describe(source.text, blocking[0])}"
    elif not hole.states:
        obstacle = "Lean never reaches this hole."
    elif not command.statements:
        obstacle = "This hole is not inside a declaration."
        if own:
            obstacle = f"Lean reports an error at {describe(source.text, own[0])}"
    signature = (
        None
        if hole.signature is None
        else Signature(
            hole.signature.name and text.span(hole.signature.name),
            text.span(hole.signature.binders),
            text.span(hole.signature.type),
            text.span(hole.signature.conclusion),
        )
    )
    name = hole.name or "example"
    return Hole(
        source=source,
        span=span,
        slot=hole.slot,
        anchor=text.to_offset(hole.anchor),
        token=hole.token,
        name="example" if name.rpartition(".")[2] == "_example" else name,
        pretty=hole.pretty,
        command=text.span(command.span),
        signature=signature,
        obstacle=obstacle,
        is_data=not hole.is_prop,
        original=command,
    )

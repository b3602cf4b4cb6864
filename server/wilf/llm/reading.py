"""What Lean says of a goal and of a model's code (`Wilf.Model`). It runs none of that code."""

from typing import Any, Protocol

from wilf.lean.replies import Reply
from wilf.lean.text import Span

MAX_CODE = 100_000
_SECONDS = 120


class Readable(Protocol):
    """A goal that answers the requests of `Wilf.Model`."""

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any: ...


class Unreadable(Exception):
    """The code holds no usable proof or statement. The message is for the model."""


class Statement(Reply):
    """A goal as a theorem of its own. The fields are those of `Wilf.Model.Statement`."""

    name: str
    binders: list[str]
    target: str
    exposed: list[str]
    target_symbols: list[str]
    context_symbols: list[str]
    fingerprint: str
    echo: str

    def theorem(self, name: str) -> str:
        binders = "".join(f"\n    {binder}" for binder in self.binders)
        return f"theorem {name}{binders} :\n    {self.target} := by\n  sorry"


async def ask_lean(goal: Readable, method: str, **params: Any) -> Any:
    return await goal.request(f"wilf/model/{method}", params, _SECONDS)


async def statement_of(goal: Readable) -> Statement:
    return Statement.model_validate(await ask_lean(goal, "statement"))


async def read_proof(goal: Readable, code: str, name: str) -> str:
    """The tactics that prove the theorem `name` of the code, with its helper lemmas as `have`s."""
    return await _read(goal, "proof", code, name=name)


async def read_signature(goal: Readable, code: str) -> str:
    """The binders and type of the code's last theorem, which are safe to elaborate."""
    return await _read(goal, "signature", code)


async def failing_steps(goal: Readable, script: str, offset: int) -> Span | None:
    """What a `sorry` should replace, in a script that fails at this offset."""
    raw = script.encode()
    found = await ask_lean(goal, "failingSteps", code=script, pos=len(script[:offset].encode()))
    return Span(*(len(raw[:end].decode()) for end in found)) if found else None


async def _read(goal: Readable, method: str, code: str, **params: Any) -> str:
    if len(code) > MAX_CODE:
        raise Unreadable(f"The code is longer than {MAX_CODE:,} characters.")
    result = await ask_lean(goal, method, code=code.expandtabs(2), **params)
    if not (text := result.get("ok")):
        raise Unreadable(result.get("error") or f"The code holds no {method}.")
    return str(text)

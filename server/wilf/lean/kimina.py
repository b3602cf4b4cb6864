"""The protocol of Kimina Lean Server, upstream and in its AST fork."""

import asyncio
import itertools
import math
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import uuid4

import httpx
from pydantic import BaseModel, Field, ValidationError

from wilf.errors import WilfError
from wilf.settings import KiminaSettings

PAUSES = (0.0, 1.0, 4.0)
"""Seconds before each round over the servers."""
_POOL_FULL = "No available REPLs"
# Kimina never reports an import that it lacks: it goes on with nothing imported, where this fails.
_PROBE = "example : 1 + 1 = 2 := rfl"
# Kimina makes line ends of these, and Lean does not: the rest of a comment would run as code.
_LINE_BREAKS = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
# Servers take turns. Each process starts at its own place.
_turns = itertools.count(random.randrange(1 << 16))


class Position(BaseModel):
    line: int
    column: int
    """In code points."""


class Remark(BaseModel):
    """A message of Lean's."""

    severity: str
    data: str
    pos: Position
    end_pos: Position | None = Field(None, alias="endPos")

    @property
    def is_error(self) -> bool:
        return self.severity == "error"


@dataclass(frozen=True)
class Answer:
    """What Kimina made of one declaration."""

    obstacle: str | None
    """An error above it: the server lacks the imports, or has other versions of them."""
    remarks: tuple[Remark, ...]
    first_line: int
    """Where it starts. The two kinds of server count lines differently."""
    finished: bool


class _Response(BaseModel):
    env: int | None = None
    messages: list[Remark] = []
    message: str | None = None


class _Result(BaseModel):
    id: str
    error: str | None = None
    response: _Response = _Response()


class _Results(BaseModel):
    results: list[_Result] = Field(min_length=1, max_length=1)


class _Unavailable(WilfError):
    """Another server, or this one later, may answer."""


async def check(
    settings: KiminaSettings, imports: Sequence[str], above: str, declaration: str, seconds: float
) -> Answer:
    """The texts have LF line ends. `WilfError` means that no server gave a result."""
    # Marks say which messages are about the declaration, and that Lean got to its end.
    start, end = uuid4().hex, uuid4().hex
    body = f'{_PROBE}\n{above}\n#print "{start}"\n{declaration}\n#print "{end}"\n'
    remarks = await _run(settings, imports, _LINE_BREAKS.sub(" ", body), seconds)
    said = [remark.data.strip() for remark in remarks]
    first = said.index(start) if start in said else len(said)
    return Answer(
        next((remark.data for remark in remarks[:first] if remark.is_error), None),
        tuple(remarks[first + 1 :]),
        remarks[first].pos.line + 1 if start in said else 0,
        end in said[first:],
    )


async def _run(
    settings: KiminaSettings, imports: Sequence[str], body: str, seconds: float
) -> list[Remark]:
    """Lean's messages on the text, in order, from any one of the servers."""
    # Imports come first, with no comment above them, or a reused REPL would refuse them. There is
    # always one, or the REPL would keep what the last request without imports declared.
    code = "".join(f"import {module}\n" for module in imports or ["Init"]) + "\n" + body
    key = settings.api_key.get_secret_value() if settings.api_key else ""
    servers = str(settings.url).split(",")
    turn = next(_turns) % len(servers)
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {key}"} if key else {},
        # The server may wait for a REPL, and then gives the imports and the body `seconds` each.
        timeout=httpx.Timeout(2 * seconds + 90, connect=10),
    ) as client:
        for pause in PAUSES:
            await asyncio.sleep(pause)
            for url in servers[turn:] + servers[:turn]:
                try:
                    return await _post(client, url, code, math.ceil(seconds))
                except _Unavailable as error:
                    last = error
    raise WilfError(str(last))


async def _post(client: httpx.AsyncClient, url: str, code: str, seconds: int) -> list[Remark]:
    name, snippet = f"Kimina at {url}", uuid4().hex
    request = {"snippets": [{"id": snippet, "code": code}], "timeout": seconds}
    try:
        reply = await client.post(f"{url}/api/check", json=request)
    except httpx.ReadTimeout:
        raise WilfError(f"{name} did not answer in time.") from None
    except httpx.HTTPError:
        raise _Unavailable(f"{name} cannot be reached.") from None
    if reply.status_code in (401, 403):
        raise WilfError(f"{name} refused the key. Check WILF_KIMINA__API_KEY.")
    if reply.status_code == 429:
        raise _Unavailable(f"{name} has no free REPL.")
    if not reply.is_success:
        failure = _Unavailable if reply.is_server_error else WilfError
        raise failure(f"{name} answered HTTP {reply.status_code}.")
    try:
        (result,) = _Results.model_validate_json(reply.content).results
    except ValidationError:
        raise _Unavailable(f"{name} sent something that is not a result.") from None
    if result.error and _POOL_FULL in result.error:
        raise _Unavailable(f"{name} has no free REPL.")
    if result.error or result.response.env is None or result.id != snippet:
        cause = result.error or result.response.message or "it gave no result"
        raise WilfError(f"{name} did not finish: {cause[:300]}")
    return result.response.messages

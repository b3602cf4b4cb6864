"""The protocol of Kimina Lean Server, upstream and in its AST fork."""

import asyncio
import math
import random
from collections.abc import Sequence
from uuid import uuid4

import httpx
from pydantic import BaseModel, Field, ValidationError

from wilf.errors import WilfError
from wilf.settings import KiminaSettings

PAUSES = (0.0, 1.0, 4.0)
"""Seconds before each round over the servers."""
_POOL_FULL = "No available REPLs"


class Remark(BaseModel):
    """A message of Lean's. Its position is left out: the two servers count lines differently."""

    severity: str
    data: str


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


async def run(
    settings: KiminaSettings, imports: Sequence[str], body: str, seconds: float
) -> list[Remark]:
    """Lean's messages on the text, in order, from any one of the servers."""
    # Imports come first, with no comment above them, or a reused REPL would refuse them. There is
    # always one, or the REPL would keep what the last request without imports declared.
    code = "".join(f"import {module}\n" for module in imports or ["Init"]) + "\n" + body
    key = settings.api_key.get_secret_value() if settings.api_key else ""
    servers = str(settings.url).split(",")
    random.shuffle(servers)
    async with httpx.AsyncClient(
        headers={"Authorization": f"Bearer {key}"} if key else {},
        # The server may wait for a REPL, and then gives the imports and the body `seconds` each.
        timeout=httpx.Timeout(2 * seconds + 90, connect=10),
    ) as client:
        for pause in PAUSES:
            await asyncio.sleep(pause)
            for url in servers:
                try:
                    return await _check(client, url, code, math.ceil(seconds))
                except _Unavailable as error:
                    last = error
    raise WilfError(str(last))


async def _check(client: httpx.AsyncClient, url: str, code: str, seconds: int) -> list[Remark]:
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

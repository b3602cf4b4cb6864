"""Requests to OpenAI-compatible servers, under one budget of tokens."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict

from pydantic import BaseModel, Field, ValidationError

from wilf.errors import WilfError
from wilf.settings import EndpointSettings, LlmSettings, Role

if TYPE_CHECKING:
    import openai

_OVERFLOW = re.compile(r"context[ _](length|size|window)|too long|too many tokens", re.IGNORECASE)
_OWN_HEADERS = {"accept", "content-type", "user-agent", "authorization"}


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class EndpointError(WilfError):
    """The server cannot be used as it is set: asking again would not help."""


class NoReply(WilfError):
    """This request failed, after its retries. Another one may succeed."""


class OutOfTokens(WilfError):
    pass


class _Overflow(NoReply):
    pass


class _Completion(BaseModel):
    class Choice(BaseModel):
        class Content(BaseModel):
            content: str | None = None  # none when a reply is cut off while it still reasons

        message: Content

    class Usage(BaseModel):
        total_tokens: int | None = None

    choices: list[Choice] = Field(min_length=1)
    usage: Usage | None = None


class Models:
    """The endpoints of all roles, for one search. Use it as an asynchronous context manager."""

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.spent = 0
        self._slots = asyncio.Semaphore(settings.concurrency)
        self._clients: dict[tuple[str | None, str], openai.AsyncOpenAI] = {}
        self._cap_field: dict[Role, str] = {}
        self._stack = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self._stack.aclose()

    def endpoint(self, role: Role) -> EndpointSettings:
        if endpoint := self.settings.endpoint(role):
            return endpoint
        raise EndpointError(
            f"No {role} model is set. To add one, set WILF_LLM__BASE_URL and WILF_LLM__MODEL."
        )

    async def ask(self, role: Role, *prompts: Sequence[Message]) -> str:
        """The reply to the first of `prompts` that fits into the model's context."""
        async with self._slots:
            for prompt in prompts[:-1]:
                try:
                    return await self._ask(role, prompt)
                except _Overflow:
                    continue
            return await self._ask(role, prompts[-1])

    async def _ask(self, role: Role, prompt: Sequence[Message]) -> str:
        endpoint = self.endpoint(role)
        for _ in range(self.settings.retries + 1):
            if self.spent >= self.settings.tokens:
                raise OutOfTokens(f"The budget of {self.settings.tokens:,} tokens is spent.")
            try:
                completion = _Completion.model_validate_json(await self._post(role, prompt))
            except ValidationError:
                continue
            text = completion.choices[0].message.content or ""
            estimate = (len(text) + sum(len(message["content"]) for message in prompt)) // 3
            self.spent += max(1, (completion.usage and completion.usage.total_tokens) or estimate)
            return _without_key(endpoint, text)
        raise NoReply(f"{_name(role, endpoint)} sent something that is not a chat completion.")

    async def _post(self, role: Role, prompt: Sequence[Message], capped: bool = True) -> bytes:
        import openai  # slow to load, and most runs never ask a model

        endpoint, name = self.endpoint(role), _name(role, self.endpoint(role))
        client = self._client(endpoint)
        cap_field = self._cap_field.get(role, "max_tokens")
        options: dict[str, Any] = {}
        if capped:
            options[cap_field] = min(endpoint.reply_tokens, self.settings.tokens - self.spent)
        if endpoint.temperature is not None:
            options["temperature"] = endpoint.temperature
        # The library adds headers from the OPENAI_* variables, which are meant for another server.
        foreign = (
            header for header in client.default_headers if header.lower() not in _OWN_HEADERS
        )
        try:
            response = await client.chat.completions.with_raw_response.create(
                model=str(endpoint.model),
                messages=list[Any](prompt),
                timeout=endpoint.request_timeout,
                extra_headers=dict.fromkeys(foreign, openai.omit),
                **options,
            )
        except openai.APITimeoutError:
            raise NoReply(f"{name} did not answer in {endpoint.request_timeout:g} s.") from None
        except openai.APIConnectionError:
            raise EndpointError(f"{name} cannot be reached. Is its server running?") from None
        except openai.APIStatusError as error:
            status, said = error.status_code, _without_key(endpoint, error.message)
        else:
            return bytes(response.content)
        if status in (401, 403):
            raise EndpointError(f"{name} refused the key (HTTP {status}). Check its api_key.")
        if status == 429:
            raise NoReply(f"{name} is rate-limited or out of quota (HTTP 429).")
        if status == 413 or _OVERFLOW.search(said):
            if capped:  # vLLM counts the reply's cap against the context
                return await self._post(role, prompt, capped=False)
            raise _Overflow(f"{name}: the prompt does not fit into its context.")
        if "max_completion_tokens" in said and cap_field == "max_tokens":
            self._cap_field[role] = "max_completion_tokens"
            return await self._post(role, prompt, capped)
        raise (NoReply if status >= 500 else EndpointError)(f"{name} failed: {said[:300]}")

    def _client(self, endpoint: EndpointSettings) -> "openai.AsyncOpenAI":
        import openai

        key = _key(endpoint) or "none"  # or the library would send OPENAI_API_KEY
        if (endpoint.base_url, key) not in self._clients:
            client = self._clients[endpoint.base_url, key] = openai.AsyncOpenAI(
                base_url=endpoint.base_url,
                api_key=key,
                default_headers={"Authorization": f"Bearer {key}"},
                max_retries=self.settings.retries,
            )
            self._stack.push_async_callback(client.close)
        return self._clients[endpoint.base_url, key]


def _name(role: Role, endpoint: EndpointSettings) -> str:
    return f"The {role} model ({endpoint.model} at {endpoint.base_url})"


def _key(endpoint: EndpointSettings) -> str:
    return endpoint.api_key.get_secret_value() if endpoint.api_key else ""


def _without_key(endpoint: EndpointSettings, text: str) -> str:
    """Servers quote keys in errors. A short key is a placeholder, and may be a word of a proof."""
    key = _key(endpoint)
    return text.replace(key, "[key]") if len(key) >= 8 else text

"""Endpoints: what is sent where, and what each remote fault becomes."""

import asyncio
import logging
import traceback

import pytest

from llm.scripted import KEY, Response, in_turn, never, scripted
from wilf.errors import WilfError
from wilf.llm.client import EndpointError, Models, NoReply, OutOfTokens
from wilf.llm.prompts import user
from wilf.settings import LlmSettings, load_settings

HELLO = [user("hello")]


def failure(status, message):
    return Response(status, {"error": {"message": message}})


async def ask(settings, *prompts, role="prover"):
    async with Models(settings) as models:
        return await models.ask(role, *(prompts or [HELLO]))


async def test_a_role_at_another_address_gets_no_key_but_its_own(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "ambient")
    monkeypatch.setenv("OPENAI_ORG_ID", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: ambient\nAuthorization: ambient")
    async with scripted(in_turn("main")) as main, scripted(in_turn("other")) as other:
        settings = main.llm(model="default", judge={"base_url": other.url, "temperature": 0})
        assert await ask(settings) == "main"
        assert await ask(settings, role="judge") == "other"
    assert main.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert "temperature" not in main.requests[0].body
    assert other.requests[0].body["temperature"] == 0
    assert other.requests[0].role == "default"
    assert KEY not in repr(other.requests)
    assert "ambient" not in repr(main.requests + other.requests)


@pytest.mark.parametrize(
    "fault",
    [
        failure(429, "slow down"),
        failure(503, "loading"),
        Response(200, b"<html>"),
        Response(200, {"choices": []}),
        failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        failure(400, "'max_tokens' is too large. This model's maximum context length is 8192."),
    ],
)
async def test_a_passing_fault_is_retried(fault):
    async with scripted(in_turn(fault, "fine")) as server:
        assert await ask(server.llm()) == "fine"


@pytest.mark.parametrize(
    ("fault", "error", "message", "requests"),
    [
        (failure(401, f"bad key {KEY}"), EndpointError, "refused the key", 1),
        (failure(404, f"no such model for {KEY}"), EndpointError, "no such model", 1),
        (failure(429, "slow down"), NoReply, "rate-limited", 3),
        (failure(500, "broken"), NoReply, "broken", 3),
        (Response(200, b"{"), NoReply, "not a chat completion", 3),
        (failure(400, "exceeds the available context size"), NoReply, "does not fit", 2),
    ],
)
async def test_a_lasting_fault_is_named_without_the_key(fault, error, message, requests, caplog):
    caplog.set_level(logging.DEBUG)
    async with scripted(in_turn(fault)) as server:
        with pytest.raises(error, match=message) as raised:
            await ask(server.llm())
    assert len(server.requests) == requests
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


async def test_a_prompt_that_overflows_gives_way_to_a_shorter_one():
    def answer(request):
        return failure(400, "context_length_exceeded") if "long" in request.prompt else "fine"

    async with scripted(answer) as server:
        assert await ask(server.llm(), [user("long")], [user("short")]) == "fine"


async def test_a_silent_or_absent_server():
    async with scripted(never) as server:
        with pytest.raises(NoReply, match="did not answer"):
            await ask(server.llm(request_timeout=0.05, retries=0))
    with pytest.raises(EndpointError, match="cannot be reached"):
        await ask(server.llm(retries=0))


async def test_tokens_are_counted_and_capped():
    async with scripted(in_turn("fine")) as server, Models(server.llm(tokens=150)) as models:
        for _ in range(2):
            await models.ask("prover", HELLO)
        with pytest.raises(OutOfTokens):
            await models.ask("prover", HELLO)
    assert [request.body["max_tokens"] for request in server.requests] == [150, 50]


async def test_requests_run_at_once():
    arrived = asyncio.Barrier(3)

    async def answer(request):
        await arrived.wait()
        return "fine"

    async with scripted(answer) as server, Models(server.llm()) as models, asyncio.timeout(60):
        assert (
            await asyncio.gather(*(models.ask("prover", HELLO) for _ in range(3))) == ["fine"] * 3
        )


async def test_no_endpoint():
    with pytest.raises(EndpointError, match="WILF_LLM__BASE_URL"):
        await ask(LlmSettings())


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LLM__BASE_URL", "secret:8080"),
        ("LLM__BASE_URL", "http://user:secret@127.0.0.1/v1"),
        ("LLM__JUDGE__API_KEY", "secret\nmore"),
        ("KIMINA__URL", "http://127.0.0.1:8000,secret"),
    ],
)
def test_a_bad_setting_is_named_and_not_quoted(name, value, monkeypatch):
    monkeypatch.setenv(f"WILF_{name}", value)
    with pytest.raises(WilfError, match=name.lower().replace("__", ".")) as raised:
        load_settings()
    assert "secret" not in str(raised.value)

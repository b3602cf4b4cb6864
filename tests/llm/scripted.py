"""A scripted HTTP server on loopback: the stand-in for a model's replies and for remote faults."""

import asyncio
import inspect
import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from wilf.settings import LlmSettings

KEY = "sk-a-secret-for-tests"


@dataclass
class Response:
    status: int
    body: object
    """JSON, or bytes to send as they are."""


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body["messages"])

    @property
    def role(self):
        return self.body["model"]


@dataclass
class Server:
    url: str = ""
    requests: list = field(default_factory=list)
    hung_up: asyncio.Event = field(default_factory=asyncio.Event)
    """A client left before its answer was ready."""

    def llm(self, **changes):
        """Settings that name each role's model after the role."""
        roles = ("prover", "sketcher", "formalizer", "judge", "queries")
        values = {"base_url": f"{self.url}/v1", "api_key": KEY, "samples": 1, "sketches": 0}
        return LlmSettings(**values | {role: {"model": role} for role in roles} | changes)

    @property
    def snippets(self):
        return [request.body["snippets"][0]["code"] for request in self.requests]

    def asked(self, role):
        return [request.prompt for request in self.requests if request.role == role]


def in_turn(*replies):
    """Answers with each reply once, and then with the last one."""
    left = list(replies)
    return lambda request: left.pop(0) if len(left) > 1 else left[0]


async def never(request):
    await asyncio.Future()


def lean(code):
    return f"```lean4\n{code}\n```"


def like_kimina(program, tamper=str):
    """Answers with a fresh Lean's messages on the code, after `tamper` has changed it."""

    async def answer(request):
        (snippet,) = request.body["snippets"]
        pipe = asyncio.subprocess.PIPE
        process = await asyncio.create_subprocess_exec(
            program, "--stdin", "--json", stdin=pipe, stdout=pipe
        )
        output, _ = await process.communicate(tamper(snippet["code"]).encode())
        response = {"env": 1, "messages": [json.loads(line) for line in output.splitlines()]}
        return Response(200, {"results": [{"id": snippet["id"], "response": response}]})

    return answer


@asynccontextmanager
async def scripted(answer):
    """Serves `answer(request)`: a `Response`, or the text of a chat completion of 100 tokens."""
    state = Server()

    async def respond(request, writer):
        reply = answer(request)
        reply = await reply if inspect.isawaitable(reply) else reply
        if not isinstance(reply, Response):
            choices = [{"message": {"role": "assistant", "content": reply}}]
            reply = Response(200, {"choices": choices, "usage": {"total_tokens": 100}})
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        writer.write(
            f"HTTP/1.1 {reply.status} X\r\nContent-Type: application/json\r\nConnection: close\r\n"
            f"Retry-After-Ms: 1\r\nContent-Length: {len(body)}\r\n\r\n".encode()
            + body
        )

    async def handle(reader, writer):
        with suppress(ConnectionError, asyncio.IncompleteReadError):
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
            body = json.loads(await reader.readexactly(int(headers["content-length"])))
            state.requests.append(request := Request(first.split()[1], headers, body))
            responding = asyncio.create_task(respond(request, writer))
            leaving = asyncio.create_task(reader.read())
            await asyncio.wait([responding, leaving], return_when=asyncio.FIRST_COMPLETED)
            leaving.cancel()
            if responding.cancel():
                state.hung_up.set()
            elif responding.exception():
                errors.append(responding.exception())
        writer.close()

    errors = []
    async with await asyncio.start_server(handle, "127.0.0.1", 0) as server:
        state.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        yield state
    if errors:
        raise errors[0]

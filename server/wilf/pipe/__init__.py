"""`wilf pipe`: the engine's end of `Wilf.Suggest.Pipe`, which describes the messages.

A tactic starts this process for one request. Lean then does the checking, where the tactic stands.
"""

import asyncio
import json
import sys
from importlib import import_module
from typing import Any, BinaryIO

from wilf.errors import WilfError
from wilf.lean.worker import LeanTimeout

PROTOCOL = 1

# Kind of request -> the module with `async def answer(request, channel)`.
KINDS = {
    "prove": "wilf.pipe.prove",
    "closed_form": "wilf.pipe.closed_form",
}


class Channel:
    """Calls back into the tactic that started us. Lean enforces each time limit."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming, self._outgoing = incoming, outgoing

    def send(self, **message: Any) -> None:
        self._outgoing.write(json.dumps(message, ensure_ascii=False).encode() + b"\n")
        self._outgoing.flush()

    def receive(self) -> Any:
        if line := self._incoming.readline():
            return json.loads(line)
        sys.exit("Lean has closed the pipe.")

    async def request(self, method: str, params: dict[str, Any], seconds: float) -> Any:
        self.send(call={"method": method, "params": params, "limit": round(seconds * 1000)})
        reply = self.receive()
        if "error" in reply:
            raise WilfError(reply["error"])
        if "result" not in reply:
            raise LeanTimeout(f"Lean did not finish within {seconds:.3g} s.")
        return reply["result"]


def main() -> None:
    channel = Channel(sys.stdin.buffer, sys.stdout.buffer)
    sys.stdout = sys.stderr
    request = channel.receive()
    try:
        if request.get("protocol") != PROTOCOL or request.get("kind") not in KINDS:
            raise WilfError(
                "The project's library is from another version of Wilf: run `wilf init`."
            )
        answer = import_module(KINDS[request["kind"]]).answer
        channel.send(result=asyncio.run(answer(request, channel)))
    except WilfError as error:
        channel.send(error=str(error))

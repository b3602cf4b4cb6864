"""`wilf pipe`: the engine's end of `Wilf.Suggest.Pipe`, which describes the messages.

A tactic starts this process, and Lean does the checking, where the tactic stands. The next tactic
in the same Lean process finds it still running, unless it has been idle for long.
"""

import asyncio
import json
import os
import sys
import threading
import traceback
from importlib import import_module
from typing import Any, BinaryIO

from wilf.errors import WilfError
from wilf.lean.worker import LeanTimeout

PROTOCOL = 1
IDLE_SECONDS = 120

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
        os._exit(0)  # Lean has gone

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
    # Lean reads our standard error only if we die, so nothing may fill it.
    with open(os.devnull, "w", encoding="utf-8") as sys.stdout:
        sys.stderr = sys.stdout
        while True:
            idle = threading.Timer(IDLE_SECONDS, os._exit, [0])
            idle.daemon = True
            idle.start()
            request = channel.receive()
            idle.cancel()
            channel.send(**_reply(request, channel))


def _reply(request: dict[str, Any], channel: Channel) -> dict[str, Any]:
    if request.get("protocol") != PROTOCOL or request.get("kind") not in KINDS:
        return {"error": "The project's library is from another version of Wilf: run `wilf init`."}
    try:
        answer = import_module(KINDS[request["kind"]]).answer
        return {"result": asyncio.run(answer(request, channel))}
    except WilfError as error:
        return {"error": str(error)}
    except Exception:
        return {"error": f"Internal error in Wilf.\n{traceback.format_exc()}"}

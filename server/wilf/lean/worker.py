"""One warm Lean process, holding one set of imports."""

import asyncio
import itertools
import json
from collections import deque
from collections.abc import Coroutine, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from wilf.errors import WilfError
from wilf.lean.process import OWN_GROUP, kill_tree, private_bytes

# Most tactics notice a cancellation within 0.1 s. The kernel and big numbers may never.
GRACE_SECONDS = 2.0


class LeanTimeout(WilfError):
    pass


class LeanCrashed(WilfError):
    pass


class LeanStopped(LeanCrashed):
    """We ended the worker ourselves, for another request's sake. A new one may well succeed."""


class LeanOutOfMemory(LeanCrashed):
    pass


class Worker:
    """`lean --worker`, spoken to as Lean's own watchdog would. It exits when its input closes, so
    it cannot outlive us however we die."""

    def __init__(self, process: asyncio.subprocess.Process, megabytes: int):
        self._process = process
        self._ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[dict[str, Any] | None]] = {}
        self._wanted: set[asyncio.Future[Any]] = set()
        self._stderr: deque[str] = deque(maxlen=10)
        self._death: LeanCrashed | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        self._once: dict[str, asyncio.Task[Any]] = {}
        self._reader = self.spawn(self._read(self.spawn(self._read_errors())))
        self._megabytes = megabytes

    @staticmethod
    async def start(
        command: Sequence[str],
        cwd: Path | None,
        env: Mapping[str, str],
        uri: str,
        header: str,
        megabytes: int,
    ) -> "Worker":
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                *command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=pipe, **OWN_GROUP
            )
        except OSError as error:
            raise WilfError(f"Cannot run {command[0]}: {error.strerror}.") from None
        worker = Worker(process, megabytes)
        worker._send(id=0, method="initialize", params={"capabilities": {}})
        document = {"uri": uri, "languageId": "lean4", "version": 1, "text": header}
        worker._send(
            method="textDocument/didOpen",
            params={"textDocument": document, "dependencyBuildMode": "never"},
        )
        return worker

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def alive(self) -> bool:
        return self._death is None and self._process.returncode is None

    async def request(self, method: str, params: Mapping[str, Any], seconds: float | None) -> Any:
        if self._death:
            raise self._death
        number = next(self._ids)
        reply = self._pending[number] = asyncio.get_running_loop().create_future()
        self._wanted.add(reply)
        reply.add_done_callback(self._wanted.discard)
        self._send(id=number, method=method, params=params)
        try:
            async with asyncio.timeout(seconds):
                await self._watch(reply)
        except TimeoutError:
            await asyncio.shield(self.spawn(self._cancel(number, reply)))
            raise LeanTimeout(f"Lean did not finish within {seconds:.3g} s.") from None
        except asyncio.CancelledError:
            self.spawn(self._cancel(number, reply))
            raise
        if (message := reply.result()) is None:
            raise self._death or LeanCrashed("Lean crashed.")
        if "error" in message:
            raise WilfError(message["error"]["message"])
        return message["result"]

    async def once(self, method: str, seconds: float) -> None:
        """Waits for work that is done once in a worker's life, and goes on if the wait ends."""
        if method not in self._once:
            self._once[method] = self.spawn(self.request(method, {}, None))
        task = self._once[method]
        if not task.done() and not (await asyncio.wait([task], timeout=seconds))[0]:
            raise LeanTimeout(f"Lean was not ready within {seconds:.3g} s.")
        task.result()

    def spawn(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Runs work that nobody may be waiting for."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    def kill(self, cause: LeanCrashed | None = None) -> None:
        if self.alive:
            self._death = cause or LeanStopped("Lean was restarted.")
            kill_tree(self.pid)

    async def close(self) -> None:
        self.kill()
        await asyncio.wait([self._reader])

    async def _watch(self, reply: asyncio.Future[Any]) -> None:
        while not (await asyncio.wait([reply], timeout=0.2))[0]:
            with suppress(psutil.Error):
                if private_bytes(self.pid) > self._megabytes << 20:
                    self.kill(LeanOutOfMemory(f"Lean ran out of memory ({self._megabytes} MB)."))

    async def _cancel(self, number: int, reply: asyncio.Future[Any]) -> None:
        self._send(method="$/cancelRequest", params={"id": number})
        self._wanted.discard(reply)
        with suppress(TimeoutError):
            async with asyncio.timeout(GRACE_SECONDS):
                await self._watch(reply)
        if reply.done():
            return
        if self._wanted:
            self.spawn(self._close_after(set(self._wanted), reply))
        else:
            await self.close()

    async def _close_after(
        self, others: set[asyncio.Future[Any]], stuck: asyncio.Future[Any]
    ) -> None:
        """Other searches' checks end first, each within its own limit, so that none is lost."""
        while others & self._wanted and not stuck.done():
            await asyncio.wait([stuck], timeout=0.1)
        if not stuck.done():
            await self.close()

    def _send(self, **message: Any) -> None:
        assert self._process.stdin
        if self.alive:
            text = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
            body = text.encode(errors="replace")
            self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    async def _read(self, errors: asyncio.Task[None]) -> None:
        assert self._process.stdout and self._process.stdin
        stream = self._process.stdout
        try:
            while True:
                head = await stream.readuntil(b"\r\n\r\n")
                message = json.loads(await stream.readexactly(int(head.rpartition(b":")[2])))
                if "method" not in message and (reply := self._pending.pop(message["id"], None)):
                    reply.set_result(message)
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError, ValueError):
            self._process.stdin.close()
            await asyncio.wait([errors], timeout=GRACE_SECONDS)
            if self._process.returncode is None and not errors.done():
                kill_tree(self.pid)
            await stream.read()
            status = await self._process.wait()
            said = "".join(self._stderr).strip()
            cause = f"Lean crashed (status {status}). {said}".strip()
            if "exponent is too big" in said:
                cause = "The goal is too large: it has a power that Lean cannot compute."
            self._death = self._death or LeanCrashed(cause)
        finally:
            self.kill()
            for reply in self._pending.values():
                reply.set_result(None)
            self._pending.clear()

    async def _read_errors(self) -> None:
        assert self._process.stderr
        while chunk := await self._process.stderr.read(256):
            self._stderr.append(chunk.decode(errors="replace"))

"""Start-up, the server's memory over many requests, and how batches grow."""

import asyncio
import json
import sys
import time
from pathlib import Path

import psutil
from measure import WILF, Peak, megabytes, row, table, timed_lines
from problems import Problem

from lsp.client import serving
from wilf.lean.pool import Pool

STARTS = 5
SIZES = (100, 1000)
CLAIM = Problem("(a b : Nat) (h : a + # < b) : a < b", reference=": ∀ x y : Nat, y > x + # → x < y")


async def _until_initialized() -> float:
    body = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}
    message, pipe = json.dumps(body).encode(), asyncio.subprocess.PIPE
    started = time.perf_counter()
    server = await asyncio.create_subprocess_exec(*WILF, "serve", stdin=pipe, stdout=pipe)
    assert server.stdin and server.stdout
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(message), message))
    await server.stdout.readuntil(b'"capabilities"')
    seconds = time.perf_counter() - started
    server.kill()
    await server.communicate()
    return seconds


async def _until_exit(*command: str) -> float:
    return (await timed_lines(*command))[0]


async def start(pool: Pool, folder: Path) -> None:
    table(["Start", "Wilf", "A Python that imports only", "Its time", "Ratio"], [])
    for label, wilf, framework in [
        ("`wilf --help`", lambda: _until_exit(*WILF, "--help"), "click"),
        ("`wilf serve`, to the reply to `initialize`", _until_initialized, "pygls.lsp.server"),
    ]:
        bare = [sys.executable, "-c", f"import {framework}"]
        turns = [(await wilf(), await _until_exit(*bare)) for _ in range(STARTS)]
        ours, theirs = (1000 * min(times) for times in zip(*turns, strict=True))
        row(label, f"{ours:.0f} ms", f"`{framework}`", f"{theirs:.0f} ms", f"{ours / theirs:.1f}")


async def memory(pool: Pool, folder: Path) -> None:
    """A request is a new statement, typed and then proved by a click."""
    table(["After", "Server MB", "Lean MB"], [])
    async with serving(folder, background=False) as editor:
        file, server = editor.open(""), psutil.Process(editor.process.pid)
        for number in range(1, SIZES[-1] + 1):
            file.type(0, CLAIM.theorem(number), over=file.text)
            await file.act("prove this")
            assert "sorry" not in file.text, editor.messages
            if number in SIZES:
                lean = megabytes(server.children(recursive=True))
                row(f"{number:,} requests", megabytes([server]), lean)


async def batches(pool: Pool, folder: Path) -> None:
    inputs = {
        "prove": lambda n: {"name": "t", "header": "", "formal_statement": CLAIM.theorem(n)},
        "audit": lambda n: {"reference": CLAIM.original(n), "candidate": CLAIM.theorem(n)},
    }
    table(["Command", "Lines", "Seconds", "Peak MB"], [])
    for command, line in inputs.items():
        for size in SIZES:
            batch, kept = folder / "batch.jsonl", folder / f"{command}{size}.jsonl"
            batch.write_text("\n".join(json.dumps(line(n)) for n in range(size)), encoding="utf-8")
            with Peak() as peak:
                seconds, lines = await timed_lines(*WILF, command, "--json", "-o", kept, batch)
            good = sum('"proved"' in text or '"equivalent"' in text for _, text in lines)
            assert good == size, lines[-1]
            row(f"`wilf {command}`", f"{size:,}", f"{seconds:.1f}", peak.megabytes)

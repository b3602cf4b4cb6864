"""Starting and stopping Lean's programs."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from wilf.errors import WilfError

# With these options Ctrl-C reaches only us, and is not taken for a crash of the child.
OWN_GROUP: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    OWN_GROUP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}


def inherited_environment() -> dict[str, str]:
    """Our environment without Wilf's own variables, since Lean code can read the keys in them."""
    return {key: value for key, value in os.environ.items() if not key.upper().startswith("WILF_")}


def kill_tree(pid: int) -> None:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        parent.suspend()  # or Lake would start the next Lean as this one dies
        for process in [*parent.children(recursive=True), parent]:
            with suppress(psutil.Error):
                process.kill()


def private_bytes(pid: int) -> int:
    """Memory apart from mapped files, such as imports, where the system tells them apart."""
    memory = psutil.Process(pid).memory_info()
    return int(getattr(memory, "private", memory.rss - getattr(memory, "shared", 0)))


async def run(*command: str | Path, cwd: Path | None, env: Mapping[str, str]) -> str:
    """The program's standard output. If it fails, the error holds all that it printed."""
    pipe = asyncio.subprocess.PIPE
    try:
        process = await asyncio.create_subprocess_exec(
            *command, cwd=cwd, env=env, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe
        )
    except OSError as error:
        raise WilfError(f"Cannot run {command[0]}: {error.strerror}.") from None
    try:
        out, err = await process.communicate()
    except asyncio.CancelledError:
        kill_tree(process.pid)
        await process.wait()
        raise
    if process.returncode:
        shown = " ".join([Path(command[0]).name, *map(str, command[1:])])
        lines = (out + err).decode(errors="replace").splitlines()
        printed = "\n".join(line for line in lines if not line.startswith("trace:"))
        raise WilfError(f"`{shown}` failed:\n{printed}")
    return out.decode(errors="replace")

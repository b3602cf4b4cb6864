"""What tests that run Lean share: data sets, a first hole, and a fresh `lean` as a second judge."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.project import Project

ROOT = Path(__file__).parents[1]
WILF = [sys.executable, "-m", "wilf"]


def alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def data(name):
    return [json.loads(line) for line in (ROOT / "tests/data" / name).read_bytes().splitlines()]


async def hole_in(pool, text, index=0, path=None):
    return (await find_holes(pool, Source(text, Project(None), path))).holes[index]


async def fresh_lean(pool, text, project=None):
    """What a new `lean` process prints for the text, which must compile."""
    project = project or Project(None)
    done = subprocess.run(
        [(await pool.toolchain(project)).lean, "--stdin"],
        input=text.encode(),
        env=await pool.environment(project),
        capture_output=True,
    )
    assert done.returncode == 0, done.stdout.decode() + text
    return done.stdout.decode()


def environment(**extra):
    """For a Wilf in another process: no servers, and limits that a busy machine does not reach."""
    own = {k: v for k, v in os.environ.items() if not k.startswith(("WILF_LLM", "WILF_KIMINA"))}
    limits = {"WILF_TIMEOUT": "120", "WILF_TACTIC_TIMEOUT": "60", "WILF_CHECK_TIMEOUT": "300"}
    return own | limits | {"PYTHONPATH": str(ROOT / "server")} | extra


def wilf(*arguments, cwd=None, **env):
    command = [*WILF, *map(str, arguments)]
    return subprocess.run(
        command, cwd=cwd, env=environment(**env), capture_output=True, encoding="utf-8"
    )


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]

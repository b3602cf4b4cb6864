import asyncio
import os
import shlex
import sys
from pathlib import Path

import pytest

import wilf
from lsp.client import serving
from wilf.lean.project import Project

# A loaded machine must not turn a proof into a time-out.
PATIENT = {"timeout": 120, "tactic_timeout": 20}


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A folder outside any Lake project, where files share workers and the library's one build."""
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="session")
async def shared_editor(folder):
    async with serving(folder, **PATIENT) as editor:
        yield editor


@pytest.fixture
def editor(shared_editor):
    yield shared_editor
    shared_editor.reset()


@pytest.fixture(scope="session")
def fresh_lean(pool, tmp_path_factory):
    """What a new `lean` process prints for a text."""

    async def check(text, **variables):
        project = Project(None)
        file = tmp_path_factory.mktemp("fresh") / "Fresh.lean"
        file.write_bytes(text.encode())
        lean = await asyncio.create_subprocess_exec(
            (await pool.toolchain(project)).lean,
            file,
            env={**await pool.environment(project), **variables},
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        return (await lean.communicate())[0].decode().replace(f"{file}:", "")

    return check


@pytest.fixture(scope="session")
def wilf_on_path(tmp_path_factory):
    """Variables under which the program `wilf` is the code under test."""
    program = tmp_path_factory.mktemp("bin") / "wilf"
    python = shlex.join([f"PYTHONPATH={Path(wilf.__file__).parents[1]}", sys.executable])
    program.write_text(f'#!/bin/sh\nexec env {python} -m wilf "$@"\n')
    program.chmod(0o755)
    patience = {f"WILF_{name.upper()}": str(seconds) for name, seconds in PATIENT.items()}
    return {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}", **patience}

import asyncio
import subprocess
import sys

import pytest

from leaning import environment
from wilf.errors import WilfError
from wilf.lean.cache import Build
from wilf.lean.project import Project, write_sources
from wilf.lean.toolchain import find_toolchain

SOURCES = {
    "lakefile.toml": b'name = "small"\ndefaultTargets = ["B"]\n'
    b'[[lean_lib]]\nname = "A"\n[[lean_lib]]\nname = "B"\n',
    "A.lean": b'#eval do (\xe2\x86\x90 IO.FS.Handle.mk "../compiled" .append).putStr "A"',
    "B.lean": b"import A",
}

BUILD = f"""
import asyncio, pathlib, sys
from wilf.lean.cache import Build
from wilf.lean.toolchain import Project, Settings, find_toolchain

async def main():
    toolchain = await find_toolchain(Project(None), Settings(), print)
    await Build("small", {SOURCES!r}, toolchain, pathlib.Path(sys.argv[1])).ensure(print)

asyncio.run(main())
"""


async def test_two_wilfs_build_once_and_a_change_rebuilds_only_itself(pool, core, tmp_path):
    toolchain = await pool.toolchain(core)
    command = [sys.executable, "-c", BUILD, tmp_path]
    builders = [subprocess.Popen(command, env=environment()) for _ in range(2)]
    assert await asyncio.to_thread(lambda: [builder.wait() for builder in builders]) == [0, 0]
    first = Build("small", SOURCES, toolchain, tmp_path)
    changed = Build("small", SOURCES | {"B.lean": b"import A\ndef b := 1"}, toolchain, tmp_path)
    assert first.ready and not changed.ready
    await changed.ensure(print)
    assert changed.ready and (tmp_path / "builds/compiled").read_text() == "A"


async def test_the_lake_of_a_killed_wilf_is_waited_for(pool, core, tmp_path):
    toolchain = await pool.toolchain(core)
    slow = SOURCES | {"A.lean": SOURCES["A.lean"] + b"\n#eval IO.sleep 2000"}
    build = Build("small", slow, toolchain, tmp_path)
    write_sources(build.folder, slow)
    with subprocess.Popen([toolchain.lake, "build"], cwd=build.folder, env=toolchain.environment()):
        await build.ensure(print)
    assert build.ready and (tmp_path / "builds/compiled").read_text() == "A"


async def test_a_failed_build_is_never_used(pool, core, tmp_path):
    broken = Build("small", SOURCES | {"B.lean": b"oops"}, await pool.toolchain(core), tmp_path)
    with pytest.raises(WilfError, match=r"supports Lean 4\.33"):
        await broken.ensure(print)
    assert not broken.ready


async def test_an_old_toolchain_is_refused_by_name(settings, tmp_path):
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:v4.9.0\r\n")
    with pytest.raises(WilfError, match=r"uses Lean 4\.9\.0, but Wilf supports Lean 4\.33"):
        await find_toolchain(Project(tmp_path), settings, print)

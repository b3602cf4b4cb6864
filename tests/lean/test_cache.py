import asyncio
import random
import shutil
import subprocess
import sys

import psutil
import pytest

from leaning import alive, environment
from lsp.client import eventually
from wilf.errors import WilfError
from wilf.lean.cache import Build
from wilf.lean.pool import Pool
from wilf.lean.process import run
from wilf.lean.project import Project
from wilf.lean.toolchain import find_toolchain

SOURCES = {
    "lakefile.toml": b'name = "small"\ndefaultTargets = ["B"]\n'
    b'[[lean_lib]]\nname = "A"\n[[lean_lib]]\nname = "B"\n',
    "A.lean": b'#eval do (\xe2\x86\x90 IO.FS.Handle.mk "../compiled" .append).putStr "A"',
    "B.lean": b"import A",
}

BUILD = """
import ast, asyncio, pathlib, sys
from wilf.lean.cache import Build
from wilf.lean.toolchain import Project, Settings, find_toolchain

async def main():
    toolchain = await find_toolchain(Project(None), Settings(), print)
    sources, cache = ast.literal_eval(sys.argv[1]), pathlib.Path(sys.argv[2])
    await Build("small", sources, toolchain, cache).ensure(print)

asyncio.run(main())
"""


def builder(sources, cache):
    return subprocess.Popen([sys.executable, "-c", BUILD, repr(sources), cache], env=environment())


async def test_two_wilfs_build_once_and_a_change_rebuilds_only_itself(pool, core, tmp_path):
    toolchain = await pool.toolchain(core)
    builders = [builder(SOURCES, tmp_path) for _ in range(2)]
    assert await asyncio.to_thread(lambda: [each.wait() for each in builders]) == [0, 0]
    first = Build("small", SOURCES, toolchain, tmp_path)
    changed = Build("small", SOURCES | {"B.lean": b"import A\ndef b := 1"}, toolchain, tmp_path)
    assert first.ready and not changed.ready
    await changed.ensure(print)
    assert changed.ready and (tmp_path / "builds/compiled").read_text() == "A"


async def test_wilfs_of_several_versions_some_killed_share_one_cache(pool, core, tmp_path):
    toolchain, rng = await pool.toolchain(core), random.Random(0)
    versions = [SOURCES | {"B.lean": b"import A\ndef b := %d" % n} for n in range(2)]
    doomed = builder(SOURCES | {"A.lean": SOURCES["A.lean"] + b"\n#eval IO.sleep 3000"}, tmp_path)
    await eventually((tmp_path / "builds/compiled").exists)
    lakes = psutil.Process(doomed.pid).children(recursive=True)
    doomed.kill()  # its Lake goes on, without the lock
    doomed.wait()
    builders = [builder(sources, tmp_path) for sources in rng.sample(versions * 2, 4)]
    assert await asyncio.to_thread(lambda: [each.wait() for each in builders]) == [0] * 4
    await eventually(lambda: not any(map(alive, lakes)))
    for sources in versions:
        folder = Build("small", sources, toolchain, tmp_path).folder
        await run(toolchain.lake, "build", "--no-build", cwd=folder, env=toolchain.environment())


async def test_a_cache_deleted_under_a_running_wilf_is_built_again(settings, core, tmp_path):
    def small(toolchain, _):
        return Build("small", SOURCES, toolchain, tmp_path / "cache")

    async with Pool(settings) as pool:
        await pool._ensure(core, small)
        shutil.rmtree(tmp_path / "cache")
        await pool._ensure(core, small)
        assert small(await pool.toolchain(core), None).ready


async def test_a_failed_build_leaves_nothing(pool, core, tmp_path):
    broken = Build("small", SOURCES | {"B.lean": b"oops"}, await pool.toolchain(core), tmp_path)
    with pytest.raises(WilfError, match=r"supports Lean 4\.33"):
        await broken.ensure(print)
    assert not [path for path in broken.folder.parent.iterdir() if path.is_dir()]


async def test_an_old_toolchain_is_refused_by_name(settings, tmp_path):
    (tmp_path / "lean-toolchain").write_text("leanprover/lean4:v4.9.0\r\n")
    with pytest.raises(WilfError, match=r"uses Lean 4\.9\.0, but Wilf supports Lean 4\.33"):
        await find_toolchain(Project(tmp_path), settings, print)

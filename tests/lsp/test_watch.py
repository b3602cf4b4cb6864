import asyncio
import json
from contextlib import suppress

import pytest

from wilf.lsp.watch import watch


@pytest.mark.parametrize(
    "name",
    [
        "lean-toolchain",
        "lakefile.lean",
        ".lake/build/lib/lean/A.olean",
        ".lake/packages/cloned/.lake/build/lib/lean/B/C.olean",
        "../beside/.lake/build/lib/lean/D.olean",
    ],
)
async def test_a_change_is_noticed_also_in_folders_that_appear_later(tmp_path, name):
    root = tmp_path / "project"
    root.mkdir()
    packages = [{"name": "cloned"}, {"name": "beside", "dir": "../beside"}]
    manifest = {"packagesDir": ".lake/packages", "packages": packages}
    (root / "lake-manifest.json").write_text(json.dumps(manifest))
    changed = asyncio.Event()

    async def on_change():
        changed.set()

    watching = asyncio.create_task(watch(root, on_change))
    await asyncio.sleep(0.1)
    (root / name).parent.mkdir(parents=True, exist_ok=True)
    async with asyncio.timeout(60):
        for _ in range(2):  # The first notice may be of the new folder alone.
            changed.clear()
            while not changed.is_set():
                (root / name).write_text("new")
                with suppress(TimeoutError):
                    await asyncio.wait_for(changed.wait(), 1)
    assert not watching.done()
    watching.cancel()

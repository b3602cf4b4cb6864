"""The server's Lean processes: how many there are, when they restart, and that they end."""

import asyncio

import psutil

from leaning import alive
from lsp.client import eventually, make_project, serving
from lsp.conftest import PATIENT
from lsp.statements import EASY
from wilf.lean.project import Project


def workers(editor):
    children = psutil.Process(editor.process.pid).children(recursive=True)
    return [child for child in children if alive(child) and "--worker" in child.cmdline()]


async def build(pool, root, value):
    (root / "Demo.lean").write_text(f"def answer := {value}\n")
    lake = (await pool.toolchain(Project.at(root))).lake
    building = await asyncio.create_subprocess_exec(lake, "build", "--quiet", "Demo", cwd=root)
    assert await building.wait() == 0


async def test_each_project_has_its_own_imports_and_sees_them_rebuilt(editor, pool, tmp_path):
    text = "import Demo\n\nexample : answer = 1 := by\n  sorry\n"
    first, second = (make_project(tmp_path / name) for name in ("first", "second"))
    await build(pool, first, 1)
    built, unbuilt = (editor.open(text, root / "Use.lean") for root in (first, second))
    assert "Insert proof" in await built.answer()
    assert "could not try" in await unbuilt.answer()

    async def offers_proof(file, expected):
        return ("Insert proof" in await file.answer()) == expected

    await build(pool, second, 1)
    await eventually(lambda: offers_proof(unbuilt, True))
    await build(pool, first, 2)
    await eventually(lambda: offers_proof(built, False))


async def test_workers_start_lazily_are_capped_and_close_when_idle(tmp_path):
    folder = make_project(tmp_path)
    limits = {"max_workers": 2, "idle_timeout": 3, "background": False}
    async with serving(folder, **limits, **PATIENT) as editor:
        files = [editor.open(EASY, folder / f"File{n}.lean") for n in range(3)]
        assert await files[0].titles()
        assert not workers(editor)
        for file in files:
            await file.act("prove this")
            assert "sorry" not in file.text
            assert len(workers(editor)) <= 2 + 1  # And the small one that reads headers.
        await eventually(lambda: not workers(editor))

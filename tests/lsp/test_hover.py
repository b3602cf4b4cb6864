import asyncio

import pytest

from lsp.client import eventually, serving
from lsp.statements import EASY, FALSE_SUM, ROW_SUM


@pytest.mark.parametrize("hole", ["by\n  sorry", "sorry", "by admit"])
async def test_the_link_inserts_a_checked_proof(editor, fresh_lean, hole):
    file = editor.open(EASY.replace("by\n  sorry", hole))
    await file.click(await file.answer(hole[-5:]))
    assert hole not in file.text
    assert await fresh_lean(file.text) == ""


async def test_it_answers_at_once_while_lean_is_busy(editor):
    file = editor.open("theorem slow : 1 = 1 := by\n  sleep 3000\n  sorry\n")
    assert "still looking" in await file.hover()
    assert "prove this sorry by any method" in await file.titles()


async def test_an_identity_shows_its_recurrence_and_certificate(editor):
    hover = await editor.open(ROW_SUM).answer()
    assert "Recurrence" in hover
    assert "Certificate" in hover


async def test_a_false_goal_gets_a_warning_unasked_until_it_is_corrected(editor):
    file = editor.open(FALSE_SUM)
    (warning,) = await eventually(lambda: file.warnings)
    assert warning.range.start == file.position(file.find("sorry"))
    assert warning.message == "This goal is false: at n = 2, left side 4, right side 3."
    assert "n = 2" in await file.hover()
    file.type("n + 1 := by", "2 ^ n", over="n + 1")
    await eventually(lambda: not file.warnings)
    assert "Insert proof" in await file.answer()


async def test_an_answer_outlives_typing_below_but_not_above(editor):
    file = editor.open(f"{EASY}\n-- next\n-- later\n")
    await file.answer()
    file.type("later", "much ")
    assert "Insert proof" in await file.hover()
    file.type("(h : a < b)", "", over="(h : a < b)")
    assert "Insert proof" not in await file.hover()
    assert "Insert proof" not in await file.answer()


async def test_the_word_in_a_comment_or_string_is_no_hole(editor):
    file = editor.open('-- sorry\ndef word := "sorry!  sorry "\n')
    assert await file.answer("sorry") is None
    assert await file.answer("sorry ") is None
    assert not [title for title in await file.titles("sorry") if "prove" in title]


async def test_an_unbuilt_import_is_named(editor):
    hover = await editor.open(f"import Nowhere\n{EASY}", editor.root / "Lost.lean").answer()
    assert "could not try" in hover
    assert "Nowhere" in hover


async def test_only_prove_calls_the_model_and_other_editors_get_no_links(folder):
    calls = []

    def endpoint(_, writer):
        calls.append(1)
        writer.write(b"HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n")
        writer.close()

    async with await asyncio.start_server(endpoint, "127.0.0.1", 0) as model:
        llm = {"base_url": f"http://127.0.0.1:{model.sockets[0].getsockname()[1]}", "model": "m"}
        async with serving(folder, links=False, llm=llm) as editor:
            file = editor.open("theorem hard (p : Prop) : p := by\n  sorry\n")
            hover = await file.answer()
            await file.act("wz_prove")
            assert "no proof" in hover
            assert "command:" not in hover
            assert not calls
            await file.act("prove this")
            assert calls

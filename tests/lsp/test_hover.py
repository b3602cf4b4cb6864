import pytest

from llm.scripted import in_turn, scripted
from lsp.client import eventually, serving
from lsp.statements import EASY, FALSE_SUM, NEEDS_A_WITNESS, ROW_SUM, WITNESS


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
    async with (
        scripted(in_turn(WITNESS)) as model,
        serving(folder, links=False, llm={"base_url": model.url, "model": "m"}) as editor,
    ):
        file = editor.open(NEEDS_A_WITNESS)
        hover = await file.answer()
        await file.act("wz_prove")
        assert "no proof" in hover
        assert "command:" not in hover
        assert not model.requests
        await file.act("prove this")
        assert "37" in file.text

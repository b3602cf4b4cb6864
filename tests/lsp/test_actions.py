import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcRequestCancelled

from lsp.client import eventually, make_project
from lsp.statements import EASY, FALSE_AT_ZERO, FALSE_SUM, ROW_SUM

TWO = EASY + "\n" + EASY.replace("easy", "second")


async def test_wz_prove_inserts_a_proof_that_a_fresh_lean_accepts(editor, fresh_lean):
    file = editor.open(ROW_SUM)
    await file.act("wz_prove")
    assert file.text.startswith(ROW_SUM.partition("sorry")[0])
    assert await fresh_lean(file.text) == ""
    assert [step.value["kind"] for step in (editor.progress[0], editor.progress[-1])] == [
        "begin",
        "end",
    ]


async def test_a_false_statement_is_never_edited(editor):
    file = editor.open(FALSE_SUM)
    await file.act("wz_prove")
    assert file.text == FALSE_SUM
    assert "false: at n = 2" in editor.messages[-1]
    assert file.warnings


async def test_mending_is_an_action_of_its_own(editor, fresh_lean):
    file = editor.open(FALSE_AT_ZERO)
    await file.act("prove this")
    assert file.text == FALSE_AT_ZERO
    await file.act("mend the statement: assume 1 ≤ n")
    assert "1 ≤ n" in file.text.partition(":= by")[0]
    assert await fresh_lean(file.text) == ""


async def test_nothing_is_offered_in_a_file_without_holes(editor):
    titles = await editor.open("def one := 1\n").titles("one")
    assert not [title for title in titles if "prove" in title]


async def test_the_proof_follows_its_hole(editor, fresh_lean):
    file = editor.open(TWO)
    editor.overtake = lambda: file.type(0, "-- 𝓝\n\n")
    await file.act("prove this", at=TWO.rindex("sorry"))
    assert file.text.startswith(f"-- 𝓝\n\n{EASY}")
    assert file.text.count("sorry") == 1
    assert "error" not in await fresh_lean(file.text)


async def test_a_copy_pasted_above_does_not_take_the_proof(editor):
    example = EASY.replace("theorem easy", "example") + "\n-- end\n"
    file = editor.open(example)
    editor.overtake = lambda: file.type(0, example)
    await file.act("prove this")
    assert file.text.startswith(example)
    assert file.text.count("sorry") == 1


async def test_a_proof_that_the_typing_broke_is_not_inserted(editor):
    file = editor.open(EASY)
    editor.overtake = lambda: file.type("a < b", "b < a", over="a < b")
    await file.act("prove this")
    assert file.text == EASY.replace("a < b", "b < a")
    assert "no longer checks" in editor.messages[-1]


@pytest.mark.parametrize("typed", ["skip", "-- sorry"])
async def test_nothing_is_inserted_when_the_hole_is_gone(editor, typed):
    file = editor.open(TWO)
    editor.overtake = lambda: file.type("sorry", typed, over="sorry")
    await file.act("prove this")
    assert file.text == TWO.replace("sorry", typed, 1)
    assert "nothing was inserted" in editor.messages[-1]


async def test_proving_a_file_keeps_the_proofs_that_survive_typing(editor):
    file = editor.open(TWO)
    editor.overtake = lambda: file.type("a < b", "b < a ∨ True", over="a < b")
    await file.act("prove every")
    assert file.text.startswith(EASY.replace("a < b", "b < a ∨ True"))
    assert file.text.count("sorry") == 1
    assert "Filled 1 of 2" in editor.messages[-1]


@pytest.mark.parametrize("by", ["button", "request", "action"])
async def test_long_work_can_be_cancelled(editor, by):
    slow = "theorem slow : 1 = 1 := by\n  sleep 600000\n  sorry\n"
    file = editor.open(slow)
    command = next(a.command for a in await file.actions() if a.title.startswith("prove this"))
    params = types.ExecuteCommandParams(command.command, command.arguments)
    protocol = editor.client.protocol
    running = protocol.send_request_async(types.WORKSPACE_EXECUTE_COMMAND, params, msg_id=by)
    (begun,) = await eventually(lambda: editor.progress[:1])
    if by == "button":
        editor.client.window_work_done_progress_cancel(
            types.WorkDoneProgressCancelParams(begun.token)
        )
    elif by == "request":
        protocol.notify(types.CANCEL_REQUEST, types.CancelParams(by))
    else:
        await file.act("cancel")
    with pytest.raises(JsonRpcRequestCancelled):
        await asyncio.wait_for(running, 60)
    assert file.text == slow
    assert [s.value["kind"] for s in editor.progress if s.token == begun.token][-1] == "end"
    file.type("sleep 600000", "skip", over="sleep 600000")
    assert "Insert proof" in await file.answer()


async def test_a_project_without_the_library_is_offered_wilf_init(editor, tmp_path, fresh_lean):
    text = """def triangle : Nat → Nat
  | 0 => 0
  | n + 1 => triangle n + (n + 1)

theorem gauss (n : Nat) : 2 * triangle n = n * (n + 1) := by
  sorry
"""
    root = make_project(tmp_path)
    file = editor.open(text, root / "Demo.lean")
    await file.act("wz_prove")
    assert file.text == text
    assert "library" in editor.questions[-1]
    assert "wilf" not in (root / "lakefile.toml").read_text()
    other = editor.open(ROW_SUM + EASY, root / "Other.lean")
    await other.act("prove every")
    assert other.text.startswith(ROW_SUM)
    assert "Filled 1 of 2" in editor.messages[-1]
    editor.accepts_offers = True
    await file.act("wz_prove")
    assert "wilf" in (root / "lakefile.toml").read_text()
    assert file.text.startswith("import Wilf\n")
    assert await fresh_lean(file.text) == ""


async def test_a_stale_or_malformed_command_changes_nothing(editor):
    file = editor.open(EASY)
    hover = await file.answer()
    file.type(0, "\n")
    await file.click(hover)
    assert "changed" in editor.messages[-1]
    with pytest.raises(JsonRpcInvalidParams):
        await editor.execute("wilf.action.prove", [{"uri": file.uri}])
    assert file.text == f"\n{EASY}"

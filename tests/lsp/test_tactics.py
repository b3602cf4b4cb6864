"""`wz_prove` and `wilf?`, in a plain `lean` and through Lean's own language server."""

import os
import shutil

import psutil
from lsprotocol import types
from pygls.lsp.client import LanguageClient

from leaning import alive
from llm.scripted import in_turn, like_kimina, scripted
from lsp.client import Editor, eventually
from lsp.statements import EASY, FALSE_AT_ZERO, NEEDS_A_WITNESS, ROW_SUM, WITNESS
from wilf.lean.project import Project

IDENTITY = "Wilf.sum (fun k => Wilf.choose n k) (n + 1) = 2 ^ n"
PLACES = f"""import Wilf

example (n : Nat) : {IDENTITY} := by wz_prove

  example (n : Nat) : {IDENTITY} ∧ n < n + 1 := by
    refine ⟨?_, by /- 𝓝 -/ wilf?⟩
    wz_prove

example : ∀ n : Nat, {IDENTITY} := by
  intro n <;> wz_prove
"""


async def test_each_suggestion_applies_and_then_needs_no_wilf(
    pool, folder, wilf_on_path, fresh_lean
):
    project, client = Project(None), LanguageClient("tests", "0")
    for method in [
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS,
        types.CLIENT_REGISTER_CAPABILITY,
        types.WORKSPACE_INLAY_HINT_REFRESH,
        types.WORKSPACE_SEMANTIC_TOKENS_REFRESH,
        "$/lean/fileProgress",
    ]:
        client.feature(method)(lambda params: None)
    environment = await pool.environment(project) | wilf_on_path
    await client.start_io(str((await pool.toolchain(project)).lean), "--server", env=environment)
    try:
        await client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        client.initialized(types.InitializedParams())
        editor = Editor(folder, "utf-16")
        editor.client = client
        file = editor.open(PLACES)
        await client.protocol.send_request_async(
            "textDocument/waitForDiagnostics", {"uri": file.uri, "version": 1}
        )
        edits = []
        for number, line in enumerate(PLACES.split("\n")):
            if "wz_prove" in line or "wilf?" in line:
                at = file.offset(types.Position(number + 1, 0)) - 2
                (action,) = await file.actions(at)
                assert action.title.startswith("Try this")
                edits += action.edit.document_changes[0].edits
        file.apply(edits)
    finally:
        await client.shutdown_async(None)
        client.exit(None)
        await client.stop()
    assert len(edits) == 4
    assert "wz_prove" not in file.text
    assert await fresh_lean(file.text, PATH="", HOME=str(folder)) == ""


async def test_a_build_prints_the_plan_the_counterexample_or_the_reason(wilf_on_path, fresh_lean):
    text = ROW_SUM + FALSE_AT_ZERO.removeprefix("import Wilf") + EASY.replace("a < b", "a ≤ b")
    text += "example (p : Prop) : p ∨ ¬p := by sorry\n#print axioms row_sum\n"
    output = await fresh_lean(text.replace("sorry", "wz_prove"), **wilf_on_path)
    plan, counterexample, *_, reason = output.split(" error: ")
    assert all(
        word in plan for word in ["Try this", "Recurrence", "Certificate", "✓ recurrence.summand"]
    )
    assert all(row in counterexample for row in ["At: n = 0", "Left side: 1", "for: 1 ≤ n"])
    assert "No proof found" in reason
    assert "sorryAx" not in output


async def test_a_model_is_asked_only_with_the_flag(wilf_on_path, fresh_lean):
    async with scripted(in_turn(WITNESS)) as model:
        variables = wilf_on_path | {"WILF_LLM__BASE_URL": model.url, "WILF_LLM__MODEL": "m"}
        text = f"import Wilf\n{NEEDS_A_WITNESS}"
        assert "No proof found" in await fresh_lean(text.replace("sorry", "wilf?"), **variables)
        assert not model.requests
        output = await fresh_lean(text.replace("sorry", "wilf? +model"), **variables)
        assert "37" in output and "✓ Goal" in output and "00 tokens" in output


async def test_kimina_checks_a_suggestion_too(wilf_on_path, fresh_lean, pool, core):
    program = (await pool.toolchain(core)).lean
    text = "import Wilf\n" + EASY.replace("sorry", "wilf?")
    for tamper, said in [("omega", "Try this"), ("rfl", "Kimina disagrees")]:
        answer = like_kimina(
            program, lambda code, new=tamper: code.replace("  omega\n#", f"  {new}\n#")
        )
        async with scripted(answer) as server:
            output = await fresh_lean(text, **wilf_on_path, WILF_KIMINA__URL=server.url)
        assert said in output and "locally only" not in output
        assert len(server.requests) == 1


async def test_without_the_program_they_say_how_to_get_it(fresh_lean, tmp_path):
    text = "module\n" + ROW_SUM.replace("sorry", "wz_prove") + EASY.replace("sorry", "wilf?")
    output = await fresh_lean(text, PATH="", HOME=str(tmp_path))
    assert output.count("`wilf` is not on PATH. Install") == 2


async def test_a_broken_program_in_the_private_environment_is_reported(fresh_lean, tmp_path):
    program = tmp_path / ".wilf" / "env" / "bin" / "wilf"
    program.parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho 'No module named flint' >&2\n")
    program.chmod(0o755)
    output = await fresh_lean(ROW_SUM.replace("sorry", "wilf?"), PATH="", HOME=str(tmp_path))
    assert "stopped without an answer" in output
    assert "No module named flint" in output


async def test_later_tactics_reuse_the_engine_unless_it_is_gone(wilf_on_path, fresh_lean, tmp_path):
    real, starts = shutil.which("wilf", path=wilf_on_path["PATH"]), tmp_path / "starts"
    (tmp_path / "wilf").write_text(f'#!/bin/sh\necho $$ >> "{starts}"\nexec "{real}" "$@"\n')
    (tmp_path / "wilf").chmod(0o755)
    goal = "example (a : Nat) : a < a + 1 := by wilf?\n"
    kill = f'#eval IO.Process.run {{ cmd := "sh", args := #["-c", "kill -9 $(cat {starts})"] }}\n'
    text = f"import Wilf\nset_option Elab.async false\n{goal * 2}{kill}{goal * 2}"
    path = f"{tmp_path}{os.pathsep}{wilf_on_path['PATH']}"
    assert (await fresh_lean(text, **wilf_on_path | {"PATH": path})).count("Try this") == 4
    _, last = map(int, starts.read_text().split())
    await eventually(lambda: not (psutil.pid_exists(last) and alive(psutil.Process(last))))


async def test_for_the_sidecar_they_are_holes(editor, fresh_lean):
    file = editor.open(ROW_SUM.replace("sorry", "wz_prove"))
    await file.act("prove every", at="wz_prove")
    assert "wz_prove" not in file.text
    assert await fresh_lean(file.text) == ""

import subprocess

TEXT = """theorem old (n : Nat) (h : 4 < n) : 2 ∣ n * (n + 1) := by broken_proof

theorem new (m : Nat) :
    m ≥ 5 → (m + 1) * m % 2 = 0 := sorry

def other := 1
"""
DECLARATION = "audit equivalence: compare with another"
COMMIT = "audit equivalence: compare with the last commit"


async def test_against_another_declaration(editor):
    file = editor.open(TEXT)
    editor.accepts_offers = True
    await file.act(DECLARATION, at="m ≥ 5")
    assert "reference for new" in editor.questions[-1]
    assert "`new` says the same as `old`" in editor.messages[-1]
    assert "Nat.dvd_iff_mod_eq_zero" in editor.messages[-1]
    assert file.text == TEXT


async def test_not_on_a_theorem(editor):
    await editor.open(TEXT).act(DECLARATION, at="def other")
    assert "Put the cursor on a theorem" in editor.messages[-1]


async def test_against_the_last_commit(editor, tmp_path):
    path = tmp_path / "Edited.lean"
    path.write_text(TEXT, encoding="utf-8")
    file = editor.open(TEXT, path)
    await file.act(COMMIT, at="theorem new")
    assert "no committed version" in editor.messages[-1]

    for command in ["init", "add .", "-c user.name=t -c user.email=t@example.org commit -m first"]:
        subprocess.run(["git", *command.split()], cwd=tmp_path, check=True, capture_output=True)
    file.type("m ≥ 5", "4 < m", over="m ≥ 5")
    await file.act(COMMIT, at="theorem new")
    assert "`new` says the same as its last committed version" in editor.messages[-1]

    file.type("4 < m →", "3 < m", over="4 < m")
    await file.act(COMMIT, at="theorem new")
    assert "differs from" in editor.messages[-1] and "`m = 4`" in editor.messages[-1]

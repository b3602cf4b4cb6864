"""The actions that ask a model, through the real server."""

import asyncio

import pytest

from llm.scripted import lean, scripted
from lsp.client import serving

REPLIES = {
    "formalizer": lean("theorem t : ∃ x : Nat, x * x = 1369 := by sorry"),
    "judge": "Verdict: faithful",
    "prover": lean("exact ⟨37, rfl⟩"),
}


@pytest.fixture(scope="module")
async def editor(folder):
    async with scripted(lambda request: REPLIES[request.role]) as server:
        llm = {"base_url": server.url, **{role: {"model": role} for role in REPLIES}}
        async with serving(folder, llm=llm, timeout=2, audit_timeout=60) as editor:
            yield editor


async def test_a_comment_becomes_a_theorem_and_then_a_proof(editor):
    text = "def a := 1\r\n\r\n-- 1369 is\r\n-- a square.\r\n\r\ndef b := 2\r\n"
    file = editor.open(text)
    await file.act("formalize", at="square")
    assert "model-judged" in editor.questions[-1]
    assert file.text == text

    editor.accepts_offers = True
    await file.act("formalize", at="square")
    assert "-- a square.\r\n-- Model-judged" in file.text
    await file.act("prove this sorry")
    assert file.text.endswith(
        "theorem claim : ∃ x : Nat, x * x = 1369 := by\r\n  exact ⟨37, rfl⟩\r\n\r\ndef b := 2\r\n"
    )


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("/- A claim. -/\ndef a := 1", True),
        ("/-- A claim. -/\n\n", True),
        ("/-- A claim. -/\ndef a := 1", False),
        ("/- A note. -/ def claim := 1 /- Another. -/", False),
        ("def a := 1 -- A claim.", False),
    ],
)
async def test_where_it_is_offered(editor, text, offered):
    editor.reset()
    titles = await editor.open(text).titles(at="claim")
    assert any(title.startswith("formalize") for title in titles) == offered


async def test_it_takes_nothing_from_the_next_declaration(editor):
    editor.reset()
    editor.accepts_offers = True
    file = editor.open(text := "def a :=\n  id\n-- A claim.\n    1\n")
    await file.act("formalize", at="claim")
    assert file.text == text
    assert editor.messages


async def test_an_audit_offers_the_model_when_it_cannot_tell(editor):
    editor.reset()
    editor.accepts_offers = True
    text = "theorem r (n : Nat) : n < 2 ^ n := sorry\ntheorem c (n : Nat) : n ≤ n * n := sorry\n"
    await editor.open(text).act("audit equivalence: compare with another", at="theorem c")
    assert "cannot tell" in editor.questions[-1]
    assert "No proof by the model passed" in editor.messages[-1]


@pytest.mark.parametrize("title", ["prove this sorry", "prove every sorry"])
async def test_a_hover_shows_the_tree_of_subgoals(folder, title):
    asked, seen = asyncio.Event(), asyncio.Event()

    async def answer(request):
        if request.role == "sketcher":
            return lean("have h : ∃ x : Nat, x * x = 1369 := by sorry\nexact ⟨h, by sorry⟩")
        if "step_1" not in request.prompt:
            return ""
        asked.set()
        await seen.wait()
        return REPLIES["prover"]

    async with scripted(answer) as server:
        llm = {"base_url": server.url, "samples": 1, "corrections": 0}
        llm |= {role: {"model": role} for role in ("prover", "sketcher")}
        async with serving(folder, llm=llm, timeout=120, background=False) as editor:
            file = editor.open("theorem t : (∃ x : Nat, x * x = 1369) ∧ 1 < 2 := by\n  sorry\n")
            proving = asyncio.create_task(file.act(title))
            await asked.wait()
            hover = await file.hover()
            seen.set()
            await proving
    assert "├─ … Step 1 ⊢ ∃ (x : Nat), x * x = 1369  (asking for a proof)\n└─ ✓ Step 2" in hover
    assert "200 tokens" in hover
    assert "[…1 ✓2] (200 tokens)" in str(editor.progress)
    assert "⟨37, rfl⟩" in file.text

"""Prompts, and the Markdown around code."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wilf.lean.goal import Problem
from wilf.lean.text import Span
from wilf.llm import prompts
from wilf.llm.markdown import code_blocks, fenced
from wilf.settings import EndpointSettings


@pytest.mark.parametrize(
    ("reply", "blocks"),
    [
        ("Plan:\n```lean4\na\n```\nProof:\n```lean\nb\n```\nDone.", ["b\n", "a\n"]),
        ("<think>\n```lean4\na\n```\n</think>\n```Lean4\r\nb\r\n```", ["b\n"]),
        ("<think>\n```tactics\na\n```\n```lean4\nb\n```\nand then", ["b\n"]),
        ("```lean4\na\n```\n```python\nb\n```", ["a\n"]),
        ("```\na\n  cut", ["a\n  cut"]),
        ("```lean4\na```", ["a"]),
        ("omega", ["omega"]),
        ("", []),
    ],
)
def test_code_blocks(reply, blocks):
    assert code_blocks(reply) == blocks


@settings(derandomize=True, deadline=None)
@given(st.text("`a\n ").filter(str.strip))
def test_fenced_text_stays_inside_its_fence(text):
    assert code_blocks(fenced(text)) == [text.strip() + "\n"]


@pytest.mark.parametrize(
    ("model", "opening"),
    [
        ("Goedel-LM/Goedel-Prover-V2-8B", "Complete the following"),
        ("AI-MO/Kimina-Prover-Distill-8B", "Reason step by step"),
        ("any-chat-model", "Prove the last theorem"),
    ],
)
def test_the_form_follows_the_model(model, opening):
    task = prompts.Task(
        "import Mathlib\n" + "-- filler\n" * 9000, "t", "theorem t : p := by\n  sorry"
    )
    text = prompts.prove(task, prompts.style(EndpointSettings(model=model)))[-1]["content"]
    assert text.startswith(opening)
    assert "import Mathlib" in text
    assert "theorem t : p := by" in text
    assert len(text) < 10_000


def test_a_correction_marks_the_place():
    turns = prompts.correction("intro 𝓝\nexact foo 𝓝", [Problem("error", "No foo", Span(14, 17))])
    assert "exact <error>foo</error> 𝓝" in turns[-1]["content"]
    assert "No foo" in turns[-1]["content"]

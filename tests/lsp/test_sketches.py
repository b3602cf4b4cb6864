"""Every hole of the awkward sketches is filled, however the characters are counted."""

import json
import re
from pathlib import Path

import pytest

from lsp.client import serving
from lsp.conftest import PATIENT

DATA = Path(__file__).parents[1] / "data" / "sketches.jsonl"
SKETCHES = [json.loads(line) for line in DATA.read_text(encoding="utf-8").split("\n") if line]
HOLES = sum(sketch["holes"] for sketch in SKETCHES)
PLAIN = "\n".join(sketch["source"].replace("\r\n", "\n") for sketch in SKETCHES)


def with_comment(comment):
    """The comment in the first line, in every signature, and on the line of most holes."""
    text = PLAIN.replace(" : ", f" /- {comment} -/ : ")
    return f"/- {comment} -/\n" + re.sub(r"(by|:=|=>) sorry", rf"\1 /- {comment} -/ sorry", text)


SPELLINGS = {
    "astral": with_comment("𝓝"),
    "crlf and line separators": with_comment("\u2028 \f ℕ").replace("\n", "\r\n"),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_one_action_fills_every_hole(folder, fresh_lean, encoding):
    async with serving(folder, encoding, background=False, **PATIENT) as editor:
        for spelling, text in SPELLINGS.items():
            file = editor.open(text)
            await file.act("prove every")
            assert editor.messages[-1] == f"Wilf: Filled {HOLES} of {HOLES} holes.", spelling
            assert file.undo_steps == 1
            assert file.text.count("\r") == (file.text.count("\n") if "\r" in text else 0)
            output = await fresh_lean(file.text)
            assert "error" not in output, spelling
            assert "declaration uses" not in output, spelling


async def test_each_hole_can_be_filled_by_itself(editor, fresh_lean):
    file = editor.open(PLAIN)
    filled = 0
    for word in reversed(list(re.finditer(r"\bsorry\b", file.text))):
        hover = await file.answer(word.start())
        if hover is not None:
            await file.click(hover)
            filled += 1
    assert filled == file.undo_steps == HOLES
    output = await fresh_lean(file.text)
    assert "error" not in output
    assert "declaration uses" not in output

import random
import re

import pytest
from lsprotocol import types

from wilf.lsp.buffer import Buffer

ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PIECES = ["a", " ", "ℕ", "é", "𝓝", "😀", "\u2028", "\f", "\x85", "\n", "\r\n"]


def noise(rng, most):
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def position_after(prefix, encoding):
    codec, unit = ENCODINGS[encoding]
    *above, last = re.split(r"\r\n|\n", prefix)
    return types.Position(len(above), len(last.encode(codec)) // unit)


def replace(buffer, start, end, text):
    buffer.change(types.TextDocumentContentChangePartial(buffer.range(start, end), text))


def opened(text, encoding="utf-16"):
    return Buffer("file:///a.lean", text, 1, encoding)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_positions_count_the_clients_units(encoding):
    rng = random.Random(1)
    for _ in range(500):
        before = noise(rng, 20)
        buffer = opened(before + noise(rng, 20), encoding)
        assert buffer.position(len(before)) == position_after(before, encoding)
        assert buffer.offset(position_after(before, encoding)) == len(before)


def test_positions_past_an_end_mean_that_end():
    buffer = opened("ab\r\ncd")
    assert buffer.offset(types.Position(0, 99)) == 2
    assert buffer.offset(types.Position(7, 0)) == 6


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_mark_follows_typing_on_both_sides(encoding):
    rng = random.Random(2)
    for _ in range(100):
        buffer = opened("x sorry y", encoding)
        mark = buffer.mark(2, 7)
        for _ in range(8):
            low, high = rng.choice([(0, mark.start), (mark.end, len(buffer.text))])
            places = [i for i in range(low, high + 1) if buffer.text[i - 1 : i + 1] != "\r\n"]
            replace(buffer, *sorted(rng.choices(places, k=2)), noise(rng, 4))
            assert not mark.gone
            assert buffer.text[mark.start : mark.end] == "sorry"


@pytest.mark.parametrize(
    ("start", "end", "text"), [(2, 7, ""), (4, 4, "x"), (0, 3, ""), (6, 9, "")]
)
def test_a_mark_is_gone_once_its_text_is_edited(start, end, text):
    buffer = opened("x sorry y")
    mark = buffer.mark(2, 7)
    replace(buffer, start, end, text)
    assert mark.gone


def test_a_mark_survives_a_client_that_sends_the_whole_text():
    buffer = opened("x sorry y")
    mark = buffer.mark(2, 7)
    buffer.change(types.TextDocumentContentChangeWholeDocument("new\nx sorry y"))
    assert (mark.start, mark.end, mark.gone) == (6, 11, False)

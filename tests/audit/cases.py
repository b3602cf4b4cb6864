"""Reads the case files beside it."""

from pathlib import Path

import pytest


def cases(name):
    """For each case: its texts, and what its heading expects."""
    blocks = (Path(__file__).parent / name).read_text(encoding="utf-8").split("\n== ")[1:]
    for block in blocks:
        heading, _, body = block.partition("\n")
        title, _, expected = heading.partition(" -> ")
        yield pytest.param(body.split("\n--\n"), expected, id=title)

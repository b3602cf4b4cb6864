import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leaning import data, hole_in
from wilf.errors import WilfError
from wilf.lean.holes import find_holes
from wilf.lean.layout import layouts
from wilf.lean.pool import Source
from wilf.lean.text import LeanText, Span

GOOD = "theorem good : 1 < 2 := by sorry\n"


@pytest.mark.parametrize("row", data("sketches.jsonl"), ids=lambda row: row["id"])
async def test_holes_are_found_however_the_file_is_saved(pool, core, row):
    plain = row["source"].replace("\r\n", "\n")
    for text in (plain, "\ufeff/- \u2028 𝓝 \f -/\r\n" + plain.replace("\n", "\r\n")):
        outline = await find_holes(pool, Source(text, core))
        assert [text[slice(*hole.span)] for hole in outline.holes] == ["sorry"] * row["holes"]
        assert not outline.errors and not any(hole.obstacle for hole in outline.holes)


async def test_upto_stops_after_the_command(pool, core):
    outline = await find_holes(pool, Source(GOOD + "example : 1 = 2 := by admit\n", core), 3)
    assert [(hole.name, hole.pretty) for hole in outline.holes] == [("good", "⊢ 1 < 2")]


@pytest.mark.parametrize(
    "text",
    [
        'def f : Nat := "no"\n' + GOOD,
        "theorem broken : 1 = 2 := by omega\n" + GOOD,
        "theorem t : missing 1 = 2 := by sorry",
        "theorem t : 1 = 2 := by\n  rw [nothing]\n  sorry",
    ],
)
async def test_an_earlier_error_is_reported_as_that(pool, prover, text):
    outcome = await prover.prove(await hole_in(pool, text))
    assert outcome.status == "error" and "Lean reports an error at line" in outcome.reason


async def test_a_missing_import_is_reported_as_that(pool, core):
    with pytest.raises(WilfError, match="Nowhere"):
        await find_holes(pool, Source("import Nowhere\n" + GOOD, core))


async def test_a_value_is_never_invented(pool, prover):
    outcome = await prover.prove(await hole_in(pool, "def f (n : Nat) : Nat := sorry"))
    assert (outcome.status, outcome.edits) == ("open", ())


async def test_a_change_just_after_a_command_extends_it(pool, core):
    start = "def one := 1\n"
    claim = "theorem t : one = 1 := rfl\n"
    assert not (await find_holes(pool, Source(start + claim, core))).errors
    assert (await find_holes(pool, Source(start + "  + 1\n" + claim, core))).errors


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "é", "𝓝", "\n", "\r\n", "\u2028"])), st.booleans(), st.data())
def test_offsets_survive_the_trip_through_bytes(pieces, bom, draw):
    prefix = "\ufeff" * bom + "".join(pieces[: draw.draw(st.integers(0, len(pieces)))])
    text = LeanText("\ufeff" * bom + "".join(pieces))
    assert text.to_offset(text.to_byte(len(prefix))) == len(prefix)


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["  a", "bb", "", "    𝓝"])),
    st.sampled_from(["block", "step", "focus", "operand", "term", "argument"]),
)
def test_a_place_in_the_layout_is_found_in_the_script(lines, slot):
    script = "\n".join(["first", *lines, "  HERE"])
    for layout in layouts("  have h : p := by sorry\n", Span(19, 24), slot, 2, script):
        assert layout.in_script(layout.text.encode().index(b"HERE")) == script.index("HERE")

import pytest

import wilf
from leaning import fresh_lean
from wilf.prove.statements import Statement, prove_statement

CLAIM = "theorem t (n : Nat) : n < n + 1"


async def prove(prover, core, text, header=""):
    return await prove_statement(
        prover, Statement(name="t", formal_statement=text, header=header), core
    )


@pytest.mark.parametrize(
    "ending",
    [
        "",
        " :=",
        " := by",
        " := by sorry",
        " := sorry\r\n",
        " := by\n  sorry -- todo",
        " -- by",
        "\n\n",
    ],
)
async def test_a_statement_may_end_in_any_ordinary_way(pool, prover, core, ending):
    result = await prove(prover, core, CLAIM + ending)
    assert result.status == "proved" and "omega" in result.lean and "import" not in result.lean
    assert "sorryAx" not in await fresh_lean(pool, result.lean + "\n#print axioms t")


async def test_statements_never_see_one_another(prover, core):
    header = "opaque p : Prop"
    results = [await prove(prover, core, f"@[simp] theorem {name} : p", header) for name in "ab"]
    assert [result.status for result in results] == ["open", "open"]


@pytest.mark.parametrize(
    ("text", "header", "cause"),
    [
        ("theorem t : 1 = (", "", "expected"),
        ("theorem t : missing 1 = 2", "", "missing"),
        ("theorem t : 1\xa0= 1", "", "U+00A0"),
        ("", "", "no statement"),
        (CLAIM + " := by omega", "", "no statement"),
        (CLAIM, "open Nowhere", "Nowhere"),
        (CLAIM, None, "--project"),
    ],
)
async def test_a_bad_statement_gets_its_cause(prover, core, text, header, cause):
    result = await prove(prover, core, text, header)
    assert result.status == "error" and cause in result.outcome.reason


def test_the_python_function(tmp_path):
    file = tmp_path / "A.lean"
    file.write_text(CLAIM + " := sorry")
    results = wilf.prove(CLAIM, file, write=True, timeout=120, methods=["tactics"])
    assert [result.status for result in results] == ["proved", "proved"]
    assert file.read_text() == CLAIM + " := by omega"

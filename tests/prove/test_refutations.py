import pytest

from leaning import fresh_lean, hole_in
from wilf.lean.text import apply_edits
from wilf.prove.statements import Statement, prove_statement

ALTERNATING = "Wilf.sum (fun k => (-1 : Int) ^ k * Wilf.choose n k) (n + 1) = 0"


@pytest.mark.parametrize(
    "text",
    [
        "theorem t {n : Nat} (h : 1 < n) : n * n = 2 * n",
        "/-- Doc. -/ theorem t : ∀ n : Nat, n - 1 + 1 = n := by sorry",
        "theorem t : (n : Nat) + m = 2 * n",
    ],
)
async def test_a_false_statement_gets_a_file_that_proves_its_negation(pool, prover, core, text):
    result = await prove_statement(
        prover, Statement(name="t", formal_statement=text, header=""), core
    )
    assert result.status == "refuted", result.outcome.reason
    assert result.record()["counterexample"]["values"]
    printed = await fresh_lean(pool, result.lean + "\n#check @t_false\n#print axioms t_false")
    assert "¬∀" in printed and "sorryAx" not in printed


async def test_a_false_step_is_refuted_and_never_edited(pool, prover):
    text = "example (n : Nat) : True := by\n  have : n + n = n := by sorry\n  trivial"
    outcome = await prover.prove(await hole_in(pool, text))
    assert (outcome.status, outcome.edits) == ("refuted", ())
    assert outcome.counterexample.values == {"n": "1"}


@pytest.mark.parametrize(
    ("statement", "mended_start"),
    [
        (f"theorem t (n : Nat) : {ALTERNATING}", "theorem t (n : Nat) (h : 1 ≤ n) :"),
        (f"theorem t : ∀ n : Nat, {ALTERNATING}", "theorem t : ∀ n : Nat, 1 ≤ n → Wilf.sum"),
    ],
)
async def test_a_statement_that_fails_at_the_edge_is_offered_mended(
    pool, prover, statement, mended_start
):
    text = f"import Wilf\n{statement} := by sorry\n"
    hole = await hole_in(pool, text)
    outcome = await prover.prove(hole)
    assert (outcome.status, outcome.edits) == ("refuted", ())
    mended = await prover.mend(hole, outcome)
    assert mended.text.startswith(mended_start)
    assert "sorry" not in await fresh_lean(pool, apply_edits(text, mended.edits))

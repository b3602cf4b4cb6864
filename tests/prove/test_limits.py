import pytest

from leaning import hole_in
from wilf.errors import WilfError
from wilf.lean.holes import find_holes
from wilf.lean.pool import MAX_CHARACTERS, Source


@pytest.mark.parametrize(
    "claim",
    [
        "2 ^ 10 ^ 10 = n",
        "Wilf.factorial (10 ^ 9) = n",
        "Wilf.sum (fun k => k ^ 10000) n = n ^ 10001",
        "(" * 300 + "n" + " + 1)" * 300 + " = 0",
    ],
    ids=["power", "factorial", "degree", "nesting"],
)
async def test_a_huge_claim_gets_an_answer_and_harms_nothing(pool, prover, claim):
    brief = pool.settings.model_copy(update={"timeout": 2, "check_timeout": 2})
    hole = await hole_in(pool, f"import Wilf\nexample (n : Nat) : {claim} := by sorry")
    outcome = await prover.prove(hole, settings=brief)
    assert not outcome.edits and (outcome.reason or outcome.counterexample)
    easy = await hole_in(pool, "import Wilf\nexample (n : Nat) : n < n + 1 := by sorry")
    assert (await prover.prove(easy)).status == "proved"


async def test_a_huge_constant_cuts_the_search_short(pool, prover):
    claim = "Wilf.sum (Wilf.choose n) n = Wilf.factorial 6000"
    hole = await hole_in(pool, f"import Wilf\nexample (n : Nat) : {claim} := by sorry")
    outcome = await prover.prove(hole)
    assert outcome.status == "open"
    assert "too large" in outcome.reason and "within 1 s" in outcome.reason


async def test_a_factorial_that_lean_cannot_compute_is_refused(pool, prover):
    claim = "Wilf.sum (Wilf.choose n) n = Wilf.factorial (10 ^ 9)"
    hole = await hole_in(pool, f"import Wilf\nexample (n : Nat) : {claim} := by sorry")
    outcome = await prover.prove(hole)
    assert outcome.status == "error"
    assert "too large" in outcome.reason and "factorial" in outcome.reason


async def test_a_huge_text_is_refused_unread(pool, core):
    with pytest.raises(WilfError, match="limit of 5,000,000"):
        await find_holes(pool, Source(" " * (MAX_CHARACTERS + 1), core))

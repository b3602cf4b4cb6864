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


@pytest.mark.parametrize(
    ("size", "status", "cause"),
    [("6000", "open", "within 1 s"), ("(10 ^ 9)", "error", "factorial")],
    ids=["the search is cut short", "the goal is refused"],
)
async def test_a_huge_factorial(pool, prover, size, status, cause):
    claim = f"Wilf.sum (Wilf.choose n) n = Wilf.factorial {size}"
    hole = await hole_in(pool, f"import Wilf\nexample (n : Nat) : {claim} := by sorry")
    outcome = await prover.prove(hole)
    assert outcome.status == status
    assert "too large" in outcome.reason and cause in outcome.reason


async def test_a_huge_text_is_refused_unread(pool, core):
    with pytest.raises(WilfError, match="limit of 5,000,000"):
        await find_holes(pool, Source(" " * (MAX_CHARACTERS + 1), core))

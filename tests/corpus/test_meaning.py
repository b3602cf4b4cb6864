import pytest

from wilf.corpus.identities import reified
from wilf.corpus.meaning import Known, claim_digest, marks
from wilf.prove.statements import Statement
from wilf.wz.results import OutOfReach

HEADER = """import Wilf
open Wilf

def total (f : Nat → Nat) : Nat → Nat
  | 0 => 0
  | n + 1 => f n + total f n
"""
WEIGHTED = "(n : Nat) : sum (fun k => k * choose n k) (n + 1) * 2 = n * 2 ^ n"
SQUARES = "(n : Nat) : 6 * sum (fun k => k ^ 2) (n + 1) = n * (n + 1) * (2 * n + 1)"
BINOMIAL = "(x : Rat) (n : Nat) : sum (fun k => choose n k * x ^ k) (n + 1) = (x + 1) ^ n"
BY_FACTORIALS = "factorial n / (factorial k * factorial (n - k))"
AT_THREE = "(n : Nat) : sum (fun k => 3 ^ k * choose n k) (n + 1) = 4 ^ n"
VANDERMONDE = (
    "(a b n : Nat) : sum (fun k => choose a k * choose b (n - k)) (n + 1) = choose (a + b) n"
)


@pytest.fixture(scope="module")
def read(prover, core):
    async def read(text, header=HEADER, project=core):
        statement = Statement(name="t", formal_statement=f"theorem t {text}", header=header)
        return (await reified(prover, statement, project))[0]

    return read


def matches(measure, first, second):
    known = Known(measure)
    known.add("first", marks(first))
    return known.match(marks(second)) == "first"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (WEIGHTED, "(m : Nat) : m * 2 ^ m = 2 * sum (fun i => choose m i * i) (m + 1)"),
        (WEIGHTED, ": ∀ n : Nat, sum (fun k => (k * choose n k / 2 ^ n : Rat)) (n + 5) = n / 2"),
        (WEIGHTED, "(n : Nat) : sum (fun k => (n - k) * choose n k) n * 2 = n * 2 ^ n"),
        (WEIGHTED, "(n : Nat) : sum (fun k => (k + 1) * choose (n + 1) (k + 1)) (n + 1) = 7"),
        (WEIGHTED, f"(n : Nat) : total (fun k => k * ({BY_FACTORIALS})) (n + 1) = 0"),
        (SQUARES, "(m : Nat) : ((List.range m).map fun j => (j + 1) * (j + 1)).sum * 6 = m"),
        (VANDERMONDE, "(r s t : Nat) : 0 = sum (fun j => choose s (r - j) * choose t j) (r + 1)"),
    ],
)
async def test_other_spellings_are_the_same_sum(read, first, second):
    assert matches(max, await read(first), await read(second))


async def test_a_special_case_is_excluded_but_is_no_duplicate(read):
    general, special = await read(BINOMIAL), await read(AT_THREE)
    assert matches(min, general, special) and matches(min, special, general)
    assert not matches(max, general, special)


async def test_other_sums_do_not_match(read):
    same_value = "(n : Nat) : sum (fun k => choose (2 * n + 1) (2 * k)) (n + 1) = 4 ^ n"
    goals = [await read(text) for text in (WEIGHTED, SQUARES, AT_THREE, same_value)]
    assert all(matches(min, a, b) == (a is b) for a in goals for b in goals)


async def test_a_sum_that_is_too_long_to_evaluate_is_refused(read):
    text = "(n : Nat) : sum (fun i => sum (fun j => sum (fun k => i * j * k + n) 4000) 4000) n = 0"
    with pytest.raises(OutOfReach, match="to evaluate"):
        marks(await read(text), seconds=0.1)


async def test_a_claim_is_blind_to_names_and_hypotheses(read):
    first = claim_digest(await read("(n k : Int) (h : 0 ≤ n) : n + 1 ≠ k"))
    assert first == claim_digest(await read("(j x m : Int) : m + 1 ≠ j"))
    assert first != claim_digest(await read("(n k : Int) : n + 1 ≠ n"))
    assert first != claim_digest(await read("(n k : Int) : n + 2 ≠ k"))


async def test_mathlib_spellings_match_those_of_core_lean(read, mathlib):
    text = "(m : ℕ) : (m : ℝ) * 2 ^ (m - 1) = ∑ i ∈ Finset.Icc 1 m, (m.choose i : ℝ) * i"
    assert matches(max, await read(WEIGHTED), await read(text, "import Mathlib", mathlib))
    text = "(m : ℤ) : ∑ i ∈ Finset.Icc 1 m, i * i = 0"
    assert matches(max, await read(SQUARES), await read(text, "import Mathlib", mathlib))

import random

import pytest

from leaning import fresh_lean, hole_in
from wz.identities import CORE_HEADER, MATHLIB_HEADER, attempt, listed

CORE, MATHLIB = listed("core.txt"), listed("mathlib.txt")


@pytest.mark.parametrize("kind", CORE)
async def test_kind_of_identity(prover, core, kind):
    outcome = (await attempt(prover, core, CORE[kind])).outcome
    assert (outcome.status, outcome.method) == ("proved", "wz"), outcome.reason
    assert len(outcome.script.splitlines()) <= 30


@pytest.mark.parametrize("kind", MATHLIB)
async def test_mathlib_spelling(prover, mathlib, kind):
    outcome = (await attempt(prover, mathlib, MATHLIB[kind], MATHLIB_HEADER)).outcome
    if outcome.status == "error" and "HPow ℝ ℝ" in outcome.reason:
        pytest.skip("this build of Mathlib has no real powers")
    assert (outcome.status, outcome.method) == ("proved", "wz"), outcome.reason


@pytest.mark.parametrize(
    "text",
    [
        "{R : Type} [CommRing R] (x : R) (n : ℕ) : (1 - x) ^ 2 * ∑ k ∈ range n, (k + 1) * x ^ k"
        " = 1 - (n + 1) * x ^ n + n * x ^ (n + 1)",
        "(n : ℕ) : ∑ k ∈ range n, (2 : ℚ) ^ k / ((2 ^ k + 1) * (2 ^ (k + 1) + 1))"
        " = 1 / 2 - 1 / (2 ^ n + 1)",
    ],
)
async def test_plain_induction_takes_what_the_method_leaves(prover, mathlib, text):
    outcome = (await attempt(prover, mathlib, text, MATHLIB_HEADER, ("wz", "tactics"))).outcome
    assert (outcome.status, outcome.method) == ("proved", "induction"), outcome.reason


async def test_proof_names_its_steps_and_replays_without_warnings(prover, pool, core):
    text = "(n : Nat) : sum (fun k => choose n k ^ 2) (n + 1) = choose (2 * n) n"
    result = await attempt(prover, core, text, "import Wilf\nopen Wilf")
    facts = dict(result.outcome.explanation)
    assert facts["Recurrence"] == "(n + 1) * S(n + 1) = 2 * (2 * n + 1) * S(n)"
    assert facts["Certificate"].startswith("G(k) = ")
    for step in ("recurrence", "summand", "boundary", "leading", "initial"):
        assert f"case {step} =>" in result.lean
    printed = await fresh_lean(pool, result.lean + "#print axioms t\n")
    assert printed == "'t' depends on axioms: [propext, Classical.choice, Quot.sound]\n"


async def test_hole_inside_a_have_with_awkward_names(prover, pool):
    text = """import Wilf
theorem t (f : Nat → Nat) : ∀ n k S : Nat, f k = 0 → True := by
  intro n _ S _
  let m := n + 1
  have : Wilf.sum (fun n => Wilf.choose m n * S ^ n) (m + 1) = (S + 1) ^ m := by sorry
  trivial
"""
    outcome = await prover.prove(await hole_in(pool, text), ("wz",))
    assert outcome.status == "proved", outcome.reason


@pytest.mark.parametrize("seed", range(6))
async def test_random_convolution_is_proved_and_its_neighbour_refuted(prover, core, seed):
    a, b, c, d = (random.Random(seed * 4 + i).randrange(4) for i in range(4))
    top, x = f"({c + 1} * m + {a})", f"({d + 1} : Rat)"
    total = f"sum (fun k => {x} ^ n * choose {top} k * choose (r + {b}) (n - k)) (n + 1)"
    claim = f"(m n r : Nat) : {total} = {x} ^ n * choose ({top} + r + {b}) n"
    assert (await attempt(prover, core, claim)).status == "proved"
    assert (
        await attempt(prover, core, claim.replace("(n + 1) =", "(n + 2) ="))
    ).status == "refuted"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "(n : Nat) : sum (fun k => (-1 : Int) ^ k * choose n k * (n - k : Nat) ^ n) (n + 1)"
            " = factorial n",
            "is not hypergeometric in k",
        ),
        (
            "(f : Nat → Nat) (n : Nat) (h : ∀ k, f k ^ 2 = 1) :"
            " sum (fun k => choose n k * f k) (n + 1) = 2 ^ n",
            "`f k` is not hypergeometric in k",
        ),
        (
            "(n : Nat) : 2 * sum (fun i => sum (choose n) (i + 1)) (n + 1) = (n + 2) * 2 ^ n",
            "has no closed form",
        ),
        (
            "(f : Nat → Nat) (n : Nat) (h : ∀ k, f k = f (k + 1)) : sum f n = n * f 0",
            "no recurrence for `f k`",
        ),
        (
            "(n : Nat) : sum (fun k => (2 : Rat) ^ k / ((2 ^ k + 1) * (2 ^ (k + 1) + 1))) n"
            " = 1 / 2 - 1 / (2 ^ n + 1)",
            "is no product",
        ),
        (
            "(a b : Nat) (h : 30 * a ≤ b) (h' : a * b < 9) : a = 0",
            "not equal as terms",
        ),
        ("(x : Rat) (h : x * x = 169) : x * x * x = 169 * x", "no identity"),
        ("(n : Nat) : sum (fun k => k) n ≤ n * n", "not an equation"),
        ("(n : Nat) : sum (fun k => k) n = n + 2 ^ 10 ^ 10", "too large"),
        ("(n : Nat) : sum (fun k => choose n k) n = factorial (10 ^ 9)", "too large"),
        (
            "(n : Nat) : sum (fun k => (n + k) ^ 10000) n = sum (fun k => (k + n) ^ 10000) n",
            "too large",
        ),
    ],
)
async def test_out_of_reach_says_why(prover, core, text, reason):
    outcome = (await attempt(prover, core, text, CORE_HEADER, ("wz",))).outcome
    assert outcome.status == "open"
    assert reason in outcome.reason

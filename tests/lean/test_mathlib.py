import pytest

from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source


async def hole_for(pool, project, statement):
    text = f"import Mathlib\nopen Finset\nexample {statement} := by\n  sorry\n"
    return (await find_holes(pool, Source(text, project))).holes[0]


@pytest.mark.parametrize(
    ("statement", "script"),
    [
        ("(x y : ℝ) : 2 * x * y ≤ x ^ 2 + y ^ 2", "nlinarith [sq_nonneg (x - y)]"),
        ("(x : ℝ) (h : x ≠ 0) : (x + 1) / x = 1 + 1 / x", "field_simp"),
        ("(x : ℝ) : 0 ≤ |x| + x ^ 2", "have h : (0 : ℝ) ≤ |x| := abs_nonneg x\npositivity"),
        ("(x y : ℚ) (h : x = 2 * y) : x - y = y", "linear_combination h"),
        ("(n : ℕ) (h : n < 2) : n * n = n", "interval_cases n <;> norm_num"),
        ("(a b : ℕ) (h : a ≤ b) : a + 1 ≤ b + 1", "by_contra! g\napply g.not_ge\ngcongr"),
        ("(p q : Prop) (h : p ∧ q) : q ∧ p", "first | tauto | aesop"),
        (": ∃ n : ℕ, (n : ℤ) + 1 = 3", "use 2\npush_cast\ntry ring_nf"),
        (
            ": True",
            "set s := ∑ k ∈ range 3, (k : ℝ) with hs\n"
            "have : ({x | x ∈ ({1, 2} : Finset ℕ)} : Set ℕ) ⊆ Set.univ := by simp\n"
            "have : ∀ x > (0 : ℚ), ⌊x⌋ ≤ x := fun x _ ↦ Int.floor_le x\n"
            "have : ∃! n : ℕ, n = 0 := by simp\n"
            "have : ∏ k ∈ range 0 with k = 1, k = 1 := by simp\ntrivial",
        ),
    ],
)
async def test_ordinary_mathlib_proofs_pass_the_gate(pool, mathlib, statement, script):
    with FileGoal(pool, await hole_for(pool, mathlib, statement)) as goal:
        verdict = await goal.gate(script, 300)
    assert verdict.proved, verdict.problems


@pytest.mark.parametrize("script", ["plausible", "hint", "conv => run_conv pure ()"])
async def test_mathlibs_tools_do_not(pool, mathlib, script):
    with FileGoal(pool, await hole_for(pool, mathlib, ": 1 = 1")) as goal:
        assert (await goal.gate(script, 300)).problems[0].kind in ("forbidden", "syntax")


@pytest.mark.parametrize(
    ("statement", "method"),
    [
        ("(x y : ℝ) : (x + y) ^ 2 = x ^ 2 + 2 * x * y + y ^ 2", "ring"),
        ("(x y : ℝ) (h : x < y) : 3 * x < x + 2 * y", "linarith"),
    ],
)
async def test_the_portfolio_uses_mathlibs_tactics(pool, prover, mathlib, statement, method):
    outcome = await prover.prove(await hole_for(pool, mathlib, statement))
    assert (outcome.status, outcome.method, outcome.library) == ("proved", method, False)

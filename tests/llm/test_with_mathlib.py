"""A reply as a prover model writes it, on real Mathlib."""

from llm.scripted import in_turn, scripted

HEADER = "import Mathlib.Data.Real.Basic\nimport Mathlib.Data.Nat.Choose.Sum\n"
THEOREM = """theorem bound (a b : ℝ) (n : ℕ) (h : a + b = 2) :
    a * b ≤ 1 ∧ 0 < ∑ k ∈ Finset.range (n + 1), k.factorial := by"""
REPLY = f"""### Plan
```lean4
{THEOREM}
  have h₁ : a * b ≤ 1 := by sorry
  sorry
```
### Complete Lean 4 Proof
```lean4
import Mathlib
import Aesop
set_option maxHeartbeats 400000
open BigOperators Nat

/-- Factorials are positive. -/
lemma positive (k : ℕ) : 0 < k ! := by
  exact Nat.a_lemma_that_does_not_exist k

{THEOREM}
  have h₁ : a * b ≤ 1 := by
    -- the square of the difference
    nlinarith [sq_nonneg (a - b),
      sq_nonneg (a + b)]
    <;> (try norm_num) <;> (try linarith)
  exact ⟨h₁, Finset.sum_pos (fun k _ => positive k) (by simp)⟩
```"""


async def test_a_helper_lemma_is_mended_and_the_rest_kept(prover, settings, hole_in, mathlib):
    hole = await hole_in(f"{HEADER}\n{THEOREM}\n  sorry\n", mathlib)
    async with scripted(in_turn(REPLY)) as server:
        chosen = settings.model_copy(update={"llm": server.llm(corrections=0)})
        outcome = await prover.prove(hole, ("model",), settings=chosen)
    assert outcome.status == "proved", outcome.reason
    assert "have positive (k : ℕ) : 0 < k !" in outcome.script
    assert "nlinarith [sq_nonneg (a - b)," in outcome.script

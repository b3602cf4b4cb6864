"""Lean texts that several of the editor's tests use."""

EASY = "theorem easy (a b : Nat) (h : a < b) : a + 1 ≤ b + 1 := by\n  sorry\n"
ROW_SUM = """import Wilf

theorem row_sum (n : Nat) : Wilf.sum (fun k => Wilf.choose n k) (n + 1) = 2 ^ n := by
  sorry
"""
FALSE_SUM = ROW_SUM.replace("2 ^ n", "n + 1")
FALSE_AT_ZERO = """import Wilf

theorem alternating (n : Nat) :
    Wilf.sum (fun k => (-1 : Int) ^ k * Wilf.choose n k) (n + 1) = 0 := by
  sorry
"""
NEEDS_A_WITNESS = "theorem root : ∃ x : Nat, x * x = 1369 := by\n  sorry\n"
WITNESS = "```lean4\ntheorem root : ∃ x : Nat, x * x = 1369 := by\n  exact ⟨37, rfl⟩\n```"

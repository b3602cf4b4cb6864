module

/-!
Products that move at both ends, such as `∏ i < m, (x + k - i)`.

Such a product is a run of consecutive values of one function. Each end then has a rule of its own,
and neither rule divides, so both hold at every `x`.
-/

@[expose] public section

namespace Wilf
open Lean.Grind
variable {α : Type u} [CommSemiring α] (g : Int → α)

/-- `g b * g (b - 1) * ⋯`, with the given number of factors. -/
def descent (b : Int) : Nat → α
  | 0 => 1
  | k + 1 => g b * descent (b - 1) k

/-- `g b * g (b - 1) * ⋯ * g (1 - c)`, which has `b + c` factors. -/
def span (b c : Int) : α := descent g b (b + c).toNat

theorem descent_succ (b : Int) (k : Nat) : descent g b (k + 1) = descent g b k * g (b - k) := by
  induction k generalizing b with
  | zero => simp only [descent, Semiring.mul_one, Semiring.one_mul, Int.natCast_zero, Int.sub_zero]
  | succ k ih =>
    rw [descent, ih, descent, Semiring.mul_assoc, show b - 1 - k = b - (k + 1 : Nat) by omega]

theorem span_empty (b c : Int) (h : b + c = 0) : span g b c = 1 := by rw [span, h]; rfl

theorem span_up (b c : Int) (h : 0 ≤ b + c) : span g (b + 1) c = g (b + 1) * span g b c := by
  rw [span, show (b + 1 + c).toNat = (b + c).toNat + 1 by omega, descent, Int.add_sub_cancel, span]

theorem span_down (b c : Int) (h : 0 ≤ b + c) : span g b (c + 1) = g (-c) * span g b c := by
  rw [span, show (b + (c + 1)).toNat = (b + c).toNat + 1 by omega, descent_succ, span,
    show b - (b + c).toNat = -c by omega, CommSemiring.mul_comm]

/-- A product of consecutive values of `g` is a `span`. Named in `wz_setup [⋯]`, it has products
and `Ring.choose` read that way. -/
theorem prod_eq_span (f : Nat → α) (z : Int) (rising : Bool) (start count : Nat)
    (h : ∀ i : Nat, f i = g (bif rising then z + i else z - i)) :
    ((List.range' start count).map f).foldr (· * ·) 1 =
      bif rising then span g (z + start + count - 1) (1 - z - start)
      else span g (z - start) (count - z + start) := by
  induction count generalizing start with
  | zero => cases rising <;> exact (span_empty g _ _ (by omega)).symm
  | succ count ih =>
    rw [List.range'_succ, List.map_cons, List.foldr_cons, ih, h]
    cases rising <;> simp only [cond]
    · rw [show z - start = z - (start + 1 : Nat) + 1 by omega, ← span_up _ _ _ (by omega)]
      congr 1; omega
    · rw [show z + start = -(1 - z - (start + 1 : Nat)) by omega, ← span_down _ _ _ (by omega)]
      congr 1 <;> omega

end Wilf

module

/-! Binomials, factorials and sums for projects without Mathlib. -/

@[expose] public section

namespace Wilf

/-- `factorial n` is `1 * 2 * ⋯ * n`. -/
def factorial : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * factorial n

/-- `choose n k` is the number of `k`-element subsets of an `n`-element set. -/
def choose : Nat → Nat → Nat
  | _, 0 => 1
  | 0, _ + 1 => 0
  | n + 1, k + 1 => choose n k + choose n (k + 1)

/-- `sum f n` is `f 0 + f 1 + ⋯ + f (n - 1)`. -/
def sum {α : Type u} [Add α] [Zero α] (f : Nat → α) (n : Nat) : α :=
  ((List.range n).map f).sum

theorem factorial_pos (n : Nat) : 0 < factorial n := by
  induction n with
  | zero => decide
  | succ n ih => exact Nat.mul_pos n.succ_pos ih

theorem sum_zero {α : Type u} [Add α] [Zero α] (f : Nat → α) : sum f 0 = 0 := rfl

theorem sum_succ {α : Type u} [Lean.Grind.AddCommMonoid α] (f : Nat → α) (n : Nat) :
    sum f (n + 1) = sum f n + f n := by
  simp only [sum, List.range_succ]
  induction List.range n with
  | nil => exact (Lean.Grind.AddCommMonoid.add_zero _).trans (Lean.Grind.AddCommMonoid.zero_add _).symm
  | cons a l ih =>
    simp only [List.cons_append, List.map_cons, List.sum_cons, ih, Lean.Grind.AddCommMonoid.add_assoc]

end Wilf

import Wilf
open Wilf

/-! Identities in core Lean. `sum f n` is `f 0 + ⋯ + f (n - 1)`. The last statement is false. -/

theorem sum_cubes (n : Nat) : sum (fun k => k ^ 3) (n + 1) = (n * (n + 1)) ^ 2 / 4 := by
  sorry

theorem binomial_theorem (x y : Rat) (n : Nat) :
    sum (fun k => choose n k * x ^ k * y ^ (n - k)) (n + 1) = (x + y) ^ n := by
  sorry

theorem vandermonde (a b n : Nat) :
    sum (fun k => choose a k * choose b (n - k)) (n + 1) = choose (a + b) n := by
  sorry

theorem dixon (n : Nat) :
    sum (fun k => (-1 : Rat) ^ k * choose (2 * n) k ^ 3) (2 * n + 1)
      = (-1) ^ n * factorial (3 * n) / factorial n ^ 3 := by
  sorry

theorem strehl (n : Nat) :
    sum (fun k => choose n k ^ 3) (n + 1)
      = sum (fun k => choose n k ^ 2 * choose (2 * k) n) (n + 1) := by
  sorry

theorem even_entries (n : Nat) : 2 * sum (fun k => choose n (2 * k)) (n + 1) = 2 ^ n := by
  sorry

module
public import Wilf.Theory.Vocabulary

/-!
Factorials and sums at integer arguments, and the rewrites that `wz_terms` chains.

`fact K z` is zero for negative `z`, and so is its inverse. The rule
`(fact K z)⁻¹ = (z + 1) * (fact K (z + 1))⁻¹` then holds at every integer, which is what lets a
certificate absorb its poles. The tactics apply these lemmas by position: every argument is explicit,
after `K` and its two instances.
-/

@[expose] public section

namespace Wilf
open Lean.Grind
attribute [local instance] Semiring.natCast Ring.intCast
set_option linter.unusedSectionVars false

/-- `z!`, and `0` for negative `z`. -/
def fact (K : Type u) [Field K] (z : Int) : K := if z < 0 then 0 else (factorial z.toNat : Nat)

/-- `f 0 + ⋯ + f (z - 1)`, and `-(f z + ⋯ + f (-1))` for negative `z`. -/
def sumTo {K : Type u} [Field K] (f : Int → K) (z : Int) : K :=
  sum (fun k => f k) z.toNat - sum (fun k => f (-k - 1)) (-z).toNat

/-- The sum of `f k` over `a ≤ k < b`. Swapping the bounds changes the sign. -/
def sumFrom {K : Type u} [Field K] (a b : Int) (f : Int → K) : K := sumTo f b - sumTo f a

/-- `(z + 1) * ⋯ * (z + j)`. -/
def rising (K : Type u) [Field K] (z : Int) : Nat → K
  | 0 => (1 : Int)
  | j + 1 => rising K z j * (z + (j + 1 : Nat) : Int)

namespace Terms
variable {K : Type u} [Field K] [IsCharP K 0]

/-! ### Field operations -/

theorem add (a b a' b' : K) (ha : a = a') (hb : b = b') : a + b = a' + b' := by rw [ha, hb]
theorem mul (a b a' b' : K) (ha : a = a') (hb : b = b') : a * b = a' * b' := by rw [ha, hb]
theorem pow (a a' : K) (n : Nat) (ha : a = a') : a ^ n = a' ^ n := by rw [ha]
theorem inv (a a' : K) (ha : a = a') : a⁻¹ = a'⁻¹ := by rw [ha]
theorem neg (a : K) : -a = (-1 : Int) * a := by rw [Ring.intCast_neg_one]; grind
theorem sub (a b : K) : a - b = a + -b := Ring.sub_eq_add_neg a b
theorem div (a b : K) : a / b = a * b⁻¹ := Field.div_eq_mul_inv a b
theorem pow_zero (a : K) : a ^ 0 = (1 : Int) := by rw [Ring.intCast_one, Semiring.pow_zero]

theorem zero_mul (a b : K) (h : a = (0 : Int)) : a * b = (0 : Int) := by
  rw [h, Ring.intCast_zero, Semiring.zero_mul]
theorem mul_zero (a b : K) (h : b = (0 : Int)) : a * b = (0 : Int) := by
  rw [h, Ring.intCast_zero, Semiring.mul_zero]
theorem zero_pow (a : K) (n : Nat) (h : a = (0 : Int)) : a ^ (n + 1) = (0 : Int) := by
  rw [Semiring.pow_succ]; exact mul_zero _ _ h
theorem zero_add (a b b' : K) (ha : a = (0 : Int)) (hb : b = b') : a + b = b' := by
  rw [ha, hb, Ring.intCast_zero]; grind
theorem add_zero (a b a' : K) (ha : a = a') (hb : b = (0 : Int)) : a + b = a' := by
  rw [ha, hb, Ring.intCast_zero]; grind

theorem inv_zero (a : K) (h : a = (0 : Int)) : a⁻¹ = (0 : Int) := by
  rw [h, Ring.intCast_zero, Field.inv_zero]
theorem inv_inv (a : K) : a⁻¹⁻¹ = a := Field.inv_inv a
theorem inv_neg (a : K) : (-a)⁻¹ = -a⁻¹ := Field.inv_neg a
theorem inv_mul (a b : K) : (a * b)⁻¹ = a⁻¹ * b⁻¹ := Field.inv_mul a b
theorem inv_pow (a : K) (n : Nat) : (a ^ n)⁻¹ = a⁻¹ ^ n := by
  induction n with
  | zero => simp only [Semiring.pow_zero, Field.inv_one]
  | succ n ih => simp only [Semiring.pow_succ, Field.inv_mul, ih]

theorem eq_of_sub (a b : K) (h : a + (-1 : Int) * b = (0 : Int)) : a = b := by
  rw [Ring.intCast_neg_one, Ring.intCast_zero] at h; grind
theorem of_zero (a : K) (h : a = 0) : a = (0 : Int) := by rw [h, Ring.intCast_zero]
theorem ne_zero (a b : K) (h : a = b) (ha : a ≠ 0) : b ≠ 0 := h ▸ ha
theorem ne_zero_of_inv (a : K) (h : a * a⁻¹ = (1 : Int)) : a ≠ (0 : Int) := by
  rw [Ring.intCast_one] at h; rw [Ring.intCast_zero]; grind
theorem ne_of_inv (a b : K) (h : (a - b) * (a - b)⁻¹ = (1 : Int)) : a ≠ b := by
  rw [Ring.intCast_one] at h; grind

/-! ### Integers in the field -/

theorem cast (y z : Int) (h : y = z) : (y : K) = z := by rw [h]
theorem cast_add (y z : Int) : ((y + z : Int) : K) = y + z := Ring.intCast_add y z
theorem cast_sub (y z : Int) : ((y - z : Int) : K) = y - z := Ring.intCast_sub y z
theorem cast_mul (y z : Int) : ((y * z : Int) : K) = y * z := Ring.intCast_mul y z
theorem cast_neg (z : Int) : ((-z : Int) : K) = -z := Ring.intCast_neg z
theorem cast_pow (z : Int) (n : Nat) : ((z ^ n : Int) : K) = (z : K) ^ n := Ring.intCast_pow z n

theorem cast_ne_zero (z : Int) (h : z ≠ 0) : (z : K) ≠ 0 := by
  rw [Ne, IsCharP.intCast_eq_zero_iff 0]; omega

/-! ### Factorials -/

theorem fact_congr (y z : Int) (h : y = z) : fact K y = fact K z := by rw [h]

theorem fact_neg (z : Int) (h : z < 0) : fact K z = (0 : Int) := by
  rw [fact, if_pos h, Ring.intCast_zero]

theorem fact_nat (n : Nat) : fact K n = (factorial n : Nat) := by
  rw [fact, if_neg (by omega), Int.toNat_natCast]

theorem fact_value (z : Int) (n v : Nat) (h : z = n) (hv : Nat.beq (factorial n) v = true) :
    fact K z = (v : Int) := by
  rw [h, fact_nat, Nat.eq_of_beq_eq_true hv, Ring.intCast_natCast]

theorem fact_ne_zero (z : Int) (h : 0 ≤ z) : fact K z ≠ 0 := by
  obtain ⟨n, rfl⟩ := Int.eq_ofNat_of_zero_le h
  rw [fact_nat]
  exact Field.natCast_ne_zero (Nat.ne_of_gt (factorial_pos n))

theorem inv_fact_succ (z : Int) : (fact K z)⁻¹ = (z + 1 : Int) * (fact K (z + 1))⁻¹ := by
  by_cases hz : z < 0
  · rw [inv_zero _ (fact_neg z hz)]
    by_cases h : z + 1 = 0
    · exact (zero_mul _ _ (by rw [h])).symm
    · exact (mul_zero _ _ (inv_zero _ (fact_neg _ (by omega)))).symm
  · obtain ⟨n, rfl⟩ := Int.eq_ofNat_of_zero_le (Int.not_lt.mp hz)
    rw [show (n : Int) + 1 = (n + 1 : Nat) by omega, fact_nat, fact_nat, factorial,
      Semiring.natCast_mul, Ring.intCast_natCast, Field.inv_mul, ← Semiring.mul_assoc,
      Field.mul_inv_cancel (Field.natCast_ne_zero n.succ_ne_zero), Semiring.one_mul]

theorem inv_fact_shift (z low top : Int) (j : Nat) (h : z = low) (ht : top = low + j) :
    (fact K z)⁻¹ = rising K low j * (fact K top)⁻¹ := by
  subst h ht
  induction j with
  | zero => simp [rising, Ring.intCast_one, Semiring.one_mul]
  | succ j ih =>
    rw [ih, inv_fact_succ (z + j), rising, Semiring.mul_assoc,
      show z + j + 1 = z + (j + 1 : Nat) by omega]

theorem fact_shift (z low top : Int) (j : Nat) (h : z = low) (ht : top = low + j) :
    fact K z = (rising K low j)⁻¹ * fact K top := by
  rw [← Field.inv_inv (fact K z), inv_fact_shift z low top j h ht, Field.inv_mul, Field.inv_inv]

/-! ### Powers with an integer exponent -/

theorem zpow (a a' : K) (y z : Int) (ha : a = a') (h : y = z) : a ^ y = a' ^ z := by rw [ha, h]
theorem zpow_nat (a : K) (z : Int) (n : Nat) (h : z = n) : a ^ z = a ^ n := by
  rw [h, Field.zpow_natCast]
theorem zpow_neg_nat (a : K) (z : Int) (n : Nat) (h : z = -n) : a ^ z = a⁻¹ ^ n := by
  rw [h, Field.zpow_neg, Field.zpow_natCast, inv_pow]
theorem inv_zpow (a : K) (z : Int) : (a ^ z)⁻¹ = a ^ (-z) := (Field.zpow_neg a z).symm

theorem mul_zpow (a b : K) (z : Int) : (a * b) ^ z = a ^ z * b ^ z := by
  obtain ⟨n, rfl | rfl⟩ := z.eq_nat_or_neg <;>
    simp only [Field.zpow_neg, Field.zpow_natCast, CommSemiring.mul_pow, Field.inv_mul]

theorem zpow_inv (a : K) (z : Int) : a⁻¹ ^ z = a ^ (-z) := by
  obtain ⟨n, rfl | rfl⟩ := z.eq_nat_or_neg <;>
    simp only [Field.zpow_neg, Field.zpow_natCast, inv_pow, Field.inv_inv]

theorem one_zpow (z : Int) : ((1 : Int) : K) ^ z = (1 : Int) := by
  obtain ⟨n, rfl | rfl⟩ := z.eq_nat_or_neg <;>
    simp only [Ring.intCast_one, Field.zpow_neg, Field.zpow_natCast, Semiring.one_pow, Field.inv_one]

theorem pow_zpow (a : K) (n : Nat) (z : Int) : (a ^ n) ^ z = (a ^ z) ^ n := by
  induction n with
  | zero => rw [pow_zero, pow_zero, one_zpow]
  | succ n ih => simp only [Semiring.pow_succ, mul_zpow, ih]

theorem zero_zpow (z : Int) (h : z ≠ 0) : ((0 : Int) : K) ^ z = (0 : Int) := by
  obtain ⟨_ | n, rfl | rfl⟩ := z.eq_nat_or_neg <;> try omega
  · rw [Field.zpow_natCast]; exact zero_pow _ _ rfl
  · rw [Field.zpow_neg, Field.zpow_natCast]; exact inv_zero _ (zero_pow _ _ rfl)

theorem zpow_ne_zero (a : K) (z : Int) (h : a ≠ 0) : a ^ z ≠ 0 := fun zero => by
  have := Field.zpow_add h z (-z)
  rw [zero, Int.add_right_neg, Field.zpow_zero] at this
  exact Field.zero_ne_one (α := K) (by rw [this, Semiring.zero_mul])

theorem zpow_add (a : K) (z rest v m : Int) (ha : a ≠ 0) (h : z = rest + m * v) :
    a ^ z = a ^ rest * (a ^ v) ^ m := by
  have nat (n : Nat) : a ^ (n * v) = (a ^ v) ^ n := by
    induction n with
    | zero => simp [Field.zpow_zero, Semiring.pow_zero]
    | succ n ih => rw [Semiring.pow_succ, ← ih, ← Field.zpow_add ha]; congr 1; grind
  rw [h, Field.zpow_add ha]
  obtain ⟨n, rfl | rfl⟩ := m.eq_nat_or_neg <;>
    simp only [Int.neg_mul, Field.zpow_neg, Field.zpow_natCast, nat]

theorem sign_zpow (y z : Int) (h : y % 2 = z % 2) :
    ((-1 : Int) : K) ^ y = ((-1 : Int) : K) ^ z := by
  rw [zpow_add _ y z 2 ((y - z) / 2) (cast_ne_zero _ (by decide)) (by omega), zpow_nat _ 2 2 rfl,
    ← cast_pow, show (-1 : Int) ^ 2 = 1 from rfl, one_zpow, Ring.intCast_one, Semiring.mul_one]

/-! ### Sums -/

theorem sum_empty (a b : Int) (f : Int → K) (h : a = b) : sumFrom a b f = (0 : Int) := by
  rw [h, sumFrom, Ring.intCast_zero]; grind

theorem sum_swap (a b : Int) (f : Int → K) : sumFrom a b f = -sumFrom b a f := by
  simp only [sumFrom]; grind

theorem sum_split (a b c : Int) (f : Int → K) :
    sumFrom a b f = sumFrom a c f + sumFrom c b f := by
  simp only [sumFrom]; grind

theorem sum_last (a b c : Int) (f : Int → K) (h : b = c + 1) :
    sumFrom a b f = sumFrom a c f + f c := by
  subst h
  simp only [sumFrom, sumTo]
  by_cases hc : 0 ≤ c
  · rw [show (c + 1).toNat = c.toNat + 1 by omega, show (-(c + 1)).toNat = (-c).toNat by omega,
      sum_succ, Int.toNat_of_nonneg hc]
    grind
  · rw [show (c + 1).toNat = c.toNat by omega, show (-c).toNat = (-(c + 1)).toNat + 1 by omega,
      sum_succ, show -((-(c + 1)).toNat : Int) - 1 = c by omega]
    grind

theorem sum_bounds (a b a' b' : Int) (f : Int → K) (ha : a = a') (hb : b = b') :
    sumFrom a b f = sumFrom a' b' f := by rw [ha, hb]

end Terms

/-! ### Signs of integer polynomials -/

theorem Terms.pos_add (a b : Int) (ha : 0 < a) (hb : 0 ≤ b) : 0 < a + b := by omega

end Wilf

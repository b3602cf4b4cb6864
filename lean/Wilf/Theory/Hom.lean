module
public import Wilf.Theory.Terms

/-!
Carrying a statement into one field.

A statement mixes `ℕ`, `ℤ`, `ℚ` and `ℝ` through casts. Each cast is a ring homomorphism, and so is a
chain of them, so one set of lemmas pushes any chain down to the variables. The lemmas about
binomials and factorials take the defining equations, and those about sums speak of lists, so that
they apply to Mathlib's definitions without naming them.
-/

@[expose] public section

namespace Wilf
open Lean.Grind
attribute [local instance] Semiring.natCast Ring.intCast
set_option linter.unusedSectionVars false

structure Hom {T : Type v} {S : Type u} [Semiring T] [CommRing S] (φ : T → S) : Prop where
  map_zero : φ 0 = 0
  map_one : φ 1 = 1
  map_add : ∀ a b, φ (a + b) = φ a + φ b
  map_mul : ∀ a b, φ (a * b) = φ a * φ b

namespace Hom

theorem id (S : Type u) [CommRing S] : Hom (fun a : S => a) := ⟨rfl, rfl, fun _ _ => rfl, fun _ _ => rfl⟩

/-- The natural numbers, through the integers. -/
theorem ofNat (S : Type u) [CommRing S] : Hom (fun n : Nat => ((n : Int) : S)) :=
  ⟨Ring.intCast_zero, Ring.intCast_one, fun a b => Ring.intCast_add a b,
    fun a b => Ring.intCast_mul a b⟩

theorem ofInt (S : Type u) [CommRing S] : Hom (fun z : Int => (z : S)) :=
  ⟨Ring.intCast_zero, Ring.intCast_one, Ring.intCast_add, Ring.intCast_mul⟩

section Semiring
variable {T : Type v} {S : Type u} [Semiring T] [CommRing S] (φ : T → S) (h : Hom φ)
include h

theorem comp {U : Type} [Semiring U] (ψ : U → T) (zero : ψ 0 = 0) (one : ψ 1 = 1)
    (add : ∀ a b, ψ (a + b) = ψ a + ψ b) (mul : ∀ a b, ψ (a * b) = ψ a * ψ b) :
    Hom (fun a => φ (ψ a)) :=
  ⟨by rw [zero, h.map_zero], by rw [one, h.map_one], fun _ _ => by rw [add, h.map_add],
    fun _ _ => by rw [mul, h.map_mul]⟩

theorem natCast (n : Nat) (x : S) (hn : ((n : Int) : S) = x) : φ n = x := by
  rw [← hn, Ring.intCast_natCast]; clear hn
  induction n with
  | zero => rw [Semiring.natCast_zero, Semiring.natCast_zero, h.map_zero]
  | succ n ih => rw [Semiring.natCast_succ, Semiring.natCast_succ, h.map_add, h.map_one, ih]

theorem numeral (n : Nat) : φ (OfNat.ofNat n) = (n : Int) := by
  rw [Semiring.ofNat_eq_natCast]; exact natCast φ h n _ rfl

theorem add (a b : T) (x y : S) (ha : φ a = x) (hb : φ b = y) : φ (a + b) = x + y := by
  rw [h.map_add, ha, hb]

theorem mul (a b : T) (x y : S) (ha : φ a = x) (hb : φ b = y) : φ (a * b) = x * y := by
  rw [h.map_mul, ha, hb]

theorem pow (a : T) (n : Nat) (x : S) (ha : φ a = x) : φ (a ^ n) = x ^ n := by
  induction n with
  | zero => rw [Semiring.pow_zero, Semiring.pow_zero, h.map_one]
  | succ n ih => rw [Semiring.pow_succ, Semiring.pow_succ, h.map_mul, ih, ha]

end Semiring

theorem ite {T : Type v} {S : Type u} (φ : T → S) (p q : Prop) [Decidable p] [Decidable q] (a b : T)
    (x y : S) (hp : p ↔ q) (ha : φ a = x) (hb : φ b = y) :
    φ (if p then a else b) = if q then x else y := by
  by_cases p <;> simp_all

section Ring
variable {T : Type v} {S : Type u} [Ring T] [CommRing S] (φ : T → S) (h : Hom φ)
include h

theorem neg (a : T) (x : S) (ha : φ a = x) : φ (-a) = -x := by
  have := h.map_add (-a) a
  rw [Ring.neg_add_cancel, h.map_zero] at this
  grind

theorem sub (a b : T) (x y : S) (ha : φ a = x) (hb : φ b = y) : φ (a - b) = x - y := by
  rw [Ring.sub_eq_add_neg, Ring.sub_eq_add_neg, h.map_add, ha, neg φ h b y hb]

theorem intCast (z : Int) (x : S) (hz : (z : S) = x) : φ z = x := by
  obtain ⟨n, rfl | rfl⟩ := z.eq_nat_or_neg
  · rw [Ring.intCast_natCast]; exact natCast φ h n x hz
  · rw [← hz, Ring.intCast_neg, Ring.intCast_neg, Ring.intCast_natCast]
    exact neg φ h _ _ (natCast φ h n _ rfl)

end Ring

section Field
variable {T : Type v} {K : Type u} [Field T] [Field K] (φ : T → K) (h : Hom φ)
include h

theorem inv (a : T) (x : K) (ha : φ a = x) : φ a⁻¹ = x⁻¹ := by
  subst ha
  by_cases zero : a = 0
  · rw [zero, Field.inv_zero, h.map_zero, Field.inv_zero]
  · exact Field.eq_inv_of_mul_eq_one (by rw [← h.map_mul, Field.inv_mul_cancel zero, h.map_one])

theorem div (a b : T) (x y : K) (ha : φ a = x) (hb : φ b = y) : φ (a / b) = x / y := by
  rw [Field.div_eq_mul_inv, Field.div_eq_mul_inv, h.map_mul, ha, inv φ h b y hb]

theorem zpow (a : T) (e : Int) (x : K) (z : Int) (ha : φ a = x) (he : e = z) :
    φ (a ^ e) = x ^ z := by
  subst he
  obtain ⟨n, rfl | rfl⟩ := e.eq_nat_or_neg <;> simp only [Field.zpow_neg, Field.zpow_natCast]
  · exact pow φ h a n x ha
  · exact inv φ h _ _ (pow φ h a n x ha)

end Field

section IntoField
variable {T : Type v} {K : Type u} [Semiring T] [Field K] [IsCharP K 0] (φ : T → K) (h : Hom φ)
include h

theorem natPow (a : T) (e : Nat) (x : K) (z : Int) (ha : φ a = x) (he : e = z) :
    φ (a ^ e) = x ^ z := by
  rw [← he, Field.zpow_natCast]; exact pow φ h a e x ha

theorem natCast_ne_zero (n : Nat) (nonzero : ((n : Int) : K) ≠ 0) : φ n ≠ 0 := by
  rwa [natCast φ h n _ rfl]

/-- A value given by an equation `c * a = b`. -/
theorem solve (c a b : T) (x y : K) (eq : c * a = b) (hc : φ c = x) (hb : φ b = y)
    (nonzero : φ c ≠ 0) : φ a = y / x := by
  rw [← hb, ← eq, h.map_mul, ← hc]
  clear eq hc hb h; grind

theorem sum (f : Nat → T) (start count : Nat) (a b : Int) (g : Int → K) (ha : start = a)
    (hb : (start + count : Nat) = b) (hf : ∀ k : Nat, φ (f k) = g k) :
    φ (((List.range' start count).map f).foldr (· + ·) 0) = sumFrom a b g := by
  subst ha hb
  induction count generalizing start with
  | zero => rw [Terms.sum_empty _ _ _ (by omega), Ring.intCast_zero]; exact h.map_zero
  | succ count ih =>
    rw [List.range'_succ, List.map_cons, List.foldr_cons, h.map_add, ih, hf,
      Terms.sum_split start _ (start + 1 : Nat), Terms.sum_last start _ start g (by omega),
      Terms.sum_empty start start g rfl, Ring.intCast_zero, AddCommMonoid.zero_add,
      Nat.add_right_comm, Nat.add_assoc]

end IntoField
end Hom

namespace Cast
variable {K : Type u} [Field K] [IsCharP K 0]

theorem factorial (f : Nat → Nat) (zero : f 0 = 1) (succ : ∀ n, f (n + 1) = (n + 1) * f n)
    (n : Nat) (z : Int) (h : n = z) : ((f n : Int) : K) = fact K z := by
  rw [← h, Terms.fact_nat, Ring.intCast_natCast]; clear h
  congr 1
  induction n <;> simp only [Wilf.factorial, *]

theorem choose (c : Nat → Nat → Nat) (corner : c 0 0 = 1) (left : ∀ n, c (n + 1) 0 = 1)
    (top : ∀ k, c 0 (k + 1) = 0) (pascal : ∀ n k, c (n + 1) (k + 1) = c n k + c n (k + 1))
    (n k : Nat) (y z : Int) (hn : n = y) (hk : k = z) :
    ((c n k : Int) : K) = fact K y / (fact K z * fact K (y - z)) := by
  subst hn hk
  rw [Field.div_eq_mul_inv, Field.inv_mul]
  have edge (n : Nat) : (((1 : Nat) : Int) : K)
      = fact K n * ((fact K (0 : Nat))⁻¹ * (fact K (n - (0 : Nat)))⁻¹) := by
    rw [Terms.fact_nat 0, show (n : Int) - (0 : Nat) = n by omega, Wilf.factorial,
      Ring.intCast_natCast, Semiring.natCast_one, Field.inv_one, Semiring.one_mul,
      Field.mul_inv_cancel (Terms.fact_ne_zero _ (by omega))]
  induction n generalizing k with
  | zero => cases k with
    | zero => rw [corner, edge 0]
    | succ k =>
      rw [top]
      exact (Terms.mul_zero _ _ (Terms.mul_zero _ _
        (Terms.inv_zero _ (Terms.fact_neg _ (by omega))))).symm
  | succ n ih => cases k with
    | zero => rw [left, edge (n + 1)]
    | succ k =>
      have up : fact K (n + 1 : Nat) = (n + 1 : Int) * fact K n := by
        rw [Terms.fact_nat, Terms.fact_nat, Wilf.factorial, Semiring.natCast_mul,
          ← Ring.intCast_natCast (n + 1)]; rfl
      rw [pascal, Int.natCast_add, Ring.intCast_add, ih, ih, up, Terms.inv_fact_succ k,
        Terms.inv_fact_succ (n - (k + 1 : Nat)), show (n : Int) - (k + 1 : Nat) + 1 = n - k by omega,
        show ((n + 1 : Nat) : Int) - (k + 1 : Nat) = n - k by omega,
        show (k : Int) + 1 = (k + 1 : Nat) from rfl,
        show (n : Int) + 1 = (k + 1 : Nat) + (n - k) by omega, Ring.intCast_add]
      generalize (fact K (k + 1 : Nat))⁻¹ = a, (fact K (n - k))⁻¹ = b, fact K n = d,
        (((k + 1 : Nat) : Int) : K) = e, ((n - k : Int) : K) = f
      clear ih up edge corner left top pascal; grind

theorem sub_zero (a b x y : K) (ha : a = x) (hb : b = y) (h : x - y = (0 : Int)) : a = b := by
  rw [Ring.intCast_zero] at h; grind

theorem ne {T : Type v} (φ : T → K) (a b : T) (x y : K) (ha : φ a = x) (hb : φ b = y) (h : x ≠ y) :
    a ≠ b := fun eq => h (by rw [← ha, ← hb, eq])

theorem ne_of (a b x y : K) (ha : a = x) (hb : b = y) (h : a ≠ b) : x ≠ y := ha ▸ hb ▸ h

theorem exactSub (a b : Nat) (x y : K) (h : b ≤ a) (ha : ((a : Int) : K) = x) (hb : ((b : Int) : K) = y) :
    (((a - b : Nat) : Int) : K) = x - y := by
  rw [Int.ofNat_sub h, Ring.intCast_sub, ha, hb]

theorem exactDiv (a b : Int) (x y : K) (h : b ∣ a) (ha : (a : K) = x) (hb : (b : K) = y) :
    ((a / b : Int) : K) = x / y := by
  subst ha hb
  by_cases zero : b = 0
  · rw [zero, Int.ediv_zero, Ring.intCast_zero, Field.div_zero]
  · exact Field.intCast_div_of_dvd h (Terms.cast_ne_zero b zero)

theorem exactNatDiv (a b : Nat) (x y : K) (h : b ∣ a) (ha : ((a : Int) : K) = x)
    (hb : ((b : Int) : K) = y) : (((a / b : Nat) : Int) : K) = x / y :=
  exactDiv a b x y (Int.ofNat_dvd.mpr h) ha hb

theorem int_eq (a b : Int) (h : (a : K) = b) : a = b := by
  simpa using (IsCharP.intCast_ext_iff 0).mp h

theorem nat_eq (a b : Nat) (h : ((a : Int) : K) = (b : Int)) : a = b :=
  Int.ofNat_inj.mp (int_eq _ _ h)

end Cast

/-! ### Natural numbers as integers -/

namespace Cast

/-- The instance that the lemmas use for `ℤ`, whichever the user's file would choose. -/
abbrev intRing : CommRing Int := inferInstance

theorem forall_nat (p : Int → Prop) (h : ∀ n : Nat, p n) (z : Int) (nonneg : 0 ≤ z) : p z :=
  Int.toNat_of_nonneg nonneg ▸ h z.toNat

theorem intOp (op : Int → Int → Int) (a b x y : Int) (ha : a = x) (hb : b = y) : op a b = op x y := by
  rw [ha, hb]
theorem intRel (rel : Int → Int → Prop) (a b x y : Int) (ha : a = x) (hb : b = y) :
    rel a b ↔ rel x y := by rw [ha, hb]
theorem connective (op : Prop → Prop → Prop) (a b x y : Prop) (ha : a ↔ x) (hb : b ↔ y) :
    op a b ↔ op x y := by rw [ha, hb]

theorem imp (p q r s : Prop) (hq : p ↔ q) (f : r → s) (h : p → r) : q → s := f ∘ h ∘ hq.mpr

theorem natSub (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) :
    ((a - b : Nat) : Int) = max (x - y) 0 := by omega
theorem natDiv (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) : ((a / b : Nat) : Int) = x / y := by
  rw [← ha, ← hb]; rfl
theorem natMod (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) : ((a % b : Nat) : Int) = x % y := by
  rw [← ha, ← hb]; rfl
theorem natMax (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) :
    ((max a b : Nat) : Int) = max x y := by omega
theorem natMin (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) :
    ((min a b : Nat) : Int) = min x y := by omega
theorem toNat (a x : Int) (ha : a = x) : (a.toNat : Int) = max x 0 := by omega
theorem natAbs (a : Int) : a.natAbs = (max a (-a)).toNat := by omega
theorem natEq (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) : a = b ↔ x = y := by omega
theorem natLe (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) : a ≤ b ↔ x ≤ y := by omega
theorem natLt (a b : Nat) (x y : Int) (ha : a = x) (hb : b = y) : a < b ↔ x < y := by omega

/-- Mathlib's `Even` and `Odd`, unfolded. -/
theorem natEven (n : Nat) : (∃ r, n = r + r) ↔ n % 2 = 0 :=
  ⟨fun ⟨_, _⟩ => by omega, fun _ => ⟨n / 2, by omega⟩⟩
theorem natOdd (n : Nat) : (∃ r, n = 2 * r + 1) ↔ n % 2 = 1 :=
  ⟨fun ⟨_, _⟩ => by omega, fun _ => ⟨n / 2, by omega⟩⟩

/-! ### A subtraction or division that is exact, as a whole side of the goal -/

theorem eq_sub (a b c : Nat) (h : a + c = b) : a = b - c := by omega
theorem eq_natDiv (a b c : Nat) (pos : Nat.ble 1 c = true) (h : c * a = b) : a = b / c := by
  rw [← h, Nat.mul_div_cancel_left _ (Nat.le_of_ble_eq_true pos)]
theorem eq_intDiv (a b c : Int) (pos : Nat.ble 1 c.natAbs = true) (h : c * a = b) : a = b / c := by
  have := Nat.le_of_ble_eq_true pos
  rw [← h, Int.mul_ediv_cancel_left _ (by omega)]

/-! ### Sums and products as folds over `List.range'` -/

theorem stop_zero (stop : Nat) (z : Int) (h : stop = z) : (0 + (stop - 0) : Nat) = z := by omega

theorem stop_max (start stop : Nat) (y z : Int) (hy : start = y) (hz : stop = z) :
    (start + (stop - start) : Nat) = max z y := by omega

variable {α : Type u}

theorem range (fold : List α → α) (f : Nat → α) (n : Nat) :
    fold ((List.range n).map f) = fold ((List.range' 0 n).map f) := by
  rw [List.range_eq_range']

theorem ioc (fold : List α → α) (f : Nat → α) (a b : Nat) :
    fold ((List.range' (a + 1) (b - a)).map f)
      = fold ((List.range' (a + 1) (b + 1 - (a + 1))).map f) := by
  rw [Nat.add_sub_add_right]

theorem finRange (fold : List α → α) (f : Nat → α) (n : Nat) :
    fold ((List.finRange n).map fun i => f i.val) = fold ((List.range' 0 n).map f) := by
  congr 1; apply List.ext_getElem <;> simp

theorem antidiagonal (fold : List α → α) (f : Nat × Nat → α) (n : Nat) :
    fold (((List.range (n + 1)).map fun i => (i, n - i)).map f)
      = fold ((List.range' 0 (n + 1)).map fun i => f (i, n - i)) := by
  rw [List.map_map, List.range_eq_range']; rfl

theorem fold_none (op : α → α → α) (unit : α) (f : Nat → α) (start : Nat) :
    ((List.range' start (0 - start)).map f).foldr op unit = unit := by
  rw [Nat.zero_sub]; rfl

private theorem fold_last (op : α → α → α) (unit : α) (f : Nat → α) (start n : Nat)
    (assoc : ∀ a b c, op (op a b) c = op a (op b c)) (left : ∀ a, op unit a = a)
    (right : ∀ a, op a unit = a) :
    ((List.range' start (n + 1 - start)).map f).foldr op unit
      = op (((List.range' start (n - start)).map f).foldr op unit)
        (if start ≤ n then f n else unit) := by
  split
  · rw [show n + 1 - start = n - start + 1 by omega, List.range'_concat,
      show start + 1 * (n - start) = n by omega]
    induction List.range' start (n - start) with
    | nil => exact (right _).trans (left _).symm
    | cons a l ih => simp only [List.cons_append, List.map_cons, List.foldr_cons, ih, assoc]
  · rw [show n + 1 - start = n - start by omega, right]

theorem sum_last [Semiring α] (f : Nat → α) (start n : Nat) :
    ((List.range' start (n + 1 - start)).map f).foldr (· + ·) 0
      = ((List.range' start (n - start)).map f).foldr (· + ·) 0 + if start ≤ n then f n else 0 :=
  fold_last _ _ f start n Semiring.add_assoc AddCommMonoid.zero_add Semiring.add_zero

theorem sum_of_rec [Semiring α] (total f : Nat → α) (first : α) (zero : total 0 = first)
    (succ : ∀ k, total (k + 1) = total k + f k) (n : Nat) : total n = first + sum f n := by
  induction n with
  | zero => rw [zero, sum_zero, Semiring.add_zero]
  | succ n ih => rw [succ, sum_succ, ih, Semiring.add_assoc]

theorem sum_of_rec' [Semiring α] (total f : Nat → α) (first : α) (zero : total 0 = first)
    (succ : ∀ k, total (k + 1) = f k + total k) (n : Nat) : total n = first + sum f n :=
  sum_of_rec total f first zero (fun k => (succ k).trans (Semiring.add_comm _ _)) n

theorem prod_last [Semiring α] (f : Nat → α) (start n : Nat) :
    ((List.range' start (n + 1 - start)).map f).foldr (· * ·) 1
      = ((List.range' start (n - start)).map f).foldr (· * ·) 1 * if start ≤ n then f n else 1 :=
  fold_last _ _ f start n Semiring.mul_assoc Semiring.one_mul Semiring.mul_one

end Cast
end Wilf

module

/-!
Polynomial identities by Kronecker substitution.

A polynomial with integer coefficients is zero when it vanishes at one point whose coordinates are
so far apart that the value's digits are the coefficients. The kernel then checks an identity with
a few big-number operations for each node, and never expands a product.
-/

@[expose] public section

namespace Wilf
open Lean.Grind
attribute [local instance] Ring.intCast

/-- An unexpanded polynomial with integer coefficients. -/
inductive Poly where
  | num (z : Int)
  | var (i : Nat)
  | add (a b : Poly)
  | mul (a b : Poly)
  | pow (a : Poly) (n : Nat)
  deriving Inhabited

/-- The `i`-th entry of a list, or `default` past its end. -/
def lookup {α : Type u} (default : α) : List α → Nat → α
  | [], _ => default
  | x :: _, 0 => x
  | _ :: xs, i + 1 => lookup default xs i

namespace Poly

def denote {R : Type u} [CommRing R] (xs : List R) : Poly → R
  | num z => z
  | var i => lookup 1 xs i
  | add a b => a.denote xs + b.denote xs
  | mul a b => a.denote xs * b.denote xs
  | pow a n => a.denote xs ^ n

/-- `denote` on the integers, without instances for the kernel to unfold. -/
def eval (xs : List Int) : Poly → Int
  | num z => z
  | var i => lookup 1 xs i
  | add a b => Int.add (a.eval xs) (b.eval xs)
  | mul a b => Int.mul (a.eval xs) (b.eval xs)
  | pow a n => Int.pow (a.eval xs) n

/-- A bound on the sum of the coefficients' absolute values. -/
def norm : Poly → Nat
  | num z => z.natAbs
  | var _ => 1
  | add a b => Nat.add a.norm b.norm
  | mul a b => Nat.mul a.norm b.norm
  | pow a n => Nat.pow a.norm n

/-- A bound on the degree in variable `v`. -/
def degree (v : Nat) : Poly → Nat
  | num _ => 0
  | var i => cond (Nat.beq v i) 1 0
  | add a b => Nat.add (a.degree v) (Nat.sub (b.degree v) (a.degree v))
  | mul a b => Nat.add (a.degree v) (b.degree v)
  | pow a n => Nat.mul (a.degree v) n

/-- The point `base, base ^ (d 0 + 1), …`, with `count` coordinates. -/
def point (base : Nat) (d : Nat → Nat) : (count : Nat) → List Int
  | 0 => []
  | count + 1 => Int.ofNat base :: point (Nat.pow base (d 0).succ) (fun i => d i.succ) count

/-- Whether a polynomial in `count` variables is zero. -/
def isZero (count : Nat) (p : Poly) : Bool :=
  Nat.beq (p.eval (point p.norm.succ (p.degree ·) count)).natAbs 0

section Soundness
variable {R : Type u} [CommRing R]

private abbrev Terms := List (Int × (Nat → Nat))

private def total (f : (Nat → Nat) → R) : Terms → R
  | [] => 0
  | t :: ts => t.1 * f t.2 + total f ts

private def weight : Terms → Nat
  | [] => 0
  | t :: ts => t.1.natAbs + weight ts

private def monomial : List R → (Nat → Nat) → R
  | [], _ => 1
  | x :: xs, e => x ^ e 0 * monomial xs (fun i => e (i + 1))

private theorem monomial_zero (xs : List R) : monomial xs (fun _ => 0) = 1 := by
  induction xs <;> grind [monomial]

private theorem monomial_add (xs : List R) (e f : Nat → Nat) :
    monomial xs (fun i => e i + f i) = monomial xs e * monomial xs f := by
  induction xs generalizing e f with
  | nil => grind [monomial]
  | cons x xs ih => simp only [monomial, ih, Semiring.pow_add]; grind

private theorem monomial_var (xs : List R) (v : Nat) :
    monomial xs (fun i => cond (Nat.beq i v) 1 0) = lookup 1 xs v := by
  induction xs generalizing v with
  | nil => rfl
  | cons x xs ih =>
    cases v with
    | zero =>
      show x ^ 1 * monomial xs (fun _ => 0) = x
      rw [monomial_zero]; grind
    | succ v =>
      show x ^ 0 * monomial xs (fun i => cond (Nat.beq i v) 1 0) = lookup 1 xs v
      rw [ih]; grind

private def times : Terms → Terms → Terms
  | [], _ => []
  | s :: ss, ts => ts.map (fun t => (s.1 * t.1, fun i => s.2 i + t.2 i)) ++ times ss ts

private theorem total_append (f : (Nat → Nat) → R) (ss ts : Terms) :
    total f (ss ++ ts) = total f ss + total f ts := by
  induction ss <;> grind [total]

private theorem weight_append (ss ts : Terms) : weight (ss ++ ts) = weight ss + weight ts := by
  induction ss <;> grind [weight]

private theorem total_times (xs : List R) (ss ts : Terms) :
    total (monomial xs) (times ss ts) = total (monomial xs) ss * total (monomial xs) ts := by
  induction ss with
  | nil => grind [times, total]
  | cons s ss ih =>
    simp only [times, total_append, ih, total, Semiring.right_distrib]
    congr 1; clear ih
    induction ts with
    | nil => grind [total]
    | cons t ts ih => simp only [List.map_cons, total, ih, monomial_add, Ring.intCast_mul]; grind

private theorem weight_times (ss ts : Terms) : weight (times ss ts) = weight ss * weight ts := by
  induction ss with
  | nil => grind [times, weight]
  | cons s ss ih =>
    simp only [times, weight_append, ih, weight, Nat.add_mul]
    congr 1; clear ih
    induction ts with
    | nil => rfl
    | cons t ts ih => simp only [List.map_cons, weight, ih, Int.natAbs_mul, Nat.mul_add]

/-- One list of terms, within the bounds `n` and `d`, has value `v` at `xs` and `z` at `zs`. -/
private def Expands (xs : List R) (zs : List Int) (v : R) (z : Int) (n : Nat) (d : Nat → Nat) :=
  ∃ ts, total (monomial xs) ts = v ∧ total (monomial zs) ts = z ∧ weight ts = n ∧
    ∀ t ∈ ts, ∀ i, t.2 i ≤ d i

private theorem Expands.const (xs : List R) (zs : List Int) (z : Int) (d : Nat → Nat) :
    Expands xs zs z z z.natAbs d :=
  ⟨[(z, fun _ => 0)], by simp only [total, monomial_zero]; grind,
    by simp [total, monomial_zero], rfl, by simp⟩

private theorem Expands.mul {xs : List R} (a : Expands xs zs v z n d)
    (b : Expands xs zs v' z' n' d') :
    Expands xs zs (v * v') (z * z') (n * n') (fun i => d i + d' i) := by
  obtain ⟨ss, rfl, rfl, rfl, hs⟩ := a
  obtain ⟨ts, rfl, rfl, rfl, ht⟩ := b
  refine ⟨times ss ts, total_times .., total_times .., weight_times .., ?_⟩
  induction ss with
  | nil => simp [times]
  | cons s ss ih =>
    simp only [times, List.mem_append, List.mem_map]
    rintro _ (⟨t, h, rfl⟩ | h) i
    · exact Nat.add_le_add (hs s (by simp) i) (ht t h i)
    · exact ih (fun t h => hs t (by simp [h])) _ h i

private theorem expands (xs : List R) (zs : List Int) (p : Poly) :
    Expands xs zs (p.denote xs) (p.eval zs) p.norm (p.degree ·) := by
  induction p with
  | num z => exact .const ..
  | var v =>
    refine ⟨[(1, fun i => cond (Nat.beq i v) 1 0)], ?_, ?_, rfl, by simp [degree]⟩
    · simp only [total, monomial_var, denote, Ring.intCast_one]; grind
    · simp [total, monomial_var, eval]
  | add a b iha ihb =>
    obtain ⟨ss, s₁, s₂, s₃, hs⟩ := iha
    obtain ⟨ts, t₁, t₂, t₃, ht⟩ := ihb
    refine ⟨ss ++ ts, by rw [total_append, s₁, t₁]; rfl, by rw [total_append, s₂, t₂]; rfl,
      by rw [weight_append, s₃, t₃]; rfl, fun t h i => ?_⟩
    show _ ≤ a.degree i + (b.degree i - a.degree i)
    rcases List.mem_append.mp h with h | h
    · have : _ ≤ a.degree i := hs t h i; omega
    · have : _ ≤ b.degree i := ht t h i; omega
  | mul a b iha ihb => exact iha.mul ihb
  | pow a n ih =>
    show Expands xs zs (a.denote xs ^ n) (a.eval zs ^ n) (a.norm ^ n) (fun i => a.degree i * n)
    induction n with
    | zero => rw [Semiring.pow_zero, ← Ring.intCast_one, Int.pow_zero]; exact .const ..
    | succ n ihn => rw [Semiring.pow_succ, Int.pow_succ]; exact ihn.mul ih

/-- Small digits that give zero in a large base give zero whatever the places stand for. -/
private theorem digits (base : Nat) (bound : Nat) (ts : Terms) (place : (Nat → Nat) → Nat)
    (value : Nat → R) (small : weight ts < base) (below : ∀ t ∈ ts, place t.2 < bound)
    (zero : total (fun e => (base : Int) ^ place e) ts = 0) :
    total (fun e => value (place e)) ts = 0 := by
  induction bound generalizing ts place value with
  | zero => cases ts with
    | nil => rfl
    | cons t ts => exact absurd (below t (by simp)) (by omega)
  | succ bound ih =>
    have split : ∃ (digit : Int) (rest : Terms), digit.natAbs + weight rest ≤ weight ts ∧
        (∀ t ∈ rest, place t.2 - 1 < bound) ∧
        total (fun e => (base : Int) ^ place e) ts
          = digit + base * total (fun e => (base : Int) ^ (place e - 1)) rest ∧
        total (fun e => value (place e)) ts
          = digit * value 0 + total (fun e => value (place e - 1 + 1)) rest := by
      clear zero small ih
      induction ts with
      | nil => exact ⟨0, [], by simp [weight], by simp, by simp [total],
          by simp only [total, Ring.intCast_zero]; grind⟩
      | cons t ts ih =>
        obtain ⟨digit, rest, h₁, h₂, h₃, h₄⟩ := ih fun t h => below t (by simp [h])
        have := below t (by simp)
        rcases h : place t.2 with _ | j
        · refine ⟨t.1 + digit, rest, by simp only [weight]; omega, h₂, ?_, ?_⟩
          · simp [total, h, h₃, Int.add_assoc]
          · simp only [total, h, h₄, Ring.intCast_add]; grind
        · refine ⟨digit, t :: rest, by simp only [weight]; omega, ?_, ?_, ?_⟩
          · exact List.forall_mem_cons.mpr ⟨by omega, h₂⟩
          · simp only [total, h, h₃, Int.pow_succ, Nat.add_sub_cancel]; grind
          · simp only [total, h, h₄, Nat.add_sub_cancel]; grind
    obtain ⟨digit, rest, h₁, h₂, h₃, h₄⟩ := split
    rw [h₃] at zero
    obtain rfl : digit = 0 := Int.eq_zero_of_dvd_of_natAbs_lt_natAbs (d := base)
      ⟨-total (fun e => (base : Int) ^ (place e - 1)) rest, by rw [Int.mul_neg]; omega⟩ (by omega)
    rw [Int.zero_add, Int.mul_eq_zero] at zero
    rw [h₄, ih rest (place · - 1) (fun j => value (j + 1)) (by omega) h₂
      (zero.resolve_left (by omega)), Ring.intCast_zero]
    grind

/-- Within the degree bounds, a monomial's place determines its value. -/
private theorem places (xs : List R) (base : Nat) (d : Nat → Nat) :
    ∃ (bound : Nat) (place : (Nat → Nat) → Nat) (value : Nat → R), ∀ e, (∀ i, e i ≤ d i) →
      place e < bound ∧ monomial (point base d xs.length) e = (base : Int) ^ place e ∧
        monomial xs e = value (place e) := by
  induction xs generalizing base d with
  | nil => exact ⟨1, fun _ => 0, fun _ => 1, fun _ _ => ⟨by simp, by simp [point, monomial], rfl⟩⟩
  | cons x xs ih =>
    obtain ⟨bound, place, value, h⟩ := ih (base ^ (d 0 + 1)) (fun i => d (i + 1))
    refine ⟨(d 0 + 1) * bound, fun e => e 0 + (d 0 + 1) * place (fun i => e (i + 1)),
      fun j => x ^ (j % (d 0 + 1)) * value (j / (d 0 + 1)), fun e he => ?_⟩
    obtain ⟨h₁, h₂, h₃⟩ := h (fun i => e (i + 1)) (fun i => he _)
    have low : e 0 < d 0 + 1 := Nat.lt_succ_of_le (he 0)
    refine ⟨?_, ?_, ?_⟩
    · have := Nat.mul_le_mul_left (d 0 + 1) (Nat.succ_le_of_lt h₁)
      rw [Nat.mul_succ] at this
      simp only; omega
    · show (base : Int) ^ e 0 * monomial (point (base ^ (d 0 + 1)) _ xs.length) _ = _
      rw [h₂, Int.natCast_pow, ← Int.pow_mul, ← Int.pow_add]
    · simp only [monomial, h₃, Nat.add_mul_mod_self_left, Nat.mod_eq_of_lt low,
        Nat.add_mul_div_left _ _ (Nat.succ_pos _), Nat.div_eq_of_lt low, Nat.zero_add]

private theorem total_congr {f g : (Nat → Nat) → R} {ts : Terms} (h : ∀ t ∈ ts, f t.2 = g t.2) :
    total f ts = total g ts := by
  induction ts with
  | nil => rfl
  | cons t ts ih => simp only [total, h t (by simp), ih fun t m => h t (by simp [m])]

theorem denote_of_isZero (xs : List R) (p : Poly) (h : p.isZero xs.length = true) :
    p.denote xs = 0 := by
  obtain ⟨ts, h₁, h₂, h₃, h₄⟩ := expands xs (point p.norm.succ (p.degree ·) xs.length) p
  obtain ⟨bound, place, value, hp⟩ := places xs p.norm.succ (p.degree ·)
  rw [← h₁, total_congr (g := fun e => value (place e)) fun t m => (hp _ (h₄ t m)).2.2]
  refine digits p.norm.succ bound ts place value (by omega) (fun t m => (hp _ (h₄ t m)).1) ?_
  rw [← total_congr (g := fun e => (p.norm.succ : Int) ^ place e) fun t m => (hp _ (h₄ t m)).2.1, h₂]
  exact Int.natAbs_eq_zero.mp (Nat.eq_of_beq_eq_true h)

end Soundness
end Poly
end Wilf

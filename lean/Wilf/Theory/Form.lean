module
public import Wilf.Theory.Kronecker

/-!
Identities between rational functions with transcendental factors.

Once factorials and powers are shifted to common bases, an obligation is a sum of monomials in those
bases with rational functions as coefficients. `Form.isZero` collects equal monomials, brings each
coefficient to its least common denominator, and tests the numerators with `Poly.isZero`.
-/

@[expose] public section

namespace Wilf
open Lean.Grind
attribute [local instance] Ring.intCast

/-- An expression over the lists of a `Form.Context`. -/
inductive Form where
  | poly (p : Poly)
  | atom (i : Nat)
  | unit (i : Nat)
  | unitInv (i : Nat)
  /-- The inverse of the `i`-th denominator. -/
  | over (i : Nat)
  | add (a b : Form)
  | mul (a b : Form)
  | pow (a : Form) (n : Nat)
  deriving Inhabited

namespace Form

structure Context (K : Type u) where
  /-- The variables of the polynomials. -/
  vars : List K
  /-- Factors that may be zero. -/
  atoms : List K
  /-- Factors that are not zero, and so cancel against their inverses. -/
  units : List K
  dens : List Poly

/-- A monomial times a fraction. The lists are exponents, without trailing zeros. -/
structure Group where
  atoms : List Nat := []
  up : List Nat := []
  down : List Nat := []
  num : Poly := .num 1
  den : List Nat := []

def single : Nat → List Nat
  | 0 => [1]
  | i + 1 => 0 :: single i

def plus : List Nat → List Nat → List Nat
  | [], bs => bs
  | a :: as, [] => a :: as
  | a :: as, b :: bs => Nat.add a b :: plus as bs

def minus : List Nat → List Nat → List Nat
  | [], _ => []
  | a :: as, [] => a :: as
  | a :: as, b :: bs => Nat.sub a b :: minus as bs

def same : List Nat → List Nat → Bool
  | [], [] => true
  | a :: as, b :: bs => Nat.beq a b && same as bs
  | _, _ => false

/-- `p` times the given powers of `d 0, d 1, …`. -/
def scale (d : Nat → Poly) (p : Poly) : List Nat → Poly
  | [] => p
  | e :: es => cond (Nat.beq e 0) (scale (fun i => d i.succ) p es)
      (.mul (.pow (d 0) e) (scale (fun i => d i.succ) p es))

def Group.mul (g h : Group) : Group :=
  ⟨plus g.atoms h.atoms, plus g.up h.up, plus g.down h.down, .mul g.num h.num, plus g.den h.den⟩

def insert (d : Nat → Poly) (g : Group) : List Group → List Group
  | [] => [g]
  | h :: hs =>
    cond (same g.atoms h.atoms && same (plus g.up h.down) (plus h.up g.down))
      ({ g with
          num := .add (scale d g.num (minus h.den g.den)) (scale d h.num (minus g.den h.den))
          den := plus g.den (minus h.den g.den) } :: hs)
      (h :: insert d g hs)

/-- `f g` for each `g` of the first list, added to the second. -/
def merge (d : Nat → Poly) (f : Group → Group) : List Group → List Group → List Group
  | [], hs => hs
  | g :: gs, hs => insert d (f g) (merge d f gs hs)

def times (d : Nat → Poly) : List Group → List Group → List Group
  | [], _ => []
  | g :: gs, hs => merge d g.mul hs (times d gs hs)

def power (d : Nat → Poly) (gs : List Group) : Nat → List Group
  | 0 => [{}]
  | n + 1 => times d (power d gs n) gs

def groups (d : Nat → Poly) : Form → List Group
  | poly p => [{ num := p }]
  | atom i => [{ atoms := single i }]
  | unit i => [{ up := single i }]
  | unitInv i => [{ down := single i }]
  | over i => [{ den := single i }]
  | add a b => merge d id (a.groups d) (b.groups d)
  | mul a b => times d (a.groups d) (b.groups d)
  | pow a n => power d (a.groups d) n

def isZero (count : Nat) (dens : List Poly) (f : Form) : Bool :=
  (f.groups (lookup (.num 1) dens)).all (·.num.isZero count)

variable {K : Type u} [Field K]

def denote (c : Context K) : Form → K
  | poly p => p.denote c.vars
  | atom i => lookup 1 c.atoms i
  | unit i => lookup 1 c.units i
  | unitInv i => (lookup 1 c.units i)⁻¹
  | over i => ((lookup (.num 1) c.dens i).denote c.vars)⁻¹
  | add a b => a.denote c + b.denote c
  | mul a b => a.denote c * b.denote c
  | pow a n => a.denote c ^ n

/-- No entry is zero. -/
def Units : List K → Prop
  | [] => True
  | x :: xs => x ≠ 0 ∧ Units xs

section Soundness

private def powers (x : Nat → K) : List Nat → K
  | [] => 1
  | e :: es => x 0 ^ e * powers (fun i => x (i + 1)) es

private theorem powers_single (x : Nat → K) (i : Nat) : powers x (single i) = x i := by
  induction i generalizing x <;> simp only [single, powers, *] <;> grind

private theorem powers_plus (x : Nat → K) (as bs : List Nat) :
    powers x (plus as bs) = powers x as * powers x bs := by
  fun_induction plus as bs generalizing x <;>
    simp only [powers, Nat.add_eq, Semiring.pow_add, *] <;> grind

private theorem powers_minus (x : Nat → K) (as bs : List Nat) :
    powers x as * powers x (minus bs as) = powers x bs * powers x (minus as bs) := by
  induction as generalizing x bs with
  | nil => cases bs <;> simp only [minus, powers] <;> grind
  | cons a as ih =>
    cases bs with
    | nil => simp only [minus, powers]; grind
    | cons b bs =>
      have rest := ih (fun i => x (i + 1)) bs
      have first : x 0 ^ a * x 0 ^ (b - a) = x 0 ^ b * x 0 ^ (a - b) := by
        rw [← Semiring.pow_add, ← Semiring.pow_add]; congr 1; omega
      simp only [minus, powers, Nat.sub_eq]
      grind

private theorem powers_ne_zero {x : Nat → K} (h : ∀ i, x i ≠ 0) (es : List Nat) :
    powers x es ≠ 0 := by
  induction es generalizing x with
  | nil => exact Field.zero_ne_one.symm
  | cons e es ih =>
    exact fun z => (Field.of_mul_eq_zero z).elim (fun z => h 0 (Field.of_pow_eq_zero _ _ z))
      (ih fun _ => h _)

private theorem eq_of_same {as bs : List Nat} (h : same as bs = true) : as = bs := by
  fun_induction same as bs <;> simp_all

private theorem denote_scale (xs : List K) (d : Nat → Poly) (p : Poly) (es : List Nat) :
    (scale d p es).denote xs = p.denote xs * powers (fun i => (d i).denote xs) es := by
  induction es generalizing d with
  | nil => simp only [scale, powers]; grind
  | cons e es ih =>
    cases e <;> simp only [scale, Nat.beq, cond, Poly.denote, ih, powers, Nat.succ_eq_add_one] <;>
      grind

private def Context.den (c : Context K) (i : Nat) : K := (lookup (.num 1) c.dens i).denote c.vars

private def Group.denote (c : Context K) (g : Group) : K :=
  powers (lookup 1 c.atoms) g.atoms *
    (powers (lookup 1 c.units) g.up * (powers (lookup 1 c.units) g.down)⁻¹) *
    (g.num.denote c.vars * (powers c.den g.den)⁻¹)

private def total (c : Context K) : List Group → K
  | [] => 0
  | g :: gs => g.denote c + total c gs

private theorem denote_mul (c : Context K) (g h : Group) :
    (g.mul h).denote c = g.denote c * h.denote c := by
  simp only [Group.denote, Group.mul, powers_plus, Field.inv_mul, Poly.denote]
  generalize (powers c.den g.den)⁻¹ = a, (powers c.den h.den)⁻¹ = b,
    (powers (lookup 1 c.units) g.down)⁻¹ = d, (powers (lookup 1 c.units) h.down)⁻¹ = e
  grind

private theorem cross {a b c d : K} (hb : b ≠ 0) (hd : d ≠ 0) (h : a * d = c * b) :
    a * b⁻¹ = c * d⁻¹ := by grind

variable {c : Context K} (units : ∀ i, lookup 1 c.units i ≠ 0)
  (dens : ∀ i, (lookup (.num 1) c.dens i).denote c.vars ≠ 0)
include units dens

private theorem total_insert (g : Group) (hs : List Group) :
    total c (insert (lookup (.num 1) c.dens) g hs) = g.denote c + total c hs := by
  induction hs with
  | nil => rfl
  | cons h hs ih =>
    simp only [insert, Bool.cond_eq_ite, Bool.and_eq_true]
    split
    next alike =>
      have unit := cross (powers_ne_zero units g.down) (powers_ne_zero units h.down)
        (by rw [← powers_plus, ← powers_plus, eq_of_same alike.2])
      have common := powers_ne_zero (x := c.den) dens (plus g.den (minus h.den g.den))
      have left := cross (a := g.num.denote c.vars * powers c.den (minus h.den g.den))
        (c := g.num.denote c.vars) common (powers_ne_zero (x := c.den) dens g.den) (by
          rw [powers_plus]; simp only [Semiring.mul_assoc, CommSemiring.mul_comm (powers _ g.den)])
      have right := cross (a := h.num.denote c.vars * powers c.den (minus g.den h.den))
        (c := h.num.denote c.vars) common (powers_ne_zero (x := c.den) dens h.den) (by
          rw [powers_plus, powers_minus]
          simp only [Semiring.mul_assoc, CommSemiring.mul_comm (powers _ h.den)])
      simp only [total, Group.denote, Poly.denote, denote_scale, ← eq_of_same alike.1, ← unit]
      rw [← left, ← right, Semiring.right_distrib, Semiring.left_distrib, Semiring.add_assoc]
      rfl
    next => simp only [total, ih]; clear ih units dens; grind

private theorem total_merge {f : Group → Group} {a : K} (hf : ∀ g, (f g).denote c = a * g.denote c)
    (gs hs : List Group) :
    total c (merge (lookup (.num 1) c.dens) f gs hs) = a * total c gs + total c hs := by
  induction gs with
  | nil => simp only [merge, total]; clear units dens hf; grind
  | cons g gs ih =>
    simp only [merge, total, total_insert units dens, ih, hf]; clear units dens hf ih; grind

private theorem total_times (gs hs : List Group) :
    total c (times (lookup (.num 1) c.dens) gs hs) = total c gs * total c hs := by
  induction gs with
  | nil => exact (Semiring.zero_mul _).symm
  | cons g gs ih =>
    simp only [times, total, total_merge units dens (denote_mul c g), ih, Semiring.right_distrib]

private theorem total_groups (f : Form) :
    total c (f.groups (lookup (.num 1) c.dens)) = f.denote c := by
  have simple := @Group.denote.eq_1 K
  induction f with
  | add a b iha ihb =>
    simp only [groups, denote, iha, ihb, Semiring.one_mul,
      total_merge units dens (f := id) fun g => (Semiring.one_mul _).symm]
  | mul a b iha ihb => simp only [groups, denote, iha, ihb, total_times units dens]
  | pow a n ih =>
    simp only [groups, denote]
    induction n with
    | zero => simp only [power, total, simple, powers, Poly.denote, Ring.intCast_one, Field.inv_one,
        Semiring.mul_one, Semiring.add_zero, Semiring.pow_zero]
    | succ n ihn => rw [power, total_times units dens, ihn, ih, Semiring.pow_succ]
  | _ => simp only [groups, denote, total, simple, powers, powers_single, Poly.denote, Context.den,
      Ring.intCast_one, Field.inv_one, Semiring.mul_one, Semiring.one_mul, Semiring.add_zero]

end Soundness

theorem denote_of_isZero (c : Context K) (f : Form) (count : Nat) (dens : List Poly)
    (units : Units c.units) (nonzero : Units (c.dens.map (·.denote c.vars)))
    (hc : c.vars.length = count) (hd : c.dens = dens) (h : f.isZero count dens = true) :
    f.denote c = 0 := by
  subst hc hd
  have entry (xs : List K) (h : Units xs) (i : Nat) : lookup 1 xs i ≠ 0 := by
    fun_induction lookup 1 xs i
    · exact Field.zero_ne_one.symm
    · exact h.1
    next ih => exact ih h.2
  have mapped (i : Nat) : c.den i = lookup 1 (c.dens.map (·.denote c.vars)) i := by
    unfold Context.den
    fun_induction lookup (.num 1) c.dens i
    · exact Ring.intCast_one
    · rfl
    · assumption
  rw [← total_groups (entry _ units) fun i z => entry _ nonzero i ((mapped i).symm.trans z)]
  unfold isZero at h
  generalize f.groups _ = gs at h
  induction gs with
  | nil => rfl
  | cons g gs ih =>
    simp only [List.all_cons, Bool.and_eq_true] at h
    simp only [total, ih h.2, Group.denote, Poly.denote_of_isZero _ _ h.1, Semiring.zero_mul,
      Semiring.mul_zero, Semiring.add_zero]

end Form
end Wilf

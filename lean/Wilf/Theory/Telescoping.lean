module
public import Wilf.Theory.Terms

/-! The two rules of a Wilf–Zeilberger proof: telescoping, and induction along a recurrence. -/

@[expose] public section

namespace Wilf.Telescoping
open Lean.Grind
attribute [local instance] Ring.intCast
set_option linter.unusedSectionVars false

variable {K : Type u} [Field K] [IsCharP K 0]

/-- `e` is the sum of `f` over `a ≤ k < b`, plus `rest`. -/
def Splits (a b : Int) (e : K) (f : Int → K) (rest : K) : Prop := e = sumFrom a b f + rest

private theorem sum_of_step {a b : Int} {f g : Int → K} (order : a ≤ b)
    (step : ∀ k, a ≤ k → k < b → f k = g (k + 1) - g k) : sumFrom a b f = g b - g a := by
  obtain ⟨n, rfl⟩ := Int.le.dest order
  induction n with
  | zero => rw [Terms.sum_empty _ _ _ (by omega), Ring.intCast_zero]; grind
  | succ n ih =>
    rw [Terms.sum_last _ _ (a + n) _ (by omega), ih (by omega) fun k h _ => step k h (by omega),
      step _ (by omega) (by omega), show a + (n + 1 : Nat) = a + n + 1 by omega]
    grind

/-- Summation is linear. -/
private theorem linear (a b : Int) (x y : K) (f g h : Int → K) (eq : ∀ k, h k = x * f k + y * g k) :
    sumFrom a b h = x * sumFrom a b f + y * sumFrom a b g := by
  have ordered (a b : Int) (order : a ≤ b) :
      sumFrom a b h = x * sumFrom a b f + y * sumFrom a b g := by
    rw [sum_of_step (g := fun k => x * sumFrom a k f + y * sumFrom a k g) order]
    · simp only [Terms.sum_empty a a _ rfl, Ring.intCast_zero]; clear eq; grind
    · intro k _ _
      simp only [Terms.sum_last a (k + 1) k _ rfl, eq]; clear eq; grind
  rcases Int.le_total a b with order | order
  · exact ordered a b order
  · rw [Terms.sum_swap a b h, Terms.sum_swap a b f, Terms.sum_swap a b g, ordered b a order]
    clear eq ordered; grind

variable (a b : Int)

theorem ofSum (lo hi : Int) (f : Int → K) :
    Splits a b (sumFrom lo hi f) f (sumFrom lo a f + sumFrom b hi f) := by
  simp only [Splits, sumFrom]; grind

theorem replace (e : K) (f g : Int → K) (rest : K) (splits : Splits a b e f rest) (order : a ≤ b)
    (same : ∀ k, a ≤ k → k < b → f k - g k = (0 : Int)) (next : sumFrom a b g + rest = (0 : Int)) :
    e = (0 : Int) := by
  rw [splits, sum_of_step (g := (sumFrom a · g)) order fun k low high => ?_]
  · rw [Terms.sum_empty a a g rfl, Ring.intCast_zero] at *; clear same splits; grind
  · have := same k low high
    rw [Ring.intCast_zero] at this
    rw [Terms.sum_last a (k + 1) k g rfl]; clear same splits next; grind

theorem ofParity (lo hi : Int) (f : Int → K) :
    Splits 0 0 (sumFrom lo hi f) f (sumFrom ((lo + 1) / 2) ((hi + 1) / 2) (fun k => f (2 * k))
      + sumFrom (lo / 2) (hi / 2) fun k => f (2 * k + 1)) := by
  let g (z : Int) := sumFrom 0 ((z + 1) / 2) (fun k => f (2 * k)) + sumFrom 0 (z / 2) fun k => f (2 * k + 1)
  have step (k : Int) : f k = g (k + 1) - g k := by
    simp only [g]
    by_cases k % 2 = 0
    · rw [Terms.sum_last 0 ((k + 1 + 1) / 2) ((k + 1) / 2) _ (by omega),
        show 2 * ((k + 1) / 2) = k by omega, show (k + 1) / 2 = k / 2 by omega]
      grind only
    · rw [Terms.sum_last 0 ((k + 1) / 2) (k / 2) (fun k => f (2 * k + 1)) (by omega),
        show 2 * (k / 2) + 1 = k by omega, show (k + 1 + 1) / 2 = (k + 1) / 2 by omega]
      grind only
  have whole : sumFrom lo hi f = g hi - g lo := by
    rcases Int.le_total lo hi with order | order
    · exact sum_of_step order fun k _ _ => step k
    · rw [Terms.sum_swap, sum_of_step order fun k _ _ => step k]; clear step; grind only
  rw [Splits, whole]
  simp only [g, sumFrom]; clear step whole; grind only

theorem ofRest (e : K) : Splits a b e (fun _ => (0 : Int)) e := by
  rw [Splits, linear a b 0 0 (fun _ => 0) (fun _ => 0) _ fun _ => by rw [Ring.intCast_zero]; grind]
  grind

theorem add (x y : K) (f g : Int → K) (r s : K) (hx : Splits a b x f r) (hy : Splits a b y g s) :
    Splits a b (x + y) (fun k => f k + g k) (r + s) := by
  rw [Splits, linear a b 1 1 f g _ fun _ => by grind, hx, hy]; grind

theorem sub (x y : K) (f g : Int → K) (r s : K) (hx : Splits a b x f r) (hy : Splits a b y g s) :
    Splits a b (x - y) (fun k => f k - g k) (r - s) := by
  rw [Splits, linear a b 1 (-1) f g _ fun _ => by grind, hx, hy]; grind

theorem mulLeft (c x : K) (f : Int → K) (r : K) (h : Splits a b x f r) :
    Splits a b (c * x) (fun k => c * f k) (c * r) := by
  rw [Splits, linear a b c 0 f f _ fun _ => by grind, h]; grind

theorem mulRight (c x : K) (f : Int → K) (r : K) (h : Splits a b x f r) :
    Splits a b (x * c) (fun k => f k * c) (r * c) := by
  simpa only [CommSemiring.mul_comm c] using mulLeft a b c x f r h

theorem div (c x : K) (f : Int → K) (r : K) (h : Splits a b x f r) :
    Splits a b (x / c) (fun k => f k / c) (r / c) := by
  simpa only [Field.div_eq_mul_inv] using mulRight a b c⁻¹ x f r h

theorem neg (x : K) (f : Int → K) (r : K) (h : Splits a b x f r) :
    Splits a b (-x) (fun k => -f k) (-r) := by
  rw [Splits, linear a b (-1) 0 f f _ fun _ => by grind, h]; grind

theorem congr (x y : K) (f : Int → K) (r : K) (same : x = y) (h : Splits a b y f r) :
    Splits a b x f r := same ▸ h

theorem split (e : K) (f : Int → K) (rest : K) (h : Splits a a e f rest) (zero : rest = (0 : Int)) :
    e = (0 : Int) := by
  rw [h]; exact Terms.zero_add _ _ _ (Terms.sum_empty a a f rfl) zero

theorem telescope (e : K) (f g : Int → K) (rest : K) (h : Splits a b e f rest) (order : a ≤ b)
    (step : ∀ k, a ≤ k → k < b → f k - (g (k + 1) - g k) = (0 : Int))
    (boundary : g b - g a + rest = (0 : Int)) : e = (0 : Int) := by
  rw [h, sum_of_step (g := g) order fun k low high =>
    AddCommGroup.sub_eq_zero_iff.mp ((step k low high).trans Ring.intCast_zero), boundary]

/-- Strong induction from zero: either `n` is reached by a step, or it is an initial value. -/
theorem induction (holds steps : Int → Prop) (e : Int → K) (order : Int)
    (bounded : ∀ n, holds n → 0 ≤ n)
    (step : ∀ n, steps n → holds (n + order) →
      (∀ m, m < n + order → holds m → e m = (0 : Int)) → e (n + order) = (0 : Int))
    (initial : ∀ n, holds n → ¬ steps (n - order) → e n = (0 : Int)) (n : Int) (h : holds n) :
    e n = (0 : Int) := by
  induction size : n.toNat using Nat.strongRecOn generalizing n with
  | ind _ ih =>
    by_cases reached : steps (n - order)
    · have := step _ reached
      rw [Int.sub_add_cancel] at this
      exact this h fun m lt hm => ih m.toNat (by have := bounded m hm; omega) m hm rfl
    · exact initial n h reached

theorem parity (p : Int → Prop) (even : ∀ n, p (2 * n)) (odd : ∀ n, p (2 * n + 1)) (n : Int) : p n := by
  obtain h | h : n = 2 * (n / 2) ∨ n = 2 * (n / 2) + 1 := by omega
  · exact h ▸ even _
  · exact h ▸ odd _

theorem cancel (lead e rest : K) (h : lead * e - rest = (0 : Int)) (nonzero : lead ≠ (0 : Int))
    (hr : rest = (0 : Int)) : e = (0 : Int) := by
  rw [Ring.intCast_zero] at *; grind

theorem sub_zero (x y : K) (hx : x = (0 : Int)) (hy : y = (0 : Int)) : x - y = (0 : Int) := by
  rw [Ring.intCast_zero] at *; grind

theorem neg_zero (x : K) (hx : x = (0 : Int)) : -x = (0 : Int) := by
  rw [Ring.intCast_zero] at *; grind

end Wilf.Telescoping

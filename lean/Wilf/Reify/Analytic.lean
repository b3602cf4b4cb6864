module
public meta import Lean.Meta.AppBuilder
public meta import Wilf.Reify.Term

/-!
Mathlib's real functions that hide a sequence: `sin` and `cos` at multiples of one angle, `Ring.choose`,
and real powers with an integer exponent.

Mathlib has no lemma in the form of a rule for these, so each rule comes with the tactics that derive
it. Reading a goal only records these `Debt`s; `wz_setup` pays them.
-/

public meta section

namespace Wilf.Reify
open Lean Meta

private def natCast (type n : Expr) : MetaM Expr := mkAppOptM ``Nat.cast #[type, none, n]

/-- `(k + 1) * Ring.choose r (k + 1) = (r - k) * Ring.choose r k`, for `e = Ring.choose r _`. -/
def ringChooseRule (e : Expr) : MetaM (Expr × String) := do
  let type ← inferType e
  withLocalDeclD `r type fun r => withLocalDeclD `k Nat.mkType fun k => do
    let choose := mkApp2 (e.stripArgsN 2) r
    let next := mkNatAdd k (mkNatLit 1)
    let rule ← mkEq (← mkMul (← natCast type next) (choose next))
      (← mkMul (← mkSub r (← natCast type k)) (choose k))
    return (← mkForallFVars #[r, k] rule, "intro r k; have h := Ring.choose_smul_choose r (Nat.le_add_right k 1); \
      rw [Nat.choose_succ_self_right, Nat.add_sub_cancel_left, Ring.choose_one_right, nsmul_eq_mul] at h; \
      rw [h, mul_comm]")

def isWave (head : Name) : Bool := [`Real.sin, `Real.cos, `Complex.sin, `Complex.cos].contains head

/-- `fun j => head (j * angle)` behind `id`, which gives its rules a head, and those rules. -/
def waveRules (head : Name) (angle : Expr) : MetaM (Expr × Array (Expr × String)) := do
  let type ← inferType angle
  let scope := head.getPrefix
  let wave (j : Expr) : MetaM Expr := return mkApp (mkConst head) (← mkMul (← natCast type j) angle)
  withLocalDeclD `j Nat.mkType fun j => do
    let fn ← mkId (← mkLambdaFVars #[j] (← wave j))
    let after (i : Nat) := mkNatAdd j (mkNatLit i)
    let twiceCos ← mkMul (← mkNumeral type 2) (mkApp (mkConst (scope ++ `cos)) angle)
    let step ← mkEq (.app fn (after 2)) (← mkSub (← mkMul twiceCos (← wave (after 1))) (← wave j))
    let start ← mkNumeral type (if head.getString! == "cos" then 1 else 0)
    return (fn, #[
      (← mkEq (.app fn (mkNatLit 0)) start, s!"simp only [id, Nat.cast_zero, zero_mul, {head}_zero]"),
      (← mkEq (.app fn (mkNatLit 1)) (.app (mkConst head) angle), "simp only [id, Nat.cast_one, one_mul]"),
      (← mkForallFVars #[j] step, s!"intro j; simp only [id, Nat.cast_add, Nat.cast_ofNat, Nat.cast_one]; \
        refine (fun a u => ?_ : ∀ a u, {head} ((a + 2) * u) \
          = 2 * {scope}.cos u * {head} ((a + 1) * u) - {head} (a * u)) _ _; \
        rw [show (a + 2) * u = (a + 1) * u + u by ring, show a * u = (a + 1) * u - u by ring, \
          {head}_add, {head}_sub]; ring")])

/-- A sum of terms: a rational number, times natural numbers, times other factors. -/
abbrev Multiples := List (Rat × List Expr × List Expr)

partial def multiples (t : Term) : Multiples :=
  let arg (i : Nat) := multiples t.args[i]!
  let scale (c : Rat) (terms : Multiples) := terms.map fun (q, rest) => (c * q, rest)
  let whole : Multiples := if t.domain == .nat then [(1, [t.source], [])] else [(1, [], [t.source])]
  match t.op with
  | .num n => [(n, [], [])]
  | .cast => if t.args[0]!.domain == .nat then arg 0 else whole
  | .add => arg 0 ++ arg 1
  | .sub => arg 0 ++ scale (-1) (arg 1)
  | .neg => scale (-1) (arg 0)
  | .mul => (arg 0).flatMap fun (p, ns, xs) => (arg 1).map fun (q, ms, ys) => (p * q, ns ++ ms, xs ++ ys)
  | .div => if let [(q, [], [])] := arg 1 then scale q⁻¹ (arg 0) else whole
  | _ => whole

/-- `Σ c * n` over the terms, with the given arithmetic. -/
private def combination (terms : List (Int × List Expr)) (numeral : Int → Expr) (lift : Expr → Expr)
    (add mul : Expr → Expr → Expr) : Expr :=
  let terms := terms.map fun (c, ns) => ns.foldl (mul · <| lift ·) (numeral c)
  terms.tail.foldl add (terms.headD (numeral 0))

/-- `t` as a natural multiple of `x / parts`: the multiple, `x`, and the least such `parts` that
`least` divides. -/
def angle? (t : Term) (least : Nat) : Option (Expr × Expr × Nat) := do
  let terms := multiples t
  let (_, _, [x]) :: _ := terms | none
  guard <| terms.all fun (q, ns, xs) => 0 ≤ q && ns.length ≤ 1 && xs == [x]
  let parts := terms.foldl (fun parts (q, _) => Nat.lcm parts q.den) least
  let counts : List (Int × List Expr) := terms.map fun (q, ns, _) => ((q * parts).num, ns)
  let multiple := if counts.all (·.2.isEmpty) then mkNatLit (counts.map Prod.fst).sum.toNat
    else combination counts (mkNatLit ·.toNat) id mkNatAdd mkNatMul
  return (multiple, x, parts)

/-- A natural number as an integer, spelled as `omega` needs it. -/
def toInteger := mkApp3 (mkConst ``Nat.cast [0]) Int.mkType (mkConst ``instNatCastInt)

/-- `Σ c * n` over the terms, as an integer. -/
def integerCombination (terms : List (Int × List Expr)) : Expr :=
  combination terms mkIntLit toInteger mkIntAdd mkIntMul

/-- The real number `t` as an integer. -/
def integer? (t : Term) : Option Expr := do
  let terms := multiples t
  guard <| terms.all fun (q, _, xs) => q.den == 1 && xs.isEmpty
  return integerCombination (terms.map fun (q, ns, _) => (q.num, ns))

def sameArgument : String := "intros; (try simp only [id]) <;> (congr 1 <;> (push_cast; ring))"

def samePower : String := "intros; rw [← Real.rpow_intCast] <;> (congr 1 <;> (push_cast; ring))"

end Wilf.Reify

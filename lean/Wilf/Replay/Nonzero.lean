module
public meta import Wilf.Replay.Value

/-! Whether a polynomial is zero in a case: what a denominator, or the base of a power, must settle. -/

public meta section

namespace Wilf.Replay
open Lean Meta

inductive Vanishing where
  | zero
  /-- The polynomial is `e`, and `proof : e ≠ 0`. -/
  | nonzero (e : Expr) (proof : MetaM Expr)
  | unknown

/-- How far a variable's first values are split off, in the hope that the rest has one sign. -/
def maxSmallCases : Int := 12

private def ofInteger (z : Expr) (proof : MetaM Expr) : NormM Vanishing := do
  let K ← algebra
  return .nonzero (K.cast z) (return K.lemma ``Terms.cast_ne_zero #[z, ← proof])

private def ofLinear (l : Linear) : NormM Vanishing := do
  if ← Case.isZero l then return .zero
  let z := (← currentCase).toExpr l
  ofInteger z (← Case.prove (mkNot (mkIntEq z (mkIntLit 0))))

/-- A polynomial in integers is not zero when, around their lower bounds, its terms have one sign. -/
private def ofPositive (p : Poly) (key : Expanded) (unknown : Nat → Nat) : NormM Vanishing := do
  let variables := (key.flatMap (·.2.map (·.1))).eraseDups
  let some lows := (← variables.mapM fun v => return (← Case.bounds (.var (unknown v))).low).mapM id
    | return .unknown
  let low (v : Nat) := ((variables.zip lows).lookup v).getD 0
  let sign := key.head!.1.sign
  let shifted := (expand p low).map fun (c, powers) => (c * sign, powers)
  let some (const, []) := shifted.getLast? | peel variables low
  unless shifted.all (0 < ·.1) do return ← peel variables low
  let case ← currentCase
  let zero := mkIntLit 0
  let nonneg (z : Expr) : NormM (Expr × MetaM Expr) := return (z, ← Case.prove (mkIntLE zero z))
  let mut total := (mkIntLit const, ← Case.prove (mkIntLT zero (mkIntLit const)))
  for (c, powers) in shifted.dropLast do
    let mut term ← nonneg (mkIntLit c)
    for (v, n) in powers do
      let (x, hx) ← nonneg (case.toExpr ((Linear.var (unknown v)).shift (-low v)))
      term := n.repeat (fun (t, ht) =>
        (mkIntMul t x, return mkApp4 (mkConst ``Int.mul_nonneg) t x (← ht) (← hx))) term
    let ((a, ha), (b, hb)) := (total, term)
    total := (mkIntAdd a b, return mkApp4 (mkConst ``Terms.pos_add) a b (← ha) (← hb))
  let (z, positive) := total
  let signed := if sign > 0 then z else mkIntNeg z
  ofInteger signed do byOmega [← positive] (mkNot (mkIntEq signed zero))
where
  peel (variables : List Nat) (low : Nat → Int) : NormM Vanishing := do
    let degree (t : Int × List (Nat × Nat)) := (t.2.map (·.2)).sum
    let top := key.filter (degree · == degree key.head!)
    let v := variables.foldl (fun v w => if low w < low v then w else v) variables.head!
    if low v ≥ maxSmallCases || top.any (·.1.sign != key.head!.1.sign) then return .unknown
    Case.split (.sign ((Linear.var (unknown v)).shift (-low v - 1)))

/-- In an ordered field, `grind` must be told that the casts in `e` keep their lower bounds. -/
private def lowerBounds (e : Expr) : NormM (Array Expr) := do
  let K ← algebra
  let case ← currentCase
  (Array.range case.unknowns.size).filterMapM fun i => do
    if (e.find? (· == K.cast case.unknowns[i]!)).isNone then return none
    let some low := (← Case.bounds (.var i)).low | return none
    let z := case.toExpr ((Linear.var i).shift (-low))
    let nonneg ← Case.prove (mkIntLE (mkIntLit 0) z)
    observing? (m := MetaM) do
      let lemma := ``Grind.OrderedRing.nonneg_intCast_of_nonneg
      let instances := Array.replicate ((← getConstInfo lemma).type.getForallArity - 3) none
      mkAppOptM lemma (#[some K.type] ++ instances ++ #[some z, some (← nonneg)])

/-- The hypotheses `∀ k, ⋯ → a ≠ b`, at the integers that would make them about `key`. -/
private def separations (key : Expanded) (unknown? : Nat → Option Nat) : NormM (Array Expr) := do
  let general ← (← getLocalHyps).filterMapM fun h => do
    let type ← instantiateMVars (← inferType h)
    return if type.isForall && type.bindingDomain!.isConstOf ``Int && type.getForallBody.isAppOf ``Ne
      then some (h, type) else none
  if general.isEmpty then return #[]
  let mut coefficients : Std.HashMap (List (Nat × Nat)) Linear := {}
  for (c, powers) in key do
    let (integers, others) := powers.partition (unknown? ·.1 |>.isSome)
    let part : Linear := if let [(v, 1)] := integers then c * Linear.var (unknown? v).get! else { const := c }
    coefficients := coefficients.insert others (coefficients.getD others {} + part)
  let places := ({} :: coefficients.values).flatMap fun (l : Linear) =>
    [0, 1, -1].flatMap fun gap => [l.tighten.shift gap, (-l).tighten.shift gap]
  let case ← currentCase
  general.flatMapM fun (h, type) => places.eraseDups.toArray.filterMapM fun l => do
    let found ← tryCatchThe Split (Case.specialize type (pure h) [case.toExpr l]) fun _ => pure none
    found.mapM fun (fact, proof) => return mkExpectedPropHint (← proof) fact

/-- With field variables, the hypotheses decide, or else the root is a case of its own. -/
private def ofParameters (key : Expanded) (unknown? : Nat → Option Nat) : NormM Vanishing := do
  let { K, nonzero := known, .. } ← read
  let e ← key.toExpr
  let lctx ← getLCtx
  if let some (_, proof) := (← known.get).find? fun (x, proof) => x == e && !proof.hasAnyFVar (!lctx.contains ·) then
    return .nonzero e (pure proof)
  let vars := (← get).vars
  let parameters := vars.filter fun x => x.isFVar && e.containsFVar x.fvarId!
  let constrained := lctx.any fun d => !d.type.isForall && parameters.any (d.type.containsFVar ·.fvarId!)
  let byTactic (facts : Array Expr) (tactic : String) : OptionT NormM Expr := do
    let claim ← mkArrowN (← facts.mapM (inferType ·)) (K.ne e K.zero)
    return mkAppN (← OptionT.mk (byScript? claim tactic)) facts
  let byHypotheses : OptionT NormM Expr := do
    let facts ← separations key unknown?
    if !constrained && facts.isEmpty then OptionT.fail else byTactic (facts ++ (← lowerBounds e)) "grind only"
  -- Mathlib's `positivity` knows the sign of a product or a square, which `grind` does not.
  let bySign : OptionT NormM Expr := do
    unless key.any (·.2.length > 1) || key.any (·.2.any (·.2 > 1)) do OptionT.fail
    let some sign := key.head?.map (·.1.sign) | OptionT.fail
    unless key.all (·.1.sign == sign) do OptionT.fail
    let positive ← Expanded.toExpr (key.map fun (c, powers) => (c * sign, powers))
    byTactic #[← OptionT.mk (byScript? (K.ne positive K.zero) "positivity")] "grind only"
  if let some proof ← (byHypotheses.run >>= fun found => found.elim bySign.run (pure ∘ some)) then
    known.modify (·.push (e, proof))
    return .nonzero e (pure proof)
  for (c, powers) in key do
    let [(v, 1)] := powers | continue
    let rest := key.erase (c, powers)
    if vars[v]!.isFVar && rest.all (·.2.all (·.1 != v)) then
      return ← Case.split (.root e vars[v]! (K.div (← Expanded.toExpr rest) (K.num (-c))))
  return .unknown

/-- `key` is the expansion of `p`. -/
def vanishing (p : Poly) (key : Expanded) : NormM Vanishing := do
  let K ← algebra
  let vars := (← get).vars
  let unknowns := (← currentCase).unknowns
  let unknown? (v : Nat) := unknowns.findIdx? (K.cast · == vars[v]!)
  unless key.all (·.2.all (unknown? ·.1 |>.isSome)) do return ← ofParameters key unknown?
  let form? := key.foldlM (init := ({} : Linear)) fun
    | l, (c, []) => some (l.shift c)
    | l, (c, [(v, 1)]) => some (l + c * Linear.var (unknown? v).get!)
    | _, _ => none
  match form? with
  | some l => ofLinear l
  | none => ofPositive p key (unknown? · |>.get!)

end Wilf.Replay

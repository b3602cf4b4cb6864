module
public meta import Wilf.Audit.Term.Match
public meta import Lean.Meta.Tactic.AC.Main

/-! Equalities that need no search: rearranged operands, and natural numbers read as integers. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- From `a = b` as propositions to `b = a`. -/
def flip? (e : Expr) : Option (Expr × Expr) := do
  let (type, a, b) ← e.eq?
  let flipped := mkApp3 e.getAppFn type b a
  let proof := mkApp3 (.const ``eq_comm e.getAppFn.constLevels!) type a b
  return (flipped, mkApp3 (mkConst ``propext) e flipped proof)

/-- Core Lean has `Rat.mul_comm` and `Rat.mul_assoc`, but not the instances that `ac_rfl` looks for. -/
private def withRatLaws (e : Expr) (prove : MetaM Expr) : MetaM Expr := do
  let some product := e.find? fun part => part.isAppOfArity ``HMul.hMul 4 && part.getArg! 0 == mkConst ``Rat
    | prove
  let law (name lemma : Name) := mkApp3 (.const name [1]) (mkConst ``Rat) product (mkConst lemma)
  let laws := #[law ``Std.Commutative.mk ``Rat.mul_comm, law ``Std.Associative.mk ``Rat.mul_assoc]
  withLocalDeclsDND (← laws.mapM fun law => return (`law, ← inferType law)) fun xs => do
    return (← prove).replaceFVars xs laws

/-- A proof of `a = b`, for clean terms with the same `key`. Throws if a law fails at their type. -/
partial def rearrange (a b : Expr) : MetaM Expr := do
  if (← shape a) == (← shape b) then
    guard (← isDefEq a b)
    return ← mkEqRefl a
  let congruence (a b : Expr) : MetaM Expr := do
    guard (a.isApp && b.isApp && key (← shape a.appArg!) == key (← shape b.appArg!))
    mkCongr (← rearrange a.appFn! b.appFn!) (← rearrange a.appArg! b.appArg!)
  if a.isLambda && b.isLambda then
    return ← withLocalDeclD a.bindingName! a.bindingDomain! fun x => do
      mkFunExt (← mkLambdaFVars #[x] (← rearrange (a.beta #[x]) (b.beta #[x])))
  if let some (flipped, proof) := flip? a then
    return ← congruence a b <|> do mkEqTrans proof (← congruence flipped b)
  let reflection := withRatLaws a do
    let goal ← mkFreshExprMVar (← mkEq a b)
    AC.rewriteUnnormalizedRefl goal.mvarId!
    mkExpectedTypeHint (← instantiateMVars goal) (← mkEq a b)
  if (laws? a).isSome then reflection <|> congruence a b else congruence a b <|> reflection

/-- For a natural number `e` made of numerals, `+`, `*`, `%` and `^`: a proof of `↑e = e'` over `Int`. -/
private partial def castNumber (e : Expr) : MetaM (Expr × Expr) := do
  if let some n := e.nat? then
    return (toExpr (n : Int), mkApp (mkConst ``Int.cast_ofNat_Int) (mkRawNatLit n))
  guard (e.getAppNumArgs == 6)
  let (a, b) := (e.appFn!.appArg!, e.appArg!)
  let some lemma := [(``HAdd.hAdd, ``Int.natCast_add), (``HMul.hMul, ``Int.natCast_mul),
    (``HMod.hMod, ``Int.natCast_emod), (``HPow.hPow, ``Int.natCast_pow)].lookup e.getAppFn.constName
    | failure
  let push := mkApp2 (mkConst lemma) a b
  let op := (← inferType push).appArg!.appFn!.appFn!
  let (a, left) ← castNumber a
  let (b, right) ← if lemma == ``Int.natCast_pow then pure (b, ← mkEqRefl b) else castNumber b
  let inner ← mkCongr (← mkCongrArg op left) right
  return (mkApp2 op a b, ← mkEqTrans push inner)

/-- Reads a closed equation between natural numbers, free of `-` and `/`, over the integers. -/
def castEquation? (e : Expr) : MetaM (Option (Expr × Expr)) := attempt? do
  let some (.const ``Nat _, a, b) := e.eq? | failure
  let (a', left) ← castNumber a
  let (b', right) ← castNumber b
  let equals := mkApp (.const ``Eq [1]) (mkConst ``Int)
  let up ← mkEqSymm (← mkPropExt (mkApp2 (mkConst ``Int.natCast_inj) a b))
  return (mkApp2 equals a' b', ← mkEqTrans up (← mkCongr (← mkCongrArg equals left) right))

end Wilf.Audit

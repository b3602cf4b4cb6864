module

public meta import Lean.Meta.Sorry
public meta import Lean.Meta.Tactic.Util
public meta import Lean.Util.ForEachExprWhere
public meta import Lean.Util.CollectAxioms

/-!
# What a proof term rests on

The axioms of a whole declaration do not tell: one `sorry` beside the hole hides any other. So this
looks at the hole's own term, and into the auxiliary declarations that were made for it.
-/

public meta section

namespace Wilf.Check
open Lean Meta

structure Trust where
  /-- Every `sorry` in the term itself. -/
  sorries : Array Expr := #[]
  /-- Axioms that the proof brought in itself, and constants that could not be found. -/
  untrusted : NameSet := {}
  /-- Unproved lemmas and axioms that were there before. -/
  dependsOn : NameSet := {}
  constants : NameSet := {}
  seen : Std.HashSet Expr := {}

def isStandardAxiom (name : Name) : Bool :=
  name == ``propext || name == ``Classical.choice || name == ``Quot.sound

/-- `foo` for the likes of `foo._simp_1`, which Lean derives from it. -/
private def owner : Name → Name
  | name@(.str parent last) => if last.startsWith "_" && !parent.isAnonymous then owner parent else name
  | name => name

/-- Adds what `e` rests on, following assigned metavariables. `before` is the environment that the
proof started from. -/
partial def Trust.visit (before : Environment) (e : Expr) : StateRefT Trust MetaM Unit := do
  if (← get).seen.contains e then return
  modify fun trust => { trust with seen := trust.seen.insert e }
  if let some gap := e.getSorry? then
    return ← modify fun trust => { trust with sorries := trust.sorries.push gap }
  match e with
  | .app f a | .lam _ f a _ | .forallE _ f a _ => visit before f; visit before a
  | .letE _ type value body _ => visit before type; visit before value; visit before body
  | .mdata _ inner | .proj _ _ inner => visit before inner
  | .mvar id =>
    if let some value ← getExprMVarAssignment? id then visit before value
    else if let some delayed ← getDelayedMVarAssignment? id then
      visit before (.mvar delayed.mvarIdPending)
  | .const name _ =>
    if (← get).constants.contains name || isStandardAxiom name then return
    modify fun trust => { trust with constants := trust.constants.insert name }
    let distrust := modify fun trust => { trust with untrusted := trust.untrusted.insert name }
    if before.contains name then
      for found in ← collectAxioms name do
        if isStandardAxiom found then continue
        if found == name && (name == ``sorryAx || name.getRoot == `Lean) then distrust
        else
          let blamed := if found == ``sorryAx then owner name else found
          modify fun trust => { trust with dependsOn := trust.dependsOn.insert blamed }
    else
      let some info := (← getEnv).setExporting false |>.find? name | distrust
      if info matches .axiomInfo _ then distrust
      else if let some value := info.value? (allowOpaque := true) then visit before value
  | _ => pure ()

/-- The `sorry`s that are part of the goal or its context, which a proof may well mention. -/
def sorriesOfGoal (goal : MVarId) : MetaM (Array Expr) := goal.withContext do
  let found ← IO.mkRef #[]
  let scan (e : Expr) : MetaM Unit := do
    (← instantiateMVars e).forEachWhere (·.getSorry?.isSome) fun gap =>
      found.modify (·.push gap.getSorry?.get!)
  scan (← goal.getType)
  for decl in ← getLCtx do
    scan decl.type
    decl.value?.forM scan
  found.get

/-- Why the term cannot be trusted, if it cannot. `given` are the sorries of its goal, and `holes`
are the positions of the `sorry` tokens of a sketch. -/
def Trust.objection? (trust : Trust) (given : Array Expr) (holes : Array Position) :
    Option String := Id.run do
  if let name :: _ := trust.untrusted.toList then
    return s!"The proof relies on the axiom `{name}`"
  let label (gap : Expr) := if (isLabeledSorry? gap).isSome then some gap.appArg! else none
  for gap in trust.sorries do
    let written := (isLabeledSorry? gap).bind (·.module?) |>.any (holes.contains ·.range.pos)
    unless written || (label gap).isSome && given.any (label · == label gap) do
      return "The proof relies on a hidden `sorry`"
  return none

end Wilf.Check

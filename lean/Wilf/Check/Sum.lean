module

public meta import Lean.Meta.CollectFVars
public meta import Lean.Meta.DecLevel
public meta import Lean.Meta.SynthInstance
public meta import Lean.Meta.Tactic.Util
public meta import Lean.Data.Json.FromToJson

/-! # What it takes to state a theorem about a sum, away from where the sum stands -/

public meta section

namespace Wilf.Check.Sum
open Lean Meta

/-- The variables of `sum`, with the instances and plain hypotheses that speak of those alone. -/
private def binders (sum : Expr) : MetaM (Array String) := do
  let used ← (← sum.collectFVars.run {}).2.addDependencies
  (← getLCtx).foldlM (init := #[]) fun found decl => do
    if decl.isImplementationDetail then return found
    let type ← instantiateMVars decl.type
    let isInstance := decl.binderInfo.isInstImplicit
    let isAboutThem := type.hasFVar && !type.hasAnyFVar (!used.fvarSet.contains ·)
    let isPlain := (← isProp type) && (type.find? (·.isLambda)).isNone
    unless used.fvarSet.contains decl.fvarId || isAboutThem && (isInstance || isPlain) do return found
    let type := (← ppExpr type).pretty 10000
    let name := if decl.userName.hasMacroScopes then "_" else decl.userName.toString
    return found.push (if isInstance then s!"[{type}]" else s!"({name} : {type})")

/-- For a goal `sum = sum`: its binders, the field in which to state its value, and the names that
this file has for two functions. -/
def describe (goal : MVarId) : MetaM Json := do
  let some (type, sum, _) := (← instantiateMVars (← goal.getType)).cleanupAnnotations.eq?
    | throwError "Internal error: the goal is not an equation."
  let fieldClass := mkApp (.const ``Grind.Field [← getDecLevel type]) type
  let field := if (← synthInstance? fieldClass).isSome then type else .const ``Rat []
  let library := if (← getEnv).contains `Nat.choose then "Nat" else "Wilf"
  return .mkObj [("binders", toJson (← binders sum)), ("field", toString (← ppExpr field)),
    ("factorial", s!"{library}.factorial"), ("choose", s!"{library}.choose")]

end Wilf.Check.Sum

module

public meta import Lean.Elab.SyntheticMVars
public meta import Lean.Meta.Tactic.ExposeNames
public meta import Lean.Parser.Extension

/-! A goal as a theorem of its own, which is the form that prover models are trained on. -/

public meta section

namespace Wilf.Model
open Lean Meta Elab

structure Statement where
  /-- The last part of the name of the declaration that the goal is in. -/
  name : String
  binders : Array String
  target : String
  /-- The names of binders that a script can use only after `expose_names`. -/
  exposed : Array Name
  /-- The constants of the target and of the hypotheses, for retrieval. -/
  targetSymbols : Array Name
  contextSymbols : Array Name
  /-- A hash of the goal closed over its context, blind to the names of variables. -/
  fingerprint : String
  /-- The fingerprint of a subgoal that claims, in this context, this whole closed goal. -/
  echo : String
  deriving ToJson

/-- The constants that a reader sees in `e`: instances say nothing about its subject. -/
def symbols (env : Environment) (e : Expr) : Array Name :=
  e.getUsedConstants.filter fun name => !isInstanceCore env name && !name.isInternalDetail

/-- A binder called `_` could not be referred to in the printed text. -/
def nameBinders (type : Expr) : CoreM Expr := Core.transform type (post := fun
  | .lam `_ domain body info => return .done (.lam `i domain body info)
  | .forallE `_ domain body info => return .done (.forallE `i domain body info)
  | e => return .done e)

/-- Prints a type, with the types of its numerals if it would otherwise be read as another. -/
def printType (type : Expr) : TermElabM String := do
  let type ← nameBinders type
  let print (numerals : Bool) : MetaM String :=
    withOptions (fun options => options.setBool `pp.coercions.types true
        |>.setBool `pp.funBinderTypes true |>.setBool `pp.numericTypes numerals) do
      return (← ppExpr type).pretty (width := 96) (indent := 4) (column := 4)
  let plain ← print false
  let .ok stx := Parser.runParserCategory (← getEnv) `term plain | return plain
  let saved ← Term.saveState
  let same ← try
      Term.withoutErrToSorry do
        withReducibleAndInstances (isDefEq (← Term.elabTermAndSynthesize stx none) type)
    catch _ => pure false
  saved.restore (restoreInfo := true)
  if same then pure plain else print true

def statement (goal : MVarId) : TermElabM Statement := goal.withContext do
  let before ← getLCtx
  let lctx ← withExposedNames getLCtx
  withLCtx' lctx do
    let env ← getEnv
    let locals := lctx.decls.toArray.reduceOption.filter (!·.isImplementationDetail)
    let target ← instantiateMVars (← goal.getType)
    let binders ← locals.mapM fun decl => do
      let type ← printType (← instantiateMVars decl.type)
      if (← isClass? decl.type).isSome then
        return s!"[{decl.userName} : {type}]"
      let some value := decl.value? | return s!"({decl.userName} : {type})"
      return s!"({decl.userName} : {type} := {← ppExpr value})"
    let close (body : Expr) : MetaM Expr := do
      let closed ← instantiateMVars (← mkForallFVars (locals.map (·.toExpr)) body)
      Core.transform closed (post := fun e => return .done e.consumeMData)
    let closed ← close target
    return {
      binders, target := ← printType target
      name := match ← Term.getDeclName? with | some (.str _ last) => last | _ => "goal"
      exposed := locals.filterMap fun decl =>
        if decl.userName == (before.get! decl.fvarId).userName then none else decl.userName
      targetSymbols := symbols env target
      contextSymbols := ← locals.flatMapM fun decl => return symbols env (← instantiateMVars decl.type)
      fingerprint := toString closed.hash, echo := toString (← close closed).hash }

end Wilf.Model

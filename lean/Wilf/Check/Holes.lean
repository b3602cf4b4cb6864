module

public meta import Lean.Elab.InfoTree.Main
public meta import Lean.Meta.PPGoal
public meta import Lean.Meta.Transform
public meta import Lean.Meta.Tactic.Util
public meta import Lean.Parser.Term

/-!
# Holes

The syntax tree says where the holes are, and the info tree what Lean knew on reaching each.
-/

public meta section

namespace Wilf.Check
open Lean Elab Meta

/-- A goal, with all that is needed to go on from it. -/
structure Saved where
  ctx : ContextInfo
  goal : MVarId

structure Site where
  range : Syntax.Range
  token : String
  /-- `block`, `step`, `focus`, `operand`, `term` or `argument`: what may be written here. -/
  slot : String
  /-- The start of the nearest step, alternative or command, from which new lines are indented. -/
  anchor : String.Pos.Raw
  /-- None if Lean never got here, and several after `<;>` or `all_goals`. -/
  states : Array Saved := #[]

def rangeJson (range : Syntax.Range) : Json := toJson [range.start.byteIdx, range.stop.byteIdx]

private def holeToken? (stx : Syntax) : Option String := do
  let .atom _ token := stx[0] | none
  guard <| token == "wz_prove" || token == "wilf?" || stx.isOfKind ``Parser.Term.sorry ||
    stx.isOfKind ``Parser.Tactic.tacticSorry || stx.isOfKind ``Parser.Tactic.tacticAdmit
  return token

private def anchorKinds : List Name :=
  [``Lean.calcStep, ``Parser.Term.matchAlt, ``Parser.Tactic.inductionAlt,
    ``Parser.Term.structInstField]

/-- The holes of `stx`, in order, without their states. -/
partial def findSites (stx : Syntax) : Array Site :=
  go stx "operand" (stx.getPos?.getD 0) #[]
where
  go (stx : Syntax) (slot : String) (anchor : String.Pos.Raw) (found : Array Site) := Id.run do
    if let (some token, some range) := (holeToken? stx, stx.getRange?) then
      let slot := if stx.isOfKind ``Parser.Term.sorry && slot != "argument" then "term" else slot
      return found.push { range, token, slot, anchor }
    if stx.isQuot then return found
    let kind := stx.getKind
    if kind == choiceKind then return go stx[0] slot anchor found
    let anchor := if anchorKinds.contains kind then stx.getPos?.getD anchor else anchor
    if kind == ``Parser.Tactic.tacticSeq1Indented then
      let steps := stx[0].getSepArgs
      return steps.foldl (init := found) fun found step =>
        let start := if (holeToken? step).isSome then anchor else step.getPos?.getD anchor
        go step (if steps.size == 1 then "block" else "step") start found
    let slot := if kind == ``Parser.Term.app || kind == nullKind && slot == "argument"
      then "argument" else "operand"
    return stx.getArgs.foldl (fun found arg => go arg slot anchor found) found

/-- Visits info nodes from the outside in, going below one only if `visit` says so. -/
partial def visitInfo (tree : InfoTree) (visit : ContextInfo → Info → IO Bool)
    (ctx? : Option ContextInfo := none) : IO Unit := do
  match tree, ctx? with
  | .context inner tree, _ => visitInfo tree visit (inner.mergeIntoOuter? ctx?)
  | .node info children, some ctx =>
    if ← visit ctx info then children.forM (visitInfo · visit (info.updateContext? ctx))
  | _, _ => pure ()

private def stateOf? (ctx : ContextInfo) : Info → IO (Option (Saved × Bool))
  | .ofTacticInfo info => return info.goalsBefore.head?.map fun goal =>
    ({ ctx := { ctx with mctx := info.mctxBefore }, goal }, info.goalsBefore.length > 1)
  | .ofTermInfo info => ctx.runMetaM info.lctx do
    let type ← instantiateMVars (← inferType info.expr)
    withLocalInstances (info.lctx.decls.toList.filterMap id) do
      let goal ← mkFreshExprSyntheticOpaqueMVar (← Core.betaReduce type)
      let ctx := { ctx with mctx := ← getMCtx, ngen := ← getNGen }
      return some ({ ctx, goal := goal.mvarId! }, false)
  | _ => return none

/-- Gives each site the states in which Lean reached it. -/
def addStates (sites : Array Site) (trees : List InfoTree) : IO (Array Site) := do
  let result ← IO.mkRef sites
  for tree in trees do
    visitInfo tree fun ctx info => do
      let some stx := info.toElabInfo?.map (·.stx) | return true
      let (some _, some range) := (holeToken? stx, stx.getRange?) | return true
      let some index := sites.findIdx? (·.range == range) | return true
      if let some (state, crowded) ← stateOf? ctx info then
        result.modify (·.modify index fun site => { site with
          states := site.states.push state
          slot := if crowded && site.slot == "step" then "focus" else site.slot })
      return false
  result.get

def Site.pretty (site : Site) : IO String := do
  let goals ← site.states.mapM fun state =>
    state.ctx.runMetaM {} (return toString (← Meta.ppGoal state.goal))
  return "\n\n".intercalate goals.toList

def Site.fields (site : Site) : IO (List (String × Json)) :=
  return [("span", rangeJson site.range), ("slot", site.slot), ("anchor", site.anchor.byteIdx),
    ("pretty", ← site.pretty)]

end Wilf.Check

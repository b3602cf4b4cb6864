module

public meta import Lean.Meta.Tactic.ExposeNames
public meta import Lean.Meta.Tactic.LibrarySearch
public meta import Wilf.Check.Attempt
public meta import Wilf.Check.Sum
public meta import Wilf.Model.Answer
public meta import Wilf.Reify

/-!
# Requests about saved goals

What the pipeline asks of Lean. A worker serves these for files, and the suggesting tactics serve
them over a pipe. Positions are byte offsets.
-/

public meta section

namespace Wilf.Check
open Lean Elab Meta

/-- The goals that requests can name, by index. -/
abbrev Store := IO.Ref (Array (Array Saved))

def Store.new : IO Store := IO.mkRef #[]

def Store.add (store : Store) (states : Array Saved) : IO Nat :=
  store.modifyGet fun goals => (goals.size, goals.push states)

/-- Saves the goal of a running tactic, and gives its number. -/
def save (store : Store) (goal : MVarId) : TermElabM Nat := do
  let ctx := { toCommandContextInfo := ← CommandContextInfo.save, parentDecl? := ← Term.getDeclName? }
  store.add #[{ ctx, goal }]

def field (params : Json) (α) [FromJson α] (key : String) : IO α :=
  IO.ofExcept (params.getObjValAs? α key)

def Store.states (store : Store) (params : Json) : IO (Array Saved) := do
  let some states := (← store.get)[← field params Nat "goal"]? | throw (.userError "unknown goal")
  return states

/-- What `pick` makes of the innermost syntax around `position` that it accepts. -/
private partial def innermost? (pick : Syntax → Option Syntax) (position : String.Pos.Raw)
    (stx : Syntax) : Option Syntax.Range := do
  guard <| stx.getRange?.any (·.contains position)
  stx.getArgs.findSome? (innermost? pick position) <|> (pick stx).bind (·.getRange?)

/-- The tactics of a block that has to close its goal. -/
private def block? (stx : Syntax) : Option Syntax := do
  guard <| [``Parser.Term.byTactic, ``Parser.Term.byTactic', ``Lean.cdot, ``Parser.Tactic.case,
    ``Parser.Tactic.«tacticNext_=>_», ``Parser.Tactic.inductionAlt].contains stx.getKind
  stx.find? (·.isOfKind ``Parser.Tactic.tacticSeq)

/-- The step of a WZ plan at `position`. -/
private def replayStep? (position : String.Pos.Raw) (stx : Syntax) : Option Syntax := do
  guard <| stx.isOfKind ``Parser.Tactic.tacticSeq1Indented
  stx[0].getSepArgs.find? fun step =>
    (`Wilf.Replay).isPrefixOf step.getKind && step.getRange?.any (·.contains position)

def Problem.toJson (problem : Problem) (stx : Syntax := .missing) : Json :=
  let around (pick : String.Pos.Raw → Syntax → Option Syntax) :=
    (problem.range?.bind fun range => innermost? (pick range.start) range.start stx).elim .null rangeJson
  .mkObj [
    ("kind", problem.kind), ("message", problem.message),
    ("span", problem.range?.elim .null rangeJson),
    ("block", around fun _ => block?), ("step", around replayStep?)]

def Verdict.toJson (verdict : Verdict) (store : Store) : IO Json := do
  let holes ← verdict.holes.mapM fun site => do
    return Json.mkObj (("goal", Lean.toJson (← store.add site.states)) :: (← site.fields))
  return .mkObj [
    ("problems", .arr (verdict.problems.map (·.toJson verdict.stx))), ("holes", .arr holes),
    ("dependsOn", Lean.toJson (verdict.dependsOn.toList.map (privateToUserName · |>.toString)))]

private def searchLibrary (goal : MVarId) : MetaM (Option String) := do
  let (_, inner) ← goal.intros
  if (← inner.withContext (LibrarySearch.librarySearch inner)).isSome then return none
  let proof := (← instantiateMVars (.mvar goal)).headBeta
  let text ← toString <$> ppExpr proof
  if !text.contains '✝' then return s!"exact {text}"
  return s!"expose_names\nexact {← withExposedNames (ppExpr proof)}"

private def inductionVariables (goal : MVarId) : MetaM (Array String) := do
  let target ← instantiateMVars (← goal.getType)
  let lctx ← getLCtx
  lctx.foldlM (init := #[]) fun found decl => do
    let visible := !decl.userName.hasMacroScopes && !decl.isLet &&
      (lctx.findFromUserName? decl.userName).any (·.fvarId == decl.fvarId)
    unless visible && target.containsFVar decl.fvarId do return found
    let .const type _ := (← whnfR decl.type).getAppFn | return found
    let some (.inductInfo info) := (← getEnv).find? type | return found
    return if info.isRec then found.push decl.userName.toString else found

/-- The file's own definitions that the goal mentions. -/
private def localDefinitions (goal : MVarId) : MetaM (Array String) := do
  let env ← getEnv
  let names := (← instantiateMVars (← goal.getType)).getUsedConstants.filter fun name =>
    (env.getModuleIdxFor? name).isNone && (env.find? name).any (· matches .defnInfo _) &&
      !isInstanceCore env name && !env.isProjectionFn name && !(privateToUserName name).isInternalDetail
  names.mapM fun name => toString <$> unresolveNameGlobal name

/-- Answers one request about the goal numbered `params.goal`. -/
def serve (store : Store) (method : String) (params : Json) (cancel : IO.CancelToken) :
    IO Json := do
  let states ← store.states params
  let each {α} [ToJson α] (action : MVarId → MetaM α) : IO Json :=
    toJson <$> states.mapM fun state => state.run cancel (action state.goal)
  match method with
  | "wilf/reify" => each Reify.goal
  | "wilf/sum" => each Sum.describe
  | "wilf/variables" => each inductionVariables
  | "wilf/definitions" => each localDefinitions
  | "wilf/search" => each fun goal => tryCatchRuntimeEx (searchLibrary goal) fun _ => pure none
  | "wilf/attempt" =>
    let mode := { quiet := ← field params Bool "quiet", kernel := ← field params Bool "kernel" }
    (← attempt states (← field params String "script") cancel mode).toJson store
  | "wilf/refute" =>
    let state := states[← field params Nat "state"]?.toArray
    let script ← field params String "script"
    let verdict ← try attempt state script cancel { kernel := true } negation
      catch error => pure (.refusal "error" (toString error))
    verdict.toJson store
  | _ =>
    let some state := states[0]? | throw (.userError "Lean never reaches this hole")
    state.run cancel (Model.answer method params state.goal)

end Wilf.Check

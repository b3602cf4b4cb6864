module

public meta import Lean.Elab.SyntheticMVars
public meta import Lean.Meta.Closure
public meta import Wilf.Check.Allow
public meta import Wilf.Check.Holes
public meta import Wilf.Check.Trust

/-!
# Trying a script on a saved state

This takes a few milliseconds more than the script itself, so search happens here. Only the winner
goes through the file's text.
-/

public meta section

namespace Wilf.Check
open Lean Elab Meta

structure Problem where
  kind : String
  message : String
  range? : Option Syntax.Range := none

structure Verdict where
  problems : Array Problem := #[]
  holes : Array Site := #[]
  dependsOn : NameSet := {}
  /-- What the problems point into. -/
  stx : Syntax := .missing

def Verdict.refusal (kind message : String) (range? : Option Syntax.Range := none) : Verdict :=
  { problems := #[{ kind, message, range? }] }

def errorsOf (log : MessageLog) (fileMap : FileMap) (quiet := false) : IO (Array Problem) :=
  (log.reportedPlusUnreported.toArray.filter (·.severity == .error)).mapM fun error => return {
    kind := "error"
    message := ← if quiet then pure "failed" else error.data.toString
    range? := some ⟨fileMap.ofPosition error.pos, fileMap.ofPosition (error.endPos.getD error.pos)⟩ }

/-- Runs `action` where Lean stood, with fresh heartbeats under the file's own limit. -/
def Saved.run (state : Saved) (cancel : IO.CancelToken) (action : TermElabM α)
    (fileMap : FileMap := default) : IO α := do
  let { ctx, goal } := state
  let options := debug.skipKernelTC.set (Elab.async.set ctx.options false) false
  let declName := ctx.parentDecl?.getD `_wilf
  let inGoal : TermElabM α := goal.withContext do
    let types := (← getLCtx).foldl (·.push ·.type) #[← goal.getType]
    let levels := (← types.mapM instantiateMVars).foldl collectLevelParams {}
    Term.withLevelNames levels.params.toList action
  let core := (inGoal.run' { declName? := declName }).run' {} { mctx := ctx.mctx }
  Prod.fst <$> (withOptions (fun _ => options) core).toIO
    { fileName := "<proposal>", fileMap, options, cancelTk? := cancel, quotContext := `_wilf
      currNamespace := ctx.currNamespace, openDecls := ctx.openDecls
      maxHeartbeats := Core.getMaxHeartbeats options }
    { env := ctx.env.setExporting false, ngen := ctx.ngen
      auxDeclNGen := { namePrefix := declName }, infoState := { enabled := false } }

/-- Parses all of `input` from `start` on as one piece of syntax. -/
def parseWhole (parser : Parser.ParserFn) (input : String) (start : String.Pos.Raw := 0) :
    CoreM (Except Problem Syntax) := do
  let env ← getEnv
  let inputCtx := Parser.mkInputContext input "<proposal>"
  let state := (Parser.andthenFn Parser.whitespace parser).run inputCtx
    { env, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
    (Parser.getTokenTable env) ((Parser.mkParserState input).setPos start)
  let fail (message : String) := .error { kind := "syntax", message, range? := some ⟨state.pos, state.pos⟩ }
  if let some (_, _, error) := state.allErrors[0]? then return fail (toString error)
  unless inputCtx.atEnd state.pos do return fail "expected the end of the proof"
  return .ok state.stxStack.back

def vet (stx : Syntax) : CoreM (Option Problem) :=
  return (← forbidden? stx).map fun (piece, message) =>
    { kind := "forbidden", message, range? := piece.getRange? }

structure Mode where
  /-- Stop at the first error, and do not word it. -/
  quiet := false
  /-- Have the kernel check the term too. -/
  kernel := false

private def runScript (goal : MVarId) (stx : Syntax) (holes : Array Site) (mode : Mode) :
    TermElabM (Verdict × List InfoTree) := goal.withContext do
  let before ← getEnv
  let given ← sorriesOfGoal goal
  let known := (← getMCtx).mvarCounter
  enableInfoTree !holes.isEmpty
  let run : TermElabM Unit := Term.withSynthesize do
    let tactic := Tactic.evalTactic stx
    let left ← Tactic.run goal (if mode.quiet then Tactic.withoutRecover tactic else tactic)
    unless left.isEmpty do throwError "unsolved goals\n{goalsToMessageData left}"
  withRef stx <| withReader ({ · with errToSorry := !mode.quiet }) <| tryCatchRuntimeEx
    (do
      withSaveInfoContext (withSaveParentDeclInfoContext run)
      if mode.kernel && !(← Core.getMessageLog).hasErrors then
        discard <| mkAuxTheorem (← instantiateMVars (← goal.getType))
          (← instantiateMVars (.mvar goal)) (zetaDelta := true) (cache := false))
    (fun error => do
      if error.isInterrupt then throw error
      if mode.quiet || error matches .internal .. then logError "failed" else logException error)
  let fileMap ← getFileMap
  let problems ← errorsOf (← Core.getMessageLog) fileMap mode.quiet
  unless problems.isEmpty do return ({ problems, stx }, [])
  let proof ← instantiateMVars (.mvar goal)
  let (_, trust) ← (Trust.visit before proof).run {}
  let unfinished ← (← getMVars proof).anyM fun id => return (← id.getDecl).index ≥ known
  let circular := (← Term.getDeclName?).any trust.constants.contains
  let objection? :=
    if unfinished then some "The proof leaves a metavariable"
    else if circular then some "The proof uses itself"
    else trust.objection? given (holes.map fun hole => fileMap.toPosition hole.range.start)
  if let some objection := objection? then return (.refusal "trust" objection, [])
  return ({ dependsOn := trust.dependsOn }, (← getInfoTrees).toList)

/-- Runs the tactic block `script` on every state. `target` picks the goal in each. -/
def attempt (states : Array Saved) (script : String) (cancel : IO.CancelToken) (mode : Mode := {})
    (target : MVarId → MetaM MVarId := pure) : IO Verdict := do
  let some first := states[0]? | return .refusal "error" "Lean never reaches this hole"
  let parsed ← first.run cancel do
    match ← parseWhole Parser.Tactic.tacticSeq.fn script with
    | .ok stx => return (← vet stx).elim (Except.ok stx) .error
    | .error problem => return .error problem
  match parsed with
  | .error problem => return { problems := #[problem] }
  | .ok stx =>
    let mut result : Verdict := { holes := findSites stx }
    for state in states do
      let (verdict, trees) ← state.run cancel (fileMap := script.toFileMap) do
        runScript (← target state.goal) stx result.holes mode
      unless verdict.problems.isEmpty do return verdict
      result := { holes := ← addStates result.holes trees
                  dependsOn := result.dependsOn ++ verdict.dependsOn }
    return result

/-- The goal closed over its whole context, with `let` values substituted. -/
def closedStatement (goal : MVarId) : MetaM Expr := goal.withContext do
  let closed ← (← getLCtx).foldrM (init := ← instantiateMVars (← goal.getType)) fun decl body => do
    if decl.isAuxDecl then return body
    match decl.value? with
    | some value => return body.replaceFVar decl.toExpr (← instantiateMVars value)
    | none => instantiateMVars (← mkForallFVars #[decl.toExpr] body)
  if closed.hasExprMVar || closed.hasFVar then throwError "The goal is not fully known here"
  return closed

/-- A new goal, in an empty context, that says that `goal` is false. -/
def negation (goal : MVarId) : MetaM MVarId := do
  return (← mkFreshExprMVarAt {} #[] (mkNot (← closedStatement goal)) .syntheticOpaque).mvarId!

end Wilf.Check

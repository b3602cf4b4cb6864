import Sidecar.Document

/-!
# The gate

Checks the exact text that is to replace a hole, in the user's file:

1. it parses as one term or tactic block, and the rest of the declaration parses as it did;
2. all of it is on the allow-list, before any of it runs;
3. the declaration is elaborated and goes through the kernel;
4. the new text closed the hole's goals, with a term that rests on the standard axioms only.

The caller compares the statements and errors in the summaries with those of the original text.
-/

namespace Sidecar
open Lean Elab Wilf.Check

private def within (range : Syntax.Range) (stx : Syntax) : Bool :=
  stx.getRange?.any fun own => range.start ≤ own.start && own.stop ≤ range.stop

/-- The tree without what lies in `range`, as a list of tokens and brackets. -/
private partial def outside (range : Syntax.Range) (stx : Syntax) (out : Array String := #[]) :
    Array String :=
  if stx.getRange?.isNone || within range stx then out else
  match stx with
  | .node _ kind args => (args.foldl (fun out arg => outside range arg out) (out.push s!"({kind}")).push ")"
  | .atom _ token => out.push token
  | .ident _ _ name _ => out.push s!"`{name}"
  | .missing => out

private partial def inside (range : Syntax.Range) (stx : Syntax) : Array Syntax :=
  if stx.isOfKind hygieneInfoKind then #[]
  else if within range stx && !stx.isOfKind nullKind then #[stx]
  else stx.getArgs.flatMap (inside range)

/-- Follows the goals through the tactics in `range`, and collects what their proofs rest on. -/
private def judge (range : Syntax.Range) (trees : List InfoTree) (before : Environment)
    (holes : Array Position) : IO Verdict := do
  let steps ← IO.mkRef (#[] : Array (ContextInfo × TacticInfo))
  for tree in trees do
    visitInfo tree fun ctx info => do
      let .ofTacticInfo step := info | return true
      unless within range step.stx do return true
      steps.modify (·.push (ctx, step))
      return false
  let mut trust : Trust := {}
  let mut given := #[]
  let mut opened : List MVarId := []
  let mut closedAny := false
  for (ctx, step) in ← steps.get do
    if debug.skipKernelTC.get ctx.options then
      return .refusal "trust" "The file switches the kernel off with `debug.skipKernelTC`"
    for goal in step.goalsBefore.filter (!step.goalsAfter.contains ·) do
      unless opened.contains goal do
        closedAny := true
        given := given ++ (← { ctx with mctx := step.mctxBefore }.runMetaM {} (sorriesOfGoal goal))
      (_, trust) ← { ctx with mctx := step.mctxAfter }.runMetaM {} <|
        (Trust.visit before (.mvar goal)).run { trust with seen := {} }
    opened := opened.filter (fun goal => !step.goalsBefore.contains goal || step.goalsAfter.contains goal)
      ++ step.goalsAfter.filter (!step.goalsBefore.contains ·)
  unless closedAny && opened.isEmpty do return .refusal "error" "The proof leaves its goal open"
  if let some objection := trust.objection? given holes then return .refusal "trust" objection
  return { dependsOn := trust.dependsOn }

structure GateParams where
  text : String
  fileName : String
  /-- The bytes that `replacement` replaces. They hold the hole. -/
  start : Nat
  stop : Nat
  replacement : String
  isTerm : Bool
  deriving FromJson

/-- The declaration with the replacement, if it may run. -/
private def admit (params : GateParams) (cursor : Cursor) (old new : Parser.InputContext)
    (range : Syntax.Range) : IO (Except Problem (Syntax × Parser.ModuleParserState)) := do
  let scope := cursor.state.scopes.head!
  let ctx : ContextInfo := {
    env := cursor.state.env, fileMap := new.fileMap, options := scope.opts, ngen := {}
    currNamespace := scope.currNamespace, openDecls := scope.openDecls }
  let (oldStx, oldParser, _) ← cursor.parse old
  let (stx, parser, errors) ← cursor.parse new
  ctx.runCoreM do
    if let some error := errors[0]? then return .error error
    unless oldParser.pos.byteIdx + range.stop.byteIdx == parser.pos.byteIdx + params.stop &&
        outside ⟨range.start, ⟨params.stop⟩⟩ oldStx == outside range stx do
      return .error { kind := "syntax", message := "The proof does not stay within the hole" }
    if (stx.find? (·.isOfKind ``Lean.guardMsgsCmd)).isSome then
      return .error { kind := "trust", message := "`#guard_msgs` would hide what Lean says of it" }
    let pieces := inside range stx
    let isBody (piece : Syntax) := if params.isTerm
      then piece.isOfKind ``Parser.Term.byTactic || piece.isOfKind ``Parser.Term.paren
      else piece.isAtom || piece.isOfKind ``Parser.Tactic.tacticSeq ||
        (Parser.getParserCategory? ctx.env `tactic).any (·.kinds.contains piece.getKind)
    unless pieces.all fun piece => isBody piece || piece.isOfKind choiceKind do
      return .error { kind := "syntax", message := "expected a tactic block and nothing else" }
    if let some problem ← vet (mkNullNode pieces) then return .error problem
    return .ok (stx, parser)

def gate (params : GateParams) : HandlerM Json := do
  let old := Parser.mkInputContext params.text params.fileName (normalizeLineEndings := false)
  let range : Syntax.Range := ⟨⟨params.start⟩, ⟨params.start + params.replacement.utf8ByteSize⟩⟩
  let text := old.extract 0 range.start ++ params.replacement ++ old.extract ⟨params.stop⟩ old.endPos
  -- Only the user's own text decides which commands come first.
  let above ← (← Document.open params.text params.fileName).advance (·.stop ≤ range.start)
  let input := Parser.mkInputContext text params.fileName (normalizeLineEndings := false)
  let document : Document := {
    input, commands := above.commands.takeWhile (·.after.parser.pos ≤ range.start) }
  let before ← document.cursor
  let answer (verdict : Verdict) (summary : Json) : HandlerM Json := do
    return (← verdict.toJson (← read).store).setObjVal! "command" summary
  match ← admit params before old input range with
  | .error problem => answer { problems := #[problem] } .null
  | .ok (stx, parser) =>
    let scopes := before.state.scopes
    let serial := scopes.modifyHead fun scope => { scope with opts := Elab.async.set scope.opts false }
    let state ← elabCommand input stx { before.state with scopes := serial }
    let command ← Started.finish
      { stx, before, after := { parser, state := { state with scopes } }, syntaxErrors := #[] } input
    let holes := command.holes.filter (range.contains ·.range.start)
    let problems := command.errors.filter (·.range?.any (range.contains ·.start))
    let verdict ← if !problems.isEmpty then pure { problems, stx } else
      judge range (treesOf state) before.state.env
        (holes.map (input.fileMap.toPosition ·.range.start))
    if verdict.problems.isEmpty then
      Document.remember { document with commands := document.commands.push command }
    answer { verdict with holes } command.summary

end Sidecar

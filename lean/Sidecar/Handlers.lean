import Sidecar.Gate

/-! # The requests that find holes and check proofs -/

namespace Sidecar
open Lean Elab Meta Wilf.Check

/-- Where the imports of a text end, and what they are. Nothing is elaborated. -/
private def header (params : Json) : HandlerM Json := do
  let input := Parser.mkInputContext (← field params String "text") "" (normalizeLineEndings := false)
  let (stx, parser, log) ← Parser.parseHeader input
  let imports := (HeaderSyntax.imports stx (includeInit := false)).map (·.module.toString)
  let tokens := stx.raw.topDown |> fun tree => Id.run do
    let mut words := #[]
    for part in tree do
      if part.isAtom then words := words.push part.getAtomVal
      else if part.isIdent then words := words.push part.getId.toString
    return words
  return .mkObj [("stop", toJson (stx.raw.getTailPos?.map (·.byteIdx))),
    ("firstCommand", parser.pos.byteIdx), ("imports", toJson imports),
    ("isModule", HeaderSyntax.isModule stx), ("canonical", " ".intercalate tokens.toList),
    ("errors", .arr ((← errorsOf log input.fileMap).map (·.toJson)))]

/-- The document, through the command around `params.upto` or to its end. -/
private def load (params : Json) : HandlerM Document := do
  let upto? ← field params (Option Nat) "upto"
  let wanted (range : Syntax.Range) := upto?.all (range.start.byteIdx ≤ ·)
  let document ← Document.open (← field params String "text") (← field params String "fileName")
  let document ← document.advance wanted
  return { document with
    commands := document.commands.takeWhile fun command => wanted ⟨command.before.parser.pos, 0⟩ }

/-- The commands with holes or errors, or with `params.all` every one. -/
private def outline (params : Json) : HandlerM Json := do
  let all := (← field params (Option Bool) "all").getD false
  return .arr <| (← load params).commands.filterMap fun command =>
    if all || !command.holes.isEmpty || !command.errors.isEmpty then command.summary else none

/-- Saves the states of the hole that starts at `params.upto`. -/
private def goal (params : Json) : HandlerM Json := do
  let start ← field params Nat "upto"
  let holes := ((← load params).commands.back?.map (·.holes)).getD #[]
  let some site := holes.find? (·.range.start.byteIdx == start) | throw (.userError "The hole is gone")
  return toJson (← (← read).store.add site.states)

/-- A text that elaborates to the goal closed over its context: `params.written` if that does, or
else the shortest print-out that does. -/
private def closure (params : Json) : HandlerM Json := withGoal params fun goal => do
  let statement ← closedStatement goal
  withLCtx {} #[] do
    let isFaithful (text : String) : TermElabM Bool := tryCatchRuntimeEx (do
      let .ok stx ← parseWhole Parser.termParser.fn text | return false
      let again ← Term.withoutErrToSorry (Term.elabTermAndSynthesize stx none)
      withReducible (isDefEq again statement)) (fun _ => pure false)
    let written ← field params String "written"
    if ← isFaithful written then return toJson written
    for options in [[], [`pp.numericTypes, `pp.coercions.types, `pp.funBinderTypes], [`pp.all]] do
      let text ← withOptions (options.foldl (·.setBool · true)) (toString <$> ppExpr statement)
      if ← isFaithful text then return toJson text
    return .null

/-- Builds the index of `exact?`, which Lean keeps for the life of the process. -/
private def index (_ : Json) : HandlerM Json := do
  let ctx : ContextInfo := {
    env := (← read).header.env, fileMap := default, ngen := {}
    options := maxHeartbeats.set {} 0 }
  ctx.runMetaM {} <| withTheReader Core.Context ({ · with maxHeartbeats := 0 }) <|
    discard <| LibrarySearch.libSearchFindDecls (mkConst ``True)
  return .null

private def release (params : Json) : HandlerM Json := do
  let scope ← field params Nat "scope"
  stores.modify (·.erase scope)
  return .null

builtin_initialize
  handle "wilf/ready" fun (_ : Json) => pure .null
  handle "wilf/header" header
  handle "wilf/outline" outline
  handle "wilf/goal" goal
  handle "wilf/gate" gate
  handle "wilf/closure" closure
  handle "wilf/index" index
  handle "wilf/release" release
  handle "wilf/serve" fun params context => do
    serve context.store (← field params String "method") params context.cancel

end Sidecar

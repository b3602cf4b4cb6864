import Sidecar.Request

/-!
# Documents

Elaborates the commands of a text, only as far as a request needs. A command's result depends on
nothing but the text up to its end, so results are shared between texts with a common beginning,
and texts can never see one another.
-/

namespace Sidecar
open Lean Elab Wilf.Check

/-- Lean's position between two commands. -/
structure Cursor where
  parser : Parser.ModuleParserState
  state : Command.State

/-- A command that Lean has read; its proofs may still be running. -/
structure Started where
  stx : Syntax
  before : Cursor
  after : Cursor
  syntaxErrors : Array Problem

structure Finished extends Started where
  errors : Array Problem
  holes : Array Site
  /-- What the `wilf/outline` request says of it. -/
  summary : Json

structure Document where
  input : Parser.InputContext
  commands : Array Finished

def Cursor.parse (cursor : Cursor) (input : Parser.InputContext) :
    IO (Syntax × Parser.ModuleParserState × Array Problem) := do
  let scope := cursor.state.scopes.head!
  let (stx, parser, log) := Parser.parseCommand input
    { env := cursor.state.env, options := scope.opts, currNamespace := scope.currNamespace
      openDecls := scope.openDecls } cursor.parser {}
  return (stx, parser, (← errorsOf log input.fileMap).map ({ · with kind := "syntax" }))

/-- Elaborates one command. Read the new state with `messagesOf` and `treesOf`, which wait. -/
def elabCommand (input : Parser.InputContext) (stx : Syntax) (state : Command.State) :
    HandlerM Command.State := do
  let ref ← IO.mkRef { state with
    messages := {}, traceState := {}, snapshotTasks := #[], infoState := { enabled := true } }
  let context : Command.Context := {
    fileName := input.fileName, fileMap := input.fileMap, cmdPos := stx.getPos?.getD 0
    snap? := none, cancelTk? := (← read).cancel }
  -- Standard output carries the protocol.
  let (_, result) ← IO.FS.withIsolatedStreams (m := BaseIO) <|
    (withLogging (Command.elabCommandTopLevel stx) context ref).toBaseIO
  checkCancelled
  if let .error error := result then throw (.userError (← error.toMessageData.toString))
  ref.get

def messagesOf (state : Command.State) : MessageLog :=
  let tasks := Language.SnapshotTree.mk { diagnostics := .empty } state.snapshotTasks
  tasks.getAll.foldl (· ++ ·.diagnostics.msgLog) state.messages

def treesOf (state : Command.State) : List InfoTree :=
  state.infoState.substituteLazy.get.trees.toList

/-- Equal in two workers if the terms are. The label of a `sorry` moves with the text. -/
private def digest (e : Expr) : UInt64 :=
  hash <| if e.hasSorry then e.replace (if ·.isAppOf ``sorryAx then mkConst ``sorryAx else none) else e

private def declarations (trees : List InfoTree) : IO (Array ConstantInfo) := do
  let found ← IO.mkRef #[]
  for tree in trees do
    visitInfo tree fun ctx info => do
      if let .ofTermInfo { isBinder := true, expr := .const name _, .. } := info then
        if let some declared := ctx.env.setExporting false |>.find? name then
          found.modify fun all => if all.any (·.name == name) then all else all.push declared
      return !info matches .ofTacticInfo _
  found.get

private partial def conclusion (type : Syntax) : Syntax :=
  if type.isOfKind ``Parser.Term.forall then conclusion type[4] else type

/-- The parts of the statement, if the hole at `range` is the whole of its proof. -/
private def signature? (stx : Syntax) (range : Syntax.Range) : Option Json := do
  let isSignature (part : Syntax) :=
    part.isOfKind ``Parser.Command.declSig || part.isOfKind ``Parser.Command.optDeclSig
  let signature ← stx.find? isSignature
  let typeSpec ← signature[1].find? (·.isOfKind ``Parser.Term.typeSpec)
  let type ← typeSpec[1].getRange?
  let body ← stx.find? fun part =>
    part.isOfKind ``Parser.Command.declValSimple && part.getPos?.any (· ≥ type.stop)
  let proof := if body[1].isOfKind ``Parser.Term.byTactic then body[1][1] else body[1]
  guard (proof.getRange? == range)
  let colon ← typeSpec.getPos?
  let name? := (stx.find? (·.isOfKind ``Parser.Command.declId)).bind (·[0].getRange?)
  return .mkObj [("name", name?.elim .null rangeJson), ("type", rangeJson type),
    ("binders", rangeJson (signature[0].getRange?.getD ⟨colon, colon⟩)),
    ("conclusion", rangeJson (← (conclusion typeSpec[1]).getRange?))]

private def describe (stx : Syntax) (site : Site) : IO Json := do
  let isProp ← site.states.allM fun state => state.ctx.runMetaM {} <|
    state.goal.withContext do Meta.isProp (← state.goal.getType)
  let name? := site.states[0]?.bind (·.ctx.parentDecl?) |>.map (privateToUserName ·)
  return .mkObj <| (← site.fields) ++ [("token", toJson site.token), ("isProp", toJson isProp),
    ("states", toJson site.states.size), ("name", toJson (name?.map toString)),
    ("signature", (signature? stx site.range).getD .null)]

/-- Waits for the command's proofs. -/
def Started.finish (command : Started) (input : Parser.InputContext) : HandlerM Finished := do
  let state := command.after.state
  let errors := command.syntaxErrors ++ (← errorsOf (messagesOf state) input.fileMap)
  let trees := treesOf state
  checkCancelled
  let sites := findSites command.stx
  let holes ← if sites.isEmpty then pure sites else addStates sites trees
  let declared ← declarations trees
  let digests (part : ConstantInfo → Option Expr) :=
    toJson (declared.filterMap fun info => (part info).map (mixHash info.name.hash <| digest ·))
  let start := command.stx.getPos?.getD command.before.parser.pos
  let summary := Json.mkObj [
    ("span", rangeJson ⟨start, command.stx.getTailPos?.getD start⟩),
    ("errors", .arr (errors.map (·.toJson))), ("holes", .arr (← holes.mapM (describe command.stx ·))),
    ("statements", digests (·.type)),
    ("definitions", digests fun | .defnInfo info => info.value | _ => none)]
  let state := { state with messages := {}, snapshotTasks := #[], infoState := {} }
  return { command with after.state := state, errors, holes, summary }

/-- The latest documents first. -/
builtin_initialize documents : IO.Ref (List Document) ← IO.mkRef []

def Document.remember (document : Document) : IO Unit :=
  documents.modify fun all =>
    let (same, others) := all.partition (·.input.inputString == document.input.inputString)
    let longest := (same.find? (·.commands.size > document.commands.size)).getD document
    longest :: others.take 7

/-- The commands of `old` that are also the first commands of `input`. -/
private def Document.shared (old : Document) (input : Parser.InputContext) : IO (Array Finished) := do
  if old.input.fileName != input.fileName then return #[]
  if old.input.inputString == input.inputString then return old.commands
  let differ := old.input.inputString.firstDiffPos input.inputString
  let mut shared := #[]
  for command in old.commands, index in 0...* do
    if command.after.parser.pos > differ || Parser.isTerminalCommand command.stx then break
    -- The parser looks ahead, so a change just after a command may extend it.
    unless old.commands[index + 2]?.any (·.after.parser.pos < differ) do
      let (_, parser, errors) ← command.before.parse input
      unless parser.pos == command.after.parser.pos && errors.isEmpty &&
        command.syntaxErrors.isEmpty do break
    shared := shared.push command
  return shared

/-- The commands of `text` that Lean has been through before. -/
def Document.open (text fileName : String) : IO Document := do
  let input := Parser.mkInputContext text fileName (normalizeLineEndings := false)
  let (same, others) := (← documents.get).partition (·.input.inputString == text)
  let commands ← (same ++ others).foldlM (init := #[]) fun best old => do
    -- To do better it must share the next command, which is quicker to compare than all above it.
    let some next := old.commands[best.size]? | return best
    let (start, stop) := (next.before.parser.pos, next.after.parser.pos)
    unless String.Pos.Raw.substrEq old.input.inputString start text start (stop.byteIdx - start.byteIdx) do
      return best
    let shared ← old.shared input
    return if shared.size > best.size then shared else best
  return { input, commands }

def Document.cursor (document : Document) : HandlerM Cursor := do
  if let some last := document.commands.back? then return last.after
  let (_, parser, _) ← Parser.parseHeader document.input
  return { parser, state := (← read).header }

/-- Goes on through every command that `wanted` accepts, given where it starts and ends. Up to eight
proofs run at once, and what is finished outlasts a cancellation. -/
def Document.advance (document : Document) (wanted : Syntax.Range → Bool) : HandlerM Document := do
  let mut document := document
  let mut cursor ← document.cursor
  let mut running : List Started := []
  let mut more := !document.commands.back?.any (Parser.isTerminalCommand ·.stx)
  while more || !running.isEmpty do
    if more && running.length < 8 then
      let (stx, parser, syntaxErrors) ← cursor.parse document.input
      more := wanted ⟨cursor.parser.pos, parser.pos⟩
      if more then
        let after := { parser, state := ← elabCommand document.input stx cursor.state }
        running := running ++ [{ stx, before := cursor, after, syntaxErrors }]
        cursor := { after with state.infoState := {}, state.snapshotTasks := #[] }
        more := !Parser.isTerminalCommand stx
    else if let first :: rest := running then
      running := rest
      document := { document with commands := document.commands.push (← first.finish document.input) }
      document.remember
  return document

end Sidecar

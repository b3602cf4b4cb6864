module
public meta import Wilf.Audit.Source.Screen
public meta import Wilf.Audit.Source.Imports
public meta import Lean.Elab.Import

/-! Elaborates one Lean text on its own, and finds the statements in it. -/

public meta section
namespace Wilf.Audit
open Lean Elab

structure Text where
  text : String
  /-- The statement to audit; by default the last. -/
  name : Option String := none
  /-- Whether the allow-list is waived: the text is the user's own. -/
  trusted : Bool
  /-- Whether to skip proofs, and to overlook errors in other declarations, as in a file being edited. -/
  draft : Bool
  deriving FromJson

structure Declared where
  name : Name
  /-- Whether it was declared as a theorem, lemma, example or axiom. -/
  isClaim : Bool
  /-- The first and last line of its command, counted from zero. -/
  lines : Nat × Nat
  /-- Its first error. -/
  error? : Option String
  /-- Implicit variables that no binder declares. -/
  autoBound : Array Name
  deriving Inhabited

structure Elaborated where
  imports : Array Import
  /-- The environment of its imports. -/
  base : Environment
  env : Environment
  declared : Array Declared

def Declared.shown (declared : Declared) : String := (privateToUserName declared.name).toString

/-- An `example` leaves no constant behind, so it becomes a definition. -/
private def nameExamples (command : Syntax) (line : Nat) : Syntax :=
  Id.run <| command.replaceM fun stx => do
    unless stx.isOfKind ``Parser.Command.example do return none
    let id := mkNode ``Parser.Command.declId #[mkIdentFrom stx[0] (.mkSimple s!"example_{line}"), mkNullNode]
    return (mkNode ``Parser.Command.definition #[.atom stx[0].getHeadInfo "def", id, stx[1], stx[2], mkNullNode]).raw

private partial def collect (stx : Syntax) (kind : SyntaxNodeKind) : Array Syntax :=
  (if stx.isOfKind kind then #[stx] else #[]) ++ stx.getArgs.flatMap (collect · kind)

private def leadingImplicits : Expr → Array Name
  | .forallE name _ body .implicit => #[name] ++ leadingImplicits body
  | _ => #[]

private def firstError? (log : MessageLog) : IO (Option String) :=
  (log.toList.find? (·.severity == .error)).mapM fun message => do
    return s!"line {message.pos.line}: {(← message.data.toString).trimAscii}"

/-- Where the reading of a text stands after a command. -/
structure Checkpoint where
  command : Syntax
  /-- Whether the command has passed the allow-list. -/
  screened : Bool
  parser : Parser.ModuleParserState
  state : Command.State
  /-- By this command alone, as is `bound`. -/
  declared : Array Declared
  bound : Array Name

/-- The latest texts first. A checkpoint depends on nothing but the text up to its end. -/
initialize remembered : IO.Ref (List (Text × Array Checkpoint)) ← IO.mkRef []

/-- The first checkpoints of `source`, as far as an earlier text had the same. -/
private def Text.known (source : Text) : IO (Array Checkpoint) := do
  let mut best := #[]
  for (old, points) in ← remembered.get do
    unless old.draft == source.draft && points.size > best.size do continue
    let differ := old.text.firstDiffPos source.text
    let mut count := points.size
    if old.text != source.text then
      while count > 0 && points[count - 1]?.any (·.parser.pos ≥ differ) do count := count - 1
      -- The parser looks ahead, so a change just after a command may extend it.
      count := count - 2
    if count > best.size then best := points.take count
  return best

/-- Throws an `IO.userError` with Lean's message if the text does not compile. -/
def Text.elaborate (source : Text) (header : Command.State) (timed : (IO.CancelToken → IO Elaborated) → IO Elaborated) :
    IO Elaborated := do
  let input := Parser.mkInputContext source.text "<audit>"
  let (head, parser, log) ← Parser.parseHeader input
  if let some error ← firstError? log then throw (.userError error)
  let imports := HeaderSyntax.imports head
  let env ← if header.env.header.isModule && HeaderSyntax.isModule head
      && header.env.header.imports.map (·.module) == imports.map (·.module) then pure header.env
    else environmentFor header.env imports
  let options := Elab.async.set header.scopes.head!.opts false |>.setBool `linter.all false
    |>.setBool `debug.proofAsSorry source.draft
  timed fun cancel => do
    let state ← IO.mkRef { Command.mkState (env.setMainModule `Audited) {} options with infoState.enabled := false }
    let known ← source.known
    let mut parser := parser
    let mut points : Array Checkpoint := #[]
    let mut bound : NameSet := {}
    repeat
      let known? := known[points.size]?
      if let some point := known?.filter (source.trusted || ·.screened) then
        state.set point.state
        (points, parser, bound) := (points.push point, point.parser, bound.insertMany point.bound)
        continue
      let before ← state.get
      let scope := before.scopes.head!
      let (command, next, log) := match known? with
        | some point => (point.command, point.parser, MessageLog.empty)
        | none => Parser.parseCommand input
          { env := before.env, options := scope.opts, currNamespace := scope.currNamespace, openDecls := scope.openDecls } parser {}
      parser := next
      let lineOf (position : Option String.Pos.Raw) := (input.fileMap.toPosition (position.getD 0)).line
      let context : Command.Context := {
        fileName := input.fileName, fileMap := input.fileMap, cmdPos := command.getPos?.getD 0
        snap? := none, cancelTk? := cancel }
      let run : Command.CommandElabM Unit := withLogging do
        unless source.trusted do
          if let some (stx, why) ← Command.liftCoreM (screen command) then throwErrorAt stx why
        if let some point := known? then set point.state
        else unless Parser.isTerminalCommand command do
          Command.elabCommand (nameExamples command (lineOf command.getPos?))
      state.modify ({ · with messages := log })
      let outcome ← if log.hasErrors && !source.draft then pure (.ok ())
        else (·.2) <$> IO.FS.withIsolatedStreams (m := BaseIO) (run context state).toBaseIO
      if (← cancel.isSet) || !outcome.isOk then throw (.userError "Lean did not finish with it within the time limit")
      let after ← state.get
      let error? ← firstError? after.messages
      if let (some error, false) := (error?, source.draft) then throw (.userError error)
      if Parser.isTerminalCommand command then break
      let binders := (collect command ``Parser.Term.implicitBinder).flatMap (·[1].getArgs.map (·.getId))
      bound := bound.insertMany binders
      let mut declared := #[]
      let isClaim := (command.find? fun stx =>
        [``Parser.Command.theorem, ``Parser.Command.example, ``Parser.Command.axiom, `lemma].any stx.isOfKind).isSome
      for id in collect (nameExamples command (lineOf command.getPos?)) ``Parser.Command.declId do
        let written := id[0].getId
        let full := if written.getRoot == `_root_ then written.replacePrefix `_root_ .anonymous else scope.currNamespace ++ written
        let env := after.env.setExporting false
        let name := if env.contains (mkPrivateName env full) then mkPrivateName env full else full
        let implicits := (env.find? name).elim #[] (leadingImplicits ·.type)
        declared := declared.push {
          name, isClaim, error?, lines := (lineOf command.getPos? - 1, lineOf command.getTailPos? - 1)
          autoBound := implicits.filter fun x => !x.hasMacroScopes && !bound.contains x }
      points := points.push { command, screened := !source.trusted, parser, state := after, declared, bound := binders }
    remembered.modify fun all => (source, points) :: (all.filter (·.1.text != source.text)).take 15
    return { imports, base := env, env := (← state.get).env.setExporting false, declared := points.flatMap (·.declared) }

/-- The declaration called `name`, or else the last claim, or else the last declaration. -/
def Elaborated.select (text : Elaborated) (name : Option String) : IO Declared := do
  let found : Option Declared := match name with
    | some name => text.declared.findRev? (·.shown == name)
    | none => text.declared.findRev? (·.isClaim) <|> text.declared.back?
  let some found := found
    | throw (.userError (name.elim "it holds no statement" (s!"it has no declaration `{·}`")))
  if let some error := found.error? then
    if (text.env.find? found.name).all (·.type.hasSorry) then throw (.userError error)
  return found

end Wilf.Audit

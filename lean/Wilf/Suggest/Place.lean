module

public meta import Wilf.Check.Holes
public meta import Lean.Parser.Extension

/-!
# Where a suggestion goes

A proof of several lines must be indented, and sometimes bracketed, to suit the text around the
tactic that it replaces. A tactic is not told that text's syntax, so its command is parsed again.
-/

public meta section

namespace Wilf.Suggest

open Lean

/-- The command that starts at `start`, if there is one. -/
private def commandAt? (source : String) (start : String.Pos.Raw) : CoreM (Option Syntax) := do
  let env ← getEnv
  let parser := Parser.andthenFn Parser.whitespace (Parser.categoryParser `command 0).fn
  let state := parser.run (Parser.mkInputContext source (← getFileName))
    { env, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
    (Parser.getTokenTable env) ((Parser.mkParserState source).setPos start)
  return if state.allErrors.isEmpty then some state.stxStack.back else none

structure Place where
  site : Check.Site
  /-- Of the command around the tactic; `none` if that has a syntax error. -/
  command? : Option Syntax.Range

def Place.find (tactic : Syntax.Range) : CoreM Place := do
  let file ← getFileMap
  for line in (List.range (file.toPosition tactic.start).line).reverse do
    let some command ← commandAt? file.source (file.lineStart (line + 1)) | continue
    if let some site := (Check.findSites command).find? (·.range == tactic) then
      return { site, command? := command.getRange? }
  return { site := { range := tactic, token := "", slot := "operand", anchor := tactic.start }
           command? := none }

/-- Whether the command still parses to its end with `text` from `start` to the tactic's end. -/
def Place.admits (place : Place) (start : String.Pos.Raw) (text : String) : CoreM Bool := do
  let some command := place.command? | return false
  let source := (← getFileMap).source
  let edited := String.Pos.Raw.extract source 0 start ++ text ++
    String.Pos.Raw.extract source place.site.range.stop command.stop
  return (← commandAt? edited command.start).bind (·.getTailPos?) == some edited.rawEndPos

end Wilf.Suggest

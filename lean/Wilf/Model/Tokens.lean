module

public meta import Lean.Parser

/-! A model's code as Lean's tokens. Unlike a syntax tree, they survive mistakes and a cut-off end. -/

public meta section

namespace Wilf.Model
open Lean Parser

structure Token where
  text : String
  start : String.Pos.Raw
  stop : String.Pos.Raw
  column : Nat
  /-- No other token is before it on its line. -/
  first : Bool
  deriving Inhabited

def slice (code : String) (start stop : String.Pos.Raw) : String :=
  String.Pos.Raw.extract code start stop

/-- Runs a parser from a position, with the notation of `env`. Nothing is elaborated. -/
def parseAt (env : Environment) (parser : ParserFn) (code : String) (pos : String.Pos.Raw) :
    ParserState :=
  parser.run (mkInputContext code "<reply>") { env, options := {} } (getTokenTable env)
    ((mkParserState code).setPos pos)

/-- Comments are skipped, a docstring is one token, and so is a character that starts none. -/
def tokens (env : Environment) (code : String) : Array Token := Id.run do
  let input := mkInputContext code "<reply>"
  let run (parser : ParserFn) (pos : String.Pos.Raw) :=
    parser.run input { env, options := {} } (getTokenTable env) ((mkParserState code).setPos pos)
  let mut result := #[]
  let mut start := (run whitespace 0).pos
  let advance (column : Nat) (text : String) :=
    text.foldl (fun column c => if c == '\n' then 0 else column + 1) column
  let mut (last, column) : String.Pos.Raw × Nat := (0, 0)
  while !input.atEnd start do
    let state := run (tokenFn []) start
    let read := if state.hasError then none else state.stxStack.back.getTailPos?
    let mut stop := read.getD (start.next code)
    if slice code start stop ∈ ["/--", "/-!"] then
      stop := (run (finishCommentBlock (pushMissingOnError := false) 1) stop).pos
    let (gap, text) := (slice code last start, slice code start stop)
    column := advance column gap
    result := result.push { text, start, stop, column, first := result.isEmpty || gap.contains '\n' }
    (last, column) := (stop, advance column text)
    start := (run whitespace stop).pos
  return result

/-- Splits at each command keyword that starts a line and is not indented. -/
def commands (env : Environment) (all : Array Token) : Array (Array Token) := Id.run do
  let some category := getParserCategory? env `command | return #[all]
  let startsCommand (token : Token) := token.text == "lemma" || token.text.startsWith "/-" ||
    category.tables.leadingTable.contains (.mkSimple token.text)
  let mut result : Array (Array Token) := #[]
  for token in all do
    if result.isEmpty || token.first && token.column ≤ all[0]!.column && startsCommand token then
      result := result.push #[token]
    else
      result := result.modify (result.size - 1) (·.push token)
  return result

end Wilf.Model

module

public meta import Wilf.Model.Tokens
public meta import Lean.ResolveName
public meta import Lean.CoreM

/-!
Takes a tactic block out of the code in a model's reply. The code is only parsed, never run: the
statement that it restates is dropped, and so is every command but theorems and `open`.
-/

public meta section

namespace Wilf.Model
open Lean Parser

structure Theorem where
  name : Name
  /-- Its binders and type. -/
  signature : Syntax
  /-- The tokens after the keyword. -/
  whole : Array Token
  /-- The tokens after the signature. -/
  value : Array Token

/-- `none` for another kind of command; an error for a theorem whose statement does not parse. -/
def readTheorem (env : Environment) (code : String) (command : Array Token) :
    Option (Except String Theorem) := do
  let modifiers := parseAt env (Command.declModifiers false).fn code command[0]!.start
  let index ← command.findIdx? (·.start ≥ modifiers.pos)
  guard (command[index]!.text ∈ ["theorem", "lemma", "example"])
  let whole := command.extract (index + 1)
  let head := Parser.optional Command.declId >> Command.optDeclSig
  let code := slice code 0 command.back!.stop
  let state := parseAt env head.fn code (← whole[0]?).start
  if state.hasError then
    return .error (state.toErrorMsg (mkInputContext code "<reply>"))
  return .ok {
    name := (state.stxStack.get! 0)[0][0].getId, signature := state.stxStack.back
    whole, value := whole.filter (·.start ≥ state.pos) }

/-- The text of some tokens, its later lines moved from column `source` to column `target`. -/
def layout (code : String) (part : Array Token) (source target : Nat) : String := Id.run do
  let some head := part[0]? | return ""
  let move (line : String) :=
    let spaces := min source (line.toList.takeWhile (· == ' ')).length
    if line.all (· == ' ') then "" else "".pushn ' ' target ++ (line.drop spaces).toString
  match (slice code head.start part.back!.stop).splitOn "\n" with
  | line :: rest => return "\n".intercalate (line :: rest.map move)
  | [] => return ""

/-- The least column at which one of the later lines starts. -/
def margin (part : Array Token) : Option Nat :=
  (((part.extract 1).filter (·.first)).map (·.column)).toList.min?

/-- Tactics, from column 0. -/
def tactics (code : String) (part : Array Token) : String :=
  let column := (part[0]?.map (·.column)).getD 0
  layout code part (if column ≤ (margin part).getD column then column else 0) 0

/-- `keyword` and then `part`, with its later lines indented. -/
def hanging (keyword code : String) (part : Array Token) : String :=
  s!"{keyword} {layout code part ((margin part).getD 0) 2}"

def Theorem.proof (code : String) (proved : Theorem) : String :=
  match proved.value.toList.map (·.text) with
  | [] => ""
  | ":=" :: "by" :: _ => tactics code (proved.value.extract 2)
  | ":=" :: _ => hanging "exact" code (proved.value.extract 1)
  | _ => hanging "exact fun" code proved.value

/-- The namespaces that the `open` commands name, that exist and that are not open already. -/
def newlyOpened (all : Array (Array Token)) : CoreM (Array Name) := do
  let env ← getEnv
  let isOpen := (← getOpenDecls).filterMap fun | .simple name [] => some name | _ => none
  let named := (all.filter (·[0]!.text == "open")).flatMap (·.map (·.text.toName))
  return (named.filter fun name => env.isNamespace name && name ∉ isOpen).toList.eraseDups.toArray

/--
The proof of the theorem called `name`, or else of the last one, with the theorems before it as
`have`s. Code without a theorem is taken for tactics.
-/
def readProof (code : String) (name : String) : CoreM (Except String String) := withoutModifyingEnv do
  let opened ← newlyOpened (commands (← getEnv) (tokens (← getEnv) code))
  opened.forM activateScoped
  let env ← getEnv
  let all := tokens env code
  let theorems ← match (commands env all).filterMap (readTheorem env code) |>.mapM id with
    | .ok theorems => pure theorems
    | .error message => return .error message
  let upto := (theorems.toList.reverse.dropWhile (!(Name.mkSimple name).isSuffixOf ·.name)).reverse
  let main :: helpers := (if upto.isEmpty then theorems.toList else upto).reverse
    | return .ok (tactics code (if all[0]?.any (·.text == "by") then all.extract 1 else all))
  let mut lines := #[]
  unless opened.isEmpty do
    lines := lines.push s!"open {" ".intercalate (opened.toList.map toString)} in"
  for helper in helpers.reverse do
    -- A model often repeats the lemmas of the file that it was shown.
    if helper.name != main.name && !helper.name.isAnonymous then
      unless (← resolveGlobalName helper.name).any (·.2.isEmpty) do
        lines := lines.push (hanging "have" code helper.whole)
  return .ok ("\n".intercalate (lines.push (main.proof code)).toList)

/-- The last theorem of the code, which is there for its statement. -/
def lastTheorem (code : String) : CoreM (Except String Theorem) := do
  let env ← getEnv
  let theorems := (commands env (tokens env code)).filterMap (readTheorem env code)
  return theorems.back?.getD (.error "the code has no theorem")

end Wilf.Model

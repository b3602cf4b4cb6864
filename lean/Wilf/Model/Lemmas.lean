module

public meta import Wilf.Model.Statement
public meta import Lean.DocString
public meta import Lean.LibrarySuggestions.Basic
public meta import Lean.Meta.CompletionName
public meta import Lean.PrettyPrinter

/-!
The theorems of the user's environment, for retrieval. Printing all of Mathlib takes too long, so a
type is indexed by its constants, and only what a search finds is printed.
-/

public meta section

namespace Wilf.Model
open Lean Meta

/-- The constants of an imported module or, one past the last index, of the file so far. -/
def constantsOf (env : Environment) (index : Nat) : CoreM (Array ConstantInfo) := do
  if let some data := env.header.moduleData[index]? then
    return data.constants
  return (← env.getLocalConstantInfos (skipTheoremSubDecls := true)).map (·.toConstantInfo)

/-- Each module with a hash of what it states: the key under which its index is cached. -/
def modules : CoreM (Array (Name × String)) := do
  let env ← getEnv
  (env.header.moduleNames.push `_file).mapIdxM fun index name => do
    let mix (seen : UInt64) (info : ConstantInfo) :=
      mixHash seen (mixHash info.name.hash info.type.hash)
    return (name, toString ((← constantsOf env index).foldl mix name.hash))

structure Lemma where
  name : Name
  conclusion : Array Name
  context : Array Name
  doc : String
  deriving ToJson

def lemmas (index : Nat) : CoreM (Array Lemma) := do
  Core.checkInterrupted
  let env ← getEnv
  if (env.header.modules[index]?).any (LibrarySuggestions.isDeniedModule env ·.module) then
    return #[]
  (← constantsOf env index).filterMapM fun info => do
    let name := info.name
    unless wasOriginallyTheorem env name && allowCompletion env name do return none
    if isPrivateName name || LibrarySuggestions.isDeniedPremise env name then return none
    let conclusion := symbols env info.type.getForallBody
    return some {
      name, conclusion, context := (symbols env info.type).filter (· ∉ conclusion)
      doc := (← findDocString? env name).getD "" }

/-- The statements of those names that exist here. -/
def signatures (names : Array Name) : MetaM (Array String) :=
  names.filterMapM fun name => do
    unless (← getEnv).contains name do return none
    return (← PrettyPrinter.ppSignature name).fmt.pretty (width := 1000)

end Wilf.Model

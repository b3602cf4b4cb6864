module

public meta import Wilf.Check.Attempt
public meta import Wilf.Model.Lemmas
public meta import Wilf.Model.Reply
public meta import Wilf.Model.Steps

/-!
# What the model prover asks of Lean

* `Statement` prints a goal as a theorem, for a prompt.
* `Lemmas` lists the environment, for retrieval.
* `Reply` takes a proof or a statement out of a model's code, which `Tokens` has split.
* `Steps` finds what to give up in a script that fails.

None of this checks a proof, and none of it is trusted.
-/

public meta section

namespace Wilf.Model
open Lean Elab

/-- The binders and type of the last theorem in `code`, if it is safe to elaborate them. -/
def readSignature (code : String) : CoreM (Except String String) := do
  match ← lastTheorem code with
  | .error message => return .error message
  | .ok found =>
    if let some (_, reason) ← Check.forbidden? found.signature (· == ``Parser.Command.optDeclSig) then
      return .error reason
    let some range := found.signature.getRange? | return .error "the theorem has no statement"
    let part := found.whole.filter (range.contains ·.start)
    if part.any (·.text ∈ ["sorry", "admit", "sorryAx"]) then
      return .error "the statement holds a `sorry`"
    return .ok (layout code part ((margin part).getD 0) 4)

/-- Whether the script parses and passes the allow-list, so that another machine may run it. -/
def mayRun (script : String) : CoreM Bool := do
  let .ok stx ← Check.parseWhole Parser.Tactic.tacticSeq.fn script | return false
  return (← Check.vet stx).isNone

def answer (method : String) (params : Json) (goal : MVarId) : TermElabM Json := do
  let field (α) [FromJson α] (key : String) : IO α := IO.ofExcept (params.getObjValAs? α key)
  let result : Except String String → Json
    | .ok text => .mkObj [("ok", text)]
    | .error message => .mkObj [("error", message)]
  match method with
  | "wilf/model/statement" => toJson <$> statement goal
  | "wilf/model/proof" => result <$> readProof (← field String "code") (← field String "name")
  | "wilf/model/signature" => result <$> readSignature (← field String "code")
  | "wilf/model/mayRun" => toJson <$> mayRun (← field String "code")
  | "wilf/model/failingSteps" =>
    let range? := failingSteps (← getEnv) (← field String "code") ⟨← field Nat "pos"⟩
    return toJson (range?.map fun range => (range.start.byteIdx, range.stop.byteIdx))
  | "wilf/model/modules" => toJson <$> modules
  | "wilf/model/lemmas" => toJson <$> (← field (Array Nat) "modules").mapM (lemmas ·)
  | "wilf/model/signatures" => toJson <$> signatures ((← field (Array String) "names").map (·.toName))
  | _ => throwError "unknown request {method}"

end Wilf.Model

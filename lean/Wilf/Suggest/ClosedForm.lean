module

public meta import Lean.Elab.Command
public meta import Wilf.Suggest.Tactic

/-! # `#closed_form` -/

public meta section

namespace Wilf.Suggest

open Lean Elab Command

/-- What `wilf.pipe.closed_form` answers. -/
structure Found where
  title : String
  rows : Array (String × String)
  /-- A whole theorem, with its proof. -/
  text : String
  deriving FromJson

def askForSum (binders : Array Syntax) (sum : Term) : CommandElabM Found :=
  runTermElabM fun _ => withOptions (autoImplicit.set · true) <| Term.withAutoBoundImplicit <|
    Term.withoutErrToSorry <| Term.elabBinders binders fun _ => do
      let value ← Term.elabTermAndSynthesize sum none
      let goal ← Meta.mkFreshExprSyntheticOpaqueMVar (← Meta.mkEq value value)
      let some range := sum.raw.getRange? | throwError "The sum must be written out in a file."
      let store ← Check.Store.new
      let fields := [("goal", toJson (← Check.save store goal.mvarId!)),
        ("file", toJson (← getFileName)), ("text", toJson (← getFileMap).source),
        ("span", Check.rangeJson range)]
      ofExcept <| fromJson? (← Pipe.ask (m := CoreM) "closed_form" fields (serveCall store))

/-- Throws unless the theorem compiles here just as it is written. Nothing is declared. -/
def checkTheorem (text : String) : CommandElabM Unit := do
  let .ok stx ← liftCoreM <| Check.parseWhole (Parser.categoryParser `command 0).fn text
    | throwError "Wilf cannot write its answer here:{indentD text}"
  let before ← get
  let errors ← try
    modify ({ · with messages := {} })
    withReader ({ · with snap? := none }) <| withScope (fun s => { s with opts := Elab.async.set s.opts false }) <|
      elabCommand (stx.rewriteBottomUp (·.setInfo .none))
    pure ((← get).messages.toList.filter (·.severity == .error))
  finally
    set before
  if let error :: _ := errors then
    throwError "Wilf's answer does not compile here:{indentD text}\n{error.data}"

syntax sumBinders := atomic((ppSpace bracketedBinder)+ " : ")

/--
`#closed_form` finds the closed form of a sum, or else its recurrence, and offers that as a theorem
with its proof.
```
#closed_form Wilf.sum (fun k => k * Wilf.choose n k) (n + 1)
#closed_form (x : Rat) (n : Nat) : Wilf.sum (fun k => Wilf.choose n k * x ^ k) (n + 1)
```
Variables need binders only where Lean cannot infer their types. It runs the program `wilf`.
-/
elab keyword:"#closed_form " binders:(sumBinders)? sum:term : command => do
  -- Wilf's own workers read the file too, and have no use for the answer.
  if (← IO.getEnv "WILF_IN_WORKER").isSome then return
  let found ← askForSum (binders.elim #[] (·.raw[0].getArgs)) sum
  checkTheorem found.text
  let command ← getRef
  liftCoreM do
    let column := ((← getFileMap).toPosition (command.getPos?.getD 0)).column
    let panel : Panel := { title := found.title, rows := found.rows, obligations := #[] }
    Meta.Tactic.TryThis.addSuggestion keyword (origSpan? := command) (footer := m!"\n{← panel.toMessage}")
      { suggestion := found.text.replace "\n" ("\n".pushn ' ' column), messageData? := indentD found.text
        toCodeActionTitle? := some fun _ => s!"Try this: {found.title}" }

end Wilf.Suggest

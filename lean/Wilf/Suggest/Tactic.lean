module

public meta import Lean.Meta.Tactic.TryThis
public meta import Wilf.Check.Serve
public meta import Wilf.Suggest.Panel
public meta import Wilf.Suggest.Pipe
public meta import Wilf.Suggest.Place

/-!
# `wz_prove` and `wilf?`

The engine searches; the tactic tries each candidate for it on the present goal. The winner, which
has passed the allow-list, the kernel and the check of its axioms, closes the goal and is offered
as "Try this".
-/

public meta section

namespace Wilf.Suggest

open Lean Elab Tactic

/-- What `wilf.pipe.prove` answers. There is no script when the goal is false. -/
structure Answer where
  title : String
  rows : Array (String × String)
  script : Option String
  /-- Ways to write the script into the file, the best first: the starting byte, and the text. -/
  edits : Array (Nat × String)
  deriving FromJson

structure Call where
  method : String
  params : Json
  /-- In milliseconds. -/
  limit : Nat
  deriving FromJson

def serveCall (store : Check.Store) (call : Json) : CoreM Json := do
  let call : Call ← ofExcept (fromJson? call)
  let cancel ← IO.CancelToken.new
  try
    match ← Pipe.onThread (Check.serve store call.method call.params cancel).toBaseIO call.limit with
    | some (.ok result) => return .mkObj [("result", result)]
    | some (.error error) => return .mkObj [("error", toString error)]
    | none => return .mkObj []
  finally
    cancel.set

/-- The name of a `case` or `have` step. -/
def stepName? (stx : Syntax) : Option String := do
  let name ←
    if stx.isOfKind ``Parser.Tactic.case then stx[1].find? (·.isIdent)
    else if stx.isOfKind ``Parser.Term.letIdDecl then stx[0].find? (·.isIdent)
    else none
  guard !name.getId.isAnonymous
  return name.getId.toString

/-- The innermost named steps of a script, each with the names of those around it. -/
partial def obligations (stx : Syntax) : Array Obligation :=
  let inner := stx.getArgs.flatMap obligations
  match stepName? stx with
  | none => inner
  | some name =>
    if inner.isEmpty then #[{ name, closed := (Check.findSites stx).isEmpty }]
    else inner.map fun step => { step with name := s!"{name}.{step.name}" }

def askEngine (methods : String) (place : Place) : TacticM Answer := do
  let store ← Check.Store.new
  let goal ← getMainGoal
  let crowded := (← getUnsolvedGoals).length > 1 && place.site.slot == "step"
  let fields := [
    ("methods", toJson methods), ("goal", toJson (← Check.save store goal)),
    ("pretty", toJson (toString (← Meta.ppGoal goal))),
    ("file", toJson (← getFileName)), ("text", toJson (← getFileMap).source),
    ("span", Check.rangeJson place.site.range), ("anchor", toJson place.site.anchor.byteIdx),
    ("slot", toJson (if crowded then "focus" else place.site.slot))]
  ofExcept <| fromJson? (← Pipe.ask (m := CoreM) "prove" fields (serveCall store))

def suggest (methods : String) : TacticM Unit := withMainContext do
  -- For Wilf's own workers these tactics are holes. Searching there would start Wilf again.
  if (← IO.getEnv "WILF_IN_WORKER").isSome then
    return ← admitGoal (← getMainGoal) (synthetic := false)
  let ref ← getRef
  let some range := ref.getRange? | throwError "This tactic must be written out in a file."
  let place ← Place.find range
  let answer ← askEngine methods place
  let panel : Panel := { title := answer.title, rows := answer.rows, obligations := #[] }
  let some script := answer.script | throwError "This goal is false.\n{← panel.toMessage}"
  let .ok tactics ← Check.parseWhole Parser.Tactic.tacticSeq.fn script
    | throwError "Internal error: the checked proof does not parse."
  -- The script's positions are not this file's.
  focus <| withEnableInfoTree false <| evalTactic (tactics.rewriteBottomUp (·.setInfo .none))
  let fitting ← answer.edits.findM? fun (start, text) => place.admits ⟨start⟩ text
  let some (start, text) := fitting <|> answer.edits.back? | return
  let panel := { panel with obligations := obligations tactics }
  let footer ← if panel.rows.isEmpty then pure .nil else pure m!"\n{← panel.toMessage}"
  Meta.Tactic.TryThis.addSuggestion ref (origSpan? := Syntax.ofRange ⟨⟨start⟩, range.stop⟩)
    (footer := footer)
    { suggestion := text, messageData? := if script.contains '\n' then indentD script else script
      toCodeActionTitle? := some fun _ => s!"Try this: {(script.splitOn "\n").head!}" }

/--
`wz_prove` proves an identity between sums, binomial coefficients, factorials and powers by the
Wilf–Zeilberger method, and offers the proof as "Try this". On a false identity it shows a
counterexample.
```
example (n : Nat) : Wilf.sum (fun k => Wilf.choose n k) (n + 1) = 2 ^ n := by
  wz_prove
```
It runs the program `wilf`. Apply the suggestion: the proof that it writes needs only Lean.
-/
elab (name := wzProve) "wz_prove" : tactic => suggest "wz"

syntax modelFlag := " +" noWs &"model"

/--
`wilf?` looks for a counterexample, then for a proof by `wz_prove` or by tactics such as `omega`,
`simp`, `grind`, induction and `exact?`, and offers what it finds as "Try this".

`wilf? +model` also asks the model that you have set up, each time that Lean elaborates it.
-/
elab (name := search) "wilf?" flag:(modelFlag)? : tactic =>
  suggest (if flag.isSome then "all" else "cheap")

end Wilf.Suggest

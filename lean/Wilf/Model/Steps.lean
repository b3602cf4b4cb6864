module

public meta import Wilf.Model.Tokens

/-! Which part of a failing script to give up, so that the rest can be kept. -/

public meta section

namespace Wilf.Model
open Lean Parser

/-- With no syntax tree: from what looks like the start of the step to the end of its block. -/
private def byLayout (all : Array Token) (pos : String.Pos.Raw) : Option Syntax.Range := do
  let before := (all.filter (·.start ≤ pos)).zipIdx
  let (step, index) ← before.findRev? fun (token, index) =>
    token.first || all[index - 1]!.text ∈ ["by", "=>", "·"]
  let (line, _) ← (before.extract 0 (index + 1)).findRev? (·.1.first)
  let least := if step.first then line.column else line.column + 1
  let rest := (all.extract (index + 1)).takeWhile fun token => !token.first || least ≤ token.column
  return ⟨step.start, (rest.back?.getD step).stop⟩

/--
What to replace by `sorry` in a script that fails at `pos`: the failing step with those after it in
its sequence, or all of a branch that leaves goals.
-/
partial def failingSteps (env : Environment) (script : String) (pos : String.Pos.Raw) :
    Option Syntax.Range :=
  let state := parseAt env (andthenFn whitespace Tactic.tacticSeq.fn) script 0
  if state.allErrors.isEmpty && state.pos.atEnd script then visit state.stxStack.back
  else byLayout (tokens env script) pos
where
  visit (stx : Syntax) : Option Syntax.Range := do
    let range ← stx.getRange?
    guard (range.contains pos)
    stx.getArgs.findSome? visit <|> do
      if stx.isOfKind ``Tactic.tacticSeq1Indented then
        let step ← stx[0].getSepArgs.find? (·.getRange?.any (pos < ·.stop))
        return ⟨← step.getPos?, range.stop⟩
      guard (stx.getKind ∈ [``Lean.cdot, ``Tactic.inductionAlt, ``Tactic.case, ``Term.byTactic])
      (← stx.find? (·.isOfKind ``Tactic.tacticSeq)).getRange?

end Wilf.Model

module
public meta import Wilf.Audit.Compare
public meta import Lean.Elab.Command

/-! The command `#audit_equivalence`. -/

public meta section
namespace Wilf.Audit
open Lean Meta Elab

private def elabStatement (stx : Term) : TermElabM Expr := do
  if stx.raw.isIdent then
    if let some name ← attempt? (realizeGlobalConstNoOverloadWithInfo stx) then
      let type := (← getConstInfo name).type
      if ← isProp type then return type
  let e ← Term.withoutErrToSorry (Term.elabTermAndSynthesize stx none)
  let e ← instantiateMVars (← Term.levelMVarToParam (← if ← isProof e then inferType e else pure e))
  unless ← isProp e do throwErrorAt stx "`{e}` is neither a theorem nor a proposition"
  if e.hasMVar || e.hasSorry then throwErrorAt stx "the statement `{e}` is incomplete"
  return e

/--
`#audit_equivalence reference candidate` tells whether two theorems, or two propositions, say the
same. It accepts restatements only, so two unrelated truths do not pass, and it never looks at
their proofs.
```
theorem old (n : Nat) (h : 4 < n) : 2 ∣ n * (n + 1) := sorry
theorem new (m : Nat) : m ≥ 5 → (m + 1) * m % 2 = 0 := sorry
#audit_equivalence old new
```
A verdict other than `equivalent` is a warning.
-/
elab keyword:"#audit_equivalence " reference:term:max candidate:term:max : command =>
  Command.liftTermElabM do
    let (reference, candidate) := (← elabStatement reference, ← elabStatement candidate)
    discard getIndex
    let report ← compare reference candidate 5000
    let text := "\n".intercalate (s!"{report.verdict}: {report.reason}" :: report.steps.toList.map ("• " ++ ·))
    if report.verdict == "equivalent" then logInfoAt keyword text else logWarningAt keyword text

end Wilf.Audit

module
public meta import Lean.LabelAttribute
public meta import Wilf.Replay.Counterexample
public meta import Wilf.Replay.Formula
public meta import Wilf.Replay.Steps
public import Wilf.Replay.Counterexample
public import Wilf.Replay.Formula
public import Wilf.Replay.Steps

/-!
# The tactics of an inserted proof

They check a Wilf–Zeilberger argument and search for nothing, so a proof replays with this library
alone. In the order of a proof:

1. `wz_setup` (`Replay.Setup`) restates the goal over the integers and one field.
2. `wz_induction`, `wz_telescope`, `wz_summand`, `wz_split`, `wz_parity` and `wz_cases`
   (`Replay.Steps`) remove the sums.
3. `wz_terms` (`Replay.Terms`) closes the equalities of terms that are left.

`wz_counterexample` proves a negation. Users keep these proofs, so the syntax and the goals of each
tactic are a stored format.
-/

public meta section

/-- Marks a lemma as a rule for a sequence: an initial value such as `u 0 = 1`, a recurrence such as
`u (n + 2) = u n + u (n + 1)` or `(n + 2) * u (n + 1) = (4 * n + 2) * u n`, or a closed form. -/
register_label_attr wz_recurrence

namespace Wilf.Replay
open Lean Meta Elab Tactic

syntax lemmaList := " [" ident,* "]"

private def lemmas : Option (TSyntax ``lemmaList) → TacticM (Array Name)
  | some list => withMainContext <| list.raw[1].getSepArgs.mapM fun name => do
    let some h := (← getLCtx).findFromUserName? name.getId | realizeGlobalConstNoOverloadWithInfo name
    Term.addTermInfo' name h.toExpr
    return name.getId
  | none => pure #[]

/-- Restates an equation over `ℕ`, `ℤ` or a field of characteristic zero as `left - right = 0` in that
field (`Rat` for `ℕ` and `ℤ`). Natural number variables become integers, and binomials become
factorials. The lemmas, if any, give the rules of sequences: `wz_setup [Nat.fib_zero, …]`. So may
hypotheses, or keep denominators from zero, as `∀ k ≤ n, x + k ≠ 0` does.
If the statement subtracts or divides nonlinear natural numbers, a goal `exact` says that this is exact. -/
elab (name := wzSetup) "wz_setup" list:(lemmaList)? : tactic => do
  let lemmas ← lemmas list
  liftMetaTactic (setup lemmas)

/-- Induction along a recurrence that `S`, the difference of the two sides, satisfies:
```
wz_induction n using (n + 1) * S(n + 1) = (4 * n + 2) * S(n)
```
The goals are the `recurrence`, that its `leading` coefficient is not zero, and the `initial` values
that no step reaches. With `if c` at the end, steps are taken only from where `c` holds. -/
elab (name := wzInduction) "wz_induction " n:ident " using " left:wz_formula " = " right:wz_formula
    guard:((" if " wz_condition)?) : tactic => liftMetaTactic fun g => do
  let some call := left.raw.find? (·.isOfKind ``call) | throwErrorAt left "expected `c * S(n + order)`"
  let guard ← withDifference g fun K _ => guard.raw.getArgs[1]?.mapM (elabCondition K ⟨·⟩)
  induction g (← elabIndex (← `(wz_formula| $n:ident))) call[0].getId
    (fun K => return (← elabValue K left, ← elabValue K right)) guard

/-- Telescopes the sums with the given indices, taken together, over a common range:
```
wz_telescope 0 ≤ k < n + 1 using G
```
The goals are that the `summand` is `G(k + 1) - G(k)`, and the `boundary`: the old goal, with that
range replaced by the values of `G` at its ends. -/
elab (name := wzTelescope) "wz_telescope " low:wz_formula " ≤ " names:ident,+ " < " high:wz_formula
    " using " certificate:wz_formula : tactic => liftMetaTactic fun g => do
  overRange true g (names.getElems.toList.map (·.getId)) (← elabIndex low) (← elabIndex high)
    (elabValue · certificate)

/-- Gives the sums with these indices, taken together over a common range, a new summand:
```
wz_summand 0 ≤ k < n + 1 using F
```
The goals are that the `summand` is `F`, and the old goal with `F` in its place. -/
elab (name := wzSummand) "wz_summand " low:wz_formula " ≤ " names:ident,+ " < " high:wz_formula
    " using " summand:wz_formula : tactic => liftMetaTactic fun g => do
  overRange false g (names.getElems.toList.map (·.getId)) (← elabIndex low) (← elabIndex high)
    (elabValue · summand)

/-- `wz_split k at p with j` cuts the sums with index `k` in two. The parts from `p` on get the index
`j`. -/
elab (name := wzSplit) "wz_split " k:ident " at " point:wz_formula " with " j:ident : tactic =>
  liftMetaTactic1 fun g => do some <$> splitSums g k.getId j.getId (← elabIndex point)

/-- `wz_parity n` gives the goals `even` and `odd`, with `2 * n` and `2 * n + 1` in place of `n`.
`wz_parity k with j` splits the sums with index `k` into their terms at `2 * k` and at `2 * j + 1`. -/
elab (name := wzParity) "wz_parity " n:ident odd:((" with " ident)?) : tactic => liftMetaTactic fun g => do
  let some j := odd.raw.getArgs[1]? | byParity g (← elabIndex (← `(wz_formula| $n:ident)))
  return [← splitSumsByParity g n.getId j.getId]

/-- Splits on a condition. Where `x = value` holds, `x` is replaced. -/
elab (name := wzCases) "wz_cases " condition:wz_condition : tactic => liftMetaTactic fun g => do
  withDifference g fun K _ => do byCondition g (← elabCondition K condition)

/-- Closes an equality, or a `≠`, between sums of products of factorials, powers, rational functions
and sequences, under linear hypotheses. It writes out sums of bounded length. -/
elab (name := wzTerms) "wz_terms" : tactic => liftMetaFinishingTactic terms

/-- Proves `¬ ∀ xs, p` from values for the variables, in order: `wz_counterexample at 3, 1 / 2`. It
evaluates the hypotheses and the conclusion there. The lemmas are as for `wz_setup`. -/
elab (name := wzCounterexample) "wz_counterexample" list:(lemmaList)? values:((" at " term,+)?) : tactic => do
  let values := (values.raw.getArgs[1]?.map (·.getSepArgs)).getD #[]
  counterexample (← lemmas list) (values.toList.map (⟨·⟩)) (← getMainGoal)
  replaceMainGoal []

end Wilf.Replay

module
public meta import Lean.Util.ForEachExprWhere
public meta import Wilf.Replay.Setup
public meta import Wilf.Replay.Terms

/-! Refuting a statement at given values of its variables. -/

public meta section

namespace Wilf.Replay
open Lean Meta Elab

/-- By the kernel's evaluation, where every type in `p` computes. -/
private def byEvaluation? (p : Expr) : MetaM (Option Expr) := observing? do
  guard (p.find? fun e => e.isConstOf `Real || e.isConstOf `Complex).isNone
  let decision ← mkDecide p
  guard <| (← ofExceptKernelException (Kernel.whnf (← getEnv) (← getLCtx) decision)).isConstOf ``true
  return mkApp3 (mkConst ``of_decide_eq_true) p decision.appArg! eagerReflBoolTrue

private def byTerms? (lemmas : Array Name) (p : Expr) : MetaM (Option Expr) := observing? do
  let goal ← mkFreshExprSyntheticOpaqueMVar p
  (← setup lemmas goal.mvarId!).forM terms
  instantiateMVars goal

/-- `√a * √a = a` for the square roots of numerals in `p`. -/
private def squareRoots (p : Expr) : MetaM (Array Expr) := do
  let found ← IO.mkRef ({} : Std.HashSet Expr)
  p.forEachWhere (fun e => e.isAppOfArity `Real.sqrt 1 && e.appArg!.nat?.isSome) fun e =>
    found.modify (·.insert e.appArg!)
  (← found.get).toArray.filterMapM fun a => do
    let nonneg ← byScript? (← mkLE (← mkNumeral (← inferType a) 0) a) "norm_num"
    nonneg.mapM (mkAppM `Real.mul_self_sqrt #[·])

/-- Proves a proposition without variables. -/
private def evaluate (lemmas : Array Name) (p : Expr) : MetaM Expr := do
  if let some proof ← byEvaluation? p then return proof
  if let some proof ← byTerms? lemmas p then return proof
  let roots ← squareRoots p
  let claim ← mkArrowN (← roots.mapM inferType) p
  let simplify := s!"(iterate {roots.size} intro); norm_num [Finset.sum_range_succ, Nat.choose]"
  for tactics in ["grind only", "intros; positivity", s!"{simplify}; all_goals grind only"] do
    if let some proof ← byScript? claim tactics then return mkAppN proof roots
  throwError "wz_counterexample: could not show{indentExpr p}"

def counterexample (lemmas : Array Name) (values : List Term) (goal : MVarId) : TermElabM Unit := do
  let (h, goal) ← goal.intro1
  goal.withContext do
    let mut (proof, type, values) := (Expr.fvar h, ← instantiateMVars (← h.getType), values)
    repeat
      let .forallE _ domain body _ := (← zetaReduce type).cleanupAnnotations | break
      let argument ← if ← isProp domain then evaluate lemmas domain else do
        let value :: rest := values | throwError "wz_counterexample: a value of `{domain}` is missing"
        values := rest
        Term.withSynthesize (Term.elabTermEnsuringType value domain) >>= instantiateMVars
      (proof, type) := (.app proof argument, body.instantiate1 argument)
    unless values.isEmpty do throwError "wz_counterexample: too many values"
    goal.assign (.app (← evaluate lemmas (mkNot type)) proof)

end Wilf.Replay

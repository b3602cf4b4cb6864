module
public meta import Wilf.Audit.Term.Normal

/-! Comparing terms without evaluating them. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- Runs `attempt`, and undoes its assignments unless it succeeds. -/
def orUndo (attempt : MetaM Bool) : MetaM Bool := do
  let saved ← getMCtx
  if ← attempt then return true
  setMCtx saved
  return false

/-- `none` if `attempt` throws an ordinary error. Cancellation and exhausted limits pass through. -/
def attempt? (attempt : MetaM α) : MetaM (Option α) :=
  try some <$> attempt catch _ => pure none

mutual

/--
Enumerates the ways of making two shapes equal modulo `laws?` by assigning variables to
metavariables, until `next` accepts one.
-/
partial def rename (a b : Expr) (next : MetaM Bool) : MetaM Bool := do
  let a ← instantiateMVars a
  let b ← instantiateMVars b
  if a == b then return ← next
  unless a.hasExprMVar || b.hasExprMVar do return ← pure (key a == key b) <&&> next
  match a, b with
  | .mvar _, .mvar _ | .mvar _, .fvar _ | .fvar _, .mvar _ => orUndo (isDefEq a b <&&> next)
  | .app f x, .app g y =>
    match laws? a, laws? b with
    | some laws, some _ =>
      rename f.appFn! g.appFn! (renameAll laws.commutative (operands laws a) (operands laws b) next)
    | none, none => rename f g (rename x y next)
    | _, _ => return false
  | .lam _ s x _, .lam _ t y _ | .forallE _ s x _, .forallE _ t y _ => rename s t (rename x y next)
  | .proj _ i x, .proj _ j y => pure (i == j) <&&> rename x y next
  | _, _ => return false

partial def renameAll (anyOrder : Bool) (xs ys : List Expr) (next : MetaM Bool) : MetaM Bool := do
  Core.checkInterrupted
  if xs.length != ys.length then return false
  let x :: xs := xs | next
  (List.range (if anyOrder then ys.length else 1)).anyM fun i =>
    rename x ys[i]! (renameAll anyOrder xs (ys.eraseIdx i) next)

end

/-- Whether some renaming makes the shapes equal. Assigns nothing. -/
def renames (a b : Expr) : MetaM Bool :=
  withoutModifyingMCtx (rename a b (pure true))

/-- Whether two clean terms are the same up to the unfolding of library propositions. -/
partial def unfoldsTo (a b : Expr) (depth := 4) : MetaM Bool := do
  if a == b || (← shape a) == (← shape b) then return true
  if depth == 0 then return false
  let under (domain : Expr) (x y : Expr) := withLocalDeclD `x domain fun v => do
    unfoldsTo (← clean (x.beta #[v])) (← clean (y.beta #[v])) depth
  let arrow (e : Expr) := (e.not?.map (Expr.forallE `h · (mkConst ``False) .default)).getD e
  match arrow a, arrow b with
  | .forallE n s x i, .forallE _ t y _ => unfoldsTo s t depth <&&> under s (.lam n s x i) (.lam n t y i)
  | .app (.app (.const ``Exists _) s) x, .app (.app (.const ``Exists _) t) y =>
    unfoldsTo s t depth <&&> under s x y
  | _, _ =>
    unless ← isProp a <&&> isProp b do return false
    let connective := isCompound a || (a.eq?.any (·.1.isProp))
    if connective && a.getAppNumArgs ≥ 2 && a.getAppFn == b.getAppFn && a.getAppNumArgs == b.getAppNumArgs then
      return ← unfoldsTo a.appFn!.appArg! b.appFn!.appArg! depth <&&> unfoldsTo a.appArg! b.appArg! depth
    (do (← unfoldAtom? a).toList.anyM (unfoldsTo · b (depth - 1)))
      <||> (do (← unfoldAtom? b).toList.anyM (unfoldsTo a · (depth - 1)))

/-- For `0 < x`, `0 ≤ x`, `1 ≤ x` or `x ≠ 0`, the term `x`. -/
def signGuard? (e : Expr) : Option Expr :=
  match_expr e with
  | LT.lt _ _ zero x => if zero.nat? == some 0 then x else none
  | LE.le _ _ low x => if low.nat?.any (· ≤ 1) then x else none
  | Not inner => inner.eq?.bind fun (_, x, zero) => if zero.nat? == some 0 then x else none
  | _ => none

end Wilf.Audit

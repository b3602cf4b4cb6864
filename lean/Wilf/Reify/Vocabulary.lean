module
public meta import Lean.Meta.AppBuilder

/-!
What Wilf knows of Mathlib, all by name, so that the library does not import it.

Sums and products over intervals are, by definition, folds over `List.range'`. Binomials and
factorials are recognised by their defining equations, whoever defined them.
-/

public meta section

namespace Wilf.Reify
open Lean Meta

/-- Recurrences and closed forms for functions whose definitions do not show one. -/
def knownLemmas : Array Name := #[
  `Nat.fib_zero, `Nat.fib_one, `Nat.fib_add_two,
  `harmonic_zero, `harmonic_succ,
  `Ring.choose_zero_right, `Nat.multichoose_eq,
  `succ_mul_catalan_eq_centralBinom,
  `Nat.descFactorial_eq_factorial_mul_choose, `Nat.ascFactorial_eq_factorial_mul_choose']

/-- Casts between fields. Each `cast` has lemmas `cast_zero`, `cast_one`, `cast_add`, `cast_mul`. -/
def fieldCasts : List Name := [`Rat.cast, `Complex.ofReal]

/-- A sum or product of `fn k` over `start ≤ k < stop`. -/
structure Fold where
  isSum : Bool
  start : Expr
  stop : Expr
  fn : Expr
  /-- The lemma of `Wilf.Cast`, with its arguments, that turns the user's list into that range. -/
  list : Option (Name × Array Expr) := none
  /-- The lemma that a proof names to have the term read so. -/
  lemma : Option Name := none

private def overList (isSum : Bool) (list fn : Expr) : Option Fold :=
  match_expr list with
  | List.range n => some ⟨isSum, mkNatLit 0, n, fn, some (`range, #[fn, n]), none⟩
  | _ => none

private def overFinset (isSum : Bool) (set fn : Expr) : MetaM (Option Fold) := do
  let succ (e : Expr) := mkNatAdd e (mkNatLit 1)
  let fold (start stop : Expr) (list := none) (fn := fn) := some (Fold.mk isSum start stop fn list none)
  let zero := mkNatLit 0
  let .const name _ := set.getAppFn | return none
  let natural := set.getAppArgs[0]?.any (·.isConstOf ``Nat)
  match name, natural, set.getAppArgs.toList.reverse with
  | `Finset.range, _, [n] => return fold zero n (some (`range, #[fn, n]))
  | `Finset.Ico, true, b :: a :: _ => return fold a b
  | `Finset.Icc, true, b :: a :: _ => return fold a (succ b)
  | `Finset.Ioo, true, b :: a :: _ => return fold (succ a) b
  | `Finset.Ioc, true, b :: a :: _ => return fold (succ a) (succ b) (some (`ioc, #[fn, a, b]))
  | `Finset.Iio, true, b :: _ => return fold zero b
  | `Finset.Iic, true, b :: _ => return fold zero (succ b)
  | `Finset.HasAntidiagonal.antidiagonal, true, n :: _ =>
    withLocalDeclD `k Nat.mkType fun k => do
      let pair ← mkAppM ``Prod.mk #[k, mkNatSub n k]
      return fold zero (succ n) (some (`antidiagonal, #[fn, n])) (← mkLambdaFVars #[k] (fn.beta #[pair]))
  | `Finset.univ, _, [_, type] =>
    let_expr Fin n := type | return none
    let name := if fn.isLambda then fn.bindingName! else `k
    withLocalDeclD name type fun i => withLocalDeclD name Nat.mkType fun k => do
      let body := (fn.beta #[i]).replace fun e =>
        if e.isAppOfArity ``Fin.val 2 && e.appArg! == i then some k else none
      if body.containsFVar i.fvarId! then return none
      let fn ← mkLambdaFVars #[k] body
      return fold zero n (some (`finRange, #[fn, n])) fn
  | _, _, _ => return none

def fold? (e : Expr) : MetaM (Option Fold) := do
  let .const name _ := e.getAppFn | return none
  match name, e.getAppArgs with
  | `Finset.sum, #[_, _, _, set, fn] => overFinset true set fn
  | `Finset.prod, #[_, _, _, set, fn] => overFinset false set fn
  | ``List.sum, #[_, _, _, list] =>
    let_expr List.map _ _ fn list := list | return none
    return overList true list fn
  | ``List.prod, #[_, _, _, list] =>
    let_expr List.map _ _ fn list := list | return none
    return (overList false list fn).map ({ · with lemma := ``List.prod_cons })
  | _, _ => return none

/-- A proof that `e` equals a spelling that the reader knows. -/
def respell? (e : Expr) : MetaM (Option Expr) := do
  let .const name _ := e.getAppFn | return none
  let ours (lemma : Name) (n right : Expr) :=
    mkExpectedTypeHint (mkApp (mkConst (`Wilf.Cast ++ lemma)) n) <| mkIff e right
  let parity (lemma : Name) (n : Expr) (remainder : Nat) := do
    let right := mkNatEq (← mkAppM ``HMod.hMod #[n, mkNatLit 2]) (mkNatLit remainder)
    return some (mkApp3 (mkConst ``propext) e right (← ours lemma n right))
  match name, e.getAppArgs with
  | `Even, #[.const ``Nat _, _, n] => parity `natEven n 0
  | `Odd, #[.const ``Nat _, _, n] => parity `natOdd n 1
  | ``Dvd.dvd, #[.const ``Nat _, _, a, b] =>
    mkPropExt (mkApp2 (mkConst ``Nat.dvd_iff_mod_eq_zero) a b)
  | ``Int.natAbs, #[a] =>
    let right := mkApp (mkConst ``Int.toNat) (← mkAppM ``Max.max #[a, mkIntNeg a])
    mkExpectedTypeHint (mkApp (mkConst `Wilf.Cast.natAbs) a) (mkNatEq e right)
  | ``HSMul.hSMul, #[.const ``Nat _, _, _, _, n, a] => observing? (mkAppM `nsmul_eq_mul #[n, a])
  | `Finset.sum, #[_, _, _, set, fn] =>
    let (`Finset.filter, #[_, p, decidable, set]) := set.getAppFnArgs | return none
    observing? (mkAppOptM `Finset.sum_filter #[none, none, set, e.getArg! 2, p, decidable, fn])
  | _, _ => return none

/-- Whether `f`, applied to each left side, is the right side by definition. -/
private def satisfies (f : Expr) (equations : Expr → Expr → List (Array Expr × Expr)) : MetaM Bool :=
  withLocalDeclD `n Nat.mkType fun n => withLocalDeclD `k Nat.mkType fun k =>
    (equations n k).allM fun (args, value) => withDefault (isDefEq (mkAppN f args) value)

def isFactorial (f : Expr) : MetaM Bool :=
  satisfies f fun n _ =>
    let next := mkNatAdd n (mkNatLit 1)
    [(#[mkNatLit 0], mkNatLit 1), (#[next], mkNatMul next (.app f n))]

def isChoose (f : Expr) : MetaM Bool :=
  satisfies f fun n k =>
    let (zero, one) := (mkNatLit 0, mkNatLit 1)
    [(#[zero, zero], one), (#[mkNatAdd n one, zero], one), (#[zero, mkNatAdd k one], zero),
      (#[mkNatAdd n one, mkNatAdd k one], mkNatAdd (mkApp2 f n k) (mkApp2 f n (mkNatAdd k one)))]

end Wilf.Reify

module
public meta import Wilf.Reify.Span

/-!
Mathlib's terms that are read as other terms, each once a lemma is named in `wz_setup [⋯]`:
`Ring.choose` and the Pochhammer polynomials as products, sums over integers as sums over a range,
and membership of an interval as inequalities.
-/

public meta section

namespace Wilf.Reify
open Lean Meta

structure Spelling where
  lemma : Name
  value : Expr
  /-- That the term is `value`: a proof, or the tactics that give one. -/
  proof : Expr ⊕ String

def spellingLemmas : Array Name := #[
  `List.prod_cons, `ascPochhammer_succ_eval, `descPochhammer_succ_eval,
  `Int.Icc_eq_finset_map, `Int.Ico_eq_finset_map, `Int.Ioc_eq_finset_map, `Int.Ioo_eq_finset_map,
  `Finset.mem_range, `Finset.mem_Icc, `Finset.mem_Ico, `Finset.mem_Ioc, `Finset.mem_Ioo]

/-- `∏ i ∈ range count, op r i`. -/
private def product (op : Name) (r count : Expr) : MetaM Expr := withLocalDeclD `i Nat.mkType fun i => do
  let factor ← mkAppM op #[r, ← mkAppOptM ``Nat.cast #[← inferType r, none, i]]
  mkAppM `Finset.prod #[mkApp (mkConst `Finset.range) count, ← mkLambdaFVars #[i] factor]

private def byInduction (lemmas : String) : String :=
  s!"induction m <;> simp only [{lemmas}, Finset.prod_range_zero, Finset.prod_range_succ, *]"

private def ringChoose (r count : Expr) : MetaM Spelling := do
  let below ← mkAppOptM ``Nat.cast #[← inferType r, none, mkApp (mkConst `Nat.factorial) count]
  return ⟨spanLemma, ← mkAppM ``HDiv.hDiv #[← product ``HSub.hSub r count, below], .inr <|
    s!"intros; refine (fun r m => ?_ : ∀ r m, Ring.choose r m \
        = (Finset.range m).prod (fun i => r - Nat.cast i) / Nat.cast m.factorial) _ _; \
      rw [eq_div_iff (Nat.cast_ne_zero.2 m.factorial_ne_zero), mul_comm, ← nsmul_eq_mul, \
        ← Ring.descPochhammer_eq_factorial_smul_choose]; " ++
    byInduction "descPochhammer_zero, descPochhammer_succ_right, Polynomial.smeval_mul, \
      Polynomial.smeval_sub, Polynomial.smeval_X, Polynomial.smeval_natCast, Polynomial.smeval_one, \
      pow_zero, pow_one, one_smul, nsmul_one"⟩

private def pochhammer (head op : Name) (sign : String) (r count : Expr) : MetaM Spelling := do
  let lemma := head.appendAfter "_succ_eval"
  return ⟨lemma, ← product op r count, .inr <|
    s!"intros; refine (fun r m => ?_ : ∀ r m, ({head} _ m).eval r \
      = (Finset.range m).prod fun i => r {sign} Nat.cast i) _ _; " ++
    byInduction s!"{head}_zero, Polynomial.eval_one, {lemma}"⟩

/-- An interval of integers is, by definition, a shifted range. -/
private def overIntegers (big : Name) (interval fn : Expr) : MetaM Spelling := do
  let (.str `Finset kind, #[_, _, _, a, b]) := interval.getAppFnArgs | failure
  let lemma := Name.str `Int s!"{kind}_eq_finset_map"
  let (_, #[_, _, shift, range]) := (← inferType (← mkAppM lemma #[a, b])).appArg!.getAppFnArgs | failure
  let shifted ← withLocalDeclD (if fn.isLambda then fn.bindingName! else `k) Nat.mkType fun k =>
    mkLambdaFVars #[k] (fn.beta #[mkIntAdd shift.appArg!.appArg! (toInteger k)])
  return ⟨lemma, ← mkAppM big #[range, shifted], .inl (← mkAppM (big.appendAfter "_map") #[range, shift, fn])⟩

private def membership (e set : Expr) : MetaM Spelling := do
  let .const (.str `Finset kind) _ := set.getAppFn | failure
  let lemma := Name.str `Finset s!"mem_{kind}"
  let proof ← mkConstWithFreshMVarLevels lemma
  let (holes, _, type) ← forallMetaTelescope (← inferType proof)
  let some (left, right) := type.iff? | failure
  guard (← isDefEq left e)
  return ⟨lemma, ← instantiateMVars right, .inl (← instantiateMVars (← mkPropExt (mkAppN proof holes)))⟩

def spelling? (e : Expr) (domain : Domain) : MetaM (Option Spelling) :=
  match e.getAppFnArgs, domain with
  | (`Ring.choose, #[_, _, _, _, r, count]), .field => observing? (ringChoose r count)
  | (`Polynomial.eval, #[_, _, r, p]), _ => observing? <| match p.getAppFnArgs with
    | (head@`ascPochhammer, #[_, _, count]) => pochhammer head ``HAdd.hAdd "+" r count
    | (head@`descPochhammer, #[_, _, count]) => pochhammer head ``HSub.hSub "-" r count
    | _ => failure
  | (big@`Finset.sum, #[.const ``Int _, _, _, set, fn]), _
  | (big@`Finset.prod, #[.const ``Int _, _, _, set, fn]), _ => observing? (overIntegers big set fn)
  | (``Membership.mem, #[_, _, _, set, _]), _ => observing? (membership e set)
  | _, _ => pure none

end Wilf.Reify

module
public meta import Wilf.Reify.Analytic
public meta import Wilf.Reify.Reader
public meta import Wilf.Reify.Vocabulary

/-!
Reads a product whose factors are an arithmetic progression as a `Wilf.span`, a sequence with one
integer index for each end.
-/

public meta section

namespace Wilf.Reify
open Lean Meta

/-- The lemma that turns this reading on. -/
def spanLemma : Name := `Wilf.prod_eq_span

/-- Factor `i` is `g (offset + i)`, or `g (offset - i)` unless `rising`. -/
structure Progression where
  g : Expr
  offset : Expr
  rising : Bool

private def rational (type : Expr) (q : Rat) : MetaM Expr := do
  let whole ← mkNumeral type q.num.natAbs
  let size ← if q.den == 1 then pure whole else mkAppM ``HDiv.hDiv #[whole, ← mkNumeral type q.den]
  if q < 0 then mkAppM ``Neg.neg #[size] else pure size

/-- `factor` as a progression in `index`. Factors that differ by whole steps get the same `g`. -/
def progression? (index : Expr) (factor : Term) : OptionT MetaM Progression := do
  let natural := factor.domain == .nat
  let terms := multiples (if factor.op matches .monus then { factor with op := .sub } else factor)
  let total (ns : List Expr) := (terms.filter (·.2 == (ns, []))).foldl (· + ·.1) (0 : Rat)
  let step := (total [index]).abs
  let (integers, others) := (terms.filter fun t => t.2 != ([], []) && t.2 != ([index], [])).partition
    (·.2.2.isEmpty)
  guard <| step != 0 && others.all (·.2.1.isEmpty)
  guard <| integers.all fun (q, ns, _) => (q / step).den == 1 && ns.length == 1
  let whole := (total [] / step).floor
  let offset := integerCombination ((whole, []) :: integers.map fun (q, ns, _) => ((q / step).num, ns))
  guard !(offset.containsFVar index.fvarId!)
  let type ← if natural then pure Int.mkType else inferType factor.source
  let g ← liftM (m := MetaM) <| withLocalDeclD `j Int.mkType fun j => do
    let cast ← if factor.domain == .field then mkAppOptM ``Int.cast #[type, none, j] else pure j
    let constant := (total [] - whole * step, [])
    let rest := (constant :: others.map fun (q, _, xs) => (q, xs)).filter (·.1 != 0)
    let rest ← rest.mapM fun (q, xs) => do xs.foldlM mkMul (← rational type q)
    let value ← (rest.toArray.qsort Expr.lt).foldlM mkAdd (← mkMul (← rational type step) cast)
    mkLambdaFVars #[j] (if natural then mkApp (mkConst ``Int.toNat) value else value)
  return { g, offset, rising := 0 < total [index] }

namespace Reader

/-- The product `fold` as a span, if it is one and `spanLemma` is given. `source` is the product as a
fold over its range, and `term` reads a subterm. -/
def span? (term : Expr → Reader Term) (fold : Fold) (source shown : Expr) : Reader (Option Term) := do
  let saved ← get
  let index ← bind `i
  let factor ← term (fold.fn.beta #[index.source])
  let found ← inScope (progression? index.source factor).run
  let moving ← found.mapM (integersIn ·.g)
  set saved
  let (some { g, offset, rising }, some #[]) := (found, moving) | return none
  unless (← MonadReader.read).contains spanLemma do
    if offset.hasFVar || fold.start.hasFVar then modify ({ · with wantsSpans := true })
    return none
  use spanLemma
  let type ← inferType shown
  let level ← getDecLevel type
  let semiring ← synthInstance (mkApp (mkConst ``Grind.CommSemiring [level]) type)
  let ours (name : Name) := mkApp3 (mkConst (`Wilf ++ name) [level]) type semiring g
  let value (name : Name) (b c : Expr) : Reader Term :=
    return ⟨.app name, mkApp2 (ours `span) b c, factor.domain, #[← term b, ← term c]⟩
  let (zero, one) := (mkIntLit 0, mkIntLit 1)
  let name ← sequence `span (ours `span) 2 shown fun name => do
    let (top, bottom) := (← bind `ι .int, ← bind `ι .int)
    let (b, c) := (top.source, bottom.source)
    let rule (lemma : Name) (up down : Nat) (condition : Expr) (value : Term) : Reader Rule :=
      return { variables := #[top, bottom], patterns := #[(some top, up), (some bottom, down)], value,
               proof := mkApp2 (ours lemma) b c, condition := ← term condition }
    let longer (position : Expr) : Reader Term := do
      let (new, old) := (← term (g.beta #[position]), ← value name b c)
      let times ← mkAppOptM ``HMul.hMul #[type, type, type, none]
      return ⟨.mul, mkApp2 times new.source old.source, factor.domain, #[new, old]⟩
    let proper := mkIntLE zero (mkIntAdd b c)
    return #[← rule `span_empty 0 0 (mkIntEq (mkIntAdd b c) zero) (← term (← mkNumeral type 1)),
      ← rule `span_up 1 0 proper (← longer (mkIntAdd b one)),
      ← rule `span_down 0 1 proper (← longer (mkIntNeg c))]
  let count := if fold.start.nat? == some 0 then fold.stop else mkNatSub fold.stop fold.start
  let (start, length) := (mkIntNatCast fold.start, mkIntNatCast count)
  let factors ← inScope <| withLocalDeclD `i Nat.mkType fun i => do
    let position := (if rising then mkIntAdd else mkIntSub) offset (toInteger i)
    mkForallFVars #[i] (← mkEq (fold.fn.beta #[i]) (g.beta #[position]))
  let same ← owe factors (if factor.domain == .field then "intros; push_cast <;> grind only" else "intros; omega")
  let proof := mkAppN (ours `prod_eq_span) #[fold.fn, offset, toExpr rising, fold.start, count, same]
  let t ← if rising then
      value name (mkIntSub (mkIntAdd (mkIntAdd offset start) length) one) (mkIntSub (mkIntSub one offset) start)
    else value name (mkIntSub offset start) (mkIntAdd (mkIntSub length offset) start)
  return some ⟨.rewrite proof, source, factor.domain, #[t]⟩

end Reader
end Wilf.Reify

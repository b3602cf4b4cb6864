module
public meta import Wilf.Replay.Terms
public meta import Lean.Meta.Tactic.Cases
public meta import Lean.Meta.Tactic.Subst
public import Wilf.Theory.Telescoping

/-! The steps that reduce a goal `e = 0` with sums to equalities of terms. -/

public meta section

namespace Wilf.Replay
open Lean Meta

/-- Runs `k` on the field and the left side of a goal `e = 0`. -/
def withDifference (goal : MVarId) (k : Algebra → Expr → MetaM α) : MetaM α := goal.withContext do
  let some (type, e, zero) := (← instantiateMVars (← goal.getType)).cleanupAnnotations.eq?
    | throwError "the goal is not `_ = 0`; start with `wz_setup`"
  unless zero.isAppOf ``Int.cast && zero.appArg!.int? == some 0 do
    throwError "the goal is not `_ = 0`; start with `wz_setup`"
  k (← Algebra.of type) e

private def fromConditions (p : Expr) (extra : List Expr := []) : MetaM Expr := do
  byOmega (extra ++ (← conditions).map (·.1)) p

/-- The goal `∀ x, hypotheses → conclusion` without the locals `stale`, and the same with `x` and the
hypotheses introduced. -/
private def subgoal (tag : Name) (x : Expr) (hypotheses : List Expr) (conclusion : Expr)
    (stale : Array FVarId) (lctx : LocalContext) : MetaM (Expr × MVarId) := do
  let name ← x.fvarId!.getUserName
  let body := hypotheses.foldr (.forallE `h · · .default) conclusion
  withLCtx' lctx do
    let goal ← mkFreshExprSyntheticOpaqueMVar (.forallE name Int.mkType (body.abstract #[x]) .default) tag
    let (_, next) ← (← goal.mvarId!.tryClearMany stale).intro name
    return (goal, (← next.introN hypotheses.length).2)

/-- For a sum's bounds and summand: its remainder, and the proof of `Splits`. -/
private abbrev Remainder := Expr → Expr → Expr → Expr × Expr

/-- The parts of a sum below `a` and from `b` on, with the indices `lower` and `upper`. -/
private def outside (K : Algebra) (a b : Expr) (lower upper : Name) : Remainder := fun low high f =>
  let named (name : Name) := Expr.lam name Int.mkType f.bindingBody! .default
  (K.add (K.sum low a (named lower)) (K.sum b high (named upper)), K.lemma ``Telescoping.ofSum #[a, b, low, high, f])

/-- Collects the sums over `names` into one from `a` to `b`: its summand at `k`, what is left, and the
proof of `Splits`. -/
private partial def collect (K : Algebra) (names : List Name) (rest : Remainder) (a b k e : Expr) :
    MetaM (Expr × Expr × Expr) := do
  let chosen (e : Expr) := e.isAppOfArity ``sumFrom 5 && names.contains e.appArg!.bindingName!
  let free (e : Expr) := (e.find? chosen).isNone
  let lemma (name : Name) (args : Array Expr) := K.lemma name (#[a, b] ++ args)
  let fn := lambda `k Int.mkType k
  let both (name : Name) (op : Expr → Expr → Expr) (x y : Expr) := do
    let ((f, r, hx), (g, s, hy)) := (← collect K names rest a b k x, ← collect K names rest a b k y)
    return (op f g, op r s, lemma name #[x, y, fn f, fn g, r, s, hx, hy])
  let one (name : Name) (c : Array Expr) (op : Expr → Expr) (x : Expr) := do
    unless c.all free do throwError "wz_telescope: the goal is not linear in its sums"
    let (f, r, hx) ← collect K names rest a b k x
    return (op f, op r, lemma name (c ++ #[x, fn f, r, hx]))
  if free e then return (K.num 0, e, lemma ``Telescoping.ofRest #[e])
  match_expr e with
  | HAdd.hAdd _ _ _ _ x y => both ``Telescoping.add K.add x y
  | HSub.hSub _ _ _ _ x y => both ``Telescoping.sub K.sub x y
  | HMul.hMul _ _ _ _ x y =>
    if free x then one ``Telescoping.mulLeft #[x] (K.mul x) y else one ``Telescoping.mulRight #[y] (K.mul · y) x
  | HDiv.hDiv _ _ _ _ x y => one ``Telescoping.div #[y] (K.div · y) x
  | Neg.neg _ _ x => one ``Telescoping.neg #[] K.neg x
  | sumFrom _ _ low high f =>
    unless chosen e do
      -- A short sum around a chosen one is written out.
      let last := mkIntSub high (mkIntLit 1)
      let (next, same) ← if let some empty ← observing? (fromConditions (mkIntEq low high)) then
          pure (K.num 0, K.lemma ``Terms.sum_empty #[low, high, f, empty])
        else do
          discard <| fromConditions (mkAnd (mkIntLE low high) (mkIntLE high (mkIntAdd low (mkIntLit 16))))
          pure (K.add (K.sum low last f) (f.beta #[last]),
            K.lemma ``Terms.sum_last #[low, high, last, f, ← byOmega [] (mkIntEq high (mkIntAdd last (mkIntLit 1)))])
      let (g, r, splits) ← collect K names rest a b k next
      return (g, r, lemma ``Telescoping.congr #[e, next, fn g, r, same, splits])
    return (f.beta #[k], rest low high f)
  | _ => throwError "wz_telescope: the goal is not linear in its sums"

/-- The goal `summand` and what is left, for a `formula` in the first name: a certificate if `telescopes`,
and otherwise the summand itself. -/
def overRange (telescopes : Bool) (goal : MVarId) (names : List Name) (a b : Expr)
    (formula : Algebra → MetaM Expr) : MetaM (List MVarId) := withDifference goal fun K e => do
  let lctx ← getLCtx
  let order ← fromConditions (mkIntLE a b)
  withLocalDeclD names.head! Int.mkType fun k => do
    let (f, rest, splits) ← collect K names (outside K a b `_ `_) a b k e
    let g := lambda names.head! Int.mkType k (← formula K)
    let rise (low high : Expr) := K.sub (g.beta #[high]) (g.beta #[low])
    let (each, total, lemma, tag) :=
      if telescopes then (rise k (mkIntAdd k (mkIntLit 1)), rise a b, ``Telescoping.telescope, `boundary)
      else (g.beta #[k], K.sum a b g, ``Telescoping.replace, .anonymous)
    let (summand, next) ← subgoal `summand k [mkIntLE a k, mkIntLT k b] (K.eq (K.sub f each) (K.num 0)) #[] lctx
    let boundary ← withLCtx' lctx <| mkFreshExprSyntheticOpaqueMVar (K.eq (K.add total rest) (K.num 0)) tag
    goal.assign <| K.lemma lemma
      #[a, b, e, lambda `k Int.mkType k f, g, rest, splits, order, summand, boundary]
    return [next, boundary.mvarId!]

/-- Replaces each sum over `name` by its remainder, which is all of it. -/
private def replaceSums (goal : MVarId) (name : Name) (point : Expr) (remainder : Algebra → Remainder) :
    MetaM MVarId := withDifference goal fun K e => do
  let k := .fvar (← mkFreshFVarId)
  let (f, rest, splits) ← collect K [name] (remainder K) point point k e
  let next ← mkFreshExprSyntheticOpaqueMVar (K.eq rest (K.num 0)) (← goal.getTag)
  goal.assign (K.lemma ``Telescoping.split #[point, e, lambda `k Int.mkType k f, rest, splits, next])
  return next.mvarId!

def splitSums (goal : MVarId) (lower upper : Name) (point : Expr) : MetaM MVarId :=
  replaceSums goal lower point (outside · point point lower upper)

def splitSumsByParity (goal : MVarId) (even odd : Name) : MetaM MVarId :=
  replaceSums goal even (mkIntLit 0) fun K low high f =>
    let (one, two) := (mkIntLit 1, mkIntLit 2)
    let part (name : Name) (bound : Expr → Expr) (index : Expr) :=
      K.sum (bound low) (bound high) (.lam name Int.mkType (f.beta #[index]) .default)
    (K.add (part even (fun z => mkIntDiv (mkIntAdd z one) two) (mkIntMul two (.bvar 0)))
      (part odd (mkIntDiv · two) (mkIntAdd (mkIntMul two (.bvar 0)) one)),
      K.lemma ``Telescoping.ofParity #[low, high, f])

/-- The goals `even` and `odd`, with `2 * n` and `2 * n + 1` for `n`. -/
def byParity (goal : MVarId) (n : Expr) : MetaM (List MVarId) := withDifference goal fun K e => do
  let hypotheses := (← conditions).filter (·.2.containsFVar n.fvarId!)
  let (holds, claim) := (mkAndN (hypotheses.map (·.2)), K.eq e (K.num 0))
  let branch (tag : Name) (value : Expr) : MetaM (Expr × MVarId) := do
    subgoal tag n [holds.replaceFVar n value] (claim.replaceFVar n value)
      (#[n.fvarId!] ++ hypotheses.map (·.1.fvarId!)) (← getLCtx)
  let twice := mkIntMul (mkIntLit 2) n
  let ((even, first), (odd, second)) := (← branch `even twice, ← branch `odd (mkIntAdd twice (mkIntLit 1)))
  goal.assign <| mkApp5 (mkConst ``Telescoping.parity) (lambda `n Int.mkType n (← mkArrow holds claim))
    even odd n (← mkAndIntroN (hypotheses.map (·.1)))
  return [first, second]

/-- That `rest`, a linear combination of values of `S`, is zero when they are. -/
private partial def vanishes (K : Algebra) (S : Expr) (meaning : Expr → Expr) (earlier : Expr → MetaM Expr)
    (rest : Expr) : MetaM Expr := do
  let go := vanishes K S meaning earlier
  let lemma (name : Name) (args proofs : Array Expr) := K.lemma name (args.map meaning ++ proofs)
  if rest == K.num 0 then return K.refl rest
  if rest.isApp && rest.appFn! == S then return ← earlier rest.appArg!
  match_expr rest with
  | HAdd.hAdd _ _ _ _ x y => return lemma ``Terms.zero_add #[x, y, K.num 0] #[← go x, ← go y]
  | HSub.hSub _ _ _ _ x y => return lemma ``Telescoping.sub_zero #[x, y] #[← go x, ← go y]
  | HMul.hMul _ _ _ _ x y => return lemma ``Terms.mul_zero #[x, y] #[← go y]
  | Neg.neg _ _ x => return lemma ``Telescoping.neg_zero #[x] #[← go x]
  | _ => throwError "wz_induction: expected a sum of terms `c * {S}(…)`, not{indentExpr rest}"

/-- Goals `recurrence`, `leading` and `initial`. `sides` is read with `name` for the goal's left side. -/
def induction (goal : MVarId) (n : Expr) (name : Name) (sides : Algebra → MetaM (Expr × Expr))
    (guard : Option Expr) : MetaM (List MVarId) := withDifference goal fun K e => do
  let lctx ← getLCtx
  let hypotheses := (← conditions).filter (·.2.containsFVar n.fvarId!)
  let over := lambda `n Int.mkType n
  let (holds, difference) := (over (mkAndN (hypotheses.map (·.2))), over e)
  withLocalDeclD name (K.sequenceType 1) fun S => do
    let (left, rest) ← sides K
    let (lead, top) := if left.isAppOf ``HMul.hMul then (left.appFn!.appArg!, left.appArg!) else (K.num 1, left)
    let order := top.getAppArgs.back?.bind (·.getAppArgs.back?) |>.bind (·.nat?) |>.getD 0
    let last := mkIntAdd n (mkIntLit order)
    unless top == .app S last do throwError "wz_induction: the left side must be `c * {S}({n} + order)`"
    let meaning (x : Expr) := x.replace fun x =>
      if x.isApp && x.appFn! == S then difference.beta #[x.appArg!] else none
    let shifts := (List.range order).map (fun (i : Nat) => if i == 0 then n else mkIntAdd n (mkIntLit i))
    let used := shifts.filter fun i => (rest.find? (· == .app S i)).isSome || i == n
    let steps := mkAndN (used.map (holds.beta #[·]) ++ guard.toList)
    let stale := #[n.fvarId!] ++ hypotheses.map (·.1.fvarId!)
    let (value, others) := (meaning top, meaning rest)
    let (recurrence, first) ← subgoal `recurrence n [steps, holds.beta #[last]]
      (K.eq (K.sub (K.mul lead value) others) (K.num 0)) stale lctx
    let (leading, second) ← subgoal `leading n [steps, holds.beta #[last]] (K.ne lead (K.num 0)) stale lctx
    let (initial, third) ← subgoal `initial n
      [holds.beta #[n], mkNot (steps.replaceFVar n (mkIntSub n (mkIntLit order)))] (K.eq e (K.num 0)) stale lctx
    -- The lambdas below bind `n` again, so their proofs use only the hypotheses free of it.
    let fixed := (← conditions).filterMap fun (h, p) => if p.containsFVar n.fvarId! then none else some h
    let assuming (p : Expr) (k : Expr → MetaM Expr) := withLocalDeclD `h p fun h => return lambda `h p h (← k h)
    let bounded ← assuming (holds.beta #[n]) fun h => byOmega (h :: fixed) (mkIntLE (mkIntLit 0) n)
    let hypothesis ← withLocalDeclD `m Int.mkType fun m => do
      mkForallFVars #[m] (← mkArrowN #[mkIntLT m last, holds.beta #[m]] (K.eq (difference.beta #[m]) (K.num 0)))
    let step ← assuming steps fun w => assuming (holds.beta #[last]) fun h => assuming hypothesis fun ih => do
      let earlier (m : Expr) : MetaM Expr := do
        let some known := conjunct? w steps (holds.beta #[m])
          | throwError "wz_induction: write earlier values as `{name}({n} + i)`"
        return mkApp3 ih m (← byOmega [] (mkIntLT m last)) known
      return K.lemma ``Telescoping.cancel
        #[lead, value, others, mkApp3 recurrence n w h, mkApp3 leading n w h, ← vanishes K S meaning earlier rest]
    goal.assign <| K.lemma ``Telescoping.induction #[holds, over steps, difference, mkIntLit order,
      over bounded, over step, initial, n, ← mkAndIntroN (hypotheses.map (·.1))]
    return [first, second, third]

/-- The goal where `p` holds, with a variable replaced if `p` gives its value, and the goal where it
does not. -/
def byCondition (goal : MVarId) (p : Expr) : MetaM (List MVarId) := do
  let (yes, no) ← goal.byCases p (← mkFreshUserName `h)
  let solves := p.eq?.any fun (_, x, value) => x.isFVar && !value.containsFVar x.fvarId!
  let first ← if solves then (·.2) <$> substCore yes.mvarId yes.fvarId else pure yes.mvarId
  let goals := [first, no.mvarId]
  goals.forM (·.setTag .anonymous)
  return goals

end Wilf.Replay

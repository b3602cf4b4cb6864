module
public meta import Wilf.Audit.Search.Rewrite
public meta import Wilf.Audit.Search.Opening
public meta import Lean.Meta.Tactic.Intro

/-!
Derives a goal from premises by logic alone, in the manner of Whitman's algorithm for free lattices.

The goal is negated, and both sides are taken apart as in a tableau. A branch closes only when an
atom of a premise meets an atom of the goal, so nothing that is merely true can help. That covers
binder order, currying, contraposition, De Morgan, regrouping and case splits in one procedure.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- How hard one search tries. -/
structure Effort where
  /-- Whether a quantifier may be instantiated at a term rather than at a variable. -/
  terms := false
  /-- The number of expansions for one pair of atoms; `0` turns rewriting off. -/
  rewrites := 0
  /-- Whether to split cases with the other facts of the same side at hand, and to prove sign guards. -/
  thorough := false
  openings : Array Opening := #[]
  steps := 3000

/-- Equations already looked for, with the budget spent, or `none` if no budget would do. -/
abbrev Memo := IO.Ref (Std.HashMap Expr (Option Nat × Option Expr))

private structure Context extends Effort where
  memo : Memo
  fuel : IO.Ref Nat
  /-- The hypotheses of the goal, as opposed to its negated conclusion. -/
  hypotheses : Array Expr
  /-- The metavariables made for quantifiers. -/
  instances : IO.Ref (Array MVarId)

/-- `proof : prop` if `holds`, else `proof : ¬ prop`. -/
private structure Fact where
  proof : Expr
  prop : Expr
  holds : Bool
  ofGoal : Bool
  opened : Nat := 0
  /-- The objects at which its quantifiers were instantiated. -/
  objects : List Expr := []
  deriving Inhabited

private def false_ := mkConst ``False
private def signed (prop : Expr) (holds : Bool) := if holds then prop else mkNot prop
private def negation (prop : Expr) (refute : Expr → Expr) := Expr.lam `h prop (refute (.bvar 0)) .default
private def byContradiction (prop refutation : Expr) := mkApp2 (mkConst ``Classical.byContradiction) prop refutation

/-- Assigns `goal := use hole`, and introduces the `count` binders of `hole : type`. -/
private def assume (goal : MVarId) (type : Expr) (count : Nat) (use : Expr → Expr) :
    MetaM (Array Expr × MVarId) := goal.withContext do
  let hole ← mkFreshExprSyntheticOpaqueMVar type
  goal.assign (use hole)
  let (ids, inner) ← hole.mvarId!.introNP count
  return (ids.map Expr.fvar, inner)

private def refuting (prop : Expr) := Expr.forallE `h prop false_ .default

/-- Applies the rules that neither branch nor choose an object. -/
private partial def expand (context : Context) (goal : MVarId) (todo : List Fact) (done : Array Fact := #[]) :
    MetaM (MVarId × Array Fact) := goal.withContext do
  let fact :: todo := todo | return (goal, done)
  let prop ← clean fact.prop
  let proof := fact.proof
  let part (proof prop : Expr) (holds : Bool) := { fact with proof, prop, holds }
  let become (result : Expr × Expr) (opened : Nat) := do
    let (body, equation) := result
    let proof := if fact.holds then mkApp4 (.const ``Eq.mp [0]) prop body equation proof
      else negation body fun h => .app proof (mkApp4 (.const ``Eq.mpr [0]) prop body equation h)
    expand context goal ({ fact with proof, prop := body, opened } :: todo) done
  if let some result ← standardOpening? prop then return ← become result fact.opened
  if fact.opened < 2 && prop.not?.isNone then
    if let some result ← context.openings.findSomeM? (·.apply? prop) then
      return ← become result (fact.opened + 1)
  match prop, fact.holds with
  | .app (.const ``Not _) a, true => expand context goal (part proof a false :: todo) done
  | .app (.const ``Not _) a, false =>
    let (xs, goal) ← assume goal (refuting a) 1 proof.app
    expand context goal (part xs[0]! a true :: todo) done
  | .app (.app (.const ``And _) a) b, true =>
    let side (name : Name) (prop : Expr) := part (mkApp3 (mkConst name) a b proof) prop true
    expand context goal (side ``And.left a :: side ``And.right b :: todo) done
  | .app (.app (.const ``Iff _) a) b, true =>
    let side (name : Name) (x y : Expr) := part (mkApp3 (mkConst name) a b proof) (.forallE `h x y .default) true
    expand context goal (side ``Iff.mp a b :: side ``Iff.mpr b a :: todo) done
  | .app (.app (.const ``Or _) a) b, false =>
    let side (name : Name) (x : Expr) := part (negation x fun h => .app proof (mkApp3 (mkConst name) a b h)) x false
    expand context goal (side ``Or.inl a :: side ``Or.inr b :: todo) done
  | .app (.app (.const ``Exists levels) domain) body, true =>
    let name := if body.isLambda then body.bindingName! else `x
    let (xs, goal) ← assume goal (.forallE name domain (refuting (body.beta #[.bvar 0])) .default) 2
      (mkApp5 (.const ``Exists.rec levels) domain body (.lam `h prop false_ .default) · proof)
    let guard := if ← isProp domain then [part xs[0]! domain true] else []
    expand context goal (guard ++ part xs[1]! (body.beta #[xs[0]!]) true :: todo) done
  | .forallE name domain body info, false =>
    let (xs, goal) ← assume goal (.forallE name domain (refuting (mkNot body)) info) 2
      fun hole => .app proof (.lam name domain (byContradiction body (.app hole (.bvar 0))) info)
    let guard := if ← isProp domain then [part xs[0]! domain true] else []
    expand context goal (guard ++ part xs[1]! (body.instantiate1 xs[0]!) false :: todo) done
  | _, _ => expand context goal todo (done.push { fact with prop })

/-- The two branches of a fact, if it has two: a goal to assume each in, and the fact assumed. -/
private def branches? (goal : MVarId) (fact : Fact) : MetaM (Option (List (MVarId × Fact))) := goal.withContext do
  let branch (prop : Expr) (holds : Bool) : MetaM (Expr × MVarId × Fact) := do
    let hole ← mkFreshExprSyntheticOpaqueMVar (refuting (signed prop holds))
    let (id, inner) ← hole.mvarId!.intro1P
    return (hole, inner, { fact with proof := .fvar id, prop, holds })
  -- `use` turns a proof of `needed` into a fact about `body`, which may mention that proof.
  let given (needed body : Expr) (holds : Bool) (use : Expr → Expr → Expr) := do
    let (hole, first) ← branch needed false
    let evidence := byContradiction needed hole
    if !body.hasLooseBVars then
      return some [(goal, { fact with proof := use evidence body, prop := body, holds }), first]
    let (xs, goal) ← assume goal (refuting needed) 1 (·.app evidence)
    let prop := body.instantiate1 xs[0]!
    return some [(goal, { fact with proof := use xs[0]! prop, prop, holds }), first]
  match fact.prop, fact.holds with
  | .app (.app (.const ``Or _) a) b, true =>
    let (left, first) ← branch a true
    let (right, second) ← branch b true
    goal.assign (mkApp6 (mkConst ``Or.rec) a b (.lam `h fact.prop false_ .default) left right fact.proof)
    return some [first, second]
  | .app (.app (.const ``And _) a) b, false =>
    let some [second, first] ← given a b false fun x b => negation b fun y => .app fact.proof (mkApp4 (mkConst ``And.intro) a b x y)
      | return none
    return some [first, second]
  | .app (.app (.const ``Iff _) a) b, false =>
    given (.forallE `h a b .default) (.forallE `h b a .default) false fun x back =>
      negation back fun y => .app fact.proof (mkApp4 (mkConst ``Iff.intro) a b x y)
  | .forallE _ domain body _, true =>
    if ← isProp domain then given domain body true fun x _ => .app fact.proof x else return none
  | .app (.app (.const ``Exists levels) domain) body, false =>
    unless ← isProp domain do return none
    given domain (body.beta #[.bvar 0]) false fun x prop =>
      negation prop fun y => .app fact.proof (mkApp4 (.const ``Exists.intro levels) domain body x y)
  | _, _ => return none

/-- A universal fact at an object that is yet to be chosen. -/
private def instantiate (context : Context) (fact : Fact) : MetaM Fact := do
  let fresh (domain : Expr) := do
    let x ← mkFreshExprMVar domain
    context.instances.modify (·.push x.mvarId!)
    return x
  match fact.prop with
  | .forallE _ domain body _ =>
    let x ← fresh domain
    return { fact with proof := .app fact.proof x, prop := body.instantiate1 x, objects := x :: fact.objects }
  | .app (.app (.const _ levels) domain) body =>
    let x ← fresh domain
    let prop := body.beta #[x]
    let proof := negation prop fun h => .app fact.proof (mkApp4 (.const ``Exists.intro levels) domain body x h)
    return { fact with prop, proof, objects := x :: fact.objects }
  | _ => throwError "internal error: not a quantifier"

/-- Tries the ways of giving each metavariable of one shape a variable that only the other has. -/
private partial def pairVariables (a b : Expr) (next : MetaM Bool) : MetaM Bool := do
  let (a, b) := (← instantiateMVars a, ← instantiateMVars b)
  let (a, b) := if a.hasExprMVar then (a, b) else (b, a)
  let (xs, ys) := (variablesOf a, variablesOf b)
  let holes := (a.collectMVars {}).result
  let spare := ys.filter (!xs.contains ·)
  let some hole := holes[0]? | pure (spare.isEmpty && xs.size == ys.size) <&&> next
  if spare.size > holes.size || spare.size > 4 then return false
  spare.anyM fun y => orUndo (isDefEq (.mvar hole) (.fvar y) <&&> pairVariables a b next)

/-- Closes `goal` with two atoms from opposite sides, by rewriting or without. -/
private def connect (context : Context) (goal : MVarId) (x y : Fact) (rewriting : Bool) (next : MetaM Bool) :
    MetaM Bool := goal.withContext do
  let (x, y) := if x.holds || (!y.holds && y.ofGoal) then (x, y) else (y, x)
  -- `x` gives `source`, and `y` refutes `target`.
  let ends := return (signed (← clean x.prop) x.holds, signed (← clean y.prop) !y.holds)
  let close (find : Expr → Expr → MetaM (Option Expr)) := orUndo do
    for fact in [x, y] do
      let objects ← fact.objects.mapM instantiateMVars
      unless context.terms || objects.eraseDups.length == objects.length do return false
    let (source, target) ← ends
    let some equation ← find source target | return false
    let proof := if equation.isAppOf ``Eq.refl then x.proof else mkApp4 (.const ``Eq.mp [0]) source target equation x.proof
    goal.assign (if y.holds then .app proof y.proof else .app y.proof proof)
    next
  let (source, target) ← ends
  let (s, t) := (← shape source, ← shape target)
  let rearranged := close fun a b => do
    if key (← shape a) != key (← shape b) then return none
    -- The operands are matched first, so that instances and levels are known before any proof is made.
    for u in subtermsOf a do
      if u.hasMVar && (laws? u).isSome then
        if let some v := b.find? fun v => v.getAppFn.constName == u.getAppFn.constName && (laws? v).isSome && !v.hasLooseBVars then
          discard (isDefEq u.appFn!.appFn! v.appFn!.appFn!)
    attempt? (rearrange (← instantiateMVars a) (← instantiateMVars b))
  if !rewriting then
    if ← rename s t rearranged then return true
    unless context.terms && (s.hasExprMVar || t.hasExprMVar) && s.getAppFn == t.getAppFn do return false
    return ← (target :: (flip? target).toList.map (·.1)).anyM fun target =>
      orUndo (withTransparency .instances (isDefEq source target) <&&> rearranged)
  pairVariables s t <| close fun a b => do
    let (s, t) := (← shape a, ← shape b)
    if key s == key t then return none
    let xs := (← sortFVarIds (← (collectFVars {} (.app a b)).addDependencies).fvarIds).map Expr.fvar
    let question := (Expr.app a b).abstract xs
    if let some (budget, answer) := (← context.memo.get)[question]? then
      if answer.isSome || budget.all (· ≥ context.rewrites) then return answer.map (·.instantiateRev xs)
    let hopeful ← mayRewrite s t
    let answer ← if hopeful then equate a b context.rewrites >>= (·.mapM instantiateMVars) else pure none
    let general := answer.map (·.abstract xs)
    unless general.any (·.hasFVar) || question.hasMVar do
      context.memo.modify (·.insert question (if hopeful then some context.rewrites else none, general))
    return answer

/-- Closes `goal` by proving a sign guard that a premise asks for and the goal leaves implicit. -/
private def discharge (context : Context) (goal : MVarId) (fact : Fact) (next : MetaM Bool) : MetaM Bool :=
  goal.withContext <| orUndo do
    let guard := signed (← clean fact.prop) !fact.holds
    let some x@(.fvar _) := signGuard? guard | return false
    if fact.ofGoal || guard.hasExprMVar then return false
    let some proof ← proveGuard? guard x context.hypotheses | return false
    let proof ← mkExpectedTypeHint proof guard
    goal.assign (if fact.holds then .app proof fact.proof else .app fact.proof proof)
    next

mutual

/-- Closes `goal` with a new fact and the facts of the other side. -/
private partial def enter (context : Context) (goal : MVarId) (fact : Fact) (others : Array Fact)
    (siblings : Array Fact := #[]) (next : MetaM Bool) : MetaM Bool := orUndo do
  Core.checkInterrupted
  if (← context.fuel.modifyGet fun n => (n, n - 1)) == 0 then return false
  let open_ ← (siblings ++ others |>.push fact).anyM fun fact => return (← instantiateMVars fact.prop).hasExprMVar
  let (goal, facts) ← expand context goal [fact] siblings
  -- With no object left to choose, one way to close this branch is as good as another.
  if open_ then clash context goal facts others next else clash context goal facts others (pure true) <&&> next

private partial def clash (context : Context) (goal : MVarId) (xs ys : Array Fact) (next : MetaM Bool) :
    MetaM Bool := do
  let atoms (facts : Array Fact) := facts.filter (!isCompound ·.prop)
  let compounds (facts : Array Fact) := facts.filter (isCompound ·.prop)
  let meet (rewriting : Bool) := (atoms xs).anyM fun x => (atoms ys).reverse.anyM (connect context goal x · rewriting next)
  let split (facts others : Array Fact) := (Array.range facts.size).anyM fun i => orUndo do
    unless facts.size > 1 && isCompound facts[i]!.prop do return false
    let some parts ← branches? goal facts[i]! | return false
    parts.foldr (fun (goal, part) next => enter context goal part others (facts.eraseIdx! i) next) next
  let inner (facts others : Array Fact) := (compounds facts).anyM (focus context goal · others next)
  meet false <||> inner xs ys
    <||> (do
      -- A lone fact with two branches has been split above, which loses nothing.
      if let #[x] := xs then if (← withoutModifyingMCtx (branches? goal x)).isSome then return false
      inner ys xs)
    <||> (pure (context.rewrites > 0) <&&> meet true)
    <||> (pure context.thorough <&&> (split xs ys <||> split ys xs <||>
      pure (xs.size == 1) <&&> (atoms xs).anyM (discharge context goal · next)))

/-- Closes `goal` by taking `fact` apart: each of its branches must meet one of `others`. -/
private partial def focus (context : Context) (goal : MVarId) (fact : Fact) (others : Array Fact)
    (next : MetaM Bool) : MetaM Bool := orUndo do
  match ← branches? goal fact with
  | some parts => parts.foldr (fun (goal, part) next => enter context goal part others #[] next) next
  | none => enter context goal (← goal.withContext (instantiate context fact)) others #[] next

end

/-- Gives each quantifier that no atom mentions a variable of the goal that is equally idle. -/
private def fillIdle (context : Context) : MetaM Bool := do
  let holes ← (← context.instances.get).filterM fun id => return ((← getMCtx).findDecl? id).isSome
  holes.allM fun hole => hole.isAssigned <||> hole.withContext do
    let taken ← holes.mapM (instantiateMVars <| .mvar ·)
    let candidates := (← getLCtx).getFVars.filter fun x => context.terms || !taken.contains x
    if ← candidates.anyM (isDefEq (.mvar hole)) then return true
    let some inst := (← trySynthInstance (← hole.getType)).toOption | return false
    pure context.terms <&&> isDefEq (.mvar hole) inst

/-- The conjuncts of a hypothesis, as proofs. -/
partial def conjunctsOf (proof type : Expr) : Array Expr :=
  match type.and? with
  | some (a, b) => conjunctsOf (mkApp3 (mkConst ``And.left) a b proof) a ++ conjunctsOf (mkApp3 (mkConst ``And.right) a b proof) b
  | none => #[proof]

/-- A proof of `target` from `premises`, which are proofs. -/
def derive (premises : Array Expr) (target : Expr) (effort : Effort) (memo : Memo) : MetaM (Option Expr) := do
  let target ← clean target
  -- Binders are introduced directly as far as none of them has to be taken apart.
  let rec count : Expr → Nat
    | .forallE _ domain body _ => if [``Subtype, ``Fin, ``Prod].any domain.isAppOf then 0 else count body + 1
    | _ => 0
  forallBoundedTelescope target (count target) fun xs conclusion => do
    let hypotheses ← xs.filterM isProof
    let context : Context := { effort with
      memo, fuel := ← IO.mkRef effort.steps, instances := ← IO.mkRef #[]
      hypotheses := ← hypotheses.flatMapM fun h => return conjunctsOf h (← inferType h) }
    let refutation ← mkFreshExprSyntheticOpaqueMVar (refuting (mkNot conclusion))
    let (denial, goal) ← refutation.mvarId!.intro1P
    let facts (proofs : Array Expr) (ofGoal : Bool) := proofs.toList.mapM fun proof =>
      return ({ proof, prop := ← inferType proof, holds := true, ofGoal } : Fact)
    let denied : Fact := { proof := .fvar denial, prop := conclusion, holds := false, ofGoal := true }
    let (goal, wanted) ← expand context goal ((← facts hypotheses true) ++ [denied])
    let (goal, given) ← expand context goal (← facts premises false)
    unless ← clash context goal given wanted (fillIdle context) do return none
    let proof ← instantiateMVars (← mkLambdaFVars xs (byContradiction conclusion (← instantiateMVars refutation)))
    return if proof.hasExprMVar then none else some proof

end Wilf.Audit

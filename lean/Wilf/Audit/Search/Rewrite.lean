module
public meta import Wilf.Audit.Search.Index
public meta import Wilf.Audit.Search.Rearrange
public meta import Wilf.Audit.Term.Value

/-!
Joins two atoms by a chain of library rewrites: best-first search from both ends, meeting modulo
`key`. A step keeps the variables of its atom and brings in no symbol that both ends lack.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- A term, and a proof that an earlier term equals it. -/
private abbrev Reached := Expr × MetaM Expr

/--
A shape reached from one end. Most are never looked at again, so the rewrite behind one is only
predicted; `realize` carries it out, and fails if an instance or a side condition is missing.
-/
private structure Node where
  key : Expr
  depth : Nat
  realize : OptionT MetaM Reached
  deriving Inhabited

def logicalSymbols : Array Name :=
  #[``Eq, ``Not, ``And, ``Or, ``Iff, ``Exists, ``LT.lt, ``LE.le, ``OfNat.ofNat, ``HAdd.hAdd, ``Nat, ``List, ``List.nil]

/-- A subterm and its shape, with the functions that put others in their place. -/
private structure Position where
  term : Expr
  shape : Expr
  put : Expr → Expr := id
  putShape : Expr → Expr := id

private partial def positions (here : Position) (found : Array Position := #[]) : Array Position :=
  if here.term.isApp && !here.term.isAppOf ``OfNat.ofNat then arguments here (found.push here) else found
where arguments (here : Position) (found : Array Position) : Array Position :=
  match here.term, here.shape with
  | .app f x, .app g y =>
    let found := arguments ⟨f, g, fun f => here.put (.app f x), fun g => here.putShape (.app g y)⟩ found
    if y == erased then found
    else positions ⟨x, y, fun x => here.put (.app f x), fun y => here.putShape (.app g y)⟩ found
  | _, _ => found

private def withoutDoubleNegation (e : Expr) : Expr := (e.not?.bind Expr.not?).getD e

/-- The whole term with `result`, which is equal to the subterm by `proof`, in its place. -/
private def Position.replace (here : Position) (result proof : Expr) : MetaM Reached := do
  let whole ← clean (here.put result)
  let step : MetaM Expr := do
    let context ← withLocalDeclD `x (← inferType here.term) fun x => mkLambdaFVars #[x] (here.put x)
    if context.bindingBody!.isBVar then return proof
    check context
    mkCongrArg context proof
  let short := withoutDoubleNegation whole
  if short == whole then return (whole, step)
  return (short, do mkEqTrans (← step) (← mkPropExt (mkApp (mkConst ``Classical.not_not) short)))

/-- The head symbols and the subterms of a shape, counted. -/
private def census (e : Expr) : Std.HashMap Expr Int :=
  (subtermsOf e).foldl (init := {}) fun counts part =>
    let add (counts : Std.HashMap Expr Int) (e : Expr) (n : Int) := counts.insert e (counts.getD e 0 + n)
    if part.isApp then add (add counts part 1) part.getAppFn 2 else counts

private def distance (a b : Std.HashMap Expr Int) : Nat :=
  let surplus (a b : Std.HashMap Expr Int) := a.fold (fun sum e n => sum + (n - b.getD e 0).toNat) 0
  surplus a b + surplus b a

private def isReflexive (key : Expr) : Bool :=
  let atom := unsigned key
  atom.getAppNumArgs ≥ 2 && atom.appArg! == atom.appFn!.appArg!

/-- Whether `clean` may still change a predicted shape. -/
private def addsNumerals (e : Expr) : Bool :=
  (e.find? fun part => part.isAppOfArity ``HAdd.hAdd 6 && part.appArg!.nat? == some 1 && part.appFn!.appArg!.int?.isSome).isSome

/-- All that one rewrite may make of `e`: shapes, and how to get there. -/
private def successors (e : Expr) (rulesAt : Name → MetaM (Array Rule)) (overInt : Bool) :
    MetaM (Array (Expr × OptionT MetaM Reached)) := do
  let mut found := #[]
  let now (reached : Option Reached) := reached.toArray.mapM fun reached => return (← shape reached.1, pure reached)
  for here in positions { term := e, shape := ← shape e } do
    let mirror := (flip? here.term).map fun flipped =>
      (flipped, mkApp2 here.shape.appFn!.appFn! here.shape.appArg! here.shape.appFn!.appArg!)
    for rule in ← rulesAt (headOf here.term) do
      let straight := fits rule.source here.shape
      unless straight || mirror.any (fits rule.source ·.2) do continue
      let (flipped, form) := if straight then (none, here.shape) else (mirror.map (·.1), mirror.get!.2)
      let realize : OptionT MetaM Reached := do
        let (result, proof) ← OptionT.mk (Option.join <$> attempt? (rule.apply? (flipped.elim here.term (·.1))))
        here.replace result (← flipped.elim (pure proof) (mkEqTrans ·.2 proof))
      if rule.firstOrder then
        let some predicted := (rule.predict? form).map here.putShape | continue
        unless addsNumerals predicted do
          found := found.push (withoutDoubleNegation predicted, realize)
          continue
      found := found ++ (← now (← realize.run))
    if here.term == unsigned e then
      if let some body ← unfoldAtom? here.term then
        found := found ++ (← now (← here.replace body (← mkExpectedTypeHint (← mkEqRefl body) (← mkEq here.term body))))
      if overInt then
        found := found ++ (← now (← (← castEquation? here.term).mapM fun (result, proof) => here.replace result proof))
  return found

/-- A proof of `a = b` from at most `budget` expansions. -/
private def meet (a b : Expr) (budget : Nat) : MetaM (Option Expr) := do
  let start (e : Expr) : MetaM Node := return ⟨key (← shape e), 0, pure (e, mkEqRefl e)⟩
  let ends := #[← start a, ← start b]
  let mut symbols := logicalSymbols ++ (Expr.app ends[0]!.key ends[1]!.key).getUsedConstants
  for e in [a, b] do
    if let some body ← unfoldAtom? (unsigned e) then
      unless isCompound body do symbols := symbols ++ (← shape body).getUsedConstants
  let vocabulary := NameSet.ofArray symbols
  let cache ← IO.mkRef {}
  let rulesAt (head : Name) := memoized cache head fun _ =>
    rulesFor head (vocabulary.toArray.erase ``Exists |>.push .anonymous) vocabulary
  let aims := ends.map (census ·.key)
  let tallest := max ends[0]!.key.sizeWithoutSharing ends[1]!.key.sizeWithoutSharing + 30
  -- Several rules may predict one shape, and only some of them apply.
  let mut seen : Array (Std.HashMap Expr (Array Node)) := ends.map fun node => {(node.key, #[node])}
  let mut queues := ends.map fun node => [(0, node.key)]
  let first (nodes : Array Node) := nodes.findSomeM? fun node => return (← node.realize.run).map (·, node.depth)
  let mut turns := 0
  for _ in [0:8 * budget] do
    Core.checkInterrupted
    let side := if queues[turns % 2]!.isEmpty then 1 - turns % 2 else turns % 2
    let (_, here) :: rest := queues[side]! | break
    queues := queues.set! side rest
    let some ((term, proof), depth) ← first seen[side]![here]! | continue
    let mut fresh := #[]
    for (form, step) in ← successors term rulesAt (vocabulary.contains ``Int) do
      if isCompound form || form.sizeWithoutSharing > tallest then continue
      let key := key form
      if isReflexive key then continue
      let next : Node := ⟨key, depth + 1, do
        let (term, last) ← step
        return (term, do mkEqTrans (← proof) (← last))⟩
      if let some far := seen[1 - side]![key]? then
        let joined ← attempt? do
          let (some (near, _), some (far, _)) := (← first #[next], ← first far) | failure
          let (left, right) := if side == 0 then (near, far) else (far, near)
          mkEqTrans (← left.2) (← mkEqTrans (← rearrange left.1 right.1) (← mkEqSymm (← right.2)))
        if joined.isSome then return joined
      unless seen[side]!.contains key || depth ≥ 3 do
        fresh := fresh.push (distance (census key) aims[1 - side]! + 2 * depth, key)
      seen := seen.modify side (·.alter key fun nodes => (nodes.getD #[]).push next)
    queues := queues.modify side (·.merge (fresh.qsort (·.1 < ·.1)).toList (·.1 ≤ ·.1))
    turns := turns + 1
    if turns ≥ budget then break
  return none

/-- A proof that the clean terms `a` and `b` are equal: argument by argument, or else as wholes. -/
partial def equate (a b : Expr) (budget : Nat) : MetaM (Option Expr) := do
  let (s, t) := (← shape a, ← shape b)
  if key s == key t then return ← attempt? (rearrange a b)
  let (xs, ys) := (variablesOf s, variablesOf t)
  unless xs.size == ys.size && xs.all ys.contains do return none
  if a.isLambda && b.isLambda then
    unless s.bindingDomain! == t.bindingDomain! do return none
    return ← withLocalDeclD a.bindingName! a.bindingDomain! fun x => do
      (← equate (a.beta #[x]) (b.beta #[x]) budget).mapM fun proof => do mkFunExt (← mkLambdaFVars #[x] proof)
  let hasBinder (e : Expr) := (e.find? Expr.isLambda).isSome
  if a.isApp && s.getAppFn == t.getAppFn && a.getAppNumArgs == b.getAppNumArgs && hasBinder s && hasBinder t then
    if let some proof := (← attempt? (arguments a b).run).join then return some proof
  meet a b budget
where arguments (a b : Expr) : OptionT MetaM Expr := do
  if (← shape a) == (← shape b) then mkEqRefl a
  else mkCongr (← arguments a.appFn! b.appFn!) (← OptionT.mk (equate a.appArg! b.appArg! budget))

/-- Whether it is worth looking for rewrites between two shapes. -/
def mayRewrite (a b : Expr) : MetaM Bool := do
  let covers (a b : Expr) := (numeralsOf a).all fun n =>
    n ≤ 2 || (numeralsOf b).any fun m => m ≤ n + 1 && n ≤ m + 1
  unless covers a b && covers b a do return false
  return (← truths? a b).all (·.all fun (p, q) => p == q)

end Wilf.Audit

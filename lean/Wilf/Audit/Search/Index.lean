module
public meta import Wilf.Audit.Term.Match
public meta import Lean.Meta.AppBuilder

/-!
The index of library equations and iffs.

One cheap pass files every imported rule under the head symbols of its two sides. A shelf is read
when a search has both symbols in its vocabulary, and a rule when it has all of the rule's.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- A library equation or iff, in one direction. -/
structure Rule where
  name : Name
  reversed : Bool
  /-- The shapes of the two sides, with the lemma's variables as loose bound variables. -/
  source : Expr
  target : Expr
  firstOrder : Bool
  deriving Inhabited

/-- A lemma on a shelf that has been read. -/
structure Entry where
  name : Name
  reversed : Bool
  symbols : Array Name

structure Index where
  /-- Tells one set of imports from another. -/
  imports : UInt64
  unread : Std.HashMap (Name × Name) (Array (Name × Bool))
  read : IO.Ref (Std.HashMap (Name × Name) (Array Entry))
  rules : IO.Ref (Std.HashMap (Name × Bool) (Option Rule))

initialize indexes : IO.Ref (List Index) ← IO.mkRef []

def memoized [BEq α] [Hashable α] (table : IO.Ref (Std.HashMap α β)) (question : α) (compute : Unit → MetaM β) :
    MetaM β := do
  if let some answer := (← table.get)[question]? then return answer
  let answer ← compute ()
  table.modify (·.insert question answer)
  return answer

def sides? (e : Expr) : Option (Expr × Expr) :=
  match e with
  | .app (.app (.const ``Iff _) a) b | .app (.app (.app (.const ``Eq _) _) a) b => some (a, b)
  | _ => none

/-- The head symbol under negations: `.anonymous` for a variable and `Exists` for any connective. -/
partial def headOf (e : Expr) : Name :=
  match e.getAppFn with
  | .const ``Not _ => if e.isApp then headOf e.appArg! else ``Not
  | .const ``Ne _ => ``Eq
  | .const ``GE.ge _ => ``LE.le
  | .const ``GT.gt _ => ``LT.lt
  | .const ``And _ | .const ``Or _ | .const ``Iff _ | .forallE .. => ``Exists
  | .const name _ => name
  | _ => .anonymous

/-- Modules about programs and tactics, whose lemmas no mathematical statement needs. -/
private def isMachinery (module : Name) : Bool :=
  [`Lean, `Std, `Wilf, `Aesop, `Init.Grind, `Init.Omega, `Init.Internal, `Init.Data.SInt, `Init.Data.UInt,
    `Init.Data.Iterators, `Init.Data.Range, `Init.Data.Int.Linear, `Mathlib.Tactic,
    `Mathlib.CategoryTheory].any (·.isPrefixOf module)

private def scan (env : Environment) : Std.HashMap (Name × Name) (Array (Name × Bool)) := Id.run do
  let mut shelves := {}
  for module in env.header.moduleNames, data in env.header.moduleData do
    if isMachinery module then continue
    for info in data.constants do
      if info matches .thmInfo _ | .axiomInfo _ then
        let some (a, b) := sides? info.type.getForallBody | continue
        if info.name.isInternal then continue
        let (a, b) := (headOf a, headOf b)
        unless a.isAnonymous do shelves := shelves.alter (a, b) fun old => (old.getD #[]).push (info.name, false)
        unless b.isAnonymous do shelves := shelves.alter (b, a) fun old => (old.getD #[]).push (info.name, true)
  return shelves

def getIndex : CoreM Index := do
  let env ← getEnv
  let imports := hash env.header.moduleNames
  if let some index := (← indexes.get).find? (·.imports == imports) then return index
  let index := { imports, unread := scan env, read := ← IO.mkRef {}, rules := ← IO.mkRef {} }
  indexes.modify (index :: ·.take 3)
  return index

/-- The types of the leading binders of `e`, innermost first. -/
private def binderTypes : Expr → List Expr → List Expr
  | .forallE _ domain body _, types => binderTypes body (domain :: types)
  | _, types => types

/-- The rule for lemma `name`, unless it would drop or invent a variable. -/
def mkRule? (name : Name) (reversed : Bool) : MetaM (Option Rule) := do
  let some info := (← getEnv).find? name | return none
  let some (a, b) := sides? info.type.getForallBody | return none
  let (source, target) := if reversed then (b, a) else (a, b)
  let source ← outline source
  let target ← outline target
  -- `1 * a = a` may drop the type of `a`, and `a < b → a % b = a` what its side condition is about.
  let types := binderTypes info.type []
  let kept (i : Nat) := source.hasLooseBVar i == target.hasLooseBVar i
    || source.hasLooseBVar i && (types[i]?.any (fun type => type.isSort && !type.isProp)
      || (List.range i).any fun j => types[j]!.hasLooseBVar (i - j - 1) && types[j]!.getAppNumArgs ≥ 3)
  unless (List.range types.length).all kept do return none
  let firstOrder := ((Expr.app source target).find? fun e => e.isLambda || e.isForall).isNone
  return some { name, reversed, source, target, firstOrder }

/-- The constants that a reader sees in the conclusion of lemma `name`. -/
private def symbolsOf (env : Environment) (name : Name) : Array Name :=
  (env.find? name).elim #[] (·.type.getForallBody.getUsedConstants) |>.filter fun symbol =>
    ![``Ne, ``GE.ge, ``GT.gt, ``Nat.succ].contains symbol && (env.find? symbol).all fun info =>
      !(info matches .thmInfo _) && !isClass env info.type.getForallBody.getAppFn.constName

/-- The rules from head `source` to any of `targets` that use no symbol outside `vocabulary`. -/
def rulesFor (source : Name) (targets : Array Name) (vocabulary : NameSet) : MetaM (Array Rule) := do
  let index ← getIndex
  let env ← getEnv
  let mut found := #[]
  for target in targets do
    let some names := index.unread[(source, target)]? | continue
    let shelf ← memoized index.read (source, target) fun _ =>
      return names.map fun (name, reversed) => { name, reversed, symbols := symbolsOf env name }
    for { name, reversed, symbols } in shelf do
      if symbols.all vocabulary.contains then
        found := found ++ (← memoized index.rules (name, reversed) fun _ => mkRule? name reversed).toArray
  return found

/-- A quick necessary condition for `pattern`, a rule's source, to match the shape `e`. -/
partial def fits (pattern e : Expr) : Bool :=
  match pattern, e with
  | .bvar _, _ => true
  | .app f x, .app g y => pattern.getAppFn.isBVar || (fits f g && fits x y)
  | .lam .., _ => true
  | .forallE .., .forallE .. => true
  | _, _ => pattern == e

private partial def bind (pattern e : Expr) (found : Array (Option Expr)) : Option (Array (Option Expr)) :=
  match pattern, e with
  | .bvar i, _ => if found[i]!.all (· == e) then found.set! i e else none
  | .app f x, .app g y => (bind f g found).bind (bind x y)
  | _, _ => if pattern == e then found else none

/-- What the rule would make of the shape `e`, if instances and side conditions allow. No binders. -/
def Rule.predict? (rule : Rule) (e : Expr) : Option Expr := do
  let found ← bind rule.source e (.replicate rule.source.looseBVarRange none)
  return rule.target.instantiate (found.map (·.getD erased))

/-- A proof of the small side condition `e`, such as `4 < 10` in `4 % 10 = 4`. -/
private def sideCondition? (e : Expr) : MetaM (Option Expr) := do
  let e ← instantiateMVars e
  if e.hasExprMVar then return none
  if !e.hasFVar then
    let isNumeral (e : Expr) := e.int?.isSome
    let atom := unsigned (← clean e)
    unless atom.getAppNumArgs ≥ 3 && isNumeral atom.appArg! && isNumeral atom.appFn!.appArg! do return none
    return ← attempt? do
      guard ((← withAtLeastTransparency .default (whnf (← mkDecide e))).isConstOf ``true)
      mkDecideProof e
  let wanted ← outline e
  (← getLCtx).findDeclM? fun decl => do
    if (← isProp decl.type) && (← outline decl.type) == wanted then return decl.toExpr else return none

/-- Rewrites all of the clean term `e` with the rule: the result, and a proof that `e` equals it. -/
def Rule.apply? (rule : Rule) (e : Expr) : MetaM (Option (Expr × Expr)) := withNewMCtxDepth do
  let lemma ← mkConstWithFreshMVarLevels rule.name
  let (args, binders, type) ← forallMetaTelescope (← inferType lemma)
  let some (a, b) := sides? type | return none
  let (source, target) := if rule.reversed then (b, a) else (a, b)
  unless ← withTransparency .instances (isDefEq (← clean source) e) do return none
  for arg in args, binder in binders do
    if ← arg.mvarId!.isAssigned then continue
    let type ← inferType arg
    let value? ← if binder.isInstImplicit then pure (← trySynthInstance type).toOption
      else if ← isProp type then sideCondition? type else pure none
    let some value := value? | return none
    unless ← isDefEq arg value do return none
  -- Unification may have evaluated numerals.
  unless (← outline source) == (← shape e) do return none
  let proof ← instantiateMVars (mkAppN lemma args)
  if ← hasAssignableMVar proof then return none
  let proof ← if type.isAppOf ``Iff then mkPropExt proof else pure proof
  return some (← clean target, ← if rule.reversed then mkEqSymm proof else pure proof)

end Wilf.Audit

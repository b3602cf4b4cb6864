module
public meta import Lean.Meta.Transform
public meta import Lean.Meta.AppBuilder
public meta import Lean.Meta.WHNF
public meta import Lean.Structure
public meta import Lean.Meta.CollectFVars

/-!
Normal forms of statements, none of which evaluates anything.

* `clean` removes differences of spelling. Its result is definitionally equal to its input.
* `shape` erases what a reader does not see: instances, proofs and universe levels.
* `key` sorts a shape modulo associativity, commutativity and the symmetry of `=` and `↔`.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- Whether `name` was declared by the text under audit rather than imported. -/
def isLocal (env : Environment) (name : Name) : Bool :=
  (env.getModuleIdxFor? name).isNone

def isRecursive (env : Environment) (value : Expr) : Bool :=
  value.getUsedConstants.any fun
    | .str parent last =>
      ["brecOn", "rec", "recOn", "_unary", "_mutual"].contains last
        || (`WellFounded).isPrefixOf parent || (`Lean.Order).isPrefixOf parent
        || (last == "_f" && isLocal env parent)
    | _ => false

/-- The definition of `name`, if it is local and unfolding it ends. -/
def localDefinition? (env : Environment) (name : Name) : Option ConstantInfo := do
  guard (isLocal env name)
  let info@(.defnInfo definition) ← env.find? name | none
  guard <| !isRecursive env definition.value && !isAuxRecursor env name
    && !isNoConfusion env name && !name.getString!.startsWith "match_"
  return info

/-- Field `index` of `e`, if `e` is a constructor application. -/
def field? (env : Environment) (e : Expr) (index : Nat) : Option Expr := do
  let .ctorInfo constructor ← env.find? (← e.getAppFn.constName?) | none
  e.getAppArgs[constructor.numParams + index]?

/-- `4 + 1` as `5`. Used for the operands of a bound alone, so that `4 < n` can become `5 ≤ n`. -/
private def successor (type e : Expr) : Expr := Id.run do
  let_expr HAdd.hAdd _ _ _ _ a b := e | e
  let (some value, some 1) := (a.int?, b.nat?) | e
  if type.isConstOf ``Nat then mkNatLit (value.toNat + 1)
  else if type.isConstOf ``Int then toExpr (value + 1) else e

private def respell? (e : Expr) : Option Expr :=
  let levels := e.getAppFn.constLevels!
  let bound (type inst a b : Expr) := do
    guard (e.hasFVar || e.hasLooseBVars || e.hasExprMVar)
    let folded := mkApp4 e.getAppFn type inst (successor type a) (successor type b)
    if folded == e then none else some folded
  match_expr e with
  | GE.ge type inst a b => mkApp4 (.const ``LE.le levels) type inst b a
  | GT.gt type inst a b => mkApp4 (.const ``LT.lt levels) type inst b a
  | LE.le type inst a b => bound type inst a b
  | LT.lt type inst a b => bound type inst a b
  | Ne type a b => mkNot (mkApp3 (.const ``Eq levels) type a b)
  | Nat.le a b => mkNatLE a b
  | Nat.lt a b => mkApp4 (.const ``LT.lt [0]) (mkConst ``Nat) (mkConst ``instLTNat) a b
  | Nat.add a b => mkNatAdd a b
  | Nat.sub a b => mkNatSub a b
  | Nat.mul a b => mkNatMul a b
  | Nat.succ a => mkNatAdd a (mkNatLit 1)
  | Nat.zero => mkNatLit 0
  | autoParam type _ => type
  | optParam type _ => type
  | GetElem.getElem _ _ _ _ inst xs i h =>
    match_expr inst with
    | Fin.instGetElemFinVal coll elem valid n inner =>
      mkAppN e.getAppFn #[coll, mkConst ``Nat, elem, valid, inner, xs, mkApp2 (mkConst ``Fin.val) n i, h]
    | _ => none
  | _ => none

/-- `⟨p.1, p.2⟩` as `p`. -/
private def regroup? (env : Environment) (constructor : ConstructorVal) (args : Array Expr) :
    Option Expr := do
  guard (constructor.numFields > 0 && args.size == constructor.numParams + constructor.numFields)
  let whole (i : Nat) : Option Expr :=
    match args[constructor.numParams + i]! with
    | .proj name j e => if name == constructor.induct && i == j then e else none
    | e => do
      let info ← env.getProjectionFnInfo? (← e.getAppFn.constName?)
      guard (info.ctorName == constructor.name && info.i == i && e.getAppNumArgs == info.numParams + 1)
      e.appArg!
  let first ← whole 0
  guard ((List.range constructor.numFields).all (whole · == some first))
  first

private def reduce? (env : Environment) (e : Expr) : Option Expr :=
  match e with
  | .mdata _ inner => inner
  | .letE _ _ value body _ => body.instantiate1 value
  | .proj _ index inner => field? env inner index
  | .lam .. => let short := e.eta; if short == e then none else short
  | .forallE _ domain (.const ``False _) _ =>
    if domain.isApp && domain.getAppFn.isConst && returnsProp domain then mkNot domain else none
  | _ =>
    match e.getAppFn with
    | .lam .. => e.headBeta
    | .const name levels =>
      let args := e.getAppArgs
      let unfold (info : ConstantInfo) := (info.instantiateValueLevelParams! levels).beta args
      if let some info := localDefinition? env name then unfold info
      else if name == ``id || name == ``Function.comp then (env.find? name).map unfold
      else respell? e <|>
        if let some info := env.getProjectionFnInfo? name then do
          let whole ← args[info.numParams]?
          return (← field? env (unwrap whole) info.i).beta (args.extract (info.numParams + 1))
        else if let some (.ctorInfo constructor) := env.find? name then regroup? env constructor args
        else none
    | _ => none
where
  returnsProp (e : Expr) := (env.find? e.getAppFn.constName!).any (·.type.getForallBody.isProp)
  /-- Opens a library instance, such as `instHAdd`, that only passes on a local one. -/
  unwrap (inst : Expr) : Expr := Id.run do
    let .app _ inner := inst | inst
    let some (.ctorInfo constructor) := inner.getAppFn.constName?.bind env.find? | inst
    let some info@(.defnInfo _) := inst.getAppFn.constName?.bind env.find? | inst
    if isClass env constructor.induct then (info.instantiateValueLevelParams! inst.getAppFn.constLevels!).beta inst.getAppArgs
    else inst

/--
The same terms are normalised again and again. Their results are kept in `MetaM`'s own cache of
types, under a `tag` that no real term has, since that cache lives exactly as long as they are valid.
-/
private def remembered (tag : Name) (e : Expr) (compute : Unit → MetaM Expr) : MetaM Expr := do
  let question ← mkExprConfigCacheKey (.proj tag 0 e)
  if let some answer := (← get).cache.inferType.find? question then return answer
  Core.checkInterrupted
  let answer ← withIncRecDepth (compute ())
  modifyInferTypeCache (·.insert question answer)
  return answer

private partial def tidy (e : Expr) : MetaM Expr :=
  if e matches .fvar _ | .bvar _ | .mvar _ | .sort _ | .lit _ then pure e else remembered `Wilf.clean e fun _ => do
    let env ← getEnv
    let e ← match e with
      | .app .. =>
        let fn := e.getAppFn
        pure (mkAppN (← if fn.isConst then pure fn else tidy fn) (← e.getAppArgs.mapM tidy))
      | .lam name domain body info => pure (.lam name (← tidy domain) (← tidy body) info)
      | .forallE name domain body info => pure (.forallE name (← tidy domain) (← tidy body) info)
      | .proj name index inner => pure (.proj name index (← tidy inner))
      | _ => pure e
    if let some next := reduce? env e then return ← tidy next
    let .proj name index inner := e | return e
    if isLocal env name || inner.hasLooseBVars then return e
    ((getStructureInfo? env name).bind (·.fieldNames[index]?)).elim (pure e) (mkProjection inner)

/-- Unfolds local definitions, substitutes `let`s, and spells `≥`, `>`, `≠`, `∘` one way. -/
def clean (e : Expr) : MetaM Expr := instantiateMVars e >>= tidy

/-- Stands for an erased instance or proof. -/
def erased : Expr := .lit (.strVal "")

/-- Erases instances, proofs and levels. The result is for comparison only: it is not well typed. -/
partial def shape (e : Expr) : MetaM Expr := do
  match e with
  | .app .. => remembered `Wilf.shape e fun _ => do
    let fn := e.getAppFn
    let args := e.getAppArgs
    let params ← if fn.isConst || fn.isFVar || fn.isMVar then
      pure (← getFunInfo fn).paramInfo else pure #[]
    let mut result ← shape fn
    for h : i in [0:args.size] do
      let hidden := params[i]?.any fun param => param.isInstImplicit || param.isProp
      result := .app result (← if hidden then pure erased else shape args[i])
    return result
  | .const name _ => return .const name []
  | .lam _ domain body _ => return .lam `x (← shape domain) (← shape body) .default
  | .forallE _ domain body _ => return .forallE `x (← shape domain) (← shape body) .default
  | .proj name index inner => return .proj name index (← shape inner)
  | .sort level => return .sort (if level.isZero then 0 else 1)
  | _ => return e

/-- How the two last arguments of an operation may be rearranged. -/
structure Laws where
  associative : Bool
  commutative : Bool

def laws? (e : Expr) : Option Laws :=
  match e.getAppFn, e.getAppNumArgs with
  | .const name _, 6 =>
    if name == ``HAppend.hAppend then some ⟨true, false⟩
    else if name == ``HAdd.hAdd || name == ``HMul.hMul then some ⟨true, true⟩ else none
  | .const name _, 4 =>
    if [``Max.max, ``Min.min, ``Union.union, ``Inter.inter].contains name then some ⟨true, true⟩ else none
  | .const ``Eq _, 3 | .const ``Iff _, 2 => some ⟨false, true⟩
  | .const name _, 2 =>
    if [``Nat.gcd, ``Nat.lcm, ``And, ``Or, ``Bool.and, ``Bool.or].contains name then some ⟨true, true⟩
    else none
  | _, _ => none

/-- The operands of `e`, an application of an operation with these laws. -/
partial def operands (laws : Laws) (e : Expr) : List Expr :=
  if laws.associative then flatten e [] else [e.appFn!.appArg!, e.appArg!]
where flatten (part : Expr) (rest : List Expr) :=
  match part with
  | .app (.app op a) b => if op == e.appFn!.appFn! then flatten a (flatten b rest) else part :: rest
  | _ => part :: rest

/-- The representative of a shape modulo `laws?`. -/
partial def key (e : Expr) : Expr :=
  match e with
  | .app fn arg =>
    match laws? e with
    | none => .app (key fn) (key arg)
    | some laws =>
      let parts := ((operands laws e).map key).toArray
      let parts := if laws.commutative then parts.qsort Expr.lt else parts
      let op := key fn.appFn!
      parts.foldl (mkApp2 op) parts[0]! (start := 1)
  | .lam name domain body info => .lam name (key domain) (key body) info
  | .forallE name domain body info => .forallE name (key domain) (key body) info
  | _ => e

/-- The shape of `e` after `clean`. -/
def outline (e : Expr) : MetaM Expr := do shape (← clean e)

/-- The free variables of `e`, in order of appearance. -/
def variablesOf (e : Expr) : Array FVarId := (collectFVars {} e).fvarIds

/-- A shape with all its variables made the same. -/
def skeleton (e : Expr) : Expr :=
  key <| e.replace fun part => if part.isFVar || part.isMVar || part.isBVar then erased else none

/-- `e` without its leading negations. -/
partial def unsigned (e : Expr) : Expr := match e.not? with | some inner => unsigned inner | none => e

/-- Whether a connective or a quantifier is at the head of the proposition `e`, under negations. -/
def isCompound (e : Expr) : Bool :=
  let e := unsigned e
  e.isForall || e.isAppOfArity ``And 2 || e.isAppOfArity ``Or 2 || e.isAppOfArity ``Iff 2
    || e.isAppOfArity ``Exists 2

/-- The atoms of a clean proposition. Its bound variables become new metavariables. -/
partial def atomsOf (e : Expr) : MetaM (Array Expr) := do
  let e := unsigned e
  let under (name : Name) (domain : Expr) (body : Expr → Expr) := do
    let outer ← if ← isProp domain then atomsOf domain else pure #[]
    return outer ++ (← atomsOf (body (← mkFreshExprMVar domain (userName := name))))
  match e with
  | .forallE name domain body _ => under name domain body.instantiate1
  | .app (.app (.const ``Exists _) domain) body =>
    under (if body.isLambda then body.bindingName! else `x) domain (body.beta #[·])
  | _ => if isCompound e then return (← atomsOf e.appFn!.appArg!) ++ (← atomsOf e.appArg!) else return #[e]

/-- The subterms of `e` that have no loose bound variable, outermost first. -/
partial def subtermsOf (e : Expr) (found : Array Expr := #[]) : Array Expr :=
  let found := if e.hasLooseBVars then found else found.push e
  match e with
  | .app .. => e.getAppArgs.foldl (fun found arg => subtermsOf arg found) found
  | .lam _ domain body _ | .forallE _ domain body _ => subtermsOf body (subtermsOf domain found)
  | .proj _ _ inner => subtermsOf inner found
  | _ => found

/-- The body of the library definition at the head of the proposition `e`, as for `Nat.Coprime`. -/
def unfoldAtom? (e : Expr) : MetaM (Option Expr) := do
  let some name := e.getAppFn.constName? | return none
  if name == ``Not || name == ``LT.lt || name == ``LE.le || isLocal (← getEnv) name then return none
  let body? ← withDefault do
    if ← isProjectionFn name then unfoldProjInst? e
    else if let some info@(.defnInfo definition) := (← getEnv).find? name then
      if isRecursive (← getEnv) definition.value || (← isIrreducible name) then return none
      return (info.instantiateValueLevelParams! e.getAppFn.constLevels!).beta e.getAppArgs
    else return none
  body?.mapM clean

end Wilf.Audit

module
public meta import Lean.Meta.AppBuilder
public meta import Lean.Meta.WHNF
public meta import Wilf.Reify.Term

/-! The reader's bookkeeping: variables and their names, sequences, and the lemmas that give rules. -/

public meta section

namespace Wilf.Reify
open Lean Meta

structure Reader.State where
  outer : LocalContext
  /-- The goal's context, and every bound variable met so far. -/
  lctx : LocalContext
  variables : Array Variable := #[]
  names : NameSet := {}
  sequences : Array Sequence := #[]
  lemmas : Array Name := #[]
  debts : Array Debt := #[]
  /-- Into how many parts each angle is cut, so that all its multiples are whole. -/
  parts : Std.HashMap Expr Nat := {}
  domains : Std.HashMap Expr Domain := {}
  wantsSpans : Bool := false

/-- The context is the lemmas that may give rules. -/
abbrev Reader := ReaderT (Array Name) (StateRefT Reader.State MetaM)

namespace Reader

def inScope (x : Reader α) : Reader α := do withLCtx' (← get).lctx x

def domainOf (type : Expr) : Reader Domain := do
  if let some domain := (← get).domains[type]? then return domain
  let domain ← match ← whnfR type with
    | .const ``Nat _ => pure Domain.nat
    | .const ``Int _ => pure .int
    | .sort .zero => pure .prop
    | _ => do
      let found ← observing? (m := MetaM) do synthInstance (← mkAppM ``Grind.Field #[type])
      pure (if found.isSome then .field else .other)
  modify fun s => { s with domains := s.domains.insert type domain }
  return domain

def freshName (hint : Name) : Reader Name := do
  let base := match hint.eraseMacroScopes with
    | .str _ s => if s == "_" then "x" else s
    | _ => "x"
  let mut name := Name.mkSimple base
  let mut i := 0
  while (← get).names.contains name do
    i := i + 1
    name := .mkSimple (base ++ i.toSubscriptString)
  modify fun s => { s with names := s.names.insert name }
  return name

def declare (hint : Name) (source : Expr) (domain : Domain) : Reader Variable := do
  let v := { name := ← freshName hint, source, domain }
  modify fun s => { s with variables := s.variables.push v }
  return v

/-- A new natural number or integer variable, in scope from the next `inScope` on. -/
def bind (hint : Name) (domain := Domain.nat) : Reader Variable := do
  let id ← mkFreshFVarId
  let v ← declare hint (.fvar id) domain
  let type := if domain == .nat then Nat.mkType else Int.mkType
  -- A rule's variables are named `ι`, to leave the user's names free, but messages show them.
  modify fun s => { s with lctx := s.lctx.mkLocalDecl id (if hint == `ι then `k else v.name) type }
  return v

/-- Records that the reading rests on `lemma`, so that a proof must name it. -/
def use (lemma : Name) : Reader Unit :=
  modify fun s => if s.lemmas.contains lemma then s else { s with lemmas := s.lemmas.push lemma }

def integersIn (e : Expr) : Reader (Array Variable) :=
  return (← get).variables.filter fun v =>
    (v.domain == .nat || v.domain == .int) && e.containsFVar v.source.fvarId!

/-- A proof of `fact` that `tactics` will give. -/
def owe (fact : Expr) (tactics : String) : Reader Expr := inScope do
  let bound := (← integersIn fact).map (·.source)
  let proof ← mkFreshExprMVarAt (← get).outer (← getLocalInstances) (← mkForallFVars bound fact) .syntheticOpaque
  modify fun s => { s with debts := s.debts.push ⟨proof.mvarId!, tactics⟩ }
  return mkAppN proof bound

def sequence? (fn : Expr) : Reader (Option Sequence) :=
  return (← get).sequences.find? (·.fn == fn)

/-- The sequence for `fn`. It is known by name before `rules` runs, since they mention it. -/
def sequence (hint : Name) (fn : Expr) (arity : Nat) (shown : Expr)
    (rules : Name → Reader (Array Rule)) : Reader Name := do
  if let some known ← sequence? fn then return known.name
  let name ← freshName hint
  let position := (← get).sequences.size
  let text := (← ppExpr shown).pretty 1000
  modify fun s => { s with sequences := s.sequences.push { name, fn, arity, text } }
  let rules ← rules name
  modify fun s => { s with sequences := s.sequences.modify position ({ · with rules }) }
  return name

def ofVariable (v : Variable) : Term := ⟨.var v, v.source, v.domain, #[]⟩

/-- Splits the left side of a rule into its coefficient and its application of `head`. -/
def ruleSides? (head type : Expr) : Option (Option Expr × Expr × Expr) := do
  let (_, left, right) ← type.eq?
  let applies (e : Expr) : Bool := if let .const name _ := head then e.isAppOf name else e.getAppFn == head
  if applies left then return (none, left, right)
  let_expr HMul.hMul _ _ _ _ c application := left | none
  guard (applies application)
  return (c, application, right)

def hypothesis? (name : Name) : Reader (Option LocalDecl) := return (← get).outer.findFromUserName? name

def proofOf (name : Name) : Reader Expr := do
  if let some h ← hypothesis? name then pure h.toExpr else mkConstWithFreshMVarLevels name

/-- A constant's rules are lemmas. A variable's are hypotheses that hold no integer variable. -/
def lemmasAbout (head : Expr) : Reader (Array Name) := do
  (← MonadReader.read).filterM fun name => do
    let type ← match ← hypothesis? name with
      | some h =>
        let type ← instantiateMVars h.type
        pure (if head.isFVar && (← integersIn type).isEmpty then some type else none)
      | none => pure (((← getEnv).find? name).map (·.type))
    return type.any fun type => (ruleSides? head type.getForallBody).isSome

/-- The lemma `proof`, with the arguments of `e` at the positions that are `fixed`. -/
def instantiate? (proof e : Expr) (fixed : Nat → Bool) : MetaM (Option (Expr × Array Expr)) := do
  let (holes, infos, type) ← forallMetaTelescope (← inferType proof)
  let some (_, application, _) := ruleSides? e.getAppFn type | return none
  unless application.getAppNumArgs == e.getAppNumArgs do return none
  for pattern in application.getAppArgs, actual in e.getAppArgs, i in 0...* do
    if fixed i then unless ← withTransparency .instances (isDefEq pattern actual) do return none
  for hole in holes, info in infos do
    if info.isInstImplicit && !(← hole.mvarId!.isAssigned) then
      let some inst ← synthInstance? (← inferType hole) | return none
      hole.mvarId!.assign inst
  return some (mkAppN proof holes, ← holes.filterM fun hole => not <$> hole.mvarId!.isAssigned)

/-- If the defining `equations` make `e` a sum over one of its arguments, a proof that it is its
first value plus a `List.sum`. -/
def asSum? (equations : Array Name) (e : Expr) : MetaM (Option Expr) := do
  let #[zero, succ] := equations | return none
  let type ← inferType e
  let level ← getDecLevel type
  let some semiring ← synthInstance? (mkApp (mkConst ``Grind.Semiring [level]) type) | return none
  (List.range e.getAppNumArgs).findSomeM? fun position => do
    let equation (name : Name) := do instantiate? (← mkConstWithFreshMVarLevels name) e (· != position)
    let (some (first, #[]), some (step, #[hole])) := (← equation zero, ← equation succ) | return none
    unless (← inferType hole).isConstOf ``Nat do return none
    withLocalDeclD `k Nat.mkType fun k => do
      hole.mvarId!.assign k
      let previous := mkAppN e.getAppFn (e.getAppArgs.set! position k)
      let (first, step) := (← instantiateMVars first, ← instantiateMVars step)
      let_expr HAdd.hAdd _ _ _ _ a b := (← instantiateMVars (← inferType step)).appArg! | return none
      let (lemma, summand) := if a == previous then (`Wilf.Cast.sum_of_rec, b) else (`Wilf.Cast.sum_of_rec', a)
      unless (a == previous || b == previous) && (summand.find? (· == e.getAppFn)).isNone do return none
      let (start, fn, count) := ((← instantiateMVars (← inferType first)).appArg!, ← mkLambdaFVars #[k] summand, e.getArg! position)
      let total ← mkAppM ``List.sum #[← mkAppM ``List.map #[fn, mkApp (mkConst ``List.range) count]]
      let proof := mkAppN (mkConst lemma [level])
        #[type, semiring, ← mkLambdaFVars #[k] previous, fn, start, first, ← mkLambdaFVars #[k] step, count]
      return mkExpectedPropHint proof (← mkEq e (← mkAdd start total))

end Reader
end Wilf.Reify

module
public meta import Wilf.Audit.Search.Rearrange
public meta import Wilf.Audit.Search.Index
public meta import Wilf.Audit.Search.Guard

/-! Turning a proposition into one that logic can take apart. Each result comes with its equation. -/

public meta section
namespace Wilf.Audit
open Lean Meta

inductive Opening
  | lemma (rule : Rule)
  | definition (name : Name)

def Opening.name : Opening → Name
  | .lemma rule => rule.name
  | .definition name => name

def Opening.apply? (opening : Opening) (e : Expr) : MetaM (Option (Expr × Expr)) := do
  match opening with
  | .definition name =>
    unless e.isAppOf name do return none
    (← unfoldAtom? e).mapM fun body => do return (body, ← mkExpectedTypeHint (← mkEqRefl e) (← mkEq e body))
  | .lemma rule =>
    let apply? (e : Expr) := do
      if fits rule.source (← shape e) then Option.join <$> attempt? (rule.apply? e) else pure none
    if let some result ← apply? e then return result
    let some (flipped, flip) := flip? e | return none
    (← apply? flipped).mapM fun (result, proof) => return (result, ← mkEqTrans flip proof)

/-- The audit's own laws of logic live under a name that no text can write. -/
def lawPrefix : Name := .num `Wilf.Audit 0

/-- Two other ways of saying that exactly one object has a property. Core Lean has neither law. -/
def uniquenessLaws : MetaM (Array Opening) := do
  let laws := #[
    (`exists_and_unique, "(∃ x, p x) ∧ ∀ x y, p x → p y → x = y",
      "fun ⟨x, h, u⟩ => ⟨⟨x, h⟩, fun a b i j => (u a i).trans (u b j).symm⟩, fun ⟨⟨x, h⟩, u⟩ => ⟨x, h, fun y k => u y x k h⟩"),
    (`exists_iff_eq, "∃ x, ∀ y, p y ↔ y = x",
      "fun ⟨x, h, u⟩ => ⟨x, fun y => ⟨u y, fun e => e ▸ h⟩⟩, fun ⟨x, u⟩ => ⟨x, (u x).mpr rfl, fun y => (u y).mp⟩")]
  laws.filterMapM fun (name, other, halves) => do
    let name := lawPrefix.appendCore name
    unless (← getEnv).contains name do
      let claim := s!"∀ (α : Type) (p : α → Prop), (∃ x, p x ∧ ∀ y, p y → y = x) ↔ {other}"
      let some proof ← withLCtx {} {} (elaborate? s!"show {claim} from fun _ _ => ⟨{halves}⟩" none) | return none
      addDecl (.thmDecl { name, levelParams := [], type := ← inferType proof, value := proof })
    return (← mkRule? name false).map .lemma

/-- A local structure of propositions as the conjunction of its fields. -/
private def conjunction? (e : Expr) : MetaM (Option (Expr × Expr)) := do
  let env ← getEnv
  let some name := e.getAppFn.constName?.filter (isLocal env) | return none
  let some (.inductInfo { ctors := [constructor], isRec := false, numIndices := 0, .. }) := env.find? name | return none
  let build := mkAppN (.const constructor e.getAppFn.constLevels!) e.getAppArgs
  forallTelescope (← inferType build) fun fields _ => do
    let types ← fields.mapM inferType
    unless !fields.isEmpty && (← types.allM isProp) && !types.any (·.hasAnyFVar (fields.contains <| .fvar ·)) do return none
    let whole := mkAndN types.toList
    let there ← withLocalDeclD `h e fun h => do
      let parts := (Array.range fields.size).map (Expr.proj name · h)
      mkLambdaFVars #[h] (← parts.pop.foldrM (mkAppM ``And.intro #[·, ·]) parts.back!)
    let back ← withLocalDeclD `h whole fun h => do
      let rest (i : Nat) := i.repeat (Expr.proj ``And 1) h
      mkLambdaFVars #[h] <| mkAppN build <| (Array.range fields.size).map fun i =>
        if i + 1 == fields.size then rest i else .proj ``And 0 (rest i)
    return some (← clean whole, ← mkPropExt (mkApp4 (mkConst ``Iff.intro) e whole there back))

/-- What is always taken apart: extensionality, and quantifiers over subtypes and pairs. -/
def standardOpening? (e : Expr) : MetaM (Option (Expr × Expr)) := do
  let use (name : Name) (args : Array (Option Expr)) := attempt? do
    let proof ← mkAppOptM name args
    let type ← inferType proof
    return (← clean type.appArg!, ← if type.isAppOf ``Iff then mkPropExt proof else pure proof)
  let quantifier (domain body : Expr) (subtype fin pair : Name) := do
    let domain ← whnfR domain
    match_expr domain with
    | Subtype type p => use subtype #[type, p, body]
    | Fin n => use fin #[n, body]
    | Prod a b => use pair #[a, b, body]
    | _ => pure none
  if let .forallE name domain body info := e then
    return ← quantifier domain (.lam name domain body info) ``Subtype.forall ``Fin.forall_iff ``Prod.forall
  match_expr e with
  | Exists domain body => quantifier domain body ``Subtype.exists ``Fin.exists_iff ``Prod.exists
  | Eq type a b =>
    if type.isProp then use ``eq_iff_iff #[a, b]
    else if type.isForall then use ``funext_iff #[none, none, a, b]
    else if type.isAppOf ``Subtype then use ``Subtype.ext_iff #[none, none, a, b]
    else if type.isAppOf ``Fin then use ``Fin.ext_iff #[none, a, b]
    else
      let env ← getEnv
      let some name := type.getAppFn.constName? | return none
      unless name == ``Prod || isLocal env name do return none
      let some (.inductInfo { ctors := [constructor], isRec := false, .. }) := env.find? name | return none
      let count := (← getConstInfoCtor constructor).numFields
      let fields (x : Expr) := (Array.range count).mapM fun i => do
        let projection := (getStructureInfo? env name).bind (·.getProjFn? i)
        clean (projection.elim (.proj name i x) fun fn => mkAppN (.const fn type.getAppFn.constLevels!) (type.getAppArgs.push x))
      use (constructor ++ `injEq) ((type.getAppArgs ++ (← fields a) ++ (← fields b)).map some)
  | _ => conjunction? e

end Wilf.Audit

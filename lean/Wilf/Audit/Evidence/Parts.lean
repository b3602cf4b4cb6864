module
public meta import Wilf.Audit.Policy.Ledger

/-! A statement taken apart, and differences that can be read off its parts. -/

public meta section
namespace Wilf.Audit
open Lean Meta

structure Parts where
  objects : Array Expr
  /-- Conjunct by conjunct. -/
  hypotheses : Array Expr
  conclusion : Expr

def withParts (statement : Expr) (next : Parts → MetaM α) : MetaM α := do
  forallTelescope (← clean statement) fun xs conclusion => do
    let proofs ← (← xs.filterM isProof).flatMapM fun h => return conjunctsOf h (← inferType h)
    next { objects := ← xs.filterM (not <$> isProof ·), hypotheses := ← proofs.mapM (inferType · >>= clean), conclusion }

private def numberTypes : List Name := [``Nat, ``Int, ``Rat, `Real, `Complex, `NNReal, `NNRat, `PNat]

private def sameMembers (xs ys : Array Expr) : Bool := xs.qsort Expr.lt == ys.qsort Expr.lt

/-- The reason, if the statements read the same but their variables range over different numbers. -/
def changedNumbers? (a b : Parts) : MetaM (Option MessageData) := do
  let blind (e : Expr) : MetaM Expr := return skeleton <| (← shape e).replace fun
    | .const name _ => if numberTypes.contains name then erased else none
    | _ => none
  let types (parts : Parts) := parts.objects.mapM inferType
  let (ss, ts) := (← types a, ← types b)
  unless (← blind a.conclusion) == (← blind b.conclusion)
    && sameMembers (← a.hypotheses.mapM blind) (← b.hypotheses.mapM blind)
    && sameMembers (← ss.mapM blind) (← ts.mapM blind) do return none
  let surplus (parts : Parts) (ours theirs : Array Expr) := do
    let theirs ← theirs.mapM fun type => skeleton <$> shape type
    let ours ← ours.mapM fun type => skeleton <$> shape type
    return (parts.objects.zip ours).find? (fun (_, type) => ours.count type > theirs.count type) |>.map (·.1)
  let (some x, some y) := (← surplus a ss ts, ← surplus b ts ss) | return none
  -- Positive integers are natural numbers, so a lower bound may undo the change.
  let bounded := b.hypotheses.any fun h => (h.isAppOfArity ``LE.le 4 || h.isAppOfArity ``LT.lt 4) && h.appArg! == y
  let (s, t) := (← inferType x, ← inferType y)
  let within (small large : Name) := [s, t].all fun type => [small, large].contains type.constName
  if bounded && (within ``Nat ``Int || within `PNat ``Nat || within `NNReal `Real) then return none
  let name (x : Expr) := Name.eraseMacroScopes <$> x.fvarId!.getUserName
  addMessageContextFull m!"The number type changed: `{← name x}` ranges over {quoted s} in the reference, \
    and `{← name y}` over {quoted t} in the candidate."

/-- Runs `next` on the atoms of `statement`, with a named variable for each bound one. -/
private def withAtoms [Inhabited α] (statement : Expr) (next : Array Expr → MetaM α) : MetaM α := do
  let atoms ← atomsOf statement
  let holes := (atoms.foldl Expr.collectMVars {}).result
  let declarations ← holes.mapM fun hole => do
    return ((← hole.getDecl).userName.eraseMacroScopes, ← hole.getType)
  withLocalDeclsDND declarations fun xs => do
    for hole in holes, x in xs do hole.assign x
    next (← atoms.mapM instantiateMVars)

/-- The first subterms at which `a` and `b` differ, as far down as they have the same head. -/
private partial def firstDifference (a b : Expr) : MetaM (Expr × Expr) := do
  if a.getAppFn.constName? == b.getAppFn.constName? && a.getAppNumArgs == b.getAppNumArgs && a.nat?.isNone then
    let forms (e : Expr) := return (← shape e).getAppArgs.map skeleton
    let (ss, ts) := (← forms a, ← forms b)
    if let #[i] := (Array.range ss.size).filter fun i => ss[i]! != ts[i]! then
      return ← firstDifference (a.getArg! i) (b.getArg! i)
  return (a, b)

/-- Where two statements first differ. It is a hint, not evidence. -/
def hint (reference candidate : Expr) : MetaM MessageData := do
  let (reference, candidate) := (← clean reference, ← clean candidate)
  withAtoms reference fun xs => do
  let ours ← getLCtx
  withLCtx {} {} <| withAtoms candidate fun ys => do
    let inReference {α} (action : MetaM α) := withLCtx' ours action
    let ss ← inReference (xs.mapM fun atom => skeleton <$> shape atom)
    let ts ← ys.mapM fun atom => skeleton <$> shape atom
    let alone (atoms forms others : Array Expr) := (atoms.zip forms).filter fun (_, form) => forms.count form > others.count form
    let show_ (e : Expr) := inReference (addMessageContextFull (quoted e))
    match (alone xs ss ts).back?, (alone ys ts ss).back? with
      | some (x, _), some (y, _) => do
        let both := (← getLCtx).foldl (·.addDecl ·) ours
        let (u, v) ← withLCtx' both (firstDifference x y)
        let around ← if u == x then pure m!"" else pure m!", in {← show_ x} and {quoted y}"
        addMessageContextFull m!"The reference has {← show_ u} where the candidate has {quoted v}{around}."
      | some (x, _), none => return m!"Only the reference has {← show_ x}."
      | none, some (y, _) => addMessageContextFull m!"Only the candidate has {quoted y}."
      | none, none => return m!"They have the same atoms, but differ in their variables, quantifiers or connectives."

end Wilf.Audit

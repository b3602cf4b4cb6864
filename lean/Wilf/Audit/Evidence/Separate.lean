module
public meta import Wilf.Audit.Evidence.Parts

/-!
Looks for values that tell two statements apart.

Two true statements agree at every point, so it is their parts that are compared. That means
something only when the parts are aligned: the conclusions are the same and the hypotheses differ,
or the reverse. And since a wrong pairing of the variables separates even equal statements, every
pairing has to be separated.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

structure Separation where
  /-- The reference's variables and their values. -/
  values : Array (Name × Expr)
  reason : MessageData

/-- The pairings of `ys` with `xs` that respect types, as lists of the `xs` in the order of `ys`. -/
private partial def pairings (xs ys : Array Expr) (chosen : Array Expr := #[]) : StateT Nat MetaM (Array (Array Expr)) := do
  let some y := ys[chosen.size]? | modify (· + 1); return #[chosen]
  let type ← shape ((← inferType y).replaceFVars (ys.take chosen.size) chosen)
  xs.flatMapM fun x => do
    if (← get) > 120 || chosen.contains x || (← shape (← inferType x)) != type then return #[]
    pairings xs ys (chosen.push x)

private def numeral (type : Expr) (value : Rat) : MetaM Expr := do
  let size ← mkNumeral type value.num.natAbs
  let signed ← if value < 0 then mkAppM ``Neg.neg #[size] else pure size
  if value.den == 1 then return signed else mkAppM ``HDiv.hDiv #[signed, ← mkNumeral type value.den]

/-- A few closed terms of `type`. -/
partial def examples (type : Expr) (numerals : Array Nat) : MetaM (Array Expr) := do
  if let some numbers := numbers? type then return ← (samples numbers numerals).mapM (numeral type)
  if type.isProp then return #[mkConst ``True, mkConst ``False]
  if type.isSort then return if ← isDefEq type (.sort 1) then #[mkConst ``Nat] else #[]
  if (← isClass? type).isSome then return (← trySynthInstance type).toOption.toArray
  let few (type : Expr) := (·.take 3) <$> examples type #[]
  let lists (element : Expr) := do
    let xs := (← few element).toList
    return #[[], xs.take 1, xs.drop 1, xs.take 1 ++ xs.take 1, xs.reverse, xs]
  if let some (domain, range) := type.arrow? then
    let constants := (← few range).map (Expr.lam `x domain · .default)
    return if domain == range then constants.push (.lam `x domain (.bvar 0) .default) else constants
  match_expr type with
  | Bool => return #[toExpr false, toExpr true]
  | List element => (← lists element).mapM (mkListLit element)
  | Array element => (← lists element).mapM (mkArrayLit element)
  | Option element => return #[← mkNone element] ++ (← (← few element).mapM (mkSome element))
  | Fin n => (Array.range (min 8 (n.nat?.getD 0))).mapM (mkNumeral type)
  | _ => return #[]

/-- The truth of a closed proposition, as the kernel decides it. -/
def decided? (claim : Expr) : MetaM (Option Bool) := do
  let some decision ← attempt? (mkDecide claim) | return none
  let .ok (.const value _) := Kernel.whnf (← getEnv) {} (← instantiateMVars decision) | return none
  return if value == ``true then some true else if value == ``false then some false else none

private def confirmed (claim : Expr) (holds : Bool) : MetaM Bool := do
  if claim.hasFVar then return false
  if (← decided? claim) == some holds then return true
  let some proof ← proveBy? (if holds then claim else mkNot claim) ["norm_num", "grind"] | return false
  return Kernel.check (← getEnv) {} proof matches .ok _

/-- What is true and what is false where two statements come apart. -/
private structure Finding where
  true_ : Array Expr
  false_ : Expr
  /-- Whether the false part is the reference's. -/
  inReference : Bool
  ofConclusions : Bool

private def compareAt (a b : Parts) (truth : Expr → MetaM (Option Bool)) : OptionT MetaM Finding := do
  let failing (parts : Parts) : OptionT MetaM _ :=
    parts.hypotheses.findM? fun h => not <$> OptionT.mk (truth h)
  match ← failing a, ← failing b with
  | some h, none => return ⟨b.hypotheses, h, true, false⟩
  | none, some h => return ⟨a.hypotheses, h, false, false⟩
  | some _, some _ => failure
  | none, none =>
    let holds ← OptionT.mk (truth a.conclusion)
    guard (holds != (← OptionT.mk (truth b.conclusion)))
    let (right, wrong) := if holds then (a, b) else (b, a)
    return ⟨a.hypotheses ++ b.hypotheses |>.push right.conclusion, wrong.conclusion, !holds, true⟩

/-- Values of `a.objects` at which `a` and `b`, which has the same variables, come apart. -/
private def separate (a b : Parts) : MetaM (Option (Array Expr × Finding)) := do
  let claims := a.hypotheses ++ b.hypotheses ++ #[a.conclusion, b.conclusion]
  let forms := claims.zip (← claims.mapM (shape ·))
  let numerals := forms.flatMap (numeralsOf ·.2)
  let types ← a.objects.mapM inferType
  let kinds := types.mapM numbers?
  if let some kinds := kinds then
    let columns := kinds.map (samples · numerals)
    let quick := (a.hypotheses ++ b.hypotheses).all fun h =>
      (truth? (a.objects.toList.map (·, 1)) (forms.toList.lookup h).get!).isSome
    if quick then
      for indices in tuples (columns.toList.map (·.size)) 200 do
        let values := columns.zipWith (·[·]!) indices.toArray
        let point := (a.objects.zip values).toList
        let some finding ← (compareAt a b fun claim => return truth? point (forms.toList.lookup claim).get!).run | continue
        return some (← types.zipWithM numeral values, finding)
      return none
    if kinds.contains .field then return none
  for indices in tuples (a.objects.toList.map fun _ => 12) 60 do
    Core.checkInterrupted
    let mut values := #[]
    for type in types, i in indices do
      let choices ← examples (type.replaceFVars (a.objects.take values.size) values) numerals
      if choices.isEmpty then return none
      let some value := choices[i]? | break
      values := values.push value
    if values.size < types.size then continue
    let truth (claim : Expr) := do
      let claim ← Core.betaReduce (claim.replaceFVars a.objects values)
      if claim.hasFVar then return none else decided? claim
    if let some finding ← (compareAt a b truth).run then return some (values, finding)
  return none

/-- Checked values that separate the aligned hypotheses or conclusions of `a` and `b`. -/
def separation? (a b : Parts) : MetaM (Option Separation) := do
  unless a.objects.size == b.objects.size do return none
  let (choices, count) ← (pairings a.objects b.objects).run 0
  if count > 120 then return none
  let keys (claims : Array Expr) := claims.mapM fun claim => key <$> shape claim
  let (ours, ourEnd) := (← keys a.hypotheses, key (← shape a.conclusion))
  let (forms, formEnd) := (← b.hypotheses.mapM (shape ·), ← shape b.conclusion)
  let ranked := choices.map fun xs =>
    let theirs := forms.map (key <| ·.replaceFVars b.objects xs)
    let strangers := (ours.filter (!theirs.contains ·)).size + (theirs.filter (!ours.contains ·)).size
    let sameEnd := key (formEnd.replaceFVars b.objects xs) == ourEnd
    (xs, if sameEnd then strangers else if strangers == 0 then 1 else 1000)
  let ranked := ranked.insertionSort (·.2 < ·.2)
  let some (best, rank) := ranked[0]? | return none
  if rank == 0 || rank == 1000 then return none
  let renamed (xs : Array Expr) : Parts :=
    ⟨xs, b.hypotheses.map (·.replaceFVars b.objects xs), b.conclusion.replaceFVars b.objects xs⟩
  let some (values, finding) ← separate a (renamed best) | return none
  unless ← (ranked.extract 1).allM fun (xs, _) => Option.isSome <$> separate a (renamed xs) do return none
  let at_ (claim : Expr) := Core.betaReduce (claim.replaceFVars a.objects values)
  let claims := #[(finding.false_, false)] ++ finding.true_.map (·, true)
  let checked ← claims.allM fun (claim, holds) => do confirmed (← at_ claim) holds
  unless checked do return none
  let named : Array (Name × Expr) ← (a.objects.zip values).filterMapM fun (x, value) => do
    if (← isClass? (← inferType x)).isSome then return none
    return some ((← x.fvarId!.getUserName).eraseMacroScopes, value)
  let place := if named.isEmpty then m!"" else
    m!"At {MessageData.joinSep (named.toList.map fun (name, value) => m!"`{name} = {value}`") ", "}, "
  let (loser, winner) := if finding.inReference then ("reference", "candidate") else ("candidate", "reference")
  let the := if named.isEmpty then "The" else "the"
  let reason := if finding.ofConclusions
    then m!"{place}{the} {winner}'s conclusion {quoted finding.true_.back!} holds, but the {loser}'s, {quoted finding.false_}, fails."
    else m!"{place}{the} {winner}'s hypotheses hold, but the {loser}'s hypothesis {quoted finding.false_} fails."
  return some ⟨named, ← addMessageContextFull reason⟩

end Wilf.Audit

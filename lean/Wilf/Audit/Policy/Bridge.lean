module
public meta import Wilf.Audit.Policy.Reduce

/-!
Bridges: the equations and iffs along which a fact is carried. A bridge is made of library rules,
congruence, unfolding, rearrangement and equations that the statements themselves assume.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

private def mirrored (a b : Expr) : Bool :=
  a == b || ((sides? a).isSome && sides? a == (sides? b).map Prod.swap)

/-- Writes down which parts of the clean proposition `a` were turned into which parts of `b`. -/
partial def link (a b : Expr) : AuditM Unit := do
  let (a, b) := (unsigned a, unsigned b)
  if mirrored (← shape a) (← shape b) then return
  let under (domain x y : Expr) := supply `x domain .either fun v => link (x.beta #[v]) (y.beta #[v])
  match a, b with
  | .forallE n s x i, .forallE _ t y _ =>
    if ← isProp s <&&> isProp t then
      link s t
      unless x.hasLooseBVars || y.hasLooseBVars do link x y
      return
    if (← shape s) == (← shape t) then return ← under s (.lam n s x i) (.lam n t y i)
  | .app (.app (.const ``Exists _) s) x, .app (.app (.const ``Exists _) t) y =>
    if (← shape s) == (← shape t) then return ← under s x y
  | .app (.app f x) y, .app (.app g u) v =>
    if isCompound a && f == g && key (← shape a) != key (← shape b) then link x u; return ← link y v
  | _, _ => pure ()
  modify fun ledger => { ledger with links := ledger.links.push (a, b) }

/-- How the rest of the audit reads the proofs that a bridge may contain. -/
structure Reader where
  /-- Reads a proof of a proposition that a side asks for. -/
  check : Expr → Expr → Side → AuditM Bool
  /-- Reads the application of a hypothesis. -/
  infer : Expr → AuditM Side

/-- Refuses `e` if it is the work of a decision procedure. -/
def requireNoSolver (e : Expr) : AuditM Unit := do
  let env ← getEnv
  let step := if e.isAppOf ``Decidable.byContradiction then e.appArg!.getLambdaBody else e
  let name := step.getAppFn.constName
  if isSolver name || isCertificate env name then
    refuse .solver m!"a decision procedure, not a restatement, proves {quoted (← inferType e)}"

/-- Requires `actual` to be `expected` without evaluation. -/
def requireSame (actual expected : Expr) : AuditM Unit := do
  let (actual, expected) := (← clean actual, ← clean expected)
  if actual == expected || (← shape actual) == (← shape expected) then return
  if ← unfoldsTo actual expected then return ← note (.unfold actual expected)
  refuse .evaluation m!"{quoted actual} is taken for {quoted expected}, which holds only by computation"

private def sameVariables (a b : Expr) : Bool :=
  (List.range (max a.looseBVarRange b.looseBVarRange)).all fun i => a.hasLooseBVar i == b.hasLooseBVar i

/-- Reads `e`, a proof of the equation or iff `expected`, which may stand under binders. -/
partial def bridge (reader : Reader) (e expected : Expr) (links := true) : AuditM Unit := do
  let expected ← clean expected
  if let .forallE name domain body _ := expected then
    return ← supply name domain .either fun x => bridge reader (e.beta #[x]) (body.instantiate1 x) links
  let some (a, b) := sides? expected <|> expected.heq?.map fun (_, a, _, b) => (a, b)
    | refuse .libraryContent m!"{quoted expected} is used as if it were an equation"
  let ofProps ← isProp a
  if ← isProof a then return
  if ofProps && links then link a b
  let (s, t) := (← shape a, ← shape b)
  if s == t then return
  if key s == key t then return ← unless mirrored (unsigned s) (unsigned t) do note (.rearrange a b)
  if ofProps && (← unfoldsTo a b) then return ← note (.unfold a b)
  if [a, b].any fun side => side.isTrue || side.isFalse then
    refuse .throughTrue m!"{quoted expected} replaces a statement by its truth value"
  let e ← reduceHead e (equation := true)
  if (← sideOf? (← headOfProof e)).isSome then
    requireSame (← inferType e) expected
    return ← discard (reader.infer e)
  let env ← getEnv
  let args := e.getAppArgs
  let record (name : Name) : AuditM Unit := do
    note (.rewrite name a b)
    unless ofProps do modify fun ledger => { ledger with equations := ledger.equations.push (a, b) }
  let sideCondition (proof : Expr) : AuditM Unit := do
    for (input, _) in ← inputsOf proof do
      if (← read).isPremise (← headOfProof input) then
        blame .libraryContent e "uses the premise only to meet a side condition"
  let some name := e.getAppFn.constName? | do
    -- One direction of a library iff, as in `Nat.sub_eq_zero_iff_le.mpr h`.
    let .proj ``Iff _ rule := e.getAppFn | blame .libraryContent e m!"is not a library rule"
    let some name := rule.getAppFn.constName? | blame .libraryContent e m!"is not a library rule"
    if ofProps || !isLibrary env name then blame .libraryContent e m!"is not a library rule"
    e.getAppArgs.forM sideCondition
    record name
  if name == ``Eq.refl || name == ``rfl || name == ``Iff.rfl || name == ``Iff.refl then
    refuse .evaluation m!"{quoted expected} holds only by computation"
  requireNoSolver e
  if name == ``of_eq_true then
    refuse .throughTrue m!"{quoted expected} is proved by rewriting it to `True`"
  if name == ``Iff.intro && args.size == 4 then
    for (half, source, target) in [(args[2]!, a, b), (args[3]!, b, a)] do
      let before := (← get).uses
      let honest ← tryCatchThe Refusal (supply `h source .premise fun h => do
        let (delivers, uses) ← watching (reader.check (half.beta #[h]) target .goal)
        return delivers && uses.any (·.head == h)) fun _ => pure false
      unless honest do
        refuse .counterfeitBridge m!"in {quoted expected}, {quoted target} is not a restatement of {quoted source}"
      modify fun ledger => { ledger with uses := before }
    return
  let type := (← getConstInfo name).type
  let carries := [``Eq.mp, ``Eq.mpr, ``Eq.rec, ``Eq.ndrec, ``HEq.rec].contains name
  let generic := sides? type.getForallBody
  unless carries || (isLibrary env name && (generic.isSome || type.getForallBody.isHEq)) do
    blame .libraryContent e m!"is not a library equation or iff"
  requireSame (← inferType e) expected
  let pure := isPureLogic type
  let congruence := carries || pure || (name.toString.splitOn "congr").length > 1 || name.getString! == "ext"
  let mut remaining ← inferType e.getAppFn
  let mut inner := false
  for arg in args do
    let .forallE _ domain body _ ← whnfForall remaining | break
    remaining := body.instantiate1 arg
    unless ← isProp domain do continue
    let conclusion := (← clean domain).getForallBody
    if congruence && ((sides? conclusion).isSome || conclusion.isHEq) then
      inner := true
      bridge reader arg domain (links && !carries)
    else if pure && !domain.isAppOf ``Nonempty then
      blame .throughTrue e m!"joins its two sides because {quoted domain} is known"
        (final := (← inputsOf arg).isEmpty)
    else sideCondition arg
  if inner then return
  if let some (source, target) := generic then
    if pure && !sameVariables source target then
      refuse .padding m!"{quoted expected} adds or drops a part of the statement"
    if !pure && source.isBVar && target.isBVar then
      blame .libraryContent e m!"could equate anything"
  record name

end Wilf.Audit

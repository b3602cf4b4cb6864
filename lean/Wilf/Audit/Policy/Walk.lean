module
public meta import Wilf.Audit.Policy.Bridge
public meta import Wilf.Audit.Search.Plan

/-!
Reads a proof as a dialogue between the goal and the premise.

Each position is *asked* by one side: the goal asks for its conclusion, the premise for its
hypotheses, a hypothesis of the goal for its own. Each must be answered by the other side, through
logic and bridges alone. A step that is not understood is accepted if the search can redo it.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- The statement of the side that must supply the objects that `asker` asks for. -/
private def supplier (asker : Side) : AuditM (Array Expr) := do
  let case ← read
  return match asker with
    | .premise => #[case.goalType]
    | .goal => #[case.premiseType]
    | .either => #[case.goalType, case.premiseType]

/-- Whether `e` is, up to the names of variables, a part of `statement` or a term in it. -/
private def occursIn (e statement : Expr) : MetaM Bool := withoutModifyingMCtx do
  let wanted ← shape e
  (← partsOf statement).anyM fun part => do
    let domains := if part.isForall then #[part.bindingDomain!] else #[]
    let terms := if isCompound part then domains.flatMap subtermsOf else subtermsOf part
    terms.anyM fun term => do renames (← shape term) wanted

/-- Whether `e` proves a triviality that both statements contain. -/
private def isSharedTriviality (e goal : Expr) : AuditM Bool := do
  let case ← read
  unless [``Eq.refl, ``True.intro, ``Iff.refl, ``Iff.rfl, ``Nat.le_refl, `le_refl, `le_rfl].any e.isAppOf
    || (!goal.hasFVar && e.isAppOf ``of_decide_eq_true) do return false
  occursIn (unsigned goal) case.goalType <&&> occursIn (unsigned goal) case.premiseType

/-- `goal` as a `∀`, unfolding as far as that takes. -/
private partial def asForall? (goal : Expr) : MetaM (Option Expr) := do
  if goal.isForall then return goal
  if let some a := goal.not? then return some (.forallE `h a (mkConst ``False) .default)
  (← unfoldAtom? goal).bindM asForall?

/-- For a step that carries a fact along a bridge: the bridge, the fact, and further arguments. -/
private def transport? (e : Expr) : AuditM (Option (Expr × Expr × Array Expr)) := do
  let args := e.getAppArgs
  let at_ (bridge fact next : Nat) := if args.size < next then none else some (args[bridge]!, args[fact]!, args.extract next)
  match e.getAppFn with
  | .const ``Eq.mp _ | .const ``Eq.mpr _ => return at_ 2 3 4
  | .const ``Eq.rec _ => return at_ 5 3 6
  | .proj ``Iff _ rule =>
    if args.isEmpty || (← sideOf? (← headOfProof rule true)).isSome then return none
    return some (rule, args[0]!, args.extract 1)
  | _ => return none

/-- The proposition that the last of `args` is passed for. -/
private def askedFor (fn : Expr) (args : Array Expr) : MetaM Expr := do
  clean (← whnfForall (← inferType (mkAppN fn args.pop))).bindingDomain!

/-- Gives up on a second reading, so that the first refusal stands. -/
private def decline : AuditM α := refuse .limit "internal error: no reading of this step"

mutual

/--
Reads `e`, a proof of `goal`, for which `asker` asks. The result says whether the proof delivers
`goal`, rather than finding that the case cannot arise.
-/
partial def check (e goal : Expr) (asker : Side) : AuditM Bool := do
  let goal ← clean goal
  let e ← reduceHead e
  let args := e.getAppArgs
  if e.isLambda then
    let some (.forallE _ domain body _) ← asForall? goal
      | refuse .evaluation m!"{quoted goal} is taken apart by computation"
    return ← supply e.bindingName! domain asker fun x => check (e.beta #[x]) (body.instantiate1 x) asker
  let name := e.getAppFn.constName
  if (name == ``Classical.byContradiction && args.size == 2) || (name == ``Decidable.byContradiction && args.size == 3) then
    return ← orRedo e goal asker <| requireNoSolver e *> supply `denial (mkNot goal) asker fun denial => do
      let (_, uses) ← watching (check (args.back!.beta #[denial]) (mkConst ``False) asker)
      let needed := goal.isFalse || uses.any (·.head == denial)
      modify fun ledger => { ledger with denied := ledger.denied.push (goal, needed) }
      return true
  if name == ``False.rec && args.size ≥ 2 then
    discard (check args[1]! (mkConst ``False) asker)
    return goal.isFalse
  if let some (.recInfo recursor) := (← getEnv).find? name then
    if name != ``Eq.rec then return ← cases e recursor goal asker
  orRedo e goal asker (step e goal asker)

/-- Reads a case split. -/
partial def cases (e : Expr) (recursor : RecursorVal) (goal : Expr) (asker : Side) : AuditM Bool := do
  let args := e.getAppArgs
  let some major := args[recursor.getMajorIdx]? | blame .libraryContent e m!"is not applied"
  let type ← getConstInfoInduct recursor.getMajorInduct
  let decision := type.name == ``Decidable
  if type.ctors.isEmpty then
    refuse .explosion m!"{quoted major} has an empty type, from which anything follows" (final := true)
  unless decision || ((← isProof major) && !type.isRec && type.numIndices == 0) do
    return ← orRedo e goal asker <|
      refuse .libraryContent m!"induction or a case split on {quoted major} is an argument, not a restatement"
  let before := (← get).uses.size
  let side ← if decision then pure .either else infer major
  let after := (← get).uses.size
  let mut delivers := false
  let mut needed := false
  for i in [0:type.ctors.length] do
    let minor := args[recursor.getFirstMinorIdx + i]!
    let fields := (← getConstInfoCtor type.ctors[i]!).numFields
    let rec branch (count : Nat) (type : Expr) (xs : Array Expr) : AuditM (Bool × Bool) := do
      let (count + 1, .forallE name domain body _) := (count, type) | do
        let (delivers, uses) ← watching (check (mkAppN minor (xs ++ args.extract (recursor.getMajorIdx + 1))) goal asker)
        return (delivers, uses.any (xs.contains ·.head))
      supply name (← clean domain) side fun x => branch count (body.instantiate1 x) (xs.push x)
    let expected ← whnfForall (← inferType (mkAppN e.getAppFn (args.take (recursor.getFirstMinorIdx + i))))
    let (here, used) ← branch fields expected.bindingDomain! #[]
    delivers := delivers || here
    needed := needed || used
  unless needed do modify fun ledger => { ledger with uses := ledger.uses.take before ++ ledger.uses.extract after }
  return delivers

/-- Reads a constructor, a transport, or the application of a hypothesis. -/
partial def step (e goal : Expr) (asker : Side) : AuditM Bool := do
  let env ← getEnv
  let args := e.getAppArgs
  if (← sideOf? (← headOfProof e)).isSome then
    return ← answer e goal asker (← infer e)
  if let some (rule, fact, extra) ← transport? e then
    if !extra.isEmpty && !(← reduceHead fact).isLambda then return ← answer e goal asker (← infer e)
    let source ← carry e rule extra.size
    requireSame (← inferType e) goal
    -- `subst` reverts hypotheses and introduces them again under the rewrite.
    let rec reintroduce (extra : List Expr) (type proof : Expr) : AuditM Bool := do
      let (arg :: extra, .forallE name domain body _) := (extra, type) | check proof type asker
      if (← isProp domain) && (← sideOf? (← headOfProof arg)).isNone && [``Eq.refl, ``HEq.refl].contains (← reduceHead arg).getAppFn.constName then
        return ← supply name domain .either fun x => reintroduce extra (body.instantiate1 x) (proof.beta #[x])
      standIn arg domain fun x => reintroduce extra (body.instantiate1 x) (proof.beta #[x])
    return ← reintroduce extra.toList source fact
  if e.getAppFn.isProj then return ← answer e goal asker (← infer e)
  if ← isSharedTriviality e goal then
    modify fun ledger => { ledger with met := ledger.met.push goal }
    return true
  let some name := e.getAppFn.constName? | blame .libraryContent e m!"comes from the library, not from the other statement"
  requireNoSolver e
  if name == ``Classical.byContradiction then return ← answer e goal asker (← infer e)
  if goal.isFalse && !args.isEmpty && !(← inputsOf args.back!).isEmpty then
    blame .explosion e "refutes a statement with a library theorem, and anything follows from that"
  if (name matches .str _ "noConfusion") || [``Empty.elim, ``PEmpty.elim, ``Fin.elim0, ``noConfusion_of_Nat].contains name then
    blame .explosion e m!"uses something impossible, from which anything follows"
  if (name == ``Eq.trans || name == ``Iff.trans) && (sides? goal).isSome then
    let parts := #[(args[args.size - 2]!, ← askedFor e.getAppFn args.pop), (args.back!, ← askedFor e.getAppFn args)]
    let through (rule fact : Expr × Expr) := do
      bridge ⟨check, infer⟩ rule.1 rule.2
      link fact.2 goal
      check fact.1 fact.2 asker
    requireSame (← inferType e) goal
    return ← orRather (through parts[0]! parts[1]!) (through parts[1]! parts[0]!)
  if name == ``of_eq_true then
    discard (bridge ⟨check, infer⟩ args[1]! (← inferType args[1]!))
    refuse .throughTrue m!"{quoted goal} is rewritten to `True`"
  let builds := [``Eq.symm, ``Iff.symm, ``funext, ``propext].contains name
    || (isLibrary env name && name matches .str _ "ext" | .str _ "ext_getElem?")
    || (match env.find? name with
      | some (.ctorInfo constructor) => constructor.numFields > 0 && constructor.induct != ``Nat.le
      | _ => false)
  unless builds do
    if name == ``Eq.refl then refuse .libraryContent m!"{quoted goal} is proved by computation, not from the other statement"
    blame .libraryContent e m!"comes from the library, not from the other statement"
  requireSame (← inferType e) goal
  let params := match env.find? name with | some (.ctorInfo constructor) => constructor.numParams | _ => args.size
  let mut delivers := true
  let proofs ← args.filterM (isProof ·)
  for i in [0:args.size] do
    let asked ← askedFor e.getAppFn (args.take (i + 1))
    if ← isProp asked then
      let (here, uses) ← watching <| tryCatchThe Refusal (check args[i]! asked asker) fun refusal => do
        if proofs.size > 1 && (← inputsOf args[i]!).isEmpty then
          refuse .padding m!"{quoted asked} is proved on its own, not from the other statement"
        throwThe Refusal refusal
      if proofs.size > 1 && asker == .goal && !uses.isEmpty && uses.all (·.side != .premise) then
        refuse .padding m!"{quoted asked} is proved without the premise"
      delivers := delivers && here
    else if i ≥ params then object args[i]! asker
  return delivers

/-- Accepts `e`, which `side` supplies, as the answer to `asker`. -/
partial def answer (e goal : Expr) (asker side : Side) : AuditM Bool := do
  if side == asker && side != .either && !goal.isFalse then
    refuse (if side == .goal then .unusedPremise else .libraryContent)
      m!"{quoted goal} is taken from the very statement that asks for it"
  let type ← clean (← inferType e)
  requireSame type goal
  modify fun ledger => { ledger with met := ledger.met ++ #[type, goal] }
  return true

/-- Reads the bridge of the transport `e`, and returns the proposition that is carried. -/
partial def carry (e rule : Expr) (extra : Nat) : AuditM Expr := do
  let args := e.getAppArgs.take (e.getAppNumArgs - extra)
  let fn := e.getAppFn
  let source ← askedFor fn (if fn.isConstOf ``Eq.rec then args.take 4 else args)
  let asked ← if fn.isProj then inferType rule
    else askedFor fn (if fn.isConstOf ``Eq.rec then args else args.pop)
  bridge ⟨check, infer⟩ rule asked
  if (← sideOf? (← headOfProof rule)).isNone then link source (← clean (← inferType (mkAppN fn args)))
  return source

/-- Reads a proof that no side has asked for yet, and finds who supplies it. -/
partial def infer (e : Expr) : AuditM Side := do
  let e ← reduceHead e
  let args := e.getAppArgs
  let apply (count : Nat) (side : Side) : AuditM Side := do
    let head ← headOfProof e
    let mut objects := #[]
    let mut names := #[]
    for i in [count:args.size] do
      let asked ← askedFor e.getAppFn (args.take (i + 1))
      if ← isProp asked then
        unless ← check args[i]! asked side do
          refuse .explosion m!"{quoted asked} is obtained from a contradiction" (final := true)
      else
        object args[i]! side
        let x ← clean args[i]!
        if (← read).strict && objects.contains x then
          refuse .conjured m!"{quoted x} stands for two different variables"
        let binder ← whnfForall (← inferType (mkAppN e.getAppFn (args.take i)))
        if !x.hasFVar && !binder.bindingBody!.hasLooseBVars && !binder.binderInfo.isInstImplicit then
          refuse .conjured m!"{quoted x} is made up for `{binder.bindingName!}`, which the other statement does not have"
        objects := objects.push x
        names := names.push binder.bindingName!
    if (← read).isPremise e.getAppFn then note (.instantiate names objects)
    let type ← clean (← inferType e)
    if (← sideOf? head).isSome then
      let types := #[type, ← clean (← inferType (mkAppN e.getAppFn (args.take count)))]
      modify fun ledger => { ledger with uses := ledger.uses ++ types.map (⟨head, side, ·⟩) }
    return side
  if let some side ← sideOf? e.getAppFn then return ← apply 0 side
  if let some (rule, fact, extra) ← transport? e then
    let side ← orRather (do
        let source ← carry e rule extra.size
        let side ← infer fact
        requireSame (← inferType fact) source
        return side)
      (guess (mkAppN e.getAppFn (args.take (args.size - extra.size))))
    return ← apply (args.size - extra.size) side
  match e.getAppFn with
  | .proj _ _ inner =>
    if ← isProof inner then return ← apply 0 (← infer inner)
    let some side ← sideOf? (← headOfProof inner)
      | blame .libraryContent e m!"comes from the library, not from the other statement"
    apply 0 side
  | .const name _ =>
    if name == ``Classical.em || name == ``Decidable.em then return .either
    if let some i := sameFact.lookup name then
      if let some inner := args[i]? then return ← apply (i + 1) (← infer inner)
    if name == ``Classical.byContradiction && args.size > 2 then
      return ← apply 2 (← guess (mkAppN e.getAppFn (args.take 2)))
    guess e
  | _ => guess e

/-- Finds who supplies `e` by asking for it on behalf of each side. -/
partial def guess (e : Expr) : AuditM Side := do
  let type ← inferType e
  let from_ (side : Side) := do
    let (delivers, uses) ← watching (check e type side.other)
    unless delivers && !uses.isEmpty do refuse .libraryContent m!"{quoted type} comes from neither statement"
    return side
  orRather (from_ .premise) (from_ .goal)

/-- Runs `next` with a variable that stands for `arg`, which is read only if that variable is used. -/
partial def standIn (arg type : Expr) (next : Expr → AuditM Bool) : AuditM Bool := do
  unless ← isProof arg do return ← supply `x type .either next
  let before ← get
  let side ← infer arg
  let made := (← get).uses.extract before.uses.size
  modify fun ledger => { ledger with uses := before.uses }
  supply `h type side fun h => do
    let (delivers, uses) ← watching (next h)
    if uses.any (·.head == h) then modify fun ledger => { ledger with uses := ledger.uses ++ made }
    return delivers

/-- Requires the object `e` to be one that the other side supplies. -/
partial def object (e : Expr) (asker : Side) : AuditM Unit := do
  let e ← clean e
  let env ← getEnv
  if e.isFVar then return
  if let .proj _ _ inner := e then return ← object inner asker
  if let some name := e.getAppFn.constName? then
    if (env.getProjectionFnInfo? name).any fun info => !info.fromClass && info.numParams + 1 == e.getAppNumArgs then
      return ← object e.appArg! asker
    if let some (.ctorInfo constructor) := env.find? name then
      if isStructure env constructor.induct && constructor.numFields > 0 && !isClass env constructor.induct then
        let args := e.getAppArgs
        for i in [constructor.numParams:args.size] do
          let asked ← askedFor e.getAppFn (args.take (i + 1))
          if ← isProp asked then discard (check args[i]! asked asker) else object args[i]! asker
        return
  unless (← read).strict do
    if ← (← supplier asker).anyM (occursIn e ·) then
      return ← modify fun ledger => { ledger with terms := ledger.terms.push e }
    let type ← inferType e
    if (← isClass? type).isSome then
      if ← (← trySynthInstance type).toOption.toList.anyM (isDefEq e ·) then return
  blame .conjured e m!"is an object that the other statement never supplied"

/--
Runs `direct`. If that refuses, `e` is still accepted when the search derives `goal` from what `e`
was given, or when it proves a sign guard from the goal's own hypotheses.
-/
partial def orRedo (e goal : Expr) (asker : Side) (direct : AuditM Bool) : AuditM Bool := do
  let case ← read
  let rec redo (inputs : List Expr) (xs : Array Expr) : AuditM Bool := do
    match inputs with
    | input :: inputs => standIn input (← clean (← inferType input)) fun h => redo inputs (xs.push h)
    | [] =>
      let some proof ← restate xs goal case.memo | decline
      withReader ({ · with mayRedo := false }) (check proof goal asker)
  let redone := do
    unless case.mayRedo do decline
    let inputs := ((← inputsOf e).filter (·.2 != asker)).map (·.1)
    if inputs.isEmpty then decline
    let arguments ← e.getAppArgs.filterM fun arg => return (← isProof arg) && !(← inputsOf arg).isEmpty
    orRather (redo inputs.toList #[]) (if arguments.isEmpty || arguments == inputs then decline else redo arguments.toList #[])
  let guard := do
    unless asker == .premise && (signGuard? goal).any case.binders.contains && (e.find? case.isPremise).isNone
      && (variablesOf e).all (case.binders.contains <| .fvar ·) do decline
    note (.signGuard goal)
    return true
  orRather direct (orRather redone guard)

end

end Wilf.Audit

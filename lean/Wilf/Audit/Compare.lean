module
public meta import Wilf.Audit.Policy.Judge
public meta import Wilf.Audit.Evidence.LookAlike
public meta import Lean.Data.Json.FromToJson
public meta import Lean.Util.CollectLevelParams

/-! From two statements in one environment to a verdict: search, policy, kernel, and evidence. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- The answer to one question, in the form that `wilf audit --json` prints. -/
structure Report where
  verdict : String
  reason : String
  steps : Array String := #[]
  counterexample : Array (String × String) := #[]
  /-- The rule that a proof breaks. -/
  rule : Option String := none
  deriving ToJson, Inhabited

def render (message : MessageData) : MetaM String := do
  return (← (← addMessageContext message).format).pretty (width := 100000)

/-- Runs `action` with a token that is set after `millis`, or when `outer` is. -/
def withTimer (millis : Nat) (outer : Option IO.CancelToken) (action : IO.CancelToken → EIO ε α) : EIO ε α := do
  let token ← IO.CancelToken.new
  let deadline := (← IO.monoMsNow) + millis
  discard <| BaseIO.asTask (prio := .dedicated) do
    while !(← token.isSet) do
      if (← IO.monoMsNow) ≥ deadline || (← outer.toList.anyM (·.isSet)) then token.set else IO.sleep 20
  try action token finally token.set

/-- The result of `action`, unless it fails or runs out of time or of any other resource. -/
def within (millis : Nat) (action : MetaM α) : MetaM (Option α) := do
  let saved ← Meta.saveState
  let result ← fun context state core coreState => (withTimer millis core.cancelTk? fun token =>
    action context state { core with cancelTk? := token, maxHeartbeats := 0 } coreState).toBaseIO.toEIO
  Core.checkInterrupted
  if let .ok value := result then return value
  saved.restore
  return none

/-- Has the kernel check `proof : type`, and keeps nothing. -/
def kernelCheck (proof type : Expr) : MetaM Unit := withoutModifyingEnv do
  let (proof, type) := (← instantiateMVars proof, ← instantiateMVars type)
  let levelParams := (collectLevelParams (collectLevelParams {} type) proof).params.toList
  withOptions (Elab.async.set · false |>.setBool `debug.skipKernelTC false) do
    addDecl (.thmDecl { name := ← mkFreshUserName `audited, levelParams, type, value := proof })

/-- Finds a proof of a goal from a premise, given as a variable. -/
abbrev Prover := Expr → Expr → MetaM (Option Expr)

/--
One direction: has `prover` derive `target` from `source`, the policy judge the result and the
kernel check it. `none` if there is no proof.
-/
def direction (source target : Expr) (strict : Bool) (prover : Prover) (memo : Memo) (mayRedo := false) :
    MetaM (Option (Except Refusal (Array MessageData))) := withoutModifyingMCtx do
  let params := (collectLevelParams {} source).params.toList
  let levels ← mkFreshLevelMVars params.length
  withLocalDeclD `premise (source.instantiateLevelParams params levels) fun premise => do
    let some proof ← prover premise target | return none
    let whole ← instantiateMVars (← mkLambdaFVars #[premise] proof)
    for id in (collectLevelMVars {} whole).result do assignLevelMVar id 0
    let judgement ← judge premise (← instantiateMVars proof) target strict memo mayRedo
    if judgement matches .ok _ then kernelCheck whole (← mkForallFVars #[premise] target)
    return judgement

/-- The local definitions that `clean` unfolds in `statement`. -/
private def unfolded (statement : Expr) : MetaM (Array MessageData) := do
  let env ← getEnv
  statement.getUsedConstants.filterMapM fun name => do
    let some info := localDefinition? env name | return none
    if info.value!.getLambdaBody.isProj || name.isInternal || isClass env info.type.getForallBody.getAppFn.constName then return none
    return some m!"`{privateToUserName name}` is read as its definition, {quoted info.value!}."

def renderSteps (statements : List Expr) (steps : Array MessageData) : MetaM (Array String) := do
  let definitions ← statements.toArray.flatMapM unfolded
  return (← (definitions ++ steps).mapM render).toList.eraseDups.toArray

def Refusal.render (refusal : Refusal) : MetaM String := do
  return s!"{refusal.rule.name.capitalize}: {← Audit.render refusal.detail}."

/-- Compares `candidate` with `reference` in about `millis` milliseconds at most. -/
def compare (reference candidate : Expr) (millis : Nat) : MetaM Report := do
  let deadline := (← IO.monoMsNow) + millis * 9 / 10
  let memo : Memo ← IO.mkRef {}
  let refusal ← IO.mkRef (none : Option Refusal)
  -- Each stage may take its share of the time that is left.
  let stage {α} (share : Nat) (action : MetaM (Option α)) : MetaM (Option α) := do
    let left := deadline - (← IO.monoMsNow)
    if left == 0 then return none else Option.join <$> within (left / share) action
  let search (source target : Expr) (strict : Bool) (effort : Effort) : MetaM (Option (Array MessageData)) := do
    match ← direction source target strict (fun premise goal => derive #[premise] goal effort memo) memo with
    | some (.ok steps) => return steps
    | some (.error refused) => refusal.modify (· <|> some refused); return none
    | none => return none
  let forward ← IO.mkRef none
  let backward ← IO.mkRef none
  let both (effort : Effort) : MetaM (Option (Array MessageData)) := do
    if (← forward.get).isNone then forward.set (← search reference candidate true effort)
    if (← backward.get).isNone && ((← forward.get).isSome || effort.rewrites == 0) then
      backward.set (← search candidate reference true effort)
    let (some there, some back) := (← forward.get, ← backward.get) | return none
    let guards ← back.filterM fun step => return (← render step).endsWith "both statements have."
    return there ++ guards
  let equivalent (steps : Array MessageData) : MetaM Report := do
    let same := (← outline reference) == (← outline candidate)
    let steps ← renderSteps [reference, candidate] steps
    return {
      verdict := "equivalent", reason := "Each statement is a restatement of the other."
      steps := steps.push <| if same then "The statements are then the same, up to names and notation."
        else "The rest is logic: order and grouping of variables and hypotheses, negations, symmetry." }
  if let some steps ← stage 1 (both byLogic) then return ← equivalent steps
  let evidence ← stage 4 <| withParts candidate fun b => withParts reference fun a => do
    if let some reason ← lookAlike? reference candidate then return some ({ verdict := "different", reason := ← render reason } : Report)
    if let some reason ← changedNumbers? a b then return some ({ verdict := "different", reason := ← render reason } : Report)
    let some found ← separation? a b | return none
    let counterexample ← found.values.mapM fun (name, value) => return (name.toString, ← render value)
    return some { verdict := "different", reason := ← render found.reason, counterexample }
  if evidence.isNone then
    if let some steps ← stage 2 (both byOneRewrite) then return ← equivalent steps
    for effort in (← stage 3 (some <$> openingEfforts (← clean reference) (← clean candidate))).getD #[] do
      if let some steps ← stage 3 (both effort) then return ← equivalent steps
    for effort in [{ byOneRewrite with thorough := true }, byRewriting, byAllMeans] do
      if let some steps ← stage 2 (both effort) then return ← equivalent steps
  let difference ← evidence.elim (do (← within (millis / 10) (hint reference candidate >>= render)).getDM (pure "")) (pure ·.reason)
  let oneWay (known : IO.Ref _) (source target : Expr) := do
    if let some steps := (← known.get) then return some steps
    stage 2 (search source target false { terms := true, rewrites := byOneRewrite.rewrites, steps := 600 })
  let objection ← (← refusal.get).elim (pure "") fun refused => return s!" The policy refuses the proof that was found. {← refused.render}"
  let report (verdict claim : String) (steps : Array MessageData) : MetaM Report := return {
    verdict, reason := s!"{claim} {difference}{objection}", steps := ← renderSteps [reference, candidate] steps
    counterexample := evidence.elim #[] (·.counterexample) }
  match ← oneWay forward reference candidate, ← oneWay backward candidate reference with
  | some steps, none => report "weaker" "The candidate follows from the reference; the converse was not found." steps
  | none, some steps => report "stronger" "The reference follows from the candidate; the converse was not found." steps
  | _, _ => return evidence.getD { verdict := "unknown", reason := s!"No restatement was found. {difference}{objection}" }

end Wilf.Audit

module
public meta import Wilf.Audit.Policy.Walk
public meta import Wilf.Audit.Policy.Content
public meta import Wilf.Check.Trust

/-! The one entry to the policy, for the proofs of the search, of people and of models alike. -/

public meta section
namespace Wilf.Audit
open Lean Meta

private def Step.explain : Step → MetaM (Option MessageData)
  | .instantiate names objects => do
    let pairs ← (names.zip objects).filterMapM fun (name, object) => do
      if name.hasMacroScopes || (← isClass? (← inferType object)).isSome then return none
      if let .fvar id := object then if (← id.getUserName) == name then return none
      return some m!"`{name}` is {quoted object}"
    return if pairs.isEmpty then none else some m!"Variables correspond: {MessageData.joinSep pairs.toList ", "}."
  | .rewrite ``Classical.not_not .. => return none
  | .rewrite lemma a b => return some m!"{quoted a} says the same as {quoted b}, by `{lemma}`."
  | .rearrange a b => return some m!"{quoted a} is {quoted b} with its terms rearranged."
  | .unfold a b => return some m!"{quoted a} is {quoted b} by definition."
  | .signGuard sign => return some m!"{quoted sign} follows from hypotheses that both statements have."

/-- The axioms and `sorry`s behind `proof`, other than `premise` and what the statements mention. -/
private partial def checkTrust (proof : Expr) : AuditM Unit := do
  let env ← getEnv
  let case ← read
  let rec reach (e : Expr) (seen : NameSet) : NameSet :=
    e.getUsedConstants.foldl (init := seen) fun seen name =>
      if seen.contains name || case.isPremise (mkConst name) then seen
      else match (guard (isLocal env name) *> env.find? name : Option _) with
        | some info => (info.value? (allowOpaque := true)).elim id reach (reach info.type (seen.insert name))
        | none => seen.insert name
  let stated := reach case.premiseType (reach case.goalType {})
  let rec behind (e : Expr) (owner : MessageData) : StateT NameSet AuditM Unit := do
    for name in e.getUsedConstants do
      if name == ``sorryAx then refuse .extraTrust m!"{owner} contains a `sorry`"
      if (← get).contains name || case.isPremise (mkConst name) then continue
      modify (·.insert name)
      match (guard (isLocal env name) *> env.find? name : Option _) with
      | some (.axiomInfo _) => refuse .extraTrust m!"{owner} rests on the axiom `{name}`"
      | some info => (info.value? (allowOpaque := true)).forM (behind · m!"`{name}`")
      | none =>
        for found in ← collectAxioms name do
          unless Check.isStandardAxiom found do refuse .extraTrust m!"`{name}` rests on the axiom `{found}`"
  (behind proof "the proof").run' stated

/--
Judges `proof : goal` as a restatement of `premise`, which is a constant or a free variable. Returns
the steps that a reader should know of. With `strict`, the proof is to be half of an equivalence.
The proof must be type correct; any error or exhausted limit is an exception, never a pass.
-/
def judge (premise proof goal : Expr) (strict : Bool) (memo : Memo) (mayRedo := true) :
    MetaM (Except Refusal (Array MessageData)) := do
  let case : Case := {
    premise, strict, memo, mayRedo, fuel := ← IO.mkRef 20000
    premiseType := ← clean (← inferType premise), goalType := ← clean goal }
  let mentioned := (proof.find? case.isPremise).isSome
  let unused : AuditM Unit :=
    if mentioned then refuse .deadMention m!"{quoted premise} is mentioned, but nothing depends on it"
    else refuse .unusedPremise m!"the proof does not use {quoted premise}"
  let rec enter (goal : Expr) (xs : Array Expr) : Nat → AuditM Unit
    | count + 1 => supply goal.bindingName! goal.bindingDomain! .goal fun x =>
      enter (goal.bindingBody!.instantiate1 x) (xs.push x) count
    | 0 => withReader ({ · with binders := xs }) do
      let body := mkAppN proof xs
      let (delivers, uses) ← watching <| tryCatchThe Refusal (check body goal .goal) fun refusal => do
        if [.libraryContent, .unusedPremise].contains refusal.rule && !refusal.final then
          unless (← inputsOf body).any (·.2 == .premise) do unused
        throwThe Refusal refusal
      unless uses.any (case.isPremise ·.head) do unused
      unless delivers do
        refuse .explosion m!"{quoted goal} is obtained from a contradiction, from which anything follows"
      checkContent goal
  let audit := checkTrust proof *> enter case.goalType #[] case.goalType.getForallArity
  match ← (audit.run case |>.run { context := ← getLCtx }).run with
  | .error refusal => return .error refusal
  | .ok ((), ledger) => withLCtx' ledger.context do
    let (first, rest) := ledger.steps.partition (· matches .instantiate ..)
    .ok <$> (first.take 1 ++ rest).filterMapM fun step => do (← step.explain).mapM addMessageContextFull

end Wilf.Audit

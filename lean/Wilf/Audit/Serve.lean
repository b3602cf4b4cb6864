module
public meta import Wilf.Audit.Compare
public meta import Wilf.Audit.Source.Text
public meta import Wilf.Audit.Source.Merge

/-! Answers the sidecar's audit requests. The plugin loads this module when the first one arrives. -/

public meta section
namespace Wilf.Audit
open Lean Meta Elab

structure Session where
  /-- Just after the worker's imports. -/
  header : Command.State
  cancel : IO.CancelToken
  /-- When time is up. Loading imports and building the index put it off. -/
  deadline : IO.Ref Nat

def Session.left (session : Session) : BaseIO Nat := return (← session.deadline.get) - (← IO.monoMsNow)

private def Session.untimed (session : Session) (action : IO α) : IO α := do
  let start ← IO.monoMsNow
  let result ← action
  session.deadline.modify (· + ((← IO.monoMsNow) - start))
  return result

def Session.run (session : Session) (env : Environment) (action : MetaM α) : IO α := do
  let options := Elab.async.set session.header.scopes.head!.opts false |>.setBool `warn.sorry false
    |>.setBool `pp.funBinderTypes false
  Prod.fst <$> action.run'.toIO
    { fileName := "<audit>", fileMap := default, options, cancelTk? := session.cancel, maxHeartbeats := 0, maxRecDepth := 4000 }
    { env }

/-- Names the side in the message of any error. -/
private def blaming (side : String) (action : IO α) : IO α :=
  try action catch error => throw (.userError s!"The {side}: {error}")

def Session.elaborate (session : Session) (source : Text) : IO Elaborated := do
  let start ← IO.monoMsNow
  source.elaborate session.header fun elaborate => do
    session.deadline.modify (· + ((← IO.monoMsNow) - start))
    -- The user's own file takes as long as it takes.
    if source.draft then session.untimed (elaborate session.cancel)
    else withTimer (← session.left) session.cancel elaborate

/-- What the declaration says: its type, or its value if it defines a proposition. -/
private def statementOf (declared : Declared) : MetaM Expr := do
  let info ← getConstInfo declared.name
  let statement ← if ← isProp info.type then pure info.type
    else match info with
      | .defnInfo { type := .sort .zero, value, .. } => pure value
      | _ => throwError "`{declared.shown}` is not a proposition: its type is `{info.type}`"
  if (← shape statement).getUsedConstants.contains ``sorryAx then throwError "the statement contains `sorry`"
  return statement

/-- Two statements in one environment. -/
structure Pair where
  env : Environment
  reference : Expr
  candidate : Expr
  notes : Array String

private def Declared.notes (declared : Declared) (side : String) : Array String :=
  declared.autoBound.map (s!"In the {side}, `{·}` is not declared: Lean binds it automatically, with a type of its own choosing.")

def Session.pair (session : Session) (reference candidate : Text) : IO Pair := do
  let sameFile := reference.text == candidate.text && candidate.trusted
  let ours ← blaming "reference" (session.elaborate reference)
  let theirs ← if sameFile then pure ours else blaming "candidate" (session.elaborate candidate)
  let read (side : String) (text : Elaborated) (source : Text) := blaming side do
    let declared ← text.select source.name
    return (← session.run text.env (statementOf declared), declared.notes side)
  let (a, ourNotes) ← read "reference" ours reference
  let (b, theirNotes) ← read "candidate" theirs candidate
  let notes := ourNotes ++ theirNotes
  if sameFile then return ⟨ours.env, a, b, notes⟩
  let base ← if ours.base.header.moduleNames == theirs.base.header.moduleNames && !ours.base.header.isModule then pure ours.base
    else if ours.base.header.isModule && theirs.base.header.isModule then pure ours.base
    else session.untimed (environmentFor session.header.env (ours.imports ++ theirs.imports))
  let enter (side : String) (env : Environment) (text : Elaborated) (others : Array Name) (statement : Expr) :=
    blaming side <| session.run env do
      return (← enterStatement text.env (.mkSimple side) others statement, ← getEnv)
  let ((a, entered), env) ← enter "reference" (base.setMainModule `Audited) ours #[] a
  let ((b, _), env) ← enter "candidate" env theirs entered b
  return ⟨env, a, b, notes⟩

private def overLimit : String := "The audit did not finish within its limits."

/-- Judges the proof of the last theorem of `source` from the sorried theorem before it. -/
private def Session.proof (session : Session) (source : Text) : IO Report := do
  let text ← blaming "file" (session.elaborate source)
  let isSorried (declared : Declared) := (text.env.find? declared.name).any fun info =>
    (info.value? (allowOpaque := true)).any (·.getLambdaBody.consumeMData.isSorry)
  let claims := text.declared.filter (·.isClaim)
  let some goal := claims.back? | throw (.userError "The file: it holds no theorem")
  let assumed := claims.pop.filter isSorried
  -- With several, one called `reference` comes first, and the others are extra trust.
  let some premise := assumed.find? (·.name.getString! == "reference") <|> assumed.back?
    | throw (.userError s!"The file: no theorem with the proof `sorry` comes before `{goal.shown}`")
  discard (session.untimed (session.run text.env (getIndex : MetaM _)))
  session.run text.env do
    let info ← getConstInfo goal.name
    let statements := [(← getConstInfo premise.name).type, ← statementOf goal]
    let some proof := info.value? (allowOpaque := true) | throwError "The file: `{goal.shown}` has no proof"
    let judgement ← within (← session.left) do
      match ← judge (← mkConstWithLevelParams premise.name) proof info.type false (← IO.mkRef {}) with
      | .ok steps =>
        kernelCheck proof info.type
        return ({ verdict := "faithful", reason := s!"`{goal.shown}` is obtained by restating `{premise.shown}`."
                  steps := ← renderSteps statements steps } : Report)
      | .error refusal => return { verdict := "unfaithful", reason := ← refusal.render, rule := refusal.rule.name }
    return judgement.getD { verdict := "unfaithful", reason := overLimit, rule := Violation.limit.name }

/-- Elaborates the untrusted tactics `script`, with `premise` in the context, as a proof of `goal`. -/
private def byScript (script : String) : Prover := fun _ goal => do
  let indented := "\n  ".intercalate (script.splitOn "\n")
  let stx ← ofExcept (Parser.runParserCategory (← getEnv) `term s!"by\n  {indented}")
  if let some (_, why) ← Check.forbidden? stx then throwError why
  let proof ← withTheReader Core.Context ({ · with maxHeartbeats := 200000000 }) <| withCurrHeartbeats <|
    Term.TermElabM.run' <| Term.withDeclName `audited <| Term.withoutErrToSorry do
      instantiateMVars (← Term.elabTermAndSynthesize stx goal)
  if let some error := (← Core.getMessageLog).toList.find? (·.severity == .error) then throwError error.data
  return some proof

/-- Judges `script` as one half of the equivalence of a pair. -/
private def Session.half (session : Session) (pair : Pair) (forward : Bool) (script : String) : IO Report :=
  session.run pair.env do
    let (source, target) := if forward then (pair.reference, pair.candidate) else (pair.candidate, pair.reference)
    let report ← within (← session.left) <| tryCatchRuntimeEx (do
      match ← direction source target true (byScript script) (← IO.mkRef {}) (mayRedo := true) with
      | some (.ok steps) => return { verdict := "faithful", reason := "The proof is a restatement.", steps := ← renderSteps [source, target] steps }
      | some (.error refusal) => return { verdict := "unfaithful", reason := ← refusal.render, rule := refusal.rule.name }
      | none => throwError "internal error: no proof")
      fun error => return ({ verdict := "error", reason := ← error.toMessageData.toString } : Report)
    return report.getD { verdict := "unfaithful", reason := overLimit, rule := Violation.limit.name }

private def Session.answer (session : Session) (request : Json) : IO Json := do
  let field {α} [FromJson α] (name : String) : IO α := .ofExcept (request.getObjValAs? α name)
  let pair := do
    let pair ← session.pair (← field "reference") (← field "candidate")
    discard (session.untimed (session.run pair.env (getIndex : MetaM _)))
    return pair
  match (← field "question" : String) with
  | "ready" => session.run session.header.env (getIndex *> pure .null)
  | "read" =>
    -- With no deadline. The question that follows finds the reference remembered.
    discard <| blaming "reference" <| (← field "reference" : Text).elaborate session.header (· session.cancel)
    return .mkObj []
  | "compare" =>
    let pair ← pair
    let report ← session.run pair.env do compare pair.reference pair.candidate (← session.left)
    return (toJson report).setObjVal! "notes" (toJson pair.notes)
  | "proof" =>
    try toJson <$> session.proof (← field "source") catch error =>
      -- The allow-list stops `native_decide` before the policy sees its axiom.
      unless ["native_decide` is not allowed in a proposal", "native` is not allowed in a proposal"].any ((toString error).endsWith ·) do throw error
      let refusal := Violation.extraTrust.name
      return toJson ({ verdict := "unfaithful", reason := s!"{refusal.capitalize}: the proof trusts compiled code.", rule := refusal } : Report)
  | "half" => toJson <$> session.half (← pair) (← field "forward") (← field "script")
  | "statements" =>
    let pair ← pair
    session.run pair.env <| withOptions (·.setBool `pp.funBinderTypes true) do
      return .mkObj [("reference", ← render pair.reference), ("candidate", ← render pair.candidate)]
  | "declarations" =>
    let text ← session.elaborate (← field "source")
    return .arr <| (text.declared.filter (·.isClaim)).map fun declared =>
      .mkObj [("name", declared.shown), ("lines", toJson declared.lines)]
  | question => throw (.userError s!"internal error: unknown question {question}")

/-- Never throws for a bad text: that is the verdict `error`. -/
def serve (header : Command.State) (cancel : IO.CancelToken) (request : Json) : IO Json := do
  let millis ← IO.ofExcept (request.getObjValAs? Nat "millis")
  let session : Session := { header, cancel, deadline := ← IO.mkRef ((← IO.monoMsNow) + millis) }
  if ← isFull then return .mkObj [("full", true)]
  try session.answer request
  catch error => return toJson ({ verdict := "error", reason := toString error } : Report)

end Wilf.Audit

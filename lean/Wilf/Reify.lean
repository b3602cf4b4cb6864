module
public meta import Wilf.Reify.Read
meta import Lean.Data.Json.Elab
public meta import Lean.LabelAttribute
public meta import Lean.Meta.Tactic.Util

/-! The goal as JSON, for the engine. It needs no constant of this library in the goal's file. -/

namespace Wilf.Reify
open Lean Meta

/-- What a proof could name: the lemmas marked `@[wz_recurrence]`, Mathlib's, and the hypotheses. -/
meta def availableLemmas : MetaM (Array Name) := do
  let env ← getEnv
  let marked := (← labelExtensionMapRef.get)[`wz_recurrence]?.map (·.getState env)
  let hypotheses ← (← getPropHyps).mapM (·.getUserName)
  return marked.getD #[] ++ (knownLemmas ++ spellingLemmas).filter env.contains ++
    hypotheses.filter (!·.hasMacroScopes)

public meta def goal (goal : MVarId) : MetaM Json := goal.withContext <| withoutModifyingState do
  try
    let lemmas ← availableLemmas
    forallTelescope (← instantiateMVars (← goal.getType)) (cleanupAnnotations := true) fun _ claim => do
      let first ← read lemmas claim pure
      if first.wantsSpans then read (lemmas.push spanLemma) claim (pure ·.toJson) else pure first.toJson
  catch error => return json% { error: $(← error.toMessageData.toString) }

end Wilf.Reify

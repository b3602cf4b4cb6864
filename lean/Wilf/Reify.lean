module
public meta import Wilf.Reify.Read
meta import Lean.Data.Json.Elab
public meta import Lean.Meta.Tactic.Util

/-! The goal as JSON, for the engine. It needs no constant of this library in the goal's file. -/

namespace Wilf.Reify
open Lean Meta

public meta def goal (goal : MVarId) : MetaM Json := goal.withContext <| withoutModifyingState do
  try
    forallTelescope (← instantiateMVars (← goal.getType)) (cleanupAnnotations := true) fun _ claim => do
      read (← availableLemmas) claim (pure ·.toJson)
  catch error => return json% { error: $(← error.toMessageData.toString) }

end Wilf.Reify

import Lean.Server.Requests
import Wilf.Check.Serve

/-!
# Requests

A worker is `lean --worker` with a document that holds only a file's imports. Lake and Lean set it
up exactly as they do for the editor; every request then starts from the state after those imports.
-/

namespace Sidecar
open Lean Elab Server Wilf.Check

structure Context where
  /-- Just after the imports, with the project's options. -/
  header : Command.State
  cancel : IO.CancelToken
  /-- The goals saved for the caller's `scope`. -/
  store : Store

abbrev HandlerM := ReaderT Context IO

builtin_initialize stores : IO.Ref (Std.HashMap Nat Store) ← IO.mkRef {}

private def storeFor (params : Json) : IO Store := do
  let fresh ← Store.new
  let .ok scope := params.getObjValAs? Nat "scope" | return fresh
  stores.modifyGet fun all => (all.getD scope fresh, all.insertIfNew scope fresh)

private def headerState (snapshot : Language.Lean.InitialSnapshot) : IO Command.State := do
  if let some processed := snapshot.processedResult.get then return processed.cmdState
  let messages := (Language.toSnapshotTree snapshot).getAll.flatMap (·.diagnostics.msgLog.toArray)
  throw <| .userError ("\n".intercalate (← messages.toList.mapM (·.data.toString)))

private instance : Lsp.FileSource Json := ⟨fun _ => ""⟩

/-- Registers a request. It runs on a thread of its own, once the imports are loaded. -/
def handle [FromJson α] (method : String) (handler : α → HandlerM Json) : IO Unit :=
  registerLspRequestHandler method Json Json fun json => RequestM.asTask do
    let request ← read
    let params ← RequestM.parseRequestParams α json
    handler params {
      header := ← headerState request.doc.initSnap
      cancel := request.cancelTk.cancelledByCancelRequest
      store := ← storeFor json }

/-- Runs `action` on the first state of the goal that `params.goal` names. -/
def withGoal (params : Json) (action : MVarId → TermElabM α) : HandlerM α := do
  let { store, cancel, .. } ← read
  let some state := (← store.states params)[0]? | throw (.userError "Lean never reaches this hole")
  state.run cancel (action state.goal)

def checkCancelled : HandlerM Unit := do
  if ← (← read).cancel.isSet then throw (.userError "cancelled")

end Sidecar

import Sidecar.Request

/-!
# The audit

The audit is a large part of the library, and most runs never need it. So the plugin does not link
it: `Wilf.Audit.Serve` is loaded from Wilf's own build of the library on first use.
-/

namespace Sidecar
open Lean Elab

private abbrev Serve := Command.State → IO.CancelToken → Json → IO Json

builtin_initialize auditServer : IO.Ref (Option Serve) ← IO.mkRef none

/-- A file that the worker has mapped cannot be mapped again, and would be copied into memory. Lean's
own modules are large, so the audit takes them without their private parts. -/
private def interfacesOf (imported : Array Name) : IO (NameMap ImportArtifacts) :=
  imported.foldlM (init := {}) fun found module => do
    unless [`Init, `Std, `Lean].contains module.getRoot do return found
    let file ← findOLean module
    return found.insert module (.ofArrays #[#[file], #["ir.sig", "ir"].map file.withExtension])

private unsafe def loadAudit (imported : Array Name) : IO Serve := do
  -- Wilf's own build is the last entry of `LEAN_PATH`; the project's copy may be older, or unbuilt.
  let own := (System.SearchPath.parse ((← IO.getEnv "LEAN_PATH").getD "")).getLast?.toList
  let before ← searchPathRef.modifyGet fun paths => (paths, own ++ paths)
  try
    enableInitializersExecution
    let env ← importModules #[{ module := `Wilf.Audit.Serve }] {} (leakEnv := true) (loadExts := true)
      (level := .exported) (arts := ← interfacesOf imported)
    IO.ofExcept (env.evalConst Serve {} `Wilf.Audit.serve)
  finally searchPathRef.set before

builtin_initialize
  handle "wilf/loadAudit" fun (_ : Json) => do
    let imported := (← read).header.env.header.moduleNames
    let serve ← unsafe loadAudit imported
    auditServer.set serve
    serve (← read).header (← read).cancel (.mkObj [("question", "ready"), ("millis", 0)])
  handle "wilf/audit" fun (request : Json) => do
    let some serve ← auditServer.get | throw (.userError "internal error: the audit is not loaded")
    serve (← read).header (← read).cancel request

end Sidecar

module
public meta import Lean.Environment
public meta import Std.Sync.Mutex

/-! One environment for each set of imports, loaded once. -/

public meta section
namespace Wilf.Audit
open Lean

structure Loaded where
  environments : Array Environment := #[]
  resolved : List (Array Name × Environment) := []
  deriving Inhabited

initialize loaded : Std.Mutex Loaded ← Std.Mutex.new {}

/-- Imports are never freed, so a process that has loaded many should make way for a new one. -/
def isFull : IO Bool := loaded.atomically do return (← get).environments.size ≥ 4

/-- Whether `env` holds the modules that `imports` bring in, and no other. -/
private def isClosureOf (env : Environment) (imports : Array Import) : Bool := Id.run do
  let mut reached : Std.HashSet Nat := {}
  let mut todo := imports.toList
  repeat
    let next :: rest := todo | break
    todo := rest
    let some index := env.getModuleIdx? next.module | return false
    unless reached.contains index.toNat do
      reached := reached.insert index.toNat
      todo := env.header.moduleData[index.toNat]!.imports.toList ++ todo
  return reached.size == env.header.moduleNames.size

/-- The environment of `imports`. `own` is the one that this process started with. -/
def environmentFor (own : Environment) (imports : Array Import) : IO Environment := loaded.atomically do
  let names := imports.map (·.module)
  if let some env := (← get).resolved.lookup names then return env
  let known := #[own] ++ (← get).environments
  let env ← (known.find? fun env => !env.header.isModule && isClosureOf env imports).getDM do
    unsafe enableInitializersExecution
    let env ← importModules (names.map ({ module := · })) {} (leakEnv := true) (loadExts := true)
    modify fun state => { state with environments := state.environments.push env }
    return env
  modify fun state => { state with resolved := (names, env) :: state.resolved }
  return env

end Wilf.Audit

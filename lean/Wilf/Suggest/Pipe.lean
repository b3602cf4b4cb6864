module

public meta import Lean.CoreM
public meta import Lean.Data.Json

/-!
# The pipe to the engine

A tactic or command starts `wilf pipe` and exchanges one JSON object a line with it, on the child's
standard input and output. There is no server to start and no port.

Lean sends the request, which has a `kind`. The engine then sends any number of `{"call": …}`, each
of which Lean answers, and ends with `{"result": …}` or `{"error": "why"}`. The other end is the
Python module `wilf.pipe`.
-/

meta section

namespace Wilf.Suggest.Pipe

open Lean System

/-- Raised when the messages change, so that an old copy of the library gets a clear refusal. -/
def protocol : Nat := 1

/-- `wilf` on `PATH`, or else in the private environment that the VS Code extension installs. -/
def findEngine : IO (Option FilePath) := do
  let (homeVariable, bin) := if Platform.isWindows then ("USERPROFILE", "Scripts") else ("HOME", "bin")
  let privateEnv := (← IO.getEnv homeVariable).map fun (home : String) =>
    FilePath.mk home / ".wilf" / "env" / bin
  let folders := SearchPath.parse ((← IO.getEnv "PATH").getD "") ++ privateEnv.toList
  for folder in folders.filter (·.isAbsolute) do
    let program := (folder / "wilf").addExtension FilePath.exeExtension
    if (← program.pathExists) && !(← program.isDir) then return program
  return none

def howToInstall : String :=
  "the program `wilf` is not on PATH. Install Wilf's VS Code extension and accept its offer to \
  install the server, or run `pipx install .` in a clone of Wilf. Proofs that Wilf has already \
  written do not need the program."

/-- Runs `action` on a thread of its own, whose heartbeats are not the caller's. Gives `none` once
`limit?` milliseconds have passed. An edit to the file interrupts the wait. -/
public def onThread (action : IO α) (limit? : Option Nat := none) : CoreM (Option α) := do
  let task ← IO.asTask action .dedicated
  let start ← IO.monoMsNow
  while !(← IO.hasFinished task) do
    Core.checkInterrupted
    let waited := (← IO.monoMsNow) - start
    if limit?.any (· ≤ waited) then return none
    let tick ← BaseIO.asTask (IO.sleep 50) .dedicated
    discard <| IO.waitAny [task.map (sync := true) fun _ => (), tick]
  some <$> IO.ofExcept task.get

/-- Sends a request of the given kind, answers the engine's calls with `serve`, and returns its
result. The engine never outlives the call. -/
public def ask {m} [Monad m] [MonadError m] [MonadFinally m] [MonadLiftT CoreM m] [MonadLiftT IO m]
    (kind : String) (fields : List (String × Json)) (serve : Json → m Json) : m Json := do
  let some program ← liftM findEngine | throwError howToInstall
  let child ← liftM <| IO.Process.spawn
    { cmd := program.toString, args := #["pipe"], stdin := .piped, stdout := .piped, stderr := .piped }
  let log ← liftM (m := IO) <| liftM <| IO.asTask child.stderr.readToEnd .dedicated
  let send (message : Json) : IO Unit := do
    -- If the engine has died, the next read reports it with the engine's own words.
    try child.stdin.putStrLn message.compress; child.stdin.flush catch _ => pure ()
  try
    liftM <| send <| Json.mkObj <| [("protocol", toJson protocol), ("kind", toJson kind)] ++ fields
    repeat
      let line := (← liftM <| onThread child.stdout.getLine).getD ""
      if line.isEmpty then break
      let message ← ofExcept (Json.parse line)
      if let .ok result := message.getObjVal? "result" then return result
      if let .ok reason := message.getObjValAs? String "error" then throwError reason
      liftM <| send (← serve (← ofExcept (message.getObjVal? "call")))
    throwError "`{program} pipe` stopped without an answer.\n{log.get.toOption.getD ""}"
  finally
    liftM (m := IO) do
      if (← child.tryWait).isNone then
        child.kill
        discard child.wait

end Wilf.Suggest.Pipe

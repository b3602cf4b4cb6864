module

public meta import Lean.CoreM
public meta import Lean.Data.Json

/-!
# The pipe to the engine

A tactic or command starts `wilf pipe` and exchanges one JSON object a line with it, on the child's
standard input and output. There is no server to start and no port.

Lean sends the request, which has a `kind`. The engine then sends any number of `{"call": …}`, each
of which Lean answers, and ends with `{"result": …}` or `{"error": "why"}`. The other end is the
Python module `wilf.pipe`. An engine that has answered is kept for the next request. It exits by
itself when it has long been idle, or when Lean does.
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

abbrev Engine := IO.Process.Child { stdin := .piped, stdout := .piped, stderr := .piped }

initialize spare : IO.Ref (Option Engine) ← IO.mkRef none

def Engine.stop (engine : Engine) : IO Unit := do
  if (← engine.tryWait).isNone then
    engine.kill
    discard engine.wait

variable {m} [Monad m] [MonadError m] [MonadFinally m] [MonadLiftT CoreM m] [MonadLiftT IO m]

/-- The engine's last message, or `none` if it ended without one. Only an engine that has answered
outlives the call. -/
def Engine.converse (engine : Engine) (request : Json) (serve : Json → m Json) : m (Option Json) := do
  let send (message : Json) : IO Unit := do
    -- If the engine has died, the next read tells.
    try engine.stdin.putStrLn message.compress; engine.stdin.flush catch _ => pure ()
  let exchange : m (Option Json) := do
    liftM (send request)
    repeat
      let line := (← liftM <| onThread engine.stdout.getLine).getD ""
      if line.isEmpty then break
      let message ← ofExcept (Json.parse line)
      let .ok call := message.getObjVal? "call" | return some message
      liftM <| send (← serve call)
    return none
  Prod.fst <$> tryFinally' exchange fun answer => liftM (m := IO) do
    let unwanted ← if answer.join.isSome then spare.swap (some engine) else pure (some engine)
    unwanted.forM (·.stop)

/-- Sends a request of the given kind, answers the engine's calls with `serve`, and returns its
result. -/
public def ask (kind : String) (fields : List (String × Json)) (serve : Json → m Json) : m Json := do
  let request := Json.mkObj <| [("protocol", toJson protocol), ("kind", toJson kind)] ++ fields
  let fresh : m Json := do
    let some program ← liftM findEngine | throwError howToInstall
    let engine : Engine ← liftM <| IO.Process.spawn
      { cmd := program.toString, args := #["pipe"], stdin := .piped, stdout := .piped, stderr := .piped }
    if let some answer ← engine.converse request serve then return answer
    let log ← liftM <| onThread engine.stderr.readToEnd (some 1000)
    throwError "`{program} pipe` stopped without an answer.\n{log.getD ""}"
  let kept ← liftM (m := IO) (spare.swap none)
  let answer ← (← kept.bindM (·.converse request serve)).getDM fresh
  if let .ok reason := answer.getObjValAs? String "error" then throwError reason
  ofExcept (answer.getObjVal? "result")

end Wilf.Suggest.Pipe

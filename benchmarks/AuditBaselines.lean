import Wilf.Audit.Serve

/-! Two baselines for `audit.py`. Reads `{reference, candidate}` lines; answers each on a line. -/

open Lean Meta Elab Wilf.Audit

/-- Tactics that a file does not import are passed over. -/
def automation : List String :=
  ["exact id", "(intros; omega)", "(intros; decide)", "(intros; simp_all; done)", "(intros; grind)",
    "(intros; norm_num at *; done)", "(intros; linarith)", "(intros; aesop)"]

def timed (action : MetaM Bool) : MetaM Json := do
  let start ← IO.monoMsNow
  let accepted := (← within 5000 action) == some true
  return .mkObj [("accepted", accepted), ("millis", toJson ((← IO.monoMsNow) - start))]

def baselines (pair : Pair) : MetaM Json := do
  let implies (a b : Expr) := Option.isSome <$> proveBy? (.forallE `h a b .default) automation 20000
  let (a, b) := (pair.reference, pair.candidate)
  return .mkObj [("isDefEq", ← timed (isDefEq a b)), ("automation", ← timed (implies a b <&&> implies b a))]

def main : IO Unit := do
  initSearchPath (← findSysroot)
  let header := Command.mkState (← mkEmptyEnvironment) {} {}
  let stdin ← IO.getStdin
  repeat
    let .ok line := Json.parse (← stdin.getLine) | break
    let side (name : String) : IO Text := do
      return { text := ← .ofExcept (line.getObjValAs? String name), trusted := false, draft := false }
    let session : Session := { header, cancel := ← IO.CancelToken.new, deadline := ← IO.mkRef ((← IO.monoMsNow) + 60000) }
    let answer ← try
        let pair ← session.pair (← side "reference") (← side "candidate")
        session.run pair.env (baselines pair)
      catch _ => pure .null
    IO.println answer.compress
    (← IO.getStdout).flush

module
public meta import Wilf.Audit.Term.Match
public meta import Lean.Elab.Tactic.Basic
public meta import Lean.Elab.SyntheticMVars

/-! Running a fixed tactic on a small claim: sign guards, and the checks behind evidence. -/

public meta section
namespace Wilf.Audit
open Lean Meta Elab

/-- Elaborates one of the audit's own terms, if it parses and succeeds with these imports. -/
def elaborate? (term : String) (claim : Option Expr) (heartbeats := 5000) : MetaM (Option Expr) := do
  let .ok script := Parser.runParserCategory (← getEnv) `term term | return none
  let saved ← Meta.saveState
  let attempt := withCurrHeartbeats <| withTheReader Core.Context ({ · with maxHeartbeats := heartbeats * 1000 }) <|
    Term.TermElabM.run' <| Term.withoutErrToSorry do
      let proof ← instantiateMVars (← Term.elabTermAndSynthesize script claim)
      guard (!proof.hasSorry && !proof.hasExprMVar)
      -- Auxiliary lemmas go away with the saved state.
      let env ← getEnv
      Core.betaReduce <| proof.replace fun
        | .const name levels => do
          guard !(saved.core.env.contains name)
          return (← env.find? name).instantiateValueLevelParams! levels (allowOpaque := true)
        | _ => none
  let proof? ← tryCatchRuntimeEx (some <$> attempt) fun _ => pure none
  saved.restore
  Core.checkInterrupted
  return proof?

/-- A proof of `claim` by the first of `tactics` that succeeds. -/
def proveBy? (claim : Expr) (tactics : List String) (heartbeats := 5000) : MetaM (Option Expr) :=
  tactics.findSomeM? fun tactic => elaborate? s!"by {tactic}" claim heartbeats

/-- For the guard `0 ≤ x`: whether one of `facts` is an upper bound that makes it the end of a range. -/
def endsRange (x : Expr) (facts : Array Expr) : Bool :=
  facts.any fun fact => (fact.isAppOfArity ``LE.le 4 || fact.isAppOfArity ``LT.lt 4) && fact.appFn!.appArg! == x

/-- Proves the sign guard `guard` on `x` from the `hypotheses`, which are proofs. -/
def proveGuard? (guard x : Expr) (hypotheses : Array Expr) : MetaM (Option Expr) := do
  let types ← hypotheses.mapM fun h => do clean (← inferType h)
  let mentions (type : Expr) := (type.find? (· == x)).isSome
  unless types.any mentions do return none
  let from_ (chosen : Array Nat) (tactics : List String) : MetaM (Option Expr) := do
    let claim := chosen.foldr (fun i claim => .forallE `h types[i]! claim .default) guard
    let xs := (← (collectFVars {} claim).addDependencies).fvarIds
    let xs := (← sortFVarIds xs).map Expr.fvar
    let closed ← mkForallFVars xs claim
    let proof? ← withLCtx {} {} (proveBy? closed tactics)
    return proof?.map (mkAppN · (xs ++ chosen.map (hypotheses[·]!)))
  let all := Array.range types.size
  let ordered := all.filter fun i => types[i]!.isAppOf ``LE.le || types[i]!.isAppOf ``LT.lt
  let about := all.filter (mentions types[·]!)
  if (← inferType x).isConstOf ``Nat || (← inferType x).isConstOf ``Int then
    if let some proof ← from_ all ["(intros; omega)"] then return proof
    -- A fact about `x` alone that fails at zero.
    let alone := about.filter fun i => (variablesOf types[i]!).map Expr.fvar == #[x]
    alone.findSomeM? fun i =>
      from_ #[i] <| ["decide", "simp [Nat.not_prime_zero]", "exact fun h => absurd (h 0) (by decide)"].map
        (s!"(intro x; cases x; ({·}); (intros; omega))")
  else if ordered.any about.contains then from_ ordered ["(intros; linarith)", "(intros; grind only)"]
  else return none

end Wilf.Audit

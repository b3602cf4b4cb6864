module
public meta import Wilf.Audit.Search.Logic

/-! Which searches to run, and in which order: the cheap ones first. -/

public meta section
namespace Wilf.Audit
open Lean Meta

/-- The ways to open the atoms of `statement` that `other` lacks into something that `other` has. -/
private def openingsOf (statement other : Expr) : MetaM (Array (Nat × Opening)) := withoutModifyingMCtx do
  let skeletons (e : Expr) := do (← atomsOf e).mapM fun atom => skeleton <$> shape atom
  let theirs ← skeletons other
  let vocabulary := NameSet.ofArray (logicalSymbols ++ (← shape (.app statement other)).getUsedConstants)
  let mut found := #[]
  let mut seen := #[]
  for atom in ← atomsOf statement do
    let form := skeleton (← shape atom)
    if theirs.contains form || seen.contains form then continue
    seen := seen.push form
    let rules ← rulesFor (headOf atom) #[``Exists] vocabulary
    for opening in #[Opening.definition atom.getAppFn.constName] ++ rules.map .lemma do
      let some (body, _) ← opening.apply? atom | continue
      unless isCompound body || opening matches .definition _ do continue
      let parts ← skeletons body
      let strangers := (parts.filter (!theirs.contains ·)).size
      if strangers < parts.size || opening matches .definition _ then
        found := found.push (if strangers == 0 then 0 else 1 + 8 * strangers / parts.size, opening)
  return found

/-- Whether a statement has an equation between two variables, as uniqueness needs. -/
private def equatesVariables (statement : Expr) : Bool :=
  statement.getUsedConstants.contains `ExistsUnique
    || (statement.getUsedConstants.contains ``Exists && (statement.find? (·.eq?.any fun (_, a, b) => a.isBVar && b.isBVar)).isSome)

/-- The searches that open atoms, the most promising first. -/
def openingEfforts (a b : Expr) : MetaM (Array Effort) := do
  let ranked := ((← openingsOf a b) ++ (← openingsOf b a)).insertionSort (·.1 < ·.1)
  let ranked := ranked.foldl (init := #[]) fun kept next =>
    if kept.any (·.2.name == next.2.name) then kept else kept.push next
  let singles := (ranked.take 6).map (#[·.2])
  let together := (ranked.filter fun (rank, opening) => rank == 0 || opening matches .definition _).map (·.2)
  let choices := if together.size > 1 then singles.insertIdx! (min 2 singles.size) together else singles
  let laws ← if equatesVariables a && equatesVariables b then uniquenessLaws else pure #[]
  return (choices ++ laws.map (#[.definition `ExistsUnique, ·])).map fun openings => { openings, rewrites := 4, steps := 600 }

def byLogic : Effort := {}
def byOneRewrite : Effort := { rewrites := 2 }
def byRewriting : Effort := { rewrites := 8 }
def byAllMeans : Effort := { rewrites := 24, thorough := true }

/-- Redoes one step of a proof: derives `target` from `premises` without a sign guard or a new object. -/
def restate (premises : Array Expr) (target : Expr) (memo : Memo) : MetaM (Option Expr) := do
  let search (efforts : Array Effort) := efforts.findSomeM? (derive premises target · memo)
  if let some proof ← search #[byLogic, byOneRewrite, byRewriting] then return proof
  let given ← premises.foldlM (init := mkConst ``True) fun all h => return mkAnd (← clean (← inferType h)) all
  -- Opening an atom may show a weakening, as `<` into `≤`: so the converse must hold too.
  ((← openingEfforts given target).take 3).findSomeM? fun effort => do
    let some proof ← derive premises target effort memo | return none
    withLocalDeclD `h target fun h => do
      let back ← premises.allM fun premise => do Option.isSome <$> derive #[h] (← inferType premise) effort memo
      return if back then some proof else none

end Wilf.Audit

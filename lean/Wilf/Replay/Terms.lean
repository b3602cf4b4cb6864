module
public meta import Wilf.Replay.Normalize

/-!
Equalities of hypergeometric terms.

The hypotheses cut out a polyhedron of integer points. It is split until, on each piece, the
difference of the two sides has a normal form, and that form is zero. Hypergeometric terms that are
not rational multiples of one another are linearly independent, so a true equality reaches this.
-/

public meta section

namespace Wilf.Replay
open Lean Meta

/-- The widest strip that is searched line by line. -/
def maxStrip : Int := 64

private def run (case : Case) (x : CaseM α) : MetaM (Except Split α) := do
  x.run { toCase := case, memo := ← IO.mkRef {} } |>.run

private def explain (case : Case) (difference : Value) : MetaM MessageData := do
  let conditions ← case.facts.reverse.mapM fun fact => return m!"{← inferType fact}"
  return m!"wz_terms: where {MessageData.andList conditions}, the two sides differ by{indentExpr difference.expr}"

/-- Proves `e = 0` in a case that needs no more splitting. -/
private partial def close (e : Expr) : NormM Expr := do
  let v ← normalize e
  let { tops, bottoms, stale, spare, .. } ← get
  if stale then
    set { tops, bottoms : Tables }
    return ← close e
  if (← survivors v.form).isEmpty then return ← liftM (m := MetaM) (← certify e v)
  let case ← currentCase
  for row in case.rows do
    if let some width := (← Case.bounds row).high then
      if 0 < width && width ≤ maxStrip then Case.split (.sign (row.shift (-1)))
      -- An equation that could not be solved for an unknown.
      else if width == 0 then Case.split (.residue (row.coeffs.length - 1) (row.coeffs.find? (· != 0)).get!.natAbs)
  if let some split := spare[0]? then Case.split split
  else throwError ← explain case v

private def byCases (p claim : Expr) (yes no : Expr → MetaM Expr) : MetaM Expr := do
  let branch (p : Expr) (k : Expr → MetaM Expr) := withLocalDeclD `h p fun h => return lambda `h p h (← k h)
  return mkApp4 (mkConst ``Classical.byCases) p claim (← branch p yes) (← branch (mkNot p) no)

/-- The forms that a hypothesis makes non-negative, if it says no more than that. -/
private def rows? (p : Expr) : OptionT CaseM (List Linear) := do
  let (positive, p) := match p.not? with | some p => (false, p) | none => (true, p)
  let order (a b : Expr) (gap : Int) : OptionT CaseM (List Linear) := do
    let l := ((← Case.linear b) - (← Case.linear a)).shift (-gap)
    return [if positive then l else (-l).shift (-1)]
  match_expr p with
  | LE.le _ _ a b => order a b 0
  | LT.lt _ _ a b => order a b 1
  | Eq _ a b => if positive then return (← order a b 0) ++ (← order b a 0) else OptionT.fail
  | _ => OptionT.fail

/-- Proves `e = 0` from the case and the `pending` hypotheses. -/
private partial def solve (setting : Setting) (e : Expr) (case : Case) (pending : List (Expr × Expr)) :
    MetaM Expr := withIncRecDepth do
  let K := setting.K
  let claim := K.eq e (K.num 0)
  let absurd (facts : List Expr) : MetaM Expr :=
    return mkApp2 (mkConst ``False.elim [0]) claim (← byOmega facts (mkConst ``False))
  let assume (case : Case) (rows : List Linear) (facts : List Expr) (pending : List (Expr × Expr)) :=
    match rows.foldlM Case.assume case with
    | none => absurd (facts ++ case.facts)
    | some next => solve setting e { next with facts := facts ++ case.facts } pending
  let sign (l : Linear) :=
    byCases (mkIntLE (mkIntLit 0) (case.toExpr l)) claim
      (fun h => assume case [l] [h] pending) (fun h => assume case [(-l).shift (-1)] [h] pending)
  let split : Split → MetaM Expr
    | .sign l => sign l
    | .residue i m => do
      let quotient := mkIntDiv case.unknowns[i]! (mkIntLit m)
      let remainder (j : Nat) := Linear.var i - (m : Int) * Linear.var j
      let some j := case.unknowns.idxOf? quotient | do
        let l := remainder case.unknowns.size
        assume { case with unknowns := case.unknowns.push quotient } [l, (-l).shift (m - 1)] [] pending
      let l := case.reduce (remainder j)
      let some ⟨some low, _⟩ := l.bounds case.rows | throwError "wz_terms: internal error in a remainder"
      sign (l.shift (-low - 1))
    | .root root x value => byCases (K.eq root K.zero) claim
      (fun _ => do
        let some proof ← byScript? (K.eq x value) "grind only"
          | throwError "wz_terms: could not solve {root} = 0 for {x}"
        solve setting e { case with values := (x, value, proof) :: case.values } pending)
      (fun h => do
        setting.nonzero.modify (·.push (root, h))
        solve setting e case pending)
  let (h, p) :: rest := pending
    | match ← run case (close e |>.run setting |>.run' {}) with
      | .ok proof => return proof
      | .error s => split s
  if let some (a, b) := p.and? then
    let part (name : Name) (p : Expr) := (mkApp3 (mkConst name) a b h, p)
    return ← solve setting e case (part ``And.left a :: part ``And.right b :: rest)
  let verdict : CaseM (Option Bool × List Linear) := do
    let some rows ← (rows? p).run | return (← (Case.holds p).run, [])
    return (none, ← rows.filterM fun l => return (← Case.nonneg? l) != some true)
  match ← run case verdict with
  | .error s => split s
  | .ok (some false, _) => absurd (h :: case.facts)
  | .ok (_, []) => solve setting e case rest
  | .ok (_, rows) => assume case rows [h] rest

private def rule? (h type : Expr) : Option Rule := do
  let (_, left, right) ← type.getForallBody.eq?
  let f := left.getAppFn
  guard (f.isFVar && left.isApp)
  let patterns ← left.getAppArgs.mapM fun pattern =>
    if pattern.isBVar then some (true, 0)
    else if pattern.hasLooseBVars then (true, ·) <$> pattern.appArg!.int? else (false, ·) <$> pattern.int?
  let joint := left.getAppArgs.any (·.isBVar)
  return { f, patterns, recursive := right.containsFVar f.fvarId!, joint, proof := h }

private partial def isCondition (p : Expr) : Bool :=
  match_expr p with
  | Not p => isCondition p
  | And p q => isCondition p && isCondition q
  | Or p q => isCondition p && isCondition q
  | True => true
  | _ => [``Eq, ``LE.le, ``LT.lt].any p.isAppOf && (p.getArgD 0 p).isConstOf ``Int

/-- The hypotheses about integers, each with its statement. -/
def conditions : MetaM (List (Expr × Expr)) := do
  let all ← (← getLocalHyps).mapM fun h => return (h, (← instantiateMVars (← inferType h)).cleanupAnnotations)
  return all.toList.filter (isCondition ·.2)

/-- Closes `a = b` or `a ≠ b`, for terms such as `wz_setup` makes. -/
def terms (goal : MVarId) : MetaM Unit := goal.withContext do
  let target := (← instantiateMVars (← goal.getType)).cleanupAnnotations
  let some (type, a, b) := target.eq? <|> target.ne? | throwError "wz_terms: the goal is not an equation"
  let K ← Algebra.of type
  let unknowns ← (← getLCtx).getFVars.filterM fun x => return (← inferType x).isConstOf ``Int
  let rules ← (← getLocalHyps).filterMapM fun h => return rule? h (← instantiateMVars (← inferType h))
  let setting := { K, rules, nonzero := ← IO.mkRef #[] }
  let (simple, compound) := (← conditions).partition fun (_, p) => (p.find? fun e =>
    e.isConstOf ``Or || e.isConstOf ``Not).isNone
  let equal (a b : Expr) : MetaM Expr := do
    let difference := K.add a (K.mul (K.num (-1)) b)
    return K.lemma ``Terms.eq_of_sub #[a, b, ← solve setting difference { unknowns } (simple ++ compound)]
  goal.assign <| ← if target.isEq then equal a b else do
    let d := if b == K.num 0 then a else K.sub a b
    let lemma := if d == a then K.lemma ``Terms.ne_zero_of_inv #[a] else K.lemma ``Terms.ne_of_inv #[a, b]
    pure (.app lemma (← equal (K.mul d (K.inv d)) (K.num 1)))

end Wilf.Replay

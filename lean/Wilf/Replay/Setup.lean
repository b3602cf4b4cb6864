module
public meta import Wilf.Replay.Translate
public meta import Lean.Meta.Tactic.Clear
public meta import Lean.Util.CollectMVars
public meta import Lean.Meta.Tactic.Rename
public import Wilf.Theory.Hom
public import Wilf.Theory.Span

/-! Restates a goal, with its rules and hypotheses, over the twins of `Replay.Translate`. -/

public meta section

namespace Wilf.Replay
open Lean Meta Reify

namespace Setup

/-- An assumption of the new goal, and what it is filled with. -/
structure Binder where
  name : Name
  type : Expr
  value : Expr
  twin : Option Expr := none

/-- `fact` for every value of the twin of `v`. -/
def generalize (v : Variable) (fact : Binder) : SetupM Binder := do
  let z ← twin v.name
  let over (type : Expr) := Expr.forallE `i Int.mkType (type.abstract #[z]) .default
  if v.domain == .int then
    return { fact with type := over (fact.type.replaceFVar v.source z),
                       value := lambda `i Int.mkType z (fact.value.replaceFVar v.source z) }
  return { fact with
    type := over (.forallE `h (mkIntLE (mkIntLit 0) z) fact.type .default)
    value := mkApp2 (mkConst ``Cast.forall_nat) (lambda `i Int.mkType z fact.type)
      (lambda `i Nat.mkType v.source (fact.value.replaceFVar z (meaning v))) }

/-- `∀ z, 0 ≤ z → ⋯ → f patterns = value`, or `∀ zs, condition → f patterns = value`. -/
def rule (name : Name) (m : Embedding) (rule : Reify.Rule) : SetupM Binder := do
  let K := (← read).1
  let patterns ← rule.patterns.mapM fun (v, offset) => do
    let some v := v | return mkIntLit offset
    if v.domain == .int && offset == 0 then return ← twin v.name
    return mkIntAdd (← twin v.name) (mkIntLit offset)
  let (x, hx) ← translate m rule.value
  let mut type := K.eq (mkAppN (← twin name) patterns) x
  let left := (← inferType rule.proof).getForallBody.appFn!.appArg!
  let mut value := through K m left rule.value.source x rule.proof hx
  if let some { source := p, .. } := rule.condition then
    type := .forallE `h p type .default
    value := .lam `h p (through K m left rule.value.source x (.app rule.proof (.bvar 0)) hx) .default
  rule.variables.foldrM generalize { name := name.appendAfter "_rule", type, value }

/-- For a `Term.isSeparation`: its translation, and a proof that this follows. -/
partial def separation (m : Embedding) (t : Reify.Term) : SetupM (Expr × Expr) := do
  let K := (← read).1
  if let #[p, rest] := t.args then
    let ((q, hq), (s, follows)) := (← condition p, ← separation m rest)
    return (.forallE `h q s .default, mkApp6 (mkConst ``Cast.imp) p.source q rest.source s hq follows)
  let (a, b) := (t.args[0]!.args[0]!, t.args[0]!.args[1]!)
  unless ← isDefEq (← inferType a.source) K.type do return (mkConst ``True, .lam `h t.source (mkConst ``trivial) .default)
  let ((x, hx), (y, hy)) := (← translate m a, ← translate m b)
  return (K.ne x y, K.lemma ``Cast.ne_of #[a.source, b.source, x, y, hx, hy])

/-- The hypothesis `h : ∀ index, body`. It is about a copy of each variable in it, which that variable
does not exceed, so it stays as it is in an induction. -/
def quantified (m : Embedding) (h : Expr) (index : Variable) (body : Reify.Term) :
    SetupM (Array Binder) := do
  let (type, follows) ← separation m body
  let mut fact ← generalize index { name := .anonymous, type, value := .app follows (.app h index.source) }
  let mut copies := #[]
  for v in (← read).2.variables do
    let z ← twin v.name
    unless fact.type.containsFVar z.fvarId! do continue
    let copy := .fvar (← mkFreshFVarId)
    fact := { fact with type := fact.type.replaceFVar z copy }
    copies := copies ++ #[{ name := .anonymous, type := Int.mkType, value := meaning v, twin := copy },
      { name := .anonymous, type := mkIntLE z copy, value := mkApp (mkConst ``Int.le_refl) z }]
  return copies.push fact

/-- The sequences that the translation met, those that their rules mention, and all the rules. -/
partial def sequences (functions rules : Array Binder := #[]) : SetupM (Array Binder) := do
  let (K, goal) ← read
  let some (name, m) := (← get).sequences[functions.size]? | return functions ++ rules
  let s := (goal.sequences.find? (·.name == name)).get!
  let index := if s.rules.any (·.condition.isSome) then id else mkApp (mkConst ``Int.toNat)
  let indices := (Array.range s.arity).reverse.map (index <| .bvar ·)
  let value := s.arity.repeat (.lam `i Int.mkType · .default) (.app m.φ (mkAppN s.fn indices))
  sequences (functions.push { name, type := K.sequenceType s.arity, value, twin := ← twin name })
    (rules ++ (← s.rules.mapM (rule name m)))

/-- The assumptions and conclusion of the new goal, and how its proof gives the old one. -/
def restate (claim : Reify.Term) (negated : Bool) : SetupM (Array Binder × Expr × (Expr → Expr)) := do
  let (K, goal) ← read
  let (a, b) := (claim.args[0]!, claim.args[1]!)
  let m ← if a.domain != .field then ofIntegers a.domain true else
    pure <| ofField K.type K.field (.lam `a K.type (.bvar 0) .default)
      (mkApp2 (mkConst ``Hom.id [K.level]) K.type K.commRing) K.level
  let ((x, hx), (y, hy)) := (← translate m a, ← translate m b)
  let facts ← goal.hypotheses.flatMapM fun (h, p) => do
    let (.all index, .field) := (p.op, a.domain) | return #[]
    quantified m h index p.args[0]!
  let mut binders ← sequences
  for v in goal.variables do
    unless v.domain == .nat || v.domain == .int do continue
    binders := binders.push { name := v.name, type := Int.mkType, value := meaning v, twin := ← twin v.name }
    if v.domain == .nat then
      let nonneg := mkApp (mkConst ``Int.natCast_nonneg) v.source
      binders := binders.push { name := .anonymous, type := mkIntLE (mkIntLit 0) (← twin v.name), value := nonneg }
  for (h, p) in goal.hypotheses do
    for (h, p) in conjuncts h p do
      unless p.isLinear do continue
      let (q, hq) ← condition p
      binders := binders.push { name := .anonymous, type := q, value := mkApp4 (mkConst ``Iff.mp) p.source q hq h }
  binders := binders ++ facts
  if negated then
    return (binders, K.ne x y, .app <| mkAppN (mkConst ``Cast.ne [K.level, m.level])
      #[K.type, K.field, K.char, m.type, m.φ, a.source, b.source, x, y, hx, hy])
  let inField := mkApp (K.lemma ``Cast.sub_zero #[.app m.φ a.source, .app m.φ b.source, x, y, hx, hy])
  let back := if a.domain == .field then id else
    mkApp (K.lemma (if a.domain == .nat then ``Cast.nat_eq else ``Cast.int_eq) #[a.source, b.source])
  return (binders, K.eq (K.sub x y) (K.num 0), back ∘ inField)
where
  conjuncts (h : Expr) (p : Reify.Term) : List (Expr × Reify.Term) := Id.run do
    let mut (h, p, found) := (h, p, [])
    while p.op matches .and do
      let part (name : Name) := mkApp3 (mkConst name) p.args[0]!.source p.args[1]!.source h
      (h, p, found) := (part ``And.right, p.args[1]!, (part ``And.left, p.args[0]!) :: found)
    return (h, p) :: found

end Setup

private def pay (debt : Debt) : MetaM Unit := debt.proof.withContext do
  let fact ← debt.proof.getType
  let some proof ← byScript? fact debt.tactics | throwError "wz_setup: could not derive{indentExpr fact}"
  debt.proof.assign proof

/-- Turns an equation, or the negation of one, into a goal for the other tactics. A second goal, `exact`,
follows if subtractions or divisions were taken to be exact. -/
def setup (lemmas : Array Name) (goal : MVarId) : MetaM (List MVarId) := do
  let (_, goal) ← goal.intros
  goal.withContext do
  let (lctx, instances) := (← getLCtx, ← getLocalInstances)
  Reify.read lemmas (← goal.getType) fun read => do
    let negated := read.claim.op matches .not
    let (claim, exact) := if negated then (read.claim.args[0]!, id) else read.claim.exact
    let .eq := claim.op | throwError "wz_setup: the goal is not an equation between numbers"
    let side := claim.args[0]!
    let K ← Algebra.of (← if side.domain == .field then inferType side.source else pure (mkConst ``Rat))
    let ((binders, conclusion, back), state) ←
      (Setup.restate claim negated).run (K, read) |>.run { exactly := !negated }
    let type := binders.foldr (init := conclusion) fun b body =>
      .forallE b.name b.type (body.abstract b.twin.toArray) .default
    let next ← mkFreshExprMVarAt lctx instances type .syntheticOpaque (← goal.getTag)
    let (twins, values) := (binders.filterMap fun b => b.twin.map (·, b.value)).unzip
    let facts := (state.exact.toList.map (·.1)).eraseDups
    let side ← mkFreshExprMVarAt lctx instances (mkAndN facts) .syntheticOpaque `exact
    let proof := (exact (back (mkAppN next (binders.map (·.value))))).replaceFVars twins values
    let proof := proof.replaceFVars (state.exact.map (·.2)) <|
      state.exact.map fun (fact, _) => (conjunct? side (mkAndN facts) fact).get!
    let needed := (proof.collectMVars {}).result
    (read.debts.filter (needed.contains ·.proof)).forM (pay ·)
    goal.assign proof
    let (integers, others) := read.variables.partition fun v => v.domain == .nat || v.domain == .int
    let stale := (read.hypotheses.filter fun (_, p) => integers.any (p.source.containsFVar ·.source.fvarId!))
    let mut next ← next.mvarId!.tryClearMany ((integers.map (·.source) ++ stale.map (·.1)).map (·.fvarId!))
    for v in others do
      if v.domain == .field then next ← next.rename v.source.fvarId! v.name
    let names ← binders.toList.mapM fun b => if b.name.isAnonymous then mkFreshUserName `h else pure b.name
    return (← next.introN binders.size names).2 :: if facts.isEmpty then [] else [side.mvarId!]

end Wilf.Replay

module
public meta import Wilf.Audit.Policy.Ledger

/-!
Checks on a whole proof, for what no single step shows: rewrites that prove a statement instead of
restating it, and hypotheses that say nothing.
-/

public meta section
namespace Wilf.Audit
open Lean Meta

private def rewriteAll (rules : Std.HashMap Expr Expr) (e : Expr) : Nat → Expr
  | 0 => e
  | fuel + 1 =>
    let next := key (e.replace (rules[·]?))
    if next == e then e else rewriteAll rules next fuel

/-- Ground completion: rules under which shapes that the `equations` equate get one normal form. -/
private def complete (equations : Array (Expr × Expr)) : Std.HashMap Expr Expr := Id.run do
  let mut rules := {}
  for _ in [0:3] do
    for (a, b) in equations do
      let (a, b) := (rewriteAll rules (key a) 16, rewriteAll rules (key b) 16)
      let (m, n) := ((subtermsOf a).size, (subtermsOf b).size)
      if a != b then rules := if m < n || (m == n && a.lt b) then rules.insert b a else rules.insert a b
  return rules

/-- Refuses rewrites that make the two sides of a relation the same, as `a * (b + c) = a * b + a * c`. -/
private def checkCollapse : AuditM Unit := do
  let ledger ← get
  let rules := complete (← ledger.equations.mapM fun (a, b) => return (← shape a, ← shape b))
  for (a, b) in ledger.links do
    let (xs, ys) := (← atomsOf a, ← atomsOf b)
    let (ss, ts) := (← xs.mapM (shape ·), ← ys.mapM (shape ·))
    for atom in xs ++ ys, form in ss ++ ts do
      if (ss.contains form && ts.contains form) || form.getAppNumArgs < 3 then continue
      if rewriteAll rules (key form.appArg!) 16 == rewriteAll rules (key form.appFn!.appArg!) 16 then
        refuse .libraryContent m!"rewriting makes both sides of {quoted atom} the same: it proves the claim"

/-- Refuses rewrites that turn one part of a statement into another part of the same statement. -/
private def checkTwins : AuditM Unit := do
  let mut classes : Array (Array Expr) := #[]
  let mut origins : Std.HashMap Expr Expr := {}
  for (x, y) in (← get).links do
    let (a, b) := (← shape x, ← shape y)
    origins := (origins.insert a x).insert b y
    let (joined, others) := classes.partition fun members => members.contains a || members.contains b
    classes := others.push (joined.flatten ++ #[a, b]).toList.eraseDups.toArray
  let case ← read
  for statement in [case.premiseType, case.goalType] do
    let forms ← (← partsOf statement).mapM (shape ·)
    let holes := (forms.foldl Expr.collectMVars {}).result.map Expr.mvar
    for members in classes do
      for a in members do
        for s in forms do
          unless ← renames s a do continue
          for b in members do
            if a == b then continue
            for t in forms do
              let oneToOne : MetaM Bool := do
                let objects := (← holes.mapM instantiateMVars).toList
                return objects.eraseDups.length == objects.length && (← instantiateMVars s) == a && (← instantiateMVars t) == b
              if ← pure (s != t) <&&> renames t b <&&> withoutModifyingMCtx (rename s a (rename t b oneToOne) : MetaM _) then
                refuse .libraryContent m!"the rewrites turn {quoted origins[a]!} into {quoted origins[b]!}, and one statement has both"

/-- The hypotheses among the binders `xs`, conjunct by conjunct. -/
private def clauses (xs : Array Expr) : MetaM (Array Expr) := do
  (← xs.filterM isProof).flatMapM fun h => return conjunctsOf h (← inferType h)

/-- Whether the conclusion is a restatement of the hypotheses, or one side of an iff of the other. -/
private def isLogicalTruth (statement : Expr) (memo : Memo) : MetaM Bool :=
  forallTelescope statement fun xs conclusion => do
    let follows (premises : Array Expr) (target : Expr) := Option.isSome <$> derive premises target { steps := 200 } memo
    if let some (a, b) := conclusion.iff? then
      if ← withLocalDeclD `h a (follows #[·] b) <&&> withLocalDeclD `h b (follows #[·] a) then return true
    follows (← clauses xs) conclusion

/-- A statement with its hypotheses uncurried and its variables numbered in order of appearance. -/
private def verbatim (statement : Expr) : MetaM Expr :=
  forallTelescope statement fun xs conclusion => do
    let whole ← shape (mkAndN ((← (← clauses xs).mapM inferType).toList ++ [conclusion]))
    return whole.abstract ((variablesOf whole).map .fvar)

/-- Refuses hypotheses of the goal that say nothing, and sign guards that replace what it does say. -/
private def checkHypotheses (conclusion : Expr) : AuditM Unit := do
  let ledger ← get
  let case ← read
  let guards := ledger.steps.filterMap fun | .signGuard sign => some sign | _ => none
  let stated ← (← clauses case.binders).mapM fun h => do clean (← inferType h)
  let used ← (ledger.uses.filter (·.side == .goal)).mapM (shape ·.type)
  -- A hypothesis that was used as a whole counts for all its conjuncts.
  let isUsed (fact : Expr) : MetaM Bool := do
    let form ← shape fact
    return used.contains form || used.any fun whole => whole.and?.isSome && (whole.find? (· == form)).isSome
      && !used.any fun part => part != whole && (whole.find? (· == part)).isSome
  let isRangeEnd (fact : Expr) := (signGuard? fact).any (endsRange · stated)
  let isVacuous (fact : Expr) : MetaM Bool := do
    unless fact.hasFVar do return true
    let xs := (← sortFVarIds (← (collectFVars {} fact).addDependencies).fvarIds).map Expr.fvar
    let closed ← mkForallFVars xs fact
    if let some truths ← truths? (← shape fact) (← shape fact) then
      if truths.any (!·.1) then return false
      if fact.not?.isNone then return true
    return (← withLCtx {} {} (proveBy? closed ["(intros; omega)", "simp"] 1000)).isSome
  for fact in stated do
    if ← isUsed fact then continue
    if !guards.isEmpty && !(signGuard? fact).any Expr.isFVar then
      refuse .libraryContent m!"{quoted guards[0]!} is deduced, and {quoted fact} is left over"
    if !isRangeEnd fact && (← isVacuous fact) then
      refuse .padding m!"the hypothesis {quoted fact} says nothing about the objects"
  for guard in guards do
    if (← isVacuous guard) && !isRangeEnd guard then
      refuse .padding m!"the hypothesis {quoted guard} says nothing about the objects"
    if ← (← atomsOf conclusion).anyM fun atom => return (signGuard? atom <|> signGuard? (mkNot atom)) == signGuard? guard then
      refuse .libraryContent m!"{quoted guard} is deduced, although it is what the statement claims"

/-- Refuses a proof by contradiction in which the claim itself never takes part. -/
private def checkDenials : AuditM Unit := do
  let denied ← (← get).denied.mapM fun (claim, needed) => return (claim, skeleton (← shape claim), needed)
  for (claim, form, _) in denied do
    unless denied.any fun (_, other, needed) => needed && other == form do
      refuse .explosion m!"{quoted claim} is obtained from a contradiction, from which anything follows"

/--
Refuses idle parts: in the goal of an equivalence, where they are padding, and in a premise that is
applied at a term, where they would hide what the term stands for.
-/
private def checkIdleParts : AuditM Unit := do
  let ledger ← get
  let case ← read
  let busy := ledger.met ++ ledger.links.flatMap fun (a, b) => #[a, b]
  let forms ← (← busy.flatMapM (atomsOf ·)).mapM fun atom => skeleton <$> shape atom
  let idle (statement : Expr) := do
    (← atomsOf statement).filterM fun atom => return !atom.isFalse && !forms.contains (skeleton (← shape atom))
  if case.strict then
    for atom in ← idle case.goalType do
      if (signGuard? atom <|> signGuard? (mkNot atom)).isNone then
        refuse .padding m!"{quoted atom} has no counterpart in the other statement"
  for term in ledger.terms do
    let used := ledger.uses.filter fun use => case.isPremise use.head && (use.type.find? (· == term)).isSome
    if !term.hasFVar && (← used.allM fun use => return !(← idle use.type).isEmpty) && !used.isEmpty then
      refuse .conjured m!"{quoted term} is put where the goal has nothing that corresponds"

/-- The checks that need the whole ledger. `conclusion` is that of the goal. -/
def checkContent (conclusion : Expr) : AuditM Unit := do
  let case ← read
  withLCtx' (← get).context do
    checkDenials
    checkCollapse
    checkTwins
    checkHypotheses conclusion
    checkIdleParts
  if case.strict && (← verbatim case.premiseType) != (← verbatim case.goalType) then
    if ← isLogicalTruth case.goalType case.memo then
      refuse .libraryContent "the statement is a law of logic, which restating would prove rather than preserve"

end Wilf.Audit

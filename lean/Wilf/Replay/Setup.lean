module
public meta import Wilf.Reify.Read
public meta import Wilf.Replay.Algebra
public meta import Lean.Meta.Tactic.Clear
public meta import Lean.Util.CollectMVars
public meta import Lean.Meta.Tactic.Rename
public import Wilf.Theory.Hom

/-!
Restates a goal over the integers and one field, in the library's own vocabulary.

Every natural number variable gets an integer twin, and every sequence a function of integers. Terms
and proofs are built over the twins, which are in no context, and are right once each twin is
replaced by what it stands for.
-/

public meta section

namespace Wilf.Replay
open Lean Meta Reify

/-- A homomorphism `φ` from `type`, into the field or the integers. -/
structure Embedding where
  type : Expr
  level : Level
  φ : Expr
  hom : Expr
  semiring : Expr
  ring : Expr
  field : Expr
  intoField : Bool
  deriving Inhabited

structure Setup.State where
  twins : NameMap Expr := {}
  /-- The sequences met, with the embedding of their values. -/
  sequences : Array (Name × Embedding) := #[]
  /-- Whether nonlinear truncations are taken to be exact; a closed goal evaluates them instead. -/
  exactly : Bool
  /-- That they are exact, each with the stand-in for its proof. -/
  exact : Array (Expr × Expr) := #[]

abbrev SetupM := ReaderT (Algebra × Goal) (StateRefT Setup.State MetaM)

namespace Setup

def twin (name : Name) : SetupM Expr := do
  if let some x := (← get).twins.find? name then return x
  let x := .fvar (← mkFreshFVarId)
  modify fun s => { s with twins := s.twins.insert name x }
  return x

/-- What the twin of an integer variable stands for. -/
def meaning (v : Variable) : Expr := if v.domain == .nat then mkIntNatCast v.source else v.source

/-- The target of an embedding: its level, its type and its `CommRing` instance. -/
def target (K : Algebra) (intoField : Bool) : Level × Expr × Expr :=
  if intoField then (K.level, K.type, K.commRing) else (0, Int.mkType, mkConst ``Cast.intRing)

def ofField (type field φ hom : Expr) (level : Level) : Embedding :=
  let up (name : Name) := mkApp2 (mkConst name [level]) type
  let ring := up ``Grind.CommRing.toRing (up ``Grind.Field.toCommRing field)
  { type, level, φ, hom, field, ring, semiring := up ``Grind.Ring.toSemiring ring, intoField := true }

def ofIntegers (domain : Domain) (intoField : Bool) : SetupM Embedding := do
  let (level, type, ring) := target (← read).1 intoField
  let hom := mkApp2 (mkConst (if domain == .nat then ``Hom.ofNat else ``Hom.ofInt) [level]) type ring
  let #[type, _, semiring, _, φ] := (← inferType hom).getAppArgs | unreachable!
  let ring := mkApp2 (mkConst ``Grind.CommRing.toRing [0]) Int.mkType (mkConst ``Cast.intRing)
  return { type, level := 0, φ, hom, semiring, ring, field := default, intoField }

/-- Applies a lemma of `Hom` whose instances are `instances`. -/
def apply (K : Algebra) (m : Embedding) (name : Name) (instances args : Array Expr) : Expr :=
  let (level, type, _) := target K m.intoField
  mkAppN (mkConst name [m.level, level]) (#[m.type, type] ++ instances ++ #[m.φ, m.hom] ++ args)

/-- `φ a = x`, from `a = b` and `φ b = x`. -/
def through (K : Algebra) (m : Embedding) (a b x same rest : Expr) : Expr :=
  let (level, type, _) := target K m.intoField
  mkApp6 (mkConst ``Eq.trans [level.succ]) type (.app m.φ a) (.app m.φ b) x
    (mkApp6 (mkConst ``congrArg [m.level.succ, level.succ]) m.type type a b m.φ same) rest

/-- The embedding `m` after `cast`, from another field. -/
def compose (K : Algebra) (m : Embedding) (cast : Expr) : MetaM Embedding := do
  let type := (← whnf (← inferType cast)).bindingDomain!
  let field ← synthInstance (mkApp (mkConst ``Grind.Field [0]) type)
  let inner := ofField type field (.lam `a type (m.φ.beta #[.app cast (.bvar 0)]) .default) default 0
  let mut hom := apply K m ``Hom.comp #[m.semiring, K.commRing] #[type, inner.semiring, cast]
  for law in ["_zero", "_one", "_add", "_mul"] do
    let goal ← mkFreshExprMVar (← whnf (← inferType hom)).bindingDomain!
    discard <| (← goal.mvarId!.intros).2.applyConst (cast.getAppFn.constName!.appendAfter law)
    hom := .app hom (← instantiateMVars goal)
  return { inner with hom }

mutual

/-- A term `x` over the twins, and a proof of `φ t = x`. -/
partial def translate (m : Embedding) (t : Reify.Term) : SetupM (Expr × Expr) := withIncRecDepth do
  let (K, goal) ← read
  let (level, type, commRing) := target K m.intoField
  let sources := t.args.map (·.source)
  let (semiring, ring, field) := (#[m.semiring, commRing], #[m.ring, commRing], #[m.field, K.field])
  let pick (inField inIntegers : Expr → Expr → Expr) := if m.intoField then inField else inIntegers
  let rfl (x : Expr) := (x, mkApp2 (mkConst ``Eq.refl [level.succ]) type x)
  let binary (name : Name) (instances : Array Expr) (op : Expr → Expr → Expr) : SetupM (Expr × Expr) := do
    let ((x, hx), (y, hy)) := (← translate m t.args[0]!, ← translate m t.args[1]!)
    return (op x y, apply K m name instances (sources ++ #[x, y, hx, hy]))
  let unary (name : Name) (instances : Array Expr) (op : Expr → Expr) : SetupM (Expr × Expr) := do
    let (x, hx) ← translate m t.args[0]!
    return (op x, apply K m name instances (sources ++ #[x, hx]))
  match t.op with
  | .num n =>
    return (if m.intoField then K.num n else mkIntLit n, apply K m ``Hom.numeral semiring #[mkRawNatLit n])
  | .add => return ← binary ``Hom.add semiring (pick K.add mkIntAdd)
  | .mul => return ← binary ``Hom.mul semiring (pick K.mul mkIntMul)
  | .sub => return ← binary ``Hom.sub ring (pick K.sub mkIntSub)
  | .neg => return ← unary ``Hom.neg ring (if m.intoField then K.neg else mkIntNeg)
  | .div => return ← binary ``Hom.div field K.div
  | .inv => return ← unary ``Hom.inv field K.inv
  | .rewrite same =>
    let (x, hx) ← translate m t.args[0]!
    return (x, through K m t.source sources[0]! x same hx)
  | .cast =>
    let a := t.args[0]!
    if a.domain == .field then return ← translate (← compose K m t.source.appFn!) a
    let (x, hx) ← translate (← ofIntegers a.domain m.intoField) a
    let (name, instances) := if a.domain == .nat then (``Hom.natCast, semiring) else (``Hom.intCast, ring)
    return (x, apply K m name instances #[a.source, x, hx])
  | .ite =>
    if t.args[0]!.isLinear then
      let ((q, hq), (x, hx), (y, hy)) :=
        (← condition t.args[0]!, ← translate m t.args[1]!, ← translate m t.args[2]!)
      let result := mkIte type level q x y
      return (result, mkAppN (mkConst ``Hom.ite [m.level, level]) #[m.type, type, m.φ, sources[0]!, q,
        t.source.getArg! 2, result.getArg! 2, sources[1]!, sources[2]!, x, y, hq, hx, hy])
  | .pow =>
    if let (.num n, .nat) := (t.args[1]!.op, t.args[1]!.domain) then
      let (x, hx) ← translate m t.args[0]!
      return (pick (mkApp2 K.powFn) mkIntPowNat x (mkNatLit n), apply K m ``Hom.pow semiring (sources ++ #[x, hx]))
  | _ => pure ()
  unless m.intoField do return ← integerOnly t
  let special := #[m.semiring, K.field, K.char]
  let byDefinition (lemma : Name) (count : Nat) : MetaM Expr :=
    count.foldM (init := K.lemma lemma #[t.source.getAppFn]) fun _ _ proof => do
      let equation ← forallTelescope (← whnf (← inferType proof)).bindingDomain! fun xs equation => do
        mkLambdaFVars xs (← mkEqRefl equation.appArg!)
      return .app proof equation
  match t.op with
  | .pow =>
    let ((x, hx), (z, hz)) := (← translate m t.args[0]!, ← index t.args[1]!)
    let (name, instances) := if t.args[1]!.domain == .nat then (``Hom.natPow, special) else (``Hom.zpow, field)
    return (K.zpow x z, apply K m name instances (sources ++ #[x, z, hx, hz]))
  | .factorial =>
    let (z, hz) ← index t.args[0]!
    return (K.fact z, mkApp3 (← byDefinition ``Cast.factorial 2) sources[0]! z hz)
  | .choose =>
    let ((y, hy), (z, hz)) := (← index t.args[0]!, ← index t.args[1]!)
    return (K.div (K.fact y) (K.mul (K.fact z) (K.fact (mkIntSub y z))),
      mkAppN (← byDefinition ``Cast.choose 4) (sources ++ #[y, z, hy, hz]))
  | .solve equation =>
    let ((y, hy), (x, hx)) := (← translate m t.args[0]!, ← translate m t.args[1]!)
    let c := t.args[1]!
    let natural := mkApp3 (mkConst ``Nat.cast [0]) Int.mkType (mkConst ``instNatCastInt)
      (if c.domain == .nat then c else c.args[0]!).source
    let positive := K.lemma ``Terms.cast_ne_zero #[natural, ← byOmega [] (mkNot (mkIntEq natural (mkIntLit 0)))]
    let nonzero := if c.domain == .nat then positive else
      apply K m ``Hom.natCast_ne_zero special #[natural.appArg!, positive]
    return (K.div y x, apply K m ``Hom.solve special
      #[c.source, t.source, sources[0]!, x, y, equation, hx, hy, nonzero])
  | .sum k =>
    let ((a, ha), (b, hb), (body, hBody)) := (← index t.args[0]!, ← index t.args[1]!, ← translate m t.args[2]!)
    let (start, stop) := (sources[0]!, sources[1]!)
    let (b, hb) := if t.args[0]!.op matches .num 0 then (b, mkApp3 (mkConst ``Cast.stop_zero) stop b hb)
      else (mkIntMax b a, mkApp6 (mkConst ``Cast.stop_max) start stop a b ha hb)
    let g := lambda k.name Int.mkType (← twin k.name) body
    let natural := lambda k.name Nat.mkType k.source
    return (K.sum a b g, apply K m ``Hom.sum special #[natural sources[2]!, start, mkNatSub stop start,
      a, b, g, ha, hb, natural (hBody.replaceFVar (← twin k.name) (meaning k))])
  | .app name =>
    if (← get).sequences.all (·.1 != name) then modify fun s => { s with sequences := s.sequences.push (name, m) }
    let (zs, proofs) := (← t.args.mapM index).unzip
    return (mkAppN (← twin name) zs, K.congrArgs (← twin name) (sources.map mkIntNatCast) zs proofs)
  | _ =>
    if t.domain == .field then
      let integers := goal.variables.filter (·.domain != .field)
      if integers.any (t.source.containsFVar ·.source.fvarId!) then
        throwError "wz_setup: cannot restate{indentExpr t.source}"
      return rfl (m.φ.beta #[t.source])
    if t.takenAsExact && (← get).exactly then
      let ((x, hx), (y, hy)) := (← translate m t.args[0]!, ← translate m t.args[1]!)
      let subtracts := t.op matches .monus
      let fact ← if subtracts then pure (mkNatLE sources[1]! sources[0]!) else mkAppM ``Dvd.dvd sources.reverse
      let bound := (t.variables.filter fun v => goal.variables.all (·.name != v.name)).map (·.source)
      let bound := bound.toList.eraseDups.toArray.filter (fact.containsFVar ·.fvarId!)
      let (proof, general) := (Expr.fvar (← mkFreshFVarId), ← mkForallFVars bound fact)
      modify fun s => { s with exact := s.exact.push (general, proof) }
      let lemma := if subtracts then ``Cast.exactSub else if t.domain == .nat then ``Cast.exactNatDiv else ``Cast.exactDiv
      return ((if subtracts then K.sub else K.div) x y, K.lemma lemma (sources ++ #[x, y, mkAppN proof bound, hx, hy]))
    let (z, hz) ← index t
    return (K.cast z, K.lemma ``Terms.cast #[if t.domain == .nat then mkIntNatCast t.source else t.source, z, hz])

/-- An integer `z` over the twins, and a proof that `t` is `z`. -/
partial def index (t : Reify.Term) : SetupM (Expr × Expr) := do translate (← ofIntegers t.domain false) t

/-- The operations that no homomorphism respects. -/
partial def integerOnly (t : Reify.Term) : SetupM (Expr × Expr) := do
  let rfl (z : Expr) := (z, mkApp2 (mkConst ``Eq.refl [1]) Int.mkType z)
  let binary (natural : Name) (op : Expr → Expr → Expr) := pair t natural ``Cast.intOp op
  match t.op with
  | .var v => return rfl (← twin v.name)
  | .monus => binary ``Cast.natSub fun x y => mkIntMax (mkIntSub x y) (mkIntLit 0)
  | .quot => binary ``Cast.natDiv mkIntDiv
  | .mod => binary ``Cast.natMod mkIntMod
  | .max => binary ``Cast.natMax mkIntMax
  | .min => binary ``Cast.natMin mkIntMin
  | .toNat =>
    let (z, hz) ← index t.args[0]!
    return (mkIntMax z (mkIntLit 0), mkApp3 (mkConst ``Cast.toNat) t.args[0]!.source z hz)
  | _ =>
    -- Left as it is, to be evaluated once its variables have values.
    let variables := t.variables.filter (·.domain != .field)
    let values ← variables.mapM fun v =>
      (if v.domain == .nat then mkApp (mkConst ``Int.toNat) else id) <$> twin v.name
    let source := t.source.replaceFVars (variables.map (·.source)) values
    return rfl (if t.domain == .nat then mkIntNatCast source else source)

/-- An operation or relation on two natural numbers, or on two integers. -/
partial def pair (t : Reify.Term) (natural integer : Name) (op : Expr → Expr → Expr) : SetupM (Expr × Expr) := do
  let ((x, hx), (y, hy)) := (← index t.args[0]!, ← index t.args[1]!)
  let fn := .lam `a Int.mkType (.lam `b Int.mkType (op (.bvar 1) (.bvar 0)) .default) .default
  let lemma := if t.args[0]!.domain == .nat then mkConst natural else mkApp (mkConst integer) fn
  return (op x y, mkApp6 lemma t.args[0]!.source t.args[1]!.source x y hx hy)

/-- A linear condition `q` over the twins, and a proof of `t ↔ q`. -/
partial def condition (t : Reify.Term) : SetupM (Expr × Expr) := do
  let (a, b) := (t.args[0]!, t.args.back!)
  let connective (op : Expr → Expr → Expr) : SetupM (Expr × Expr) := do
    let ((x, hx), (y, hy)) := (← condition a, ← condition b)
    let fn := .lam `a (.sort 0) (.lam `b (.sort 0) (op (.bvar 1) (.bvar 0)) .default) .default
    return (op x y, mkApp7 (mkConst ``Cast.connective) fn a.source b.source x y hx hy)
  match t.op with
  | .eq => pair t ``Cast.natEq ``Cast.intRel mkIntEq
  | .le => pair t ``Cast.natLe ``Cast.intRel mkIntLE
  | .lt => pair t ``Cast.natLt ``Cast.intRel mkIntLT
  | .not => connective fun p _ => mkNot p
  | .and => connective mkAnd
  | .or => connective mkOr
  | .rewrite same =>
    let (q, hq) ← condition a
    return (q, mkApp5 (mkConst ``Iff.trans) t.source a.source q
      (mkApp3 (mkConst ``Iff.of_eq) t.source a.source same) hq)
  | _ => throwError "wz_setup: internal error: {t.source} is not linear"

end

/-- An assumption of the new goal, and what it is filled with. -/
structure Binder where
  name : Name
  type : Expr
  value : Expr
  twin : Option Expr := none

/-- `∀ z, 0 ≤ z → ⋯ → f patterns = value`. -/
def rule (name : Name) (m : Embedding) (rule : Reify.Rule) : SetupM Binder := do
  let K := (← read).1
  let patterns ← rule.patterns.mapM fun (v, offset) => do
    let some v := v | return mkIntLit offset
    return mkIntAdd (← twin v.name) (mkIntLit offset)
  let (x, hx) ← translate m rule.value
  let mut type := K.eq (mkAppN (← twin name) patterns) x
  let mut value := through K m (← inferType rule.proof).appFn!.appArg! rule.value.source x rule.proof hx
  for v in rule.variables.reverse do
    let z ← twin v.name
    value := mkApp2 (mkConst ``Cast.forall_nat) (lambda `i Int.mkType z type)
      (lambda `i Nat.mkType v.source (value.replaceFVar z (meaning v)))
    type := .forallE `i Int.mkType ((Expr.forallE `h (mkIntLE (mkIntLit 0) z) type .default).abstract #[z]) .default
  return { name := name.appendAfter "_rule", type, value }

/-- The sequences that the translation met, those that their rules mention, and all the rules. -/
partial def sequences (functions rules : Array Binder := #[]) : SetupM (Array Binder) := do
  let (K, goal) ← read
  let some (name, m) := (← get).sequences[functions.size]? | return functions ++ rules
  let s := (goal.sequences.find? (·.name == name)).get!
  let indices := (Array.range s.arity).reverse.map fun i => mkApp (mkConst ``Int.toNat) (.bvar i)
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

module
public meta import Wilf.Reify.Read
public meta import Wilf.Replay.Algebra
public import Wilf.Theory.Hom

/-!
Translates a term into one over the integers and one field, in the library's own vocabulary.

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
    let natural := toInteger (if c.domain == .nat then c else c.args[0]!).source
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
    let integers := t.args.map fun a => if a.domain == .nat then mkIntNatCast a.source else a.source
    return (mkAppN (← twin name) zs, K.congrArgs (← twin name) integers zs proofs)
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

end Wilf.Replay.Setup

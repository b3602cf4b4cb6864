module
public meta import Wilf.Replay.Case
public meta import Wilf.Theory.Form
public import Wilf.Theory.Form

/-! Terms in normal form, the tables of what they are built from, and the proof that one is zero. -/

public meta section

namespace Wilf.Replay
open Lean Meta

deriving instance ToExpr for Poly
deriving instance ToExpr for Form

/-- The normal form of some source term. `form` denotes `expr` by definition. -/
structure Value where
  expr : Expr
  form : Form
  /-- That the source equals `expr`. Only the case that closes pays for its proofs. -/
  proof : MetaM Expr
  deriving Inhabited

def Value.isZero (v : Value) : Bool := v.form matches .poly (.num 0)

/-- An expanded polynomial: coefficients, with variables and their exponents. -/
abbrev Expanded := List (Int × List (Nat × Nat))

/-- Expands `p`, with `offset i` added to variable `i`. -/
partial def expand (p : Poly) (offset : Nat → Int := fun _ => 0) : Expanded := terms (convert p).toPoly
where
  convert : Poly → Grind.CommRing.Expr
    | .num z => .num z
    | .var i => .add (.var i) (.num (offset i))
    | .add a b => .add (convert a) (convert b)
    | .mul a b => .mul (convert a) (convert b)
    | .pow a n => .pow (convert a) n
  powers : Grind.CommRing.Mon → List (Nat × Nat)
    | .unit => []
    | .mult p m => (p.x, p.k) :: powers m
  terms : Grind.CommRing.Poly → Expanded
    | .num z => if z == 0 then [] else [(z, [])]
    | .add z m p => (z, powers m) :: terms p

/-- A polynomial that is not zero in this case. -/
structure Denominator where
  key : Expanded
  source : Expr
  value : Value
  poly : Poly
  /-- That `source` is not zero. -/
  nonzero : MetaM Expr
  deriving Inhabited

/-- `proof : ∀ z, 0 ≤ z → ⋯ → f patterns = value`. A pattern is whether it has a variable, and its
offset. -/
structure Rule where
  f : Expr
  patterns : Array (Bool × Int)
  recursive : Bool
  /-- Whether it is a span's, which has one condition, on the sum of the indices. -/
  joint : Bool
  proof : Expr

structure Tables where
  /-- For each linear part, the largest offset of a factorial. The others are shifted up to it. -/
  tops : Std.HashMap (List Int) Int := {}
  /-- For each sequence, position and linear part, the least offset. The others are reduced to it. -/
  bottoms : Std.HashMap (Expr × Nat × List Int) Int := {}
  /-- Whether one of those two moved after it had been used. -/
  stale : Bool := false
  vars : Array Expr := #[]
  atoms : Array Expr := #[]
  units : Array (Expr × MetaM Expr) := #[]
  dens : Array Denominator := #[]
  /-- Splits that were not needed for the normal form, but might show it to be zero. -/
  spare : Array Split := #[]
  values : Std.HashMap Expr Value := {}

structure Setting where
  K : Algebra
  rules : Array Rule
  /-- Proofs that polynomials in field variables are not zero, from any case. -/
  nonzero : IO.Ref (Array (Expr × Expr))

abbrev NormM := ReaderT Setting (StateRefT Tables CaseM)

def algebra : NormM Algebra := return (← read).K

def currentCase : NormM Case := return (← readThe Case.Context).toCase

/-- The largest number, in bits, at which a polynomial is evaluated. -/
def maxBits : Nat := 2 ^ 27

/-- The summands of `f` that are not zero, once like ones are collected. -/
def survivors (f : Form) : NormM (List Form.Group) := do
  let { vars, dens, .. } ← get
  (f.groups (lookup (.num 1) (dens.toList.map (·.poly)))).filterM fun g => do
    let bits := (List.range vars.size).foldl (fun n v => n * (g.num.degree v + 1)) (g.num.norm.log2 + 1)
    if bits > maxBits then throwError "wz_terms: a polynomial has too many variables of high degree"
    return !g.num.isZero vars.size

/-- That the source of `v` is zero, given that `v` has no survivors. -/
def certify (source : Expr) (v : Value) : NormM (MetaM Expr) := do
  if v.isZero then return v.proof
  let K ← algebra
  let { vars, atoms, units, dens, .. } ← get
  return do
    let list (xs : Array Expr) := mkListLit K.type xs.toList
    let all (facts : Array (Expr × Expr)) : Expr := Prod.snd <|
      facts.foldr (init := (mkConst ``True, mkConst ``True.intro)) fun (x, h) (p, hp) =>
        (mkAnd (K.ne x K.zero) p, mkApp4 (mkConst ``And.intro) (K.ne x K.zero) p h hp)
    let zero ← match v.form with
      | .poly p => do
        let lemma := mkConst ``Poly.denote_of_isZero [K.level]
        pure (mkApp5 lemma K.type K.commRing (← list vars) (toExpr p) eagerReflBoolTrue)
      | form => do
        let polys := toExpr (dens.toList.map (·.poly))
        let context := mkApp5 (mkConst ``Form.Context.mk [K.level]) K.type (← list vars) (← list atoms)
          (← list (units.map (·.1))) polys
        let count := mkNatLit vars.size
        pure <| mkAppN (mkConst ``Form.denote_of_isZero [K.level]) #[K.type, K.field, context,
          toExpr form, count, polys,
          all (← units.mapM fun (x, proof) => return (x, ← proof)),
          all (← dens.mapM fun d => return (d.value.expr,
            K.lemma ``Terms.ne_zero #[d.source, d.value.expr, ← d.value.proof, ← d.nonzero])),
          ← mkEqRefl count, ← mkEqRefl polys, eagerReflBoolTrue]
    return K.trans source v.expr (K.num 0) (← v.proof) (K.lemma ``Terms.of_zero #[v.expr, zero])

def Expanded.toExpr (p : Expanded) : NormM Expr := do
  let K ← algebra
  let vars := (← get).vars
  let terms := p.map fun (c, powers) =>
    match (if c == 1 then [] else [K.num c]) ++
      powers.map fun (v, n) => if n == 1 then vars[v]! else K.pow vars[v]! n with
    | [] => K.num 1
    | x :: xs => xs.foldl K.mul x
  return terms.tail.foldl K.add (terms.headD (K.num 0))

private def intern (xs : Array Expr) (e : Expr) : Array Expr × Nat :=
  match xs.idxOf? e with
  | some i => (xs, i)
  | none => (xs.push e, xs.size)

/-- `e` as a variable of the polynomials. -/
def Value.var (e : Expr) : NormM Value := do
  let (vars, i) := intern (← get).vars e
  modify ({ · with vars })
  return ⟨e, .poly (.var i), pure ((← algebra).refl e)⟩

/-- `e` as a factor of which nothing is known. -/
def Value.atom (e : Expr) : NormM Value := do
  let (atoms, i) := intern (← get).atoms e
  modify ({ · with atoms })
  return ⟨e, .atom i, pure ((← algebra).refl e)⟩

/-- `e`, or its inverse, as a factor that is not zero. -/
def Value.unit (e : Expr) (nonzero : MetaM Expr) (inverted := false) : NormM Value := do
  let K ← algebra
  let units := (← get).units
  let i := (units.findIdx? (·.1 == e)).getD units.size
  if i == units.size then modify ({ · with units := units.push (e, nonzero) })
  let e := if inverted then K.inv e else e
  return ⟨e, if inverted then .unitInv i else .unit i, pure (K.refl e)⟩

/-- The normal form of `source`, given that of `middle` and a proof that the two are equal. -/
def Value.via (source middle : Expr) (step : MetaM Expr) (v : Value) : NormM Value := do
  let K ← algebra
  return { v with proof := return K.trans source middle v.expr (← step) (← v.proof) }

end Wilf.Replay

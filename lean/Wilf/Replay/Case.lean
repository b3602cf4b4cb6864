module
public meta import Wilf.Replay.Algebra
public meta import Wilf.Replay.Linear

/-!
One case of `wz_terms`: a polyhedron of integer points, on which every truncation, floor and
condition that matters has a definite linear value. Asking for something that the case leaves open
throws the `Split` that would settle it.
-/

public meta section

namespace Wilf.Replay
open Lean Meta

inductive Split where
  /-- Whether the form is non-negative. -/
  | sign (l : Linear)
  /-- The remainder of an unknown. -/
  | residue (unknown : Nat) (modulus : Nat)
  /-- Whether `e` is zero, that is, whether the field variable `x` is `value`. -/
  | root (e x value : Expr)

structure Case where
  /-- The integer variables, and quotients of them. -/
  unknowns : Array Expr
  /-- Non-negative forms in the unknowns that are not solved. -/
  rows : List Linear := []
  solved : List (Nat × Linear) := []
  /-- Proofs, from which `omega` gets the above. -/
  facts : List Expr := []
  /-- Field variables with their values and the proofs. -/
  values : List (Expr × Expr × Expr) := []

structure Case.Memo where
  bounds : Std.HashMap (List Int) Linear.Bounds := {}
  proofs : Std.HashMap Expr Expr := {}

structure Case.Context extends Case where
  memo : IO.Ref Case.Memo

abbrev CaseM := ReaderT Case.Context (ExceptT Split MetaM)

namespace Case

def toExpr (c : Case) (l : Linear) : Expr :=
  let terms := l.coeffs.zipIdx.filterMap fun (a, i) =>
    if a == 0 then none else if a == 1 then c.unknowns[i]! else mkIntMul (mkIntLit a) c.unknowns[i]!
  match terms with
  | [] => mkIntLit l.const
  | t :: ts => (if l.const == 0 then ts else ts ++ [mkIntLit l.const]).foldl mkIntAdd t

def reduce (c : Case) (l : Linear) : Linear :=
  c.solved.foldl (fun l (i, value) => l.substitute i value) l

/-- Adds `0 ≤ l`, and solves for an unknown in each equation that follows. `none` is the empty case. -/
partial def assume (c : Case) (l : Linear) : Option Case := do
  let rows ← Linear.constrain c.rows (c.reduce l)
  for row in rows do
    unless (← row.bounds rows).high == some 0 do continue
    -- The first unknown, so that a variable gives way to its quotient.
    let some i := row.coeffs.findIdx? (·.natAbs == 1) | continue
    let value := Linear.var i - row.coeffs[i]! * row
    let rows ← (rows.map (·.substitute i value)).foldlM Linear.constrain []
    return ← assume { c with rows, solved := c.solved ++ [(i, value)] } {}
  return { c with rows }

def split (s : Split) : CaseM α := throwThe Split s

def bounds (l : Linear) : CaseM Linear.Bounds := do
  if let some c := l.constant? then return ⟨some c, some c⟩
  let c ← read
  let b ← match (← c.memo.get).bounds[l.coeffs]? with
    | some b => pure b
    | none => do
      let b := (Linear.bounds c.rows { l with const := 0 }).getD {}
      c.memo.modify fun m => { m with bounds := m.bounds.insert l.coeffs b }
      pure b
  return ⟨b.low.map (· + l.const), b.high.map (· + l.const)⟩

def nonneg? (l : Linear) : CaseM (Option Bool) := do
  let b ← bounds l
  return if b.low.any (0 ≤ ·) then some true else if b.high.any (· < 0) then some false else none

def nonneg (l : Linear) : CaseM Bool := do (← nonneg? l).getDM (split (.sign l))

def isZero (l : Linear) : CaseM Bool := do
  if l.const % l.content != 0 then return false
  if (← nonneg? (-l)) == some false then return false
  nonneg l <&&> nonneg (-l)

/-- The floor of `l / m`. -/
def quotient (l : Linear) (m : Nat) : CaseM Linear :=
  match l.coeffs.findIdx? (· % (m : Int) != 0) with
  | some i => split (.residue i (m / Int.gcd l.coeffs[i]! m))
  | none => pure (l.divide m)

/-- The value of an integer term without variables. -/
def evaluate? (e : Expr) : MetaM (Option Int) := do
  let whnf (e : Expr) : MetaM Expr := do ofExceptKernelException (Kernel.whnf (← getEnv) {} e)
  let value ← whnf e
  unless value.isAppOfArity ``Int.ofNat 1 || value.isAppOfArity ``Int.negSucc 1 do return none
  let some n := (← whnf (mkNatAdd value.appArg! (mkNatLit 0))).rawNatLit? | return none
  return some (if value.isAppOf ``Int.ofNat then .ofNat n else .negSucc n)

mutual

/-- An integer term as a linear form, unless it is not linear. -/
partial def linear (e : Expr) : OptionT CaseM Linear := do
  if let some z := e.int? then return { const := z }
  let c ← readThe Context
  if let some i := c.unknowns.idxOf? e then return c.reduce (.var i)
  unless e.hasFVar do return { const := ← OptionT.mk (liftM (evaluate? e)) }
  let modulus (m : Expr) : OptionT CaseM Nat := OptionT.mk (pure (m.nat?.filter (0 < ·)))
  match_expr e with
  | HAdd.hAdd _ _ _ _ a b => return (← linear a) + (← linear b)
  | HSub.hSub _ _ _ _ a b => return (← linear a) - (← linear b)
  | Neg.neg _ _ a => return -(← linear a)
  | HMul.hMul _ _ _ _ a b =>
    let (a, b) := if a.hasFVar then (b, a) else (a, b)
    if a.hasFVar then OptionT.fail else return (← linear a).const * (← linear b)
  | HDiv.hDiv _ _ _ _ a m => quotient (← linear a) (← modulus m)
  | HMod.hMod _ _ _ _ a m =>
    let (a, m) := (← linear a, ← modulus m)
    return a - (m : Int) * (← quotient a m)
  | Max.max _ _ a b => let (a, b) := (← linear a, ← linear b); return if ← atLeast a b then a else b
  | Min.min _ _ a b => let (a, b) := (← linear a, ← linear b); return if ← atLeast a b then b else a
  | ite _ p _ a b => linear (if ← holds p then a else b)
  | _ => OptionT.fail
where
  /-- Either answer will do where the two are equal. -/
  atLeast (a b : Linear) : CaseM Bool := do
    if (← nonneg? (b - a)) == some true then pure false else nonneg (a - b)

partial def holds (p : Expr) : OptionT CaseM Bool := do
  let difference (type a b : Expr) : OptionT CaseM Linear := do
    if type.isConstOf ``Int then return (← linear b) - (← linear a) else OptionT.fail
  match_expr p with
  | LE.le type _ a b => nonneg (← difference type a b)
  | LT.lt type _ a b => nonneg ((← difference type a b).shift (-1))
  | Eq type a b => isZero (← difference type a b)
  | Not p => not <$> holds p
  | And p q => holds p <&&> holds q
  | Or p q => holds p <||> holds q
  | True => return true
  | _ => OptionT.fail

end

/-- A proof, made only when it is needed, of a linear fact that holds in this case. -/
def prove (p : Expr) : CaseM (MetaM Expr) := do
  let c ← read
  return do
    if let some proof := (← c.memo.get).proofs[p]? then return proof
    let proof ← match p.eq? with
      | some (type, a, b) =>
        if a == b || !p.hasFVar then pure (mkApp2 (mkConst ``Eq.refl [1]) type b) else byOmega c.facts p
      | none => byOmega c.facts p
    c.memo.modify fun m => { m with proofs := m.proofs.insert p proof }
    return proof

/-- What `proof : type` gives at `values`, if its conditions hold in this case. -/
partial def specialize (type : Expr) (proof : MetaM Expr) (values : List Expr) :
    CaseM (Option (Expr × MetaM Expr)) := do
  let .forallE _ domain body _ := type | return some (type, proof)
  if let (true, z :: rest) := (domain.isConstOf ``Int, values) then
    return ← specialize (body.instantiate1 z) (return .app (← proof) z) rest
  let some true ← (holds domain).run | return none
  let holds ← prove domain
  specialize body (return .app (← proof) (← holds)) values

end Case
end Wilf.Replay

module
public meta import Wilf.Replay.Nonzero

/-!
Rewrites a term, within one case, into a `Form`: vanishing factors go, factorials are shifted up to
a common base, powers are split over primes and unknowns, short sums are written out, and sequences
are reduced by their rules.
-/

public meta section

namespace Wilf.Replay
open Lean Meta

/-- The most terms of a sum, factors of a factorial, or steps of an exponent that are written out. -/
def maxSteps : Nat := 1000

private def steps (z : Int) : NormM Nat := do
  if z.natAbs > maxSteps then throwError "wz_terms: {z} steps are more than the limit of {maxSteps}"
  return z.natAbs

private def linear? (e : Expr) : NormM (Option Linear) := (Case.linear e).run

private def canonical (l : Linear) : NormM Expr := return (← currentCase).toExpr l

private def equal (a b : Expr) : NormM (MetaM Expr) := Case.prove (mkIntEq a b)

private def spare (split : Split) : NormM Unit := modify fun s => { s with spare := s.spare.push split }

private def zero (proof : MetaM Expr) : NormM Value := return ⟨(← algebra).num 0, .poly (.num 0), proof⟩

private def leastFactor (n : Nat) : Nat := ((List.range' 2 maxSteps).find? (n % · == 0)).getD n

/-- Moves the recorded offset to `offset` if that is `beyond` it, and returns the record. -/
private def extreme [BEq α] [Hashable α] (table : Std.HashMap α Int) (key : α) (offset : Int)
    (beyond : Int → Int → Bool) (store : Tables → Std.HashMap α Int → Tables) : NormM Int := do
  if let some old := table[key]? then
    unless beyond offset old do return old
    modify ({ · with stale := true })
  modify (store · (table.insert key offset))
  return offset

mutual

partial def normalize (e : Expr) : NormM Value := do
  if let some v := (← get).values[e]? then return v
  checkSystem "wz_terms"
  let v ← dispatch e
  let v := { v with proof := ← once v.proof }
  modify fun s => { s with values := s.values.insert e v }
  return v

/-- Rewrites `e` to `next` with a lemma of `Terms`, and goes on. -/
partial def rewrite (e next : Expr) (lemma : Name) (args : Array Expr) (facts : Array (MetaM Expr) := #[]) :
    NormM Value := do
  let K ← algebra
  (← normalize next).via e next (return K.lemma lemma (args ++ (← facts.mapM id)))

partial def dispatch (e : Expr) : NormM Value := do
  let K ← algebra
  match_expr e with
  | HAdd.hAdd _ _ _ _ a b =>
    let (x, y) := (← normalize a, ← normalize b)
    let both (lemma : Name) (args : Array Expr) : MetaM Expr :=
      return K.lemma lemma (#[a, b] ++ args ++ #[← x.proof, ← y.proof])
    if x.isZero then return { y with proof := both ``Terms.zero_add #[y.expr] }
    if y.isZero then return { x with proof := both ``Terms.add_zero #[x.expr] }
    let form := if let (.poly p, .poly q) := (x.form, y.form) then .poly (.add p q) else .add x.form y.form
    return ⟨K.add x.expr y.expr, form, both ``Terms.add #[x.expr, y.expr]⟩
  | HMul.hMul _ _ _ _ a b => product a b
  | HSub.hSub _ _ _ _ a b => rewrite e (K.add a (K.neg b)) ``Terms.sub #[a, b]
  | HDiv.hDiv _ _ _ _ a b => rewrite e (K.mul a (K.inv b)) ``Terms.div #[a, b]
  | Neg.neg _ _ a => rewrite e (K.mul (K.num (-1)) a) ``Terms.neg #[a]
  | Inv.inv _ _ a => inverse e a
  | HPow.hPow _ type _ _ a n =>
    if type.isConstOf ``Int then return ← power e a n
    let some (m + 1) := n.nat? | rewrite e (K.num 1) ``Terms.pow_zero #[a]
    let x ← normalize a
    if x.isZero then return ← zero (return K.lemma ``Terms.zero_pow #[a, mkNatLit m, ← x.proof])
    let count ← steps (m + 1)
    return ⟨K.pow x.expr count, if let .poly p := x.form then .poly (.pow p count) else .pow x.form count,
      return K.lemma ``Terms.pow #[a, x.expr, n, ← x.proof]⟩
  | Int.cast _ _ z => integer e z
  | Wilf.fact _ _ z => factorial e z false
  | sumFrom _ _ a b f => sum e a b f
  | ite _ p inst a b =>
    let some yes ← liftM (Case.holds p).run | Value.atom e
    let fact ← Case.prove (if yes then p else mkNot p)
    let branch := if yes then a else b
    (← normalize branch).via e branch <|
      return mkApp6 (mkConst (if yes then ``if_pos else ``if_neg) [K.level.succ]) p inst (← fact) K.type a b
  | _ =>
    if let some (_, value, proof) := (← currentCase).values.find? (·.1 == e) then
      (← normalize value).via e value (pure proof)
    else if e.isApp && e.getAppFn.isFVar then sequence e
    else Value.var e

/-- A factor that vanishes spares the splits that the other asks for. -/
partial def product (a b : Expr) : NormM Value := do
  let K ← algebra
  let attempt (e : Expr) : NormM (Except Split Value) :=
    tryCatchThe Split (.ok <$> normalize e) (pure ∘ .error)
  let x ← attempt a
  if let .ok x := x then
    if x.isZero then return ← zero (return K.lemma ``Terms.zero_mul #[a, b, ← x.proof])
  let y ← attempt b
  if let .ok y := y then
    if y.isZero then return ← zero (return K.lemma ``Terms.mul_zero #[a, b, ← y.proof])
  match x, y with
  | .error s, _ | _, .error s => Case.split s
  | .ok x, .ok y =>
    let form := if let (.poly p, .poly q) := (x.form, y.form) then .poly (.mul p q) else .mul x.form y.form
    return ⟨K.mul x.expr y.expr, form,
      return K.lemma ``Terms.mul #[a, b, x.expr, y.expr, ← x.proof, ← y.proof]⟩

/-- `e` is the cast of `z`. -/
partial def integer (e z : Expr) : NormM Value := do
  let K ← algebra
  if let some value := z.int? then return ⟨e, .poly (.num value), pure (K.refl e)⟩
  match_expr z with
  | HAdd.hAdd _ _ _ _ a b => rewrite e (K.add (K.cast a) (K.cast b)) ``Terms.cast_add #[a, b]
  | HSub.hSub _ _ _ _ a b => rewrite e (K.sub (K.cast a) (K.cast b)) ``Terms.cast_sub #[a, b]
  | HMul.hMul _ _ _ _ a b => rewrite e (K.mul (K.cast a) (K.cast b)) ``Terms.cast_mul #[a, b]
  | Neg.neg _ _ a => rewrite e (K.neg (K.cast a)) ``Terms.cast_neg #[a]
  | HPow.hPow _ _ _ _ a n => rewrite e (mkApp2 K.powFn (K.cast a) n) ``Terms.cast_pow #[a, n]
  | _ =>
    let some l ← linear? z | Value.var e
    let value ← canonical l
    if value == z then Value.var e else rewrite e (K.cast value) ``Terms.cast #[z, value] #[← equal z value]

/-- That two terms with the same normal form are equal. -/
partial def same (a b : Expr) : NormM (MetaM Expr) := do
  let K ← algebra
  if a == b then return pure (K.refl a)
  let difference := K.add a (K.mul (K.num (-1)) b)
  let proof ← certify difference (← normalize difference)
  return return K.lemma ``Terms.eq_of_sub #[a, b, ← proof]

/-- A value that is no polynomial as a quotient of two, if it is one. -/
partial def quotient? (v : Value) : NormM (Option Expr) := do
  let K ← algebra
  match ← survivors v.form with
  | [] => return K.num 0
  | [{ atoms := [], up := [], down := [], num, den }] =>
    let below := ((← get).dens.toList.zip den).foldl (fun e (d, n) => K.mul e (K.pow d.source n)) (K.num 1)
    return K.div (← (expand num).toExpr) below
  | _ => return none

/-- `e` is the inverse of `a`. -/
partial def inverse (e a : Expr) : NormM Value := do
  let K ← algebra
  let replace (b : Expr) (proof : MetaM Expr) := rewrite e (K.inv b) ``Terms.inv #[a, b] #[proof]
  match_expr a with
  | HMul.hMul _ _ _ _ x y => return ← rewrite e (K.mul (K.inv x) (K.inv y)) ``Terms.inv_mul #[x, y]
  | HDiv.hDiv _ _ _ _ x y => return ← replace (K.mul x (K.inv y)) (pure (K.lemma ``Terms.div #[x, y]))
  | Inv.inv _ _ x => return ← rewrite e x ``Terms.inv_inv #[x]
  | Neg.neg _ _ x => return ← rewrite e (K.neg (K.inv x)) ``Terms.inv_neg #[x]
  | Wilf.fact _ _ z => return ← factorial e z true
  | HPow.hPow _ type _ _ x n =>
    return ← if type.isConstOf ``Int then rewrite e (K.zpow x (mkIntNeg n)) ``Terms.inv_zpow #[x, n]
      else rewrite e (mkApp2 K.powFn (K.inv x) n) ``Terms.inv_pow #[x, n]
  | _ => pure ()
  let v ← normalize a
  let unknown : NormM Value := do
    (← Value.atom (K.inv v.expr)).via e (K.inv v.expr) (return K.lemma ``Terms.inv #[a, v.expr, ← v.proof])
  let .poly p := v.form | do
    if let some q ← quotient? v then replace q (← same a q)
    else if v.expr.isAppOf ``HMul.hMul || a.isAppOf ``ite then replace v.expr v.proof
    else unknown
  let key := expand p
  if (← get).dens.all (·.key != key) then
    match ← vanishing p key with
    | .unknown => return ← unknown
    | .zero =>
      let proof ← same a (K.num 0)
      return ← zero (return K.lemma ``Terms.inv_zero #[a, ← proof])
    | .nonzero source nonzero =>
      let value ← normalize source
      let .poly poly := value.form | unreachable!
      let nonzero ← once nonzero
      modify fun s => { s with dens := s.dens.push { key, source, value, poly, nonzero } }
  let dens := (← get).dens
  let i := dens.findIdx (·.key == key)
  let d := dens[i]!
  let proof ← same a d.source
  let target := d.value.expr
  return ⟨K.inv target, .over i,
    return K.lemma ``Terms.inv #[a, target, K.trans a d.source target (← proof) (← d.value.proof)]⟩

/-- `e` is the factorial of `z`, or its inverse. -/
partial def factorial (e z : Expr) (inverted : Bool) : NormM Value := do
  let K ← algebra
  let some l ← linear? z | Value.atom e
  let becomes (value : Expr) (proof : MetaM Expr) : NormM Value := do
    if inverted then rewrite e (K.inv value) ``Terms.inv #[K.fact z, value] #[proof]
    else (← normalize value).via e value proof
  -- An inverse factorial shifts whatever its sign: this is where the poles go.
  let sign ← if inverted then Case.nonneg? l else some <$> Case.nonneg l
  if sign == some false then
    let negative ← Case.prove (mkIntLT z (mkIntLit 0))
    return ← becomes (K.num 0) (return K.lemma ``Terms.fact_neg #[z, ← negative])
  let low ← canonical l
  let exact ← equal z low
  if let some c := l.constant? then
    let n ← steps c
    let value := Wilf.factorial n
    return ← becomes (K.num value) <|
      return K.lemma ``Terms.fact_value #[z, mkNatLit n, mkNatLit value, ← exact, eagerReflBoolTrue]
  if sign.isNone then spare (.sign l)
  let top := { l with const := ← extreme (← get).tops l.coeffs l.const (· > ·) ({ · with tops := · }) }
  let high ← canonical top
  if z == high then
    if (← Case.nonneg? top) != some true then return ← Value.atom e
    let nonneg ← Case.prove (mkIntLE (mkIntLit 0) z)
    return ← Value.unit (K.fact z) (return K.lemma ``Terms.fact_ne_zero #[z, ← nonneg]) inverted
  let count ← steps (top.const - l.const)
  if count == 0 then return ← becomes (K.fact high) (return K.lemma ``Terms.fact_congr #[z, high, ← exact])
  let rising := (List.range count).foldl (init := K.num 1) fun r (j : Nat) =>
    K.mul r (K.cast (mkIntAdd low (mkIntLit (j + 1))))
  rewrite e (if inverted then K.mul rising (K.inv (K.fact high)) else K.mul (K.inv rising) (K.fact high))
    (if inverted then ``Terms.inv_fact_shift else ``Terms.fact_shift) #[z, low, high, mkNatLit count]
    #[exact, ← equal high (mkIntAdd low (mkIntLit count))]

/-- `e` is `a ^ z`. -/
partial def power (e a z : Expr) : NormM Value := do
  let K ← algebra
  let some l ← linear? z | Value.atom e
  if let some c := l.constant? then
    let n ← steps c
    return ← rewrite e (K.pow (if c < 0 then K.inv a else a) n)
      (if c < 0 then ``Terms.zpow_neg_nat else ``Terms.zpow_nat) #[a, z, mkNatLit n] #[← equal z (mkIntLit c)]
  let rebase (b : Expr) : NormM Value := do
    rewrite e (K.zpow b z) ``Terms.zpow #[a, b, z, z] #[← same a b, ← equal z z]
  match_expr a with
  | HMul.hMul _ _ _ _ x y => return ← rewrite e (K.mul (K.zpow x z) (K.zpow y z)) ``Terms.mul_zpow #[x, y, z]
  | HDiv.hDiv _ _ _ _ x y => return ← rebase (K.mul x (K.inv y))
  | Inv.inv _ _ x => return ← rewrite e (K.zpow x (mkIntNeg z)) ``Terms.zpow_inv #[x, z]
  | HPow.hPow _ type _ _ x n =>
    if type.isConstOf ``Nat then return ← rewrite e (mkApp2 K.powFn (K.zpow x z) n) ``Terms.pow_zpow #[x, n, z]
  | _ => pure ()
  let v ← normalize a
  let .poly p := v.form | do if let some q ← quotient? v then rebase q else Value.atom e
  let key := expand p
  let content := key.foldl (Nat.gcd · ·.1.natAbs) 0 * (key.head?.map (·.1.sign)).getD 0
  let primitive ← Expanded.toExpr (key.map fun (c, m) => (c / content, m))
  if key.all (·.2.isEmpty) then
    if a != K.num content then return ← rebase (K.num content)
    if content == 1 then return ← rewrite e (K.num 1) ``Terms.one_zpow #[z]
    if content == 0 then
      discard <| Case.isZero l
      return ← rewrite e (K.num 0) ``Terms.zero_zpow #[z] #[← Case.prove (mkNot (mkIntEq z (mkIntLit 0)))]
    let factor : Int := if content < 0 then -1 else leastFactor content.natAbs
    if factor != content then return ← rebase (K.mul (K.num factor) (K.num (content / factor)))
    if content == -1 then
      let reduced ← canonical (l - (2 : Int) * l.divide 2)
      if reduced != z then return ← rewrite e (K.zpow a reduced) ``Terms.sign_zpow #[z, reduced]
                             #[← equal (mkIntMod z (mkIntLit 2)) (mkIntMod reduced (mkIntLit 2))]
      spare (.residue (l.coeffs.length - 1) 2)
  else if content != 1 then return ← rebase (K.mul (K.num content) primitive)
  else if a != primitive then return ← rebase primitive
  match ← vanishing p key with
  | .unknown => Value.atom e
  | .zero => rebase (K.num 0)
  | .nonzero source proof =>
    let equality ← same source a
    let nonzero ← once (return K.lemma ``Terms.ne_zero #[source, a, ← equality, ← proof])
    let last := Linear.var (l.coeffs.length - 1)
    let (unknown, times) := (← canonical last, l.coeffs.getLast!)
    if z == unknown then return ← Value.unit e (return K.lemma ``Terms.zpow_ne_zero #[a, z, ← nonzero])
    let (rest, m) := (← canonical (l - times * last), mkIntLit times)
    let unit := K.zpow a unknown
    -- The inverse of the unit is no power to be split again.
    let inverse ← Value.unit unit (return K.lemma ``Terms.zpow_ne_zero #[a, unknown, ← nonzero]) true
    modify fun s => { s with values := s.values.insert (K.inv unit) inverse }
    rewrite e (K.mul (K.zpow a rest) (K.zpow unit m)) ``Terms.zpow_add #[a, z, rest, unknown, m]
      #[nonzero, ← equal z (mkIntAdd rest (mkIntMul m unknown))]

/-- `e` is the sum of `f` from `a` to `b`. -/
partial def sum (e a b f : Expr) : NormM Value := do
  let K ← algebra
  let (some start, some stop) := (← linear? a, ← linear? b) | Value.atom e
  let length := stop - start
  let peel (last : Linear) : NormM Value := do
    let last ← canonical last
    rewrite e (K.add (K.sum a last f) (f.beta #[last])) ``Terms.sum_last #[a, b, last, f]
      #[← equal b (mkIntAdd last (mkIntLit 1))]
  let ⟨some low, some high⟩ ← Case.bounds length | do
    if stop.const > (← extreme (← get).bottoms (f, 0, stop.coeffs) stop.const (· < ·) ({ · with bottoms := · })) then
      return ← peel (stop.shift (-1))
    let (a', b') := (← canonical start, ← canonical stop)
    let (ha, hb) := (← equal a a', ← equal b b')
    (← Value.atom (K.sum a' b' f)).via e (K.sum a' b' f) <|
      return K.lemma ``Terms.sum_bounds #[a, b, a', b', f, ← ha, ← hb]
  discard <| steps high
  if low < high then Case.split (.sign (length.shift (-low - 1)))
  else if low < 0 then rewrite e (K.neg (K.sum b a f)) ``Terms.sum_swap #[a, b, f]
  else if low == 0 then rewrite e (K.num 0) ``Terms.sum_empty #[a, b, f] #[← equal a b]
  else peel (start.shift (low - 1))

/-- `e` is a sequence at some integers. -/
partial def sequence (e : Expr) : NormM Value := do
  let K ← algebra
  let (f, args) := (e.getAppFn, e.getAppArgs)
  let some indices := (← args.mapM linear?).mapM id | Value.atom e
  let bottoms ← indices.mapIdxM fun i l => do
    extreme (← get).bottoms (f, i, l.coeffs) l.const (· < ·) ({ · with bottoms := · })
  let moved (target : Expr) : NormM (MetaM Expr) := do
    let proofs ← (args.zip target.getAppArgs).mapM fun (a, b) => equal a b
    return return K.congrArgs f args target.getAppArgs (← proofs.mapM id)
  let short := (indices.foldl (· + ·) ({} : Linear)).coeffs.isEmpty
  for rule in (← read).rules do
    unless rule.f == f do continue
    let places := (rule.patterns.zip (indices.zip bottoms)).toList
    unless places.all fun ((hasVariable, offset), l, bottom) =>
      if rule.joint then short || rule.recursive && bottom + offset ≤ l.const
      else if hasVariable then !rule.recursive || l.coeffs.isEmpty || bottom + offset ≤ l.const
      else l.constant? == some offset
      do continue
    let values := places.filterMap fun ((hasVariable, offset), l, _) =>
      if hasVariable then some (l.shift (-offset)) else none
    let some (type, proof) ← Case.specialize (← inferType rule.proof) (pure rule.proof) (← values.mapM canonical)
      | continue
    let (left, right) := (type.appFn!.appArg!, type.appArg!)
    return ← (← (← normalize right).via left right proof).via e left (← moved left)
  let target := mkAppN f (← indices.mapM canonical)
  (← Value.atom target).via e target (← moved target)

end

end Wilf.Replay

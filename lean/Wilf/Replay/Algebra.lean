module
public meta import Lean.Elab.Tactic.Omega.Frontend
public meta import Lean.Elab.Tactic.Meta
public import Wilf.Theory.Terms

/-!
Building terms and proofs over one field.

Lemmas are applied by position and checked by the kernel alone: unification would spend its time
comparing Mathlib's instances with those of `Lean.Grind.Field`.
-/

public meta section

namespace Wilf.Replay
open Lean Meta

/-- A field of characteristic zero, with its operations. -/
structure Algebra where
  type : Expr
  level : Level
  field : Expr
  char : Expr
  (addFn subFn mulFn divFn negFn invFn powFn zpowFn castFn : Expr)
  /-- The numeral. The tactics' own terms write `num 0`, a cast. -/
  zero : Expr

def Algebra.of (type : Expr) : MetaM Algebra := do
  let level ← getDecLevel type
  let structures ← observing? do
    let field ← synthInstance (mkApp (mkConst ``Grind.Field [level]) type)
    let statement ← instantiateForall (← inferType (mkConst ``Terms.add [level])) #[type, field]
    return (field, ← synthInstance statement.bindingDomain!)
  let some (field, char) := structures | throwError "`{type}` is not a field of characteristic zero"
  let conclusion (lemma : Name) : MetaM Expr :=
    return (← inferType (mkApp3 (mkConst lemma [level]) type field char)).getForallBody
  let head (lemma : Name) (arity : Nat) : MetaM Expr :=
    return (← conclusion lemma).appFn!.appArg!.stripArgsN arity
  return {
    type, level, field, char, zero := (← conclusion ``Terms.cast_ne_zero).appArg!
    addFn := ← head ``Terms.add 2, subFn := ← head ``Terms.sub 2, mulFn := ← head ``Terms.mul 2
    divFn := ← head ``Terms.div 2, negFn := ← head ``Terms.neg 1, invFn := ← head ``Terms.inv 1
    powFn := ← head ``Terms.pow 2, zpowFn := ← head ``Terms.zpow 2, castFn := ← head ``Terms.cast 1 }

namespace Algebra
variable (K : Algebra)

def add := mkApp2 K.addFn
def sub := mkApp2 K.subFn
def mul := mkApp2 K.mulFn
def div := mkApp2 K.divFn
def neg := mkApp K.negFn
def inv := mkApp K.invFn
def pow (a : Expr) (n : Nat) := mkApp2 K.powFn a (mkNatLit n)
def zpow := mkApp2 K.zpowFn
def cast := mkApp K.castFn
def num (z : Int) := K.cast (mkIntLit z)
def fact := mkApp3 (mkConst ``Wilf.fact [K.level]) K.type K.field
def sum := mkApp5 (mkConst ``sumFrom [K.level]) K.type K.field
def eq := mkApp3 (mkConst ``Eq [K.level.succ]) K.type
def ne := mkApp3 (mkConst ``Ne [K.level.succ]) K.type
def refl := mkApp2 (mkConst ``Eq.refl [K.level.succ]) K.type
def trans := mkApp6 (mkConst ``Eq.trans [K.level.succ]) K.type
def commRing := mkApp2 (mkConst ``Grind.Field.toCommRing [K.level]) K.type K.field

def lemma (name : Name) (args : Array Expr) : Expr :=
  mkAppN (mkApp3 (mkConst name [K.level]) K.type K.field K.char) args

/-- The type of functions from `arity` integers to the field. -/
def sequenceType (arity : Nat) : Expr := arity.repeat (.forallE `i Int.mkType · .default) K.type

/-- `f as = f bs`, from `proofs` that the integers `as` and `bs` are equal. -/
def congrArgs (f : Expr) (as bs proofs : Array Expr) : Expr := Id.run do
  let sort := K.level.succ
  let mut proof := mkApp2 (mkConst ``Eq.refl [sort]) (K.sequenceType as.size) f
  for i in 0...as.size do
    proof := mkApp8 (mkConst ``congr [1, sort]) Int.mkType (K.sequenceType (as.size - i - 1))
      (mkAppRange f 0 i as) (mkAppRange f 0 i bs) as[i]! bs[i]! proof proofs[i]!
  return proof

end Algebra

def mkIntMax := mkApp4 (mkConst ``Max.max [0]) Int.mkType (mkConst ``Int.instMax)
def mkIntMin := mkApp4 (mkConst ``Min.min [0]) Int.mkType (mkConst ``Int.instMin)

def mkIte (type : Expr) (level : Level) (c a b : Expr) : Expr :=
  mkApp5 (mkConst ``ite [level.succ]) type c (mkApp (mkConst ``Classical.propDecidable) c) a b

/-- `fun name => body`, where `body` mentions `x`, which need not be in any context. -/
def lambda (name : Name) (type x body : Expr) : Expr := .lam name type (body.abstract #[x]) .default

/-- Proves `p` from the given facts alone. -/
def byOmega (facts : List Expr) (p : Expr) : MetaM Expr :=
  withLocalDeclD `h (mkNot p) fun h => do
    let goal ← mkFreshExprSyntheticOpaqueMVar (mkConst ``False)
    Elab.Tactic.Omega.omega (h :: facts) goal.mvarId!
    return mkApp2 (mkConst ``Classical.byContradiction) p
      (lambda `h (mkNot p) h (← instantiateMVars goal))

/-- The part of `h : all`, a chain of conjunctions, that proves `wanted`. -/
partial def conjunct? (h all wanted : Expr) : Option Expr := do
  if all == wanted then return h
  let (a, b) ← all.and?
  if a == wanted then mkApp3 (mkConst ``And.left) a b h
  else conjunct? (mkApp3 (mkConst ``And.right) a b h) b wanted

/-- The tactics are text, since they may be Mathlib's. -/
def byScript? (p : Expr) (tactics : String) : MetaM (Option Expr) := observing? do
  let tactic ← ofExcept (Parser.runParserCategory (← getEnv) `tactic s!"({tactics})")
  let goal ← mkFreshExprSyntheticOpaqueMVar p
  let (left, _) ← Elab.runTactic goal.mvarId! tactic { errToSorry := false }
  let proof ← instantiateMVars goal
  guard (left.isEmpty && !proof.hasSorry)
  return proof

/-- Runs `x` at most once, when its result is first asked for. -/
def once (x : MetaM Expr) : MetaM (MetaM Expr) := do
  let cell ← IO.mkRef none
  return do
    if let some e ← cell.get then return e
    let e ← x
    cell.set (some e)
    return e

end Wilf.Replay

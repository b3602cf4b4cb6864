module
public meta import Wilf.Replay.Algebra

/-!
The formulas that the replay tactics take.

They are read by this small elaborator, since Lean's own spends seconds on the numerals of a large
certificate. Variables are integers, so subtraction never truncates. In an exponent, a bound, a
factorial or an argument, `/` is floor division; elsewhere it is the field's. `z !` is zero for
negative `z`, and so is `1 / z !`.
-/

public meta section

namespace Wilf.Replay
open Lean Meta

declare_syntax_cat wz_formula
syntax:max (name := numeral) num : wz_formula
syntax:max (name := name) ident : wz_formula
syntax:max (name := call) ident noWs "(" wz_formula,+ ")" : wz_formula
syntax:max (name := parens) "(" wz_formula ")" : wz_formula
syntax:max (name := bang) wz_formula:max "!" : wz_formula
syntax:80 (name := raise) wz_formula:81 " ^ " wz_formula:80 : wz_formula
syntax:75 (name := negate) "-" wz_formula:75 : wz_formula
syntax:70 (name := times) wz_formula:70 " * " wz_formula:71 : wz_formula
syntax:70 (name := over) wz_formula:70 " / " wz_formula:71 : wz_formula
syntax:65 (name := plus) wz_formula:65 " + " wz_formula:66 : wz_formula
syntax:65 (name := minus) wz_formula:65 " - " wz_formula:66 : wz_formula

declare_syntax_cat wz_condition
syntax:50 (name := atMost) wz_formula " ≤ " wz_formula : wz_condition
syntax:50 (name := equals) wz_formula " = " wz_formula : wz_condition
syntax:50 (name := differs) wz_formula " ≠ " wz_formula : wz_condition
syntax:35 (name := both) wz_condition:36 " ∧ " wz_condition:35 : wz_condition

def findLocal (x : Ident) : MetaM LocalDecl := withRef x <| getLocalDeclFromUserName x.getId

partial def elabIndex (stx : TSyntax `wz_formula) : MetaM Expr := do
  match stx with
  | `(wz_formula| $n:num) => return mkIntLit n.getNat
  | `(wz_formula| $x:ident) =>
    let decl ← findLocal x
    unless decl.type.isConstOf ``Int do throwErrorAt x "`{x}` is not an integer"
    return decl.toExpr
  | `(wz_formula| ($a)) => elabIndex a
  | `(wz_formula| -$a) => return mkIntNeg (← elabIndex a)
  | `(wz_formula| $a + $b) => return mkIntAdd (← elabIndex a) (← elabIndex b)
  | `(wz_formula| $a - $b) => return mkIntSub (← elabIndex a) (← elabIndex b)
  | `(wz_formula| $a * $b) => return mkIntMul (← elabIndex a) (← elabIndex b)
  | `(wz_formula| $a / $b) => return mkIntDiv (← elabIndex a) (← elabIndex b)
  | _ => throwErrorAt stx "expected an integer built with `+`, `-`, `*` and `/`"

partial def elabValue (K : Algebra) (stx : TSyntax `wz_formula) : MetaM Expr := do
  let value := elabValue K
  let typed (x : Ident) (arity : Nat) : MetaM Expr := do
    let decl ← findLocal x
    if arity == 0 && decl.type.isConstOf ``Int then return K.cast decl.toExpr
    unless ← isDefEq decl.type (K.sequenceType arity) do
      throwErrorAt x "`{x}` has type `{decl.type}`, not `{K.sequenceType arity}`"
    return decl.toExpr
  match stx with
  | `(wz_formula| $n:num) => return K.num n.getNat
  | `(wz_formula| $x:ident) => typed x 0
  | `(wz_formula| $f:ident($args,*)) => return mkAppN (← typed f args.getElems.size) (← args.getElems.mapM elabIndex)
  | `(wz_formula| ($a)) => value a
  | `(wz_formula| $a !) => return K.fact (← elabIndex a)
  | `(wz_formula| $a ^ $n:num) => return K.pow (← value a) n.getNat
  | `(wz_formula| $a ^ $z) => return K.zpow (← value a) (← elabIndex z)
  | `(wz_formula| -$a) => return K.neg (← value a)
  | `(wz_formula| $a + $b) => return K.add (← value a) (← value b)
  | `(wz_formula| $a - $b) => return K.sub (← value a) (← value b)
  | `(wz_formula| $a * $b) => return K.mul (← value a) (← value b)
  | `(wz_formula| $a / $b) => return K.div (← value a) (← value b)
  | _ => Elab.throwUnsupportedSyntax

/-- An equation is in the field when its left side is a field variable. -/
partial def elabCondition (K : Algebra) (stx : TSyntax `wz_condition) : MetaM Expr := do
  let equation (a b : TSyntax `wz_formula) : MetaM Expr := do
    if let `(wz_formula| $x:ident) := a then
      unless (← findLocal x).type.isConstOf ``Int do return K.eq (← elabValue K a) (← elabValue K b)
    return mkIntEq (← elabIndex a) (← elabIndex b)
  match stx with
  | `(wz_condition| $a:wz_formula ≤ $b) => return mkIntLE (← elabIndex a) (← elabIndex b)
  | `(wz_condition| $a:wz_formula = $b) => equation a b
  | `(wz_condition| $a:wz_formula ≠ $b) => mkNot <$> equation a b
  | `(wz_condition| $p ∧ $q) => return mkAnd (← elabCondition K p) (← elabCondition K q)
  | _ => Elab.throwUnsupportedSyntax

end Wilf.Replay

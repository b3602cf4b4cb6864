module
public meta import Lean.Meta.Basic
meta import Lean.Data.Json.Elab

/-! A goal as the engine sees it: the tree that `Wilf.Reify.read` builds, and its JSON. -/

public meta section

namespace Wilf.Reify
open Lean

inductive Domain where
  | nat | int | field | prop | other
  deriving BEq, Inhabited, ToJson

structure Variable where
  /-- Unique within one goal. -/
  name : Name
  source : Expr
  domain : Domain
  deriving Inhabited

inductive Op where
  | num (n : Nat)
  | var (v : Variable)
  | add | sub | mul | div | neg | inv | pow | max | min
  /-- Truncated subtraction, and Euclidean division with its remainder. -/
  | monus | quot | mod
  | toNat | choose | factorial | ite
  /-- Over `start ≤ index < stop`; the arguments are `start`, `stop` and the summand. -/
  | sum (index : Variable)
  /-- A sequence of `Goal.sequences`, at natural numbers or, for a span, at integers. -/
  | app (sequence : Name)
  | cast
  /-- Another spelling of the one argument. -/
  | rewrite (proof : Expr)
  /-- The `a` in `proof : c * a = b`; the arguments are `b` and `c`. -/
  | solve (proof : Expr)
  | eq | le | lt | not | and | or | imp | iff
  /-- For every value of `index`. Only a hypothesis is read so. -/
  | all (index : Variable)
  | unknown (text : String)
  deriving Inhabited

/-- `source` is, by definition, `op` applied to the sources of `args`. -/
structure Term where
  op : Op
  source : Expr
  domain : Domain
  args : Array Term := #[]
  deriving Inhabited

/-- `proof : sequence patterns = value`, for all `variables`. A pattern is a numeral, or the next
variable plus a numeral. -/
structure Rule where
  variables : Array Variable
  patterns : Array (Option Variable × Nat)
  value : Term
  proof : Expr
  /-- For integer variables: where the rule holds. `proof` then takes a proof of it. -/
  condition : Option Term := none

/-- A function of indices, known only through its rules. -/
structure Sequence where
  name : Name
  fn : Expr
  arity : Nat
  /-- How the user wrote its first occurrence. -/
  text : String := ""
  rules : Array Rule := #[]
  deriving Inhabited

/-- A fact that `proof`, a metavariable, stands for, with the tactics that prove it. -/
structure Debt where
  proof : MVarId
  tactics : String

structure Goal where
  variables : Array Variable
  hypotheses : Array (Expr × Term)
  claim : Term
  sequences : Array Sequence
  /-- The lemmas that gave rules, besides defining equations. -/
  lemmas : Array Name
  /-- The hypotheses that were used and must be named too. -/
  named : Array Name
  debts : Array Debt
  /-- Whether a product moves at both ends, and was not read as a span. -/
  wantsSpans : Bool

partial def Term.variables (t : Term) : Array Variable :=
  if let .var v := t.op then #[v] else t.args.flatMap variables

partial def Term.hasSum (t : Term) : Bool := (t.op matches .sum _) || t.args.any hasSum

/-- Whether `omega` understands this integer term or proposition. -/
partial def Term.isLinear (t : Term) : Bool :=
  t.domain != .field && t.args.all isLinear && match t.op with
    | .mul => t.args.any (!·.source.hasFVar)
    | .quot | .mod => (t.args[1]!.op matches .num _)
    | .pow | .choose | .factorial | .sum _ | .app _ | .solve _ | .imp | .iff | .all _ | .unknown _ => false
    | _ => true

/-- Whether this says that, under linear conditions, two values in a field differ. -/
partial def Term.isSeparation (t : Term) : Bool :=
  match t.op, t.args with
  | .imp, #[p, q] => p.isLinear && q.isSeparation
  | .not, #[p] => (p.op matches .eq) && p.args[0]!.domain == .field
  | _, _ => false

/-- Whether this is a truncated subtraction or floor division that no case analysis could resolve, so
that it is taken to be exact, and that is left to be proved. -/
def Term.takenAsExact (t : Term) : Bool :=
  ((t.op matches .monus) || (t.op matches .quot)) && !t.isLinear && t.source.hasFVar

/-- A stronger equation without the truncated subtractions and floor divisions that make up a whole
side, and how its proof gives this one: `a = (b - c) / 2` follows from `2 * a + c = b`. -/
partial def Term.exact (t : Term) : Term × (Expr → Expr) := Id.run do
  let .eq := t.op | return (t, id)
  for flipped in [false, true] do
    let (a, side) := if flipped then (t.args[1]!, t.args[0]!) else (t.args[0]!, t.args[1]!)
    let #[b, c] := side.args | continue
    if side.isLinear then continue
    let natural := side.domain == .nat
    let type := if natural then Nat.mkType else Int.mkType
    let lemma (name : Name) := mkApp3 (mkConst (`Wilf.Cast ++ name)) a.source b.source c.source
    let (left, proof) ← match side.op, c.op with
      | .monus, _ => pure (Term.mk .add (mkNatAdd a.source c.source) .nat #[a, c], lemma `eq_sub)
      | .quot, .num (_ + 1) =>
        let product := (if natural then mkNatMul else mkIntMul) c.source a.source
        pure (⟨.mul, product, side.domain, #[c, a]⟩,
          .app (lemma (if natural then `eq_natDiv else `eq_intDiv)) reflBoolTrue)
      | _, _ => continue
    let (target, back) := exact ⟨.eq, mkApp3 (mkConst ``Eq [1]) type left.source b.source, .prop, #[left, b]⟩
    let orient := if flipped then mkApp4 (mkConst ``Eq.symm [1]) type a.source side.source else id
    return (target, fun h => orient (.app proof (back h)))
  return (t, id)

partial def Term.toJson (t : Term) : Json :=
  let node (op : String) (extra : List (String × Json) := []) :=
    Json.mkObj <| ("op", .str op) :: ("args", .arr (t.args.map toJson)) :: extra
  let named (op : String) (name : String) := node op [("name", .str name)]
  match t.op with
  | .num n => node "num" [("value", .str (toString n))]
  | .var v => named "var" v.name.toString
  | .sum index => named "sum" index.name.toString
  | .all index => named (if index.domain == .nat then "all" else "allIntegers") index.name.toString
  | .app sequence => named "app" sequence.toString
  | .unknown text => named "unknown" text
  | .cast | .rewrite _ => t.args[0]!.toJson
  | .div | .solve _ => node "div"
  | .add => node "add" | .sub => node "sub" | .mul => node "mul" | .neg => node "neg"
  | .inv => node "inv" | .pow => node "pow" | .max => node "max" | .min => node "min"
  | .monus => node "monus" [("exact", .bool t.takenAsExact)]
  | .quot => node "quot" [("exact", .bool t.takenAsExact)]
  | .mod => node "mod" | .toNat => node "toNat"
  | .choose => node "choose" | .factorial => node "factorial" | .ite => node "ite"
  | .eq => node "eq" | .le => node "le" | .lt => node "lt" | .not => node "not"
  | .and => node "and" | .or => node "or" | .imp => node "imp" | .iff => node "iff"

def Rule.toJson (rule : Rule) : Json :=
  let pattern := fun ((v, offset) : Option Variable × Nat) =>
    json% { "variable": $(v.map fun (v : Variable) => v.name.toString), offset: $offset }
  json% { patterns: $(Json.arr (rule.patterns.map pattern)), value: $(rule.value.toJson),
    condition: $(rule.condition.map Term.toJson) }

def Goal.toJson (goal : Goal) : Json :=
  let variables := goal.variables.map fun v => json% { name: $(v.name.toString), domain: $(v.domain) }
  let sequences := goal.sequences.map fun s =>
    json% { name: $(s.name.toString), text: $(s.text), rules: $(s.rules.map Rule.toJson) }
  let names (all : Array Name) := Json.arr (all.map (.str ·.toString))
  Json.mkObj [("variables", .arr variables), ("sequences", .arr sequences),
    ("hypotheses", .arr (goal.hypotheses.map (·.2.toJson))), ("claim", goal.claim.toJson),
    ("target", goal.claim.exact.1.toJson), ("lemmas", names goal.lemmas), ("named", names goal.named)]

end Wilf.Reify

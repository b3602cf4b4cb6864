module
public meta import Wilf.Audit.Term.Normal

/-!
Exact evaluation of arithmetic shapes at sample points. It only guides: the search uses it to skip
hopeless pairs of atoms, and evidence that it finds is proved before it is reported.
-/

public meta section
namespace Wilf.Audit
open Lean

inductive Numbers | natural | integer | field
  deriving BEq

def numbers? : Expr → Option Numbers
  | .const ``Nat _ => some .natural
  | .const ``Int _ => some .integer
  | .const ``Rat _ | .const `Real _ => some .field
  | _ => none

/-- Values of variables. -/
abbrev Point := List (Expr × Rat)

mutual

partial def value? (point : Point) (e : Expr) : Option Rat := do
  if e.isFVar then return ← point.lookup e
  let args := e.getAppArgs
  -- A variable that is a function stands for one that looks random.
  if e.getAppFn.isFVar then return ((hash ((← args.mapM (value? point)).map (·.num)) / 8).toNat % 5 : Nat)
  let name ← e.getAppFn.constName?
  if name == ``ite && args.size == 5 then return ← value? point args[if ← truth? point args[1]! then 3 else 4]!
  if name == ``OfNat.ofNat then
    discard (numbers? (← args[0]?))
    return (← (← args[1]?).rawNatLit? : Nat)
  let y ← value? point (← args.back?)
  match name with
  | ``Neg.neg => return -y
  | ``Nat.cast | ``Int.cast => (numbers? args[0]!).map fun _ => y
  | ``Int.natAbs | `abs => return if y < 0 then -y else y
  | _ =>
    guard (args.size ≥ 2)
    let x ← value? point args[args.size - 2]!
    let whole := numbers? args[0]! != some .field
    match name with
    | ``HAdd.hAdd => return x + y
    | ``HMul.hMul => return x * y
    | ``HSub.hSub => return if numbers? args[0]! == some .natural && x < y then 0 else x - y
    | ``HDiv.hDiv => return if whole then (x.num / y.num : Int) else x / y
    | ``HMod.hMod => guard whole; return (x.num % y.num : Int)
    | ``HPow.hPow =>
      guard (y.den == 1 && 0 ≤ y.num && y.num * ((x.num.natAbs + x.den).log2 + 1) ≤ 4096)
      return x ^ y.num.toNat
    | ``Max.max => return max x y
    | ``Min.min => return min x y
    | ``Nat.gcd | ``Int.gcd => return (Int.gcd x.num y.num : Nat)
    | ``Nat.lcm | ``Int.lcm => return (Int.lcm x.num y.num : Nat)
    | _ => none

partial def truth? (point : Point) (e : Expr) : Option Bool :=
  let relation (holds : Rat → Rat → Bool) :=
    return holds (← value? point e.appFn!.appArg!) (← value? point e.appArg!)
  match e with
  | .forallE _ a b _ => return !(← truth? point a) || (← truth? point b)
  | _ => match_expr e with
  | Not a => (truth? point a).map not
  | And a b => return (← truth? point a) && (← truth? point b)
  | Or a b => return (← truth? point a) || (← truth? point b)
  | Iff a b => return (← truth? point a) == (← truth? point b)
  | Eq _ _ _ => relation (· == ·)
  | LT.lt _ _ _ _ => relation (· < ·)
  | LE.le _ _ _ _ => relation (· ≤ ·)
  | Dvd.dvd type _ _ _ =>
    if numbers? type == some .field then none else relation fun a b => b.num % a.num == 0
  | _ =>
    match e.getAppFn.constName, e.getAppArgs with
    | ``Nat.Coprime, #[_, _] => relation fun a b => Int.gcd a.num b.num == 1
    | `Nat.ModEq, #[n, _, _] | `Int.ModEq, #[n, _, _] => do
      let n := (← value? point n).num
      relation fun a b => a.num % n == b.num % n
    | `Even, #[type, _, a] => do guard (numbers? type != some .field); return (← value? point a).num % 2 == 0
    | `Odd, #[type, _, a] => do guard (numbers? type != some .field); return (← value? point a).num % 2 == 1
    | _, _ => none

end

/-- The numerals of a shape. -/
def numeralsOf (e : Expr) : Array Nat := (subtermsOf e).filterMap Expr.rawNatLit?

/-- Small values first, then those next to `numerals`, where bounds change their truth. -/
def samples (numbers : Numbers) (numerals : Array Nat) : Array Rat :=
  let near := numerals.toList.flatMap fun n => [n, n + 1, n - 1]
  let naturals := ([0, 1, 2, 3] ++ near ++ [4, 5, 6, 7, 8, 9, 12]).eraseDups.map fun n : Nat => (n : Rat)
  List.toArray <| match numbers with
    | .natural => naturals
    | .integer => 0 :: naturals.tail.flatMap fun n => [n, -n]
    | .field => 0 :: (naturals.tail.flatMap fun n => [n, -n]) ++ [1 / 2, -1 / 2, 3 / 2]

/-- At most `limit` tuples of indices below `sizes`, in order of increasing sum. -/
def tuples (sizes : List Nat) (limit : Nat) : Array (List Nat) := Id.run do
  let mut found := #[]
  for total in [0:sizes.sum + 1] do
    found := withSum total [] sizes.reverse found
  return found
where withSum (total : Nat) (chosen : List Nat) : List Nat → Array (List Nat) → Array (List Nat)
  | [], found => if total == 0 then found.push chosen else found
  | size :: rest, found =>
    (List.range (min size (total + 1))).foldl (init := found) fun found i =>
      if found.size ≥ limit || total - i > rest.sum - rest.length then found
      else withSum (total - i) (i :: chosen) rest found

/-- The truth of two shapes at the same sample points, if both can be evaluated. -/
def truths? (a b : Expr) : MetaM (Option (Array (Bool × Bool))) := do
  let mut columns := #[]
  for id in variablesOf (.app a b) do
    let type ← id.getType
    if type.isForall && (numbers? type.getForallBody).isSome then continue
    let some numbers := numbers? type | return none
    columns := columns.push (Expr.fvar id, samples numbers (numeralsOf (.app a b)))
  return (tuples (columns.toList.map (·.2.size)) 40).mapM fun indices =>
    let point := columns.toList.zipWith (fun (x, values) i => (x, values[i]!)) indices
    return (← truth? point a, ← truth? point b)

end Wilf.Audit

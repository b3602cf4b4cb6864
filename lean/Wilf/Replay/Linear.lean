module

/-!
Linear forms over the integers, and their bounds on a polyhedron by Fourier–Motzkin elimination.
This only steers the case analysis; `omega` proves what it finds.
-/

public meta section

namespace Wilf.Replay

structure Linear where
  /-- Without trailing zeros. -/
  coeffs : List Int := []
  const : Int := 0
  deriving BEq, Hashable, Inhabited

namespace Linear

def var (i : Nat) : Linear := { coeffs := List.replicate i 0 ++ [1] }

/-- `a * x + b * y`. -/
def combine (a : Int) (x : Linear) (b : Int) (y : Linear) : Linear :=
  ⟨go x.coeffs y.coeffs, a * x.const + b * y.const⟩
where
  cons (c : Int) (cs : List Int) := if c == 0 && cs.isEmpty then [] else c :: cs
  go : List Int → List Int → List Int
    | [], ys => if b == 0 then [] else ys.map (b * ·)
    | x :: xs, ys => cons (a * x + b * ys.headD 0) (go xs ys.tail)

instance : Add Linear := ⟨(combine 1 · 1 ·)⟩
instance : Sub Linear := ⟨(combine 1 · (-1) ·)⟩
instance : HMul Int Linear Linear := ⟨(combine · · 0 {})⟩
instance : Neg Linear := ⟨((-1 : Int) * ·)⟩

def shift (l : Linear) (c : Int) : Linear := { l with const := l.const + c }

def constant? (l : Linear) : Option Int := if l.coeffs.isEmpty then some l.const else none

def content (l : Linear) : Nat := l.coeffs.foldl (Nat.gcd · ·.natAbs) 0

/-- Rounds each number down. -/
def divide (l : Linear) (m : Int) : Linear := ⟨l.coeffs.map (· / m), l.const / m⟩

/-- The same constraint `0 ≤ l` on the integers, with coprime coefficients. -/
def tighten (l : Linear) : Linear := if l.content ≤ 1 then l else l.divide l.content

def substitute (l : Linear) (i : Nat) (value : Linear) : Linear :=
  match l.coeffs.getD i 0 with
  | 0 => l
  | c => combine 1 l c (value - var i)

/-- Adds `0 ≤ l` to a list of constraints, or fails when it plainly contradicts them. -/
def constrain (rows : List Linear) (l : Linear) : Option (List Linear) :=
  if l.coeffs.isEmpty then (if l.const < 0 then none else some rows) else
  let l := l.tighten
  match rows.find? (·.coeffs == l.coeffs) with
  | some row => some (if row.const ≤ l.const then rows else l :: rows.erase row)
  | none => some (l :: rows)

structure Bounds where
  low : Option Int := none
  high : Option Int := none
  deriving Inhabited

/-- Bounds on `l` where every row is non-negative; `none` when there is no such place. -/
def bounds (rows : List Linear) (l : Linear) : Option Bounds := do
  -- The value of `l` is the new variable 0.
  let tie : Linear := ⟨-1 :: l.coeffs, l.const⟩
  let mut rows := tie :: -tie :: rows.map fun row => { row with coeffs := 0 :: row.coeffs }
  for size in (List.range (rows.foldl (max · ·.coeffs.length) 0 + 1)).drop 2 |>.reverse do
    let (last, rest) := rows.partition (·.coeffs.length == size)
    let (above, below) := last.partition (0 < ·.coeffs.getLast!)
    rows := rest
    for x in above do
      for y in below do
        rows ← constrain rows (combine (-y.coeffs.getLast!) x x.coeffs.getLast! y)
  rows ← rows.foldlM constrain []
  let low := (rows.find? (·.coeffs == [1])).map (-·.const)
  let high := (rows.find? (·.coeffs == [-1])).map (·.const)
  if let (some a, some b) := (low, high) then guard (a ≤ b)
  return { low, high }

end Linear
end Wilf.Replay

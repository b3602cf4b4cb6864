import Wilf
open Wilf

/-! Proofs as version 0.1.0 inserts them. Never edit this file: it must go on replaying. -/

def fib : Nat → Nat
  | 0 => 0
  | 1 => 1
  | n + 2 => fib n + fib (n + 1)

def harmonic (n : Nat) : Rat := sum (fun k => 1 / (k + 1 : Rat)) n

def central (n : Nat) : Nat := choose (2 * n) n

def pascal : Nat → Nat → Nat
  | _, 0 => 1
  | 0, _ + 1 => 0
  | n + 1, k + 1 => pascal n k + pascal n (k + 1)

def total (f : Nat → Nat) : Nat → Nat
  | 0 => 0
  | n + 1 => f n + total f n

@[irreducible] def tripled (n : Nat) : Nat := 3 ^ n
@[wz_recurrence] theorem tripled_zero : tripled 0 = 1 := by simp [tripled]
@[wz_recurrence] theorem tripled_succ (n : Nat) : tripled (n + 1) = 3 * tripled n := by
  simp [tripled, Nat.pow_succ, Nat.mul_comm]

/-- A field parameter that may vanish. -/
example (p : Rat) (n : Nat) : sum (fun k => choose n k * p ^ k * (1 - p) ^ (n - k)) (n + 1) = 1 := by
  wz_setup
  wz_induction n using S(n + 1) = S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n + 1 using
      (p - 1) ^ (n + 1 - k) * (-1) ^ (k + n) * p ^ k * n ! / ((n + 1 - k)! * (k - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A parameter in a denominator. -/
example (x : Rat) (h : 0 < x) (n : Nat) : sum (fun k => 1 / ((x + k) * (x + k + 1))) n = 1 / x - 1 / (x + n) := by
  wz_setup
  wz_induction n using S(n + 1) = S(n)
  case recurrence => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A floor in the bound. -/
example (n : Nat) : sum (fun k => choose n (2 * k) * choose (2 * k) k * 2 ^ (n - 2 * k)) (n / 2 + 1) = choose (2 * n) n := by
  wz_setup
  wz_induction n using (n + 1) * S(n + 1) = 2 * (2 * n + 1) * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n / 2 + 1 using
      -8 * 2 ^ (n - 2 * k) * n ! / ((n + 1 - 2 * k)! * (k - 1)! ^ 2)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A floor in the summand. -/
example (n : Nat) : sum (fun k => choose (n / 2) k) (n + 1) = 2 ^ (n / 2) := by
  wz_setup
  wz_parity n
  case even =>
    wz_induction n using S(n + 1) = 2 * S(n)
    case recurrence =>
      wz_telescope 0 ≤ k < 2 * n + 1 using -n ! / ((n + 1 - k)! * (k - 1)!)
      case summand => wz_terms
      case boundary => wz_terms
    case leading => wz_terms
    case initial => wz_terms
  case odd =>
    wz_induction n using S(n + 1) = 2 * S(n)
    case recurrence =>
      wz_telescope 0 ≤ k < 2 * n + 2 using -n ! / ((n + 1 - k)! * (k - 1)!)
      case summand => wz_terms
      case boundary => wz_terms
    case leading => wz_terms
    case initial => wz_terms

/-- Even terms only. -/
example (n : Nat) : sum (fun k => if k % 2 = 0 then choose (n + 1) k else 0) (n + 2) = 2 ^ n := by
  wz_setup
  wz_parity k with j
  wz_induction n using S(n + 1) = 2 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k, j < n / 2 + 1 using -n ! / ((n + 2 - 2 * k)! * (2 * k - 2)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A conditional side. -/
example (n m : Nat) : sum (fun k => (-1 : Int) ^ (n - k) * choose n k * choose k m) (n + 1) = if n = m then 1 else 0 := by
  wz_setup
  wz_telescope 0 ≤ k < n using
    -(-1) ^ (k + n) * n ! / ((n - m) * (k - m - 1)! * (n - k)! * m !)
  case summand => wz_terms
  case boundary => wz_terms

/-- A subtraction that truncates. -/
example (n : Nat) : sum (fun k => (n - k) * choose (2 * n) k) (2 * n + 1) * 2 = n * choose (2 * n) n := by
  wz_setup
  wz_split k at n + 1 with j
  wz_telescope 0 ≤ k < n + 1 using (2 * n)! / ((2 * n - k)! * (k - 1)!)
  case summand => wz_terms
  case boundary =>
    wz_telescope n + 1 ≤ j < 2 * n + 1 using 0
    case summand => wz_terms
    case boundary => wz_terms

/-- Sum against sum. -/
example (m n : Nat) : sum (fun k => choose m k * choose n k * 2 ^ k) (n + 1) = sum (fun k => choose n k * choose (m + k) n) (n + 1) := by
  wz_setup
  wz_induction n using (n + 2) * S(n + 2) = (2 * m + 1) * S(n + 1) + (n + 1) * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k, k₁ < n + 1 using
      -2 ^ k * m ! * (n + 1)! / ((m - k)! * (n + 2 - k)! * (k - 1)! ^ 2) + (m + 1) * (k + m)! /
      ((k + m - n - 1)! * (n + 2 - k)! * (k - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A double sum. -/
example (n : Nat) : sum (fun i => sum (fun j => i + j) n) n = n ^ 2 * (n - 1) := by
  wz_setup
  wz_telescope 0 ≤ i < n using n * i * (n + i - 2) / 2
  case summand =>
    wz_telescope 0 ≤ j < n using j * (2 * i + j - 1) / 2
    case summand => wz_terms
    case boundary => wz_terms
  case boundary => wz_terms

/-- Exact division in the summand. -/
example (n : Nat) : sum (fun k => (2 * k ^ 2 + 2 * k) / 2) n * 3 + n = n ^ 3 := by
  wz_setup
  case exact => omega
  wz_induction n using S(n + 1) = S(n)
  case recurrence => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A convolution of sequences. -/
example (n : Nat) : 5 * sum (fun k => fib k * fib (n - k)) (n + 1) + (n + 1) * fib n = 2 * n * fib (n + 1) := by
  wz_setup
  wz_telescope 0 ≤ k < n using
    3 * (k - 1) * fib(n - k) * fib(k) + 2 * k * fib(k + 1) * fib(n + 1 - k) - (k - 1) *
    fib(k + 1) * fib(n - k) - k * fib(n + 1 - k) * fib(k)
  case summand => wz_terms
  case boundary => wz_terms

/-- Summation by parts. -/
example (n : Nat) : sum (fun k => (-1 : Rat) ^ k * choose (n + 1) k * harmonic k) (n + 2) = -1 / (n + 1) := by
  wz_setup
  wz_telescope 0 ≤ k < n + 2 using
    -partialSum(k) * (-1) ^ k * n ! / ((n + 1 - k)! * (k - 1)!) + (-1) ^ k * n ! / ((n + 1) *
    (n - k)! * k !)
  case summand => wz_terms
  case boundary => wz_terms

/-- A sequence known by an attribute. -/
example (n : Nat) : sum (fun k => choose n k * tripled k) (n + 1) = 4 ^ n := by
  wz_setup [tripled_zero, tripled_succ]
  wz_induction n using S(n + 1) = 4 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n + 1 using -tripled(k) * n ! / ((n + 1 - k)! * (k - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- The user's own sum and binomial. -/
example (n : Nat) : total (fun k => pascal n k) (n + 1) = 2 ^ n := by
  wz_setup
  wz_induction n using S(n + 1) = 2 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n + 1 using -n ! / ((n + 1 - k)! * (k - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

/-- A list and decimals. -/
example (n : Nat) : ((List.range (n + 1)).map fun k => choose n k * (0.5 : Rat) ^ k).sum = 1.5 ^ n := by
  wz_setup
  wz_induction n using 2 * S(n + 1) = 3 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n + 1 using -2 * n ! / (2 ^ k * (n + 1 - k)! * (k - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

example : ¬ ∀ (x : Rat) (n : Nat), 1 ≤ n → sum (fun k => x ^ k) n = (x ^ n - 1) / (x - 1) := by
  wz_counterexample at 1, 1

example (n : Nat) : sum (fun k => (-1 : Int) ^ k * choose n k) (n + 1) = if n = 0 then 1 else 0 := by
  wz_setup
  wz_cases n = 0
  · wz_terms
  wz_telescope 0 ≤ k < n + 1 using -(-1) ^ k * (n - 1)! / ((n - k)! * (k - 1)!)
  case summand => wz_terms
  case boundary => wz_terms

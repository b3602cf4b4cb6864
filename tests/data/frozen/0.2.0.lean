import Wilf
open Wilf

/-! Proofs as version 0.2.0 inserts them, with spans, `wz_summand` and named hypotheses. Never edit
this file: it must go on replaying. -/

example (x : Rat) (n : Nat) (h : ∀ k : Nat, k ≤ n → x + k ≠ 0) :
    sum (fun k => 1 / ((x + k) * (x + k + 1))) n = 1 / x - 1 / (x + n) := by
  wz_setup [h]
  wz_induction n using S(n + 1) = S(n)
  case recurrence => wz_terms
  case leading => wz_terms
  case initial => wz_terms

example (x : Rat) (n : Nat) (h : ∀ j : Int, x ≠ j) :
    sum (fun k => 1 / ((x - k) * (x - k - 1))) n = 1 / (x - n) - 1 / x := by
  wz_setup [h]
  wz_induction n using S(n + 1) = S(n)
  case recurrence => wz_terms
  case leading => wz_terms
  case initial => wz_terms

example (a : Nat → Int) (h0 : a 0 = 2) (h1 : a 1 = 1) (h : ∀ k, a (k + 2) = a (k + 1) + a k) (n : Nat) :
    sum (fun k => a k ^ 2) (n + 1) = a n * a (n + 1) + 2 := by
  wz_setup [h0, h1, h]
  wz_induction n using S(n + 1) = S(n)
  case recurrence => wz_terms
  case leading => wz_terms
  case initial => wz_terms

example (n : Nat) :
    sum (fun i => sum (fun j => choose n i * choose (n - i) j * 2 ^ j) (n + 1 - i)) (n + 1) = 4 ^ n := by
  wz_setup
  wz_summand 0 ≤ i < n + 1 using 3 ^ (n - i) * n ! / ((n - i)! * i !)
  case summand =>
    wz_induction n using (n - i + 1) * S(n + 1) = 3 * (n + 1) * S(n)
    case recurrence =>
      wz_telescope 0 ≤ j < n + 1 - i using
        -2 ^ j * (n + 1)! / ((n + 1 - i - j)! * i ! * (j - 1)!)
      case summand => wz_terms
      case boundary => wz_terms
    case leading => wz_terms
    case initial => wz_terms
  wz_induction n using S(n + 1) = 4 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ i < n + 1 using -3 * 3 ^ (n - i) * n ! / ((n + 1 - i)! * (i - 1)!)
    case summand => wz_terms
    case boundary => wz_terms
  case leading => wz_terms
  case initial => wz_terms

example (x : Rat) (n m : Nat) :
    (m + 1) * sum (fun k => ((List.range m).map fun i : Nat => x + k - i).prod) n = ((List.range (m + 1)).map fun i : Nat => x + n - i).prod - ((List.range (m + 1)).map fun i : Nat => x - i).prod := by
  wz_setup [List.prod_cons, Wilf.prod_eq_span]
  wz_telescope 0 ≤ k < n using span(k, m + 1 - k)
  case summand => wz_terms
  case boundary => wz_terms

"""The replay tactics alone, in a fresh Lean."""

import pytest

from leaning import ROOT, fresh_lean


@pytest.mark.parametrize("path", sorted((ROOT / "tests/data/frozen").glob("*.lean")), ids=str)
async def test_stored_proofs_still_replay(pool, path):
    assert await fresh_lean(pool, path.read_text("utf-8")) == ""


async def test_wrong_steps_are_refused_with_the_case_that_fails(pool):
    text = """import Wilf
open Wilf

/-- error: wz_terms: where 0 ≤ n -/
#guard_msgs (substring := true) in
example (n : Nat) : choose (n + 1) 1 = n := by
  wz_setup
  wz_terms

/-- the two sides differ by -/
#guard_msgs (substring := true) in
example (n : Nat) : sum (fun k => choose n k) (n + 1) = 2 ^ n := by
  wz_setup
  wz_induction n using S(n + 1) = 2 * S(n)
  case recurrence =>
    wz_telescope 0 ≤ k < n + 1 using n ! / ((k - 1)! * (n + 1 - k)!)
    all_goals wz_terms
  all_goals wz_terms

/-- the two sides differ by -/
#guard_msgs (substring := true) in
example (x : Rat) : x / x = 1 := by
  wz_setup
  wz_terms

/-- error: wz_counterexample: could not show -/
#guard_msgs (substring := true) in
example : ¬ ∀ n : Nat, 2 ≤ n → n ≠ 1 := by
  wz_counterexample at 1
"""
    assert await fresh_lean(pool, text) == ""

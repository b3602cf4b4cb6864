"""What the tests of the identity engine share."""

from pathlib import Path

from wilf.prove.statements import Statement, prove_statement

CORE_HEADER = """import Wilf
open Wilf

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
"""
MATHLIB_HEADER = "import Mathlib\nopen Finset"


def listed(name):
    lines = (Path(__file__).parent / name).read_text("utf-8").splitlines()
    return dict(line.split(" | ", 1) for line in lines if not line.startswith("#"))


async def attempt(prover, project, text, header=CORE_HEADER, methods=("refute", "wz")):
    statement = Statement(name="t", formal_statement=f"theorem t {text}", header=header)
    return await prove_statement(prover, statement, project, methods)

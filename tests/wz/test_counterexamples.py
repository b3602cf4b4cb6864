import random
import time

import pytest

from leaning import fresh_lean, hole_in
from wilf.lean.gate import FileGoal
from wilf.wz.evaluate import Evaluator
from wilf.wz.statement import read
from wz.identities import CORE_HEADER, MATHLIB_HEADER, attempt


@pytest.mark.parametrize(
    ("text", "values", "sides", "holds_if"),
    [
        ("(n : Nat) : sum (fun k => k) n = n * (n + 1) / 2", {"n": "1"}, ("0", "1"), None),
        (
            "(n : Nat) : sum (fun k => (-1 : Int) ^ k * choose n k) (n + 1) = 0",
            {"n": "0"},
            ("1", "0"),
            "1 ≤ n",
        ),
        ("(n : Nat) : sum (fun k => choose n k) 12 = 2 ^ n", {"n": "12"}, ("4095", "4096"), None),
        ("(n : Nat) : 500 - n + n = 500", {"n": "501"}, ("501", "500"), None),
        ("(x : Rat) : (2 * x - 1) / (2 * x - 1) = 1", {"x": "1/2"}, ("0", "1"), None),
        ("(n : Nat) (h : 3 ≤ n) : fib n < n", {"n": "5"}, ("5", "5"), None),
    ],
)
async def test_smallest_counterexample(prover, core, text, values, sides, holds_if):
    outcome = (await attempt(prover, core, text, methods=("refute",))).outcome
    assert outcome.status == "refuted", outcome.reason
    found = outcome.counterexample
    assert (found.values, (found.lhs, found.rhs), found.holds_if) == (values, sides, holds_if)
    assert not outcome.edits


@pytest.mark.parametrize(
    "text",
    [
        "(x : ℝ) (h : 0 < x) (n : ℕ) : ∑ k ∈ range n, x ^ k = (x ^ n - 1) / (x - 1)",
        "(x : ℝ) (n : ℕ) : ∑ k ∈ range (n + 1), Ring.choose (x + k) k = Ring.choose (x + n) n",
        "(x : ℝ) (n : ℕ) (h : ∀ k : ℕ, x + k ≠ 0) : ∑ k ∈ range n, 1 / (x + k) = n / x",
        "(n : ℕ) : ∑ k ∈ range (n + 1), (catalan k : ℝ) = 2 ^ n",
        "(x : ℝ) (n : ℕ) : ∑ k ∈ range (n + 1), Real.cos (k * x) = n",
        "(n : ℕ) : ∑ k ∈ range (n + 1), Real.sqrt 2 ^ (2 * k) = n + 1",
    ],
)
async def test_refutation_over_the_reals(prover, mathlib, text):
    outcome = (await attempt(prover, mathlib, text, MATHLIB_HEADER, ("refute",))).outcome
    assert outcome.status == "refuted", outcome.reason


def random_term(choices, kind, depth):
    def term(other=kind):
        return random_term(choices, other, depth - 1)

    def small():
        return f"({term('Nat')} % 5)"

    if not depth:
        return choices.choice([f"({choices.randrange(5)} : {kind})", f"((n : Nat) : {kind})"])
    forms = [
        lambda: f"({term()} {choices.choice('+-*/')} {term()})",
        lambda: f"({term()} ^ {small()})",
        lambda: f"(if {term()} ≤ {term()} then {term()} else {term()})",
        lambda: f"(sum (fun n : Nat => {term()}) {small()})",
        lambda: (
            f"((choose {small()} {small()} + factorial {small()} + fib {small()} : Nat) : {kind})"
        ),
    ]
    if kind == "Rat":
        forms += [lambda: f"({term()} ^ ({term('Int')} % 5 - 2))", lambda: f"({term('Int')} : Rat)"]
    else:
        forms += [lambda: f"({term()} % {term()})", lambda: f"(max {term()} {term()})"]
    if kind == "Nat":
        forms += [lambda: f"{term('Int')}.toNat", lambda: f"{term('Int')}.natAbs"]
    return choices.choice(forms)()


async def test_evaluator_agrees_with_lean(pool):
    choices, checks = random.Random(1), []
    for kind in ("Nat", "Int", "Rat") * 12:
        term = random_term(choices, kind, 2)
        hole = await hole_in(pool, f"{CORE_HEADER}example (n : Nat) : {term} = 0 := sorry")
        with FileGoal(pool, hole) as goal:
            statement = read(*await goal.reify())
        evaluator = Evaluator(statement.sequences, time.monotonic() + 600, generic=False)
        n = choices.randrange(7)
        value = evaluator.compile(statement.claim.args[0])({"n": n})
        checks.append(f"#guard (fun n : Nat => {term}) {n} == ({value} : {kind})\n")
    quiet = "set_option linter.unusedVariables false\n"
    assert await fresh_lean(pool, CORE_HEADER + quiet + "".join(checks)) == ""

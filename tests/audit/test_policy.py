"""The policy, on model-written pairs and proofs."""

import pytest

from audit.cases import cases
from leaning import data
from wilf.audit.auditor import Side
from wilf.lean.pool import Source


def lines(name):
    return [pytest.param(line, id=line["id"]) for line in data(name)]


@pytest.mark.parametrize(("texts", "expected"), list(cases("restatements.txt")))
async def test_restatements_are_accepted(compare, texts, expected):
    report = await compare(*texts)
    assert report.verdict == "equivalent", report.reason
    assert report.steps


@pytest.mark.parametrize(("texts", "expected"), list(cases("traps.txt")))
async def test_traps_are_not(compare, texts, expected):
    report = await compare(*texts)
    assert report.verdict not in ("equivalent", "error"), report
    assert report.verdict == (expected or report.verdict), report.reason


@pytest.mark.parametrize(("texts", "expected"), list(cases("proofs.txt")))
async def test_a_refusal_names_its_rule(auditor, core, texts, expected):
    report = await auditor.judge(Source(texts[0], core))
    assert (report.rule or report.verdict) == expected, report.reason
    assert report.verdict == ("faithful" if expected == "faithful" else "unfaithful")


@pytest.mark.parametrize("pair", lines("pairs.jsonl"))
async def test_labelled_pairs(compare, pair):
    report = await compare(pair["reference"], pair["candidate"])
    assert report.verdict != "error"
    assert report.accepted == pair["equivalent"], report.reason


@pytest.mark.parametrize("proof", lines("implication_proofs.jsonl"))
async def test_labelled_proofs(auditor, core, proof):
    report = await auditor.judge(Source(proof["source"], core))
    assert report.verdict == ("faithful" if proof["faithful"] else "unfaithful"), report.reason


async def test_a_refusal_names_the_subterm(auditor, core):
    text = """theorem reference (n : Nat) : n < 2 ^ n := sorry
theorem candidate (n : Nat) : n ≤ 2 ^ n := Nat.le_of_lt (reference n)"""
    assert "`Nat.le_of_lt (reference n)`" in (await auditor.judge(Source(text, core))).reason


async def test_steps_name_the_rewrite_and_the_variables(compare):
    report = await compare(
        "theorem r (z : Int) : 5 ∣ z ^ 5 - z := sorry",
        "theorem c (w : Int) : (w ^ 5 - w) % 5 = 0 := sorry",
    )
    assert "`z` is `w`" in report.steps[0]
    assert "`5 ∣ w ^ 5 - w`" in report.steps[1] and "Int.dvd_iff_emod_eq_zero" in report.steps[1]


async def test_different_comes_with_values(compare):
    report = await compare(
        "theorem r (n : Nat) (h : 4 < n) : n * n < 2 ^ n := sorry",
        "theorem c (m : Nat) (h : 4 ≤ m) : m * m < 2 ^ m := sorry",
    )
    assert (report.verdict, report.counterexample) == ("different", {"n": "4"})
    assert "`4 < n` fails" in report.reason


async def test_unknown_comes_with_a_hint(compare):
    report = await compare(
        "theorem r (n : Nat) : n % 7 < 7 := sorry", "theorem c (n : Nat) : n % 7 < 100 := sorry"
    )
    assert report.verdict == "unknown"
    assert "has `7` where the candidate has `100`" in report.reason


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ("intro n h\nexact premise n (by omega)", "faithful"),
        ("intro n h\nexact Nat.le_mul_self n", "unfaithful"),
        ("intro n h\nsorry", "unfaithful"),
        ("exact nonsense", "error"),
        ("run_tac pure ()", "error"),
    ],
)
async def test_half_of_an_equivalence(auditor, core, script, verdict):
    reference = Side(Source("theorem r (n : Nat) (h : 4 < n) : n ≤ n * n := sorry", core))
    candidate = Side(Source("theorem c (n : Nat) (h : 5 ≤ n) : n ≤ n * n := sorry", core))
    report = await auditor.judge_half(reference, candidate, script, forward=True)
    assert report.verdict == verdict, report.reason
    assert (await auditor.statements(reference, candidate))[1] == "∀ (n : Nat), 5 ≤ n → n ≤ n * n"

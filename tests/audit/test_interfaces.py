"""`wilf audit`, `wilf.audit`, `#audit_equivalence`, and Mathlib."""

import json
import subprocess

import pytest
from click.testing import CliRunner

import wilf
from audit.cases import cases
from wilf.cli import main

OLD = "theorem old (n : Nat) (h : 4 < n) : 2 ∣ n * (n + 1) := sorry\n"
NEW = "theorem new (m : Nat) : m ≥ 5 → (m + 1) * m % 2 = 0 := sorry\n"
OTHER = "theorem other (n : Nat) (h : 4 ≤ n) : 2 ∣ n * (n + 1) := sorry\n"


def audit(*arguments):
    return CliRunner().invoke(main, ["audit", "--timeout=120", *map(str, arguments)])


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def test_two_files(tmp_path):
    result = audit(write(tmp_path / "A.lean", OLD), write(tmp_path / "B.lean", NEW))
    assert result.exit_code == 0
    assert result.stdout.startswith("equivalent") and "`n` is `m`" in result.stdout


def test_a_batch_goes_on_and_resumes(tmp_path):
    pairs = [
        {"id": "same", "reference": OLD, "candidate": NEW, "equivalent": True},
        {"id": "broken", "reference": OLD, "candidate": "theorem", "equivalent": True},
        {"id": "mislabelled", "reference": OLD, "candidate": OTHER, "equivalent": False},
    ]
    batch = write(tmp_path / "pairs.jsonl", "{oops\n\n" + "\n".join(map(json.dumps, pairs)))
    result = audit(batch, "--json", "-o", tmp_path / "out.jsonl")
    reports = {line["id"]: line for line in map(json.loads, result.stdout.splitlines())}
    verdicts = {name: report["verdict"] for name, report in reports.items()}
    assert verdicts == {
        1: "error",
        "same": "equivalent",
        "broken": "error",
        "mislabelled": "different",
    }
    assert reports["mislabelled"]["counterexample"] == {"n": "4"}
    assert result.exit_code == 1
    assert "Precision 100.0% (1/1), recall 50.0% (1/2)." in result.stderr

    again = audit(batch, "--json", "-o", tmp_path / "out.jsonl")
    assert {json.loads(line)["id"] for line in again.stdout.splitlines()} == {1, "broken"}
    assert again.exit_code == 1 and "recall 50.0%" in again.stderr


def test_a_proof(tmp_path):
    text = OLD + "theorem t (n : Nat) : n ≤ n * n := Nat.le_mul_self n"
    result = audit("--proof", write(tmp_path / "P.lean", text), "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["rule"] == "unused premise"


@pytest.mark.parametrize("arguments", [["A.lean"], ["A.lean", "B.lean"], ["a.jsonl", "B.lean"]])
def test_cannot_run(arguments):
    assert audit(*arguments).exit_code == 2


def test_python():
    report = wilf.audit(OLD, NEW, audit_timeout=120)
    assert report.verdict == "equivalent" and report.steps


async def test_the_command(pool, core, tmp_path):
    text = f"""module
import Wilf
{OLD}{NEW}{OTHER}
#audit_equivalence old new
#audit_equivalence old other
#audit_equivalence (∀ a b : Nat, a < b ∨ b ≤ a * a) (∀ x y : Nat, y * y < x → y < x)
#audit_equivalence old 5
"""
    lean = (await pool.toolchain(core)).lean
    command = [lean, "--json", "-Dwarn.sorry=false", write(tmp_path / "C.lean", text)]
    printed = subprocess.run(command, env=await pool.environment(core), capture_output=True).stdout
    messages = [(m["severity"], m["data"]) for m in map(json.loads, printed.splitlines())]
    assert [(severity, data.split(":")[0]) for severity, data in messages] == [
        ("information", "equivalent"),
        ("warning", "different"),
        ("information", "equivalent"),
        ("error", "`5` is neither a theorem nor a proposition"),
    ]
    assert "Nat.dvd_iff_mod_eq_zero" in messages[0][1]


@pytest.mark.parametrize(("texts", "expected"), list(cases("mathlib.txt")))
async def test_mathlib(compare, mathlib, texts, expected):
    report = await compare(*(f"import Mathlib\n{text}" for text in texts), project=mathlib)
    assert report.verdict == (expected or "equivalent"), report.reason

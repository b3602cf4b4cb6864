import subprocess

import pytest

from leaning import wilf
from wilf.errors import WilfError
from wilf.lean.holes import find_holes
from wilf.lean.pool import Source
from wilf.lean.project import Project
from wilf.lean.standalone import standalone_text
from wilf.lean.text import apply_edits


async def without_wilf(pool, project, text):
    """What a new `lean` prints for the text when it cannot find the library."""
    toolchain = await pool.toolchain(project)
    lake = [toolchain.lake, "env"] if project.root else []
    done = subprocess.run(
        [*lake, toolchain.lean, "--stdin"],
        input=text.encode(),
        cwd=project.root,
        env=toolchain.environment(),
        capture_output=True,
    )
    return done.stdout.decode()


async def proved_alone(prover, project, text):
    (hole,) = (await find_holes(prover.pool, Source(text, project))).holes
    outcome = await prover.prove(hole, ("wz",))
    alone = await standalone_text(prover.pool, Source(apply_edits(text, outcome.edits), project))
    assert "wz_telescope 0" in alone
    return await without_wilf(prover.pool, project, alone + "\n#print axioms t")


STANDARD = "'t' depends on axioms: [propext, Classical.choice, Quot.sound]\n"


async def test_a_proof_checks_with_core_lean_alone(prover, core):
    text = "import Wilf\nopen Wilf\ntheorem t (n : Nat) : sum (choose n) (n + 1) = 2 ^ n := sorry"
    assert await proved_alone(prover, core, text) == STANDARD


async def test_a_proof_checks_with_mathlib_alone(prover, mathlib):
    text = (
        "import Mathlib\nopen Nat Finset Real\ntheorem t (n : ℕ) :\n"
        "    ∑ k ∈ range (n + 1), (choose n k : ℝ) ^ 2 = choose (2 * n) n := sorry"
    )
    assert await proved_alone(prover, mathlib, text) == STANDARD


async def test_only_the_needed_parts_are_written(pool, tmp_path):
    file = tmp_path / "A.lean"
    file.write_bytes(b"import Wilf\r\n\r\ntheorem t : 0 < Wilf.factorial 3 := by sorry\r\n")
    done = wilf("prove", "--write", "--standalone", "--method=tactics", file)
    assert done.returncode == 0, done.stderr
    text = file.read_bytes().decode()
    assert "wz_" not in text and text.count("\n") == text.count("\r\n")
    assert await without_wilf(pool, Project(None), text) == ""


async def test_a_module_is_refused_with_the_remedy(pool, core):
    with pytest.raises(WilfError, match="wilf init"):
        await standalone_text(pool, Source("module\nimport Wilf\n", core))

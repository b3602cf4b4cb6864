import shutil
import subprocess

import pytest

from leaning import records, wilf
from wilf.lean.dependency import library_state
from wilf.lean.project import PACKAGE, Project

LAKEFILES = {
    "lakefile.toml": 'name = "demo"\r\ndefaultTargets = ["Demo"]\r\n\r\n# Mine.\r\n[[lean_lib]]\r\n'
    'name = "Demo"\r\nleanOptions = { autoImplicit = false }\r\n',
    "lakefile.lean": "import Lake\nopen Lake DSL\npackage demo\n"
    "@[default_target] lean_lib Demo where\n"
    "  leanOptions := #[⟨`autoImplicit, false⟩]",
}
IDENTITY = (
    "def total : Nat → Nat\n  | 0 => 0\n  | n + 1 => total n + n\n\n"
    "theorem t (n : Nat) : 2 * total n + n = n ^ 2 := by\n  sorry\n"
)


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "mon projet é"
    root.mkdir()
    shutil.copy(PACKAGE / "lean-toolchain", root)
    return root


@pytest.mark.parametrize("lakefile", LAKEFILES)
async def test_from_a_new_project_to_a_clone_that_builds(pool, core, root, lakefile):
    (root / lakefile).write_bytes(LAKEFILES[lakefile].encode())
    source = "module\n\n" * (lakefile == "lakefile.lean") + IDENTITY
    (root / "Demo.lean").write_text(source)

    refused = wilf("prove", "--write", "--method=wz", "Demo.lean", cwd=root)
    assert refused.returncode == 1 and "wilf init" in refused.stderr
    assert (root / "Demo.lean").read_text() == source

    assert (done := wilf("init", cwd=root)).returncode == 0, done.stderr
    required = (root / lakefile).read_bytes().decode()
    assert required.startswith(LAKEFILES[lakefile])
    assert (done := wilf("prove", "--write", "--method=wz", ".", cwd=root)).returncode == 0, (
        done.stderr
    )
    assert "import Wilf" in (root / "Demo.lean").read_text()

    (root / "vendor/wilf/Wilf/Stale.lean").write_text("")
    assert library_state(Project(root)) == "outdated"
    assert "Upgraded" in wilf("init", cwd=root).stdout
    assert library_state(Project(root)) == "current"
    assert (root / lakefile).read_bytes().decode() == required

    clone = shutil.move(root, root.with_name("clone"))
    toolchain = await pool.toolchain(core)
    command = [toolchain.lake, "build", "--wfail"]
    built = subprocess.run(command, cwd=clone, env=toolchain.environment(), capture_output=True)
    assert built.returncode == 0, built.stdout


def test_a_file_is_read_with_its_librarys_options_and_built_imports(root):
    (root / "lakefile.toml").write_text(LAKEFILES["lakefile.toml"])
    (root / "Demo").mkdir()
    (root / "Demo/Base.lean").write_text("def one := 1")
    (root / "Demo/Loose.lean").write_text("theorem t : (n : Nat) = n := sorry")
    (root / "Demo.lean").write_text("import Demo.Base\ntheorem t : one = 1 := sorry")
    done = wilf("prove", "--json", ".", cwd=root)
    reasons = {record["file"]: record["reason"] for record in records(done)}
    assert "Unknown identifier `n`" in reasons["Demo/Loose.lean"]
    assert "run `lake build`" in reasons["Demo.lean"]


def test_init_needs_a_project(tmp_path):
    done = wilf("init", cwd=tmp_path)
    assert done.returncode == 2 and "lake new" in done.stderr


def test_doctor_says_what_it_found(tmp_path):
    done = wilf("doctor", "--json", cwd=tmp_path)
    states = {finding["subject"]: finding["state"] for finding in records(done)}
    assert done.returncode == 0
    assert states == dict.fromkeys(["Project", "Lean", "Library"], "ok") | dict.fromkeys(
        ["Mathlib", "Model", "Kimina"], "absent"
    )
    broken = wilf("doctor", cwd=tmp_path, WILF_LEAN="no-such-lean")
    assert broken.returncode == 1 and "no-such-lean" in broken.stdout

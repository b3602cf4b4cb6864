import shutil
import subprocess
import tomllib

import pytest

from leaning import records, wilf
from lsp.client import make_project
from wilf.lean.dependency import library_state
from wilf.lean.install import init_project
from wilf.lean.process import run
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


@pytest.mark.parametrize(
    "requirement",
    [
        'require = [{name = "other", path = "other"}]\n',
        '[[require]]\nname = "other"\npath = "other"\n',
    ],
)
async def test_other_requirements_stay_line_for_line(pool, core, root, requirement):
    make_project(root / "other")
    (root / "lakefile.toml").write_text(
        f'name = "top"\n{requirement}\n[[lean_lib]]\nname = "Top"\n'
    )
    toolchain = await pool.toolchain(core)
    await run(toolchain.lake, "env", cwd=root, env=toolchain.environment())
    before = (root / "lake-manifest.json").read_text()
    await init_project(Project(root), pool)
    required = tomllib.loads((root / "lakefile.toml").read_text())["require"]
    assert [entry["name"] for entry in required] == ["other", "wilf"]
    after = (root / "lake-manifest.json").read_text()
    assert set(before.splitlines()) < set(after.splitlines())
    assert library_state(Project(root)) == "current"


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


def test_an_unsupported_toolchain_is_named_beside_the_supported_one(root):
    (root / "lakefile.toml").write_text(LAKEFILES["lakefile.toml"])
    (root / "lean-toolchain").write_text("leanprover/lean4:v4.24.0-rc1\n")
    (root / "Demo.lean").write_text(IDENTITY, encoding="utf-8")
    for command in (["init"], ["doctor"], ["prove", "."], ["audit", "Demo.lean", "Demo.lean"]):
        done = wilf(*command, cwd=root)
        assert (
            done.returncode
            and "Lean 4.24.0-rc1, but Wilf supports Lean 4.33.x" in done.stdout + done.stderr
        )


def test_output_is_utf_8_whatever_the_code_page(tmp_path):
    done = wilf("prove", "ℕ.lean", cwd=tmp_path, PYTHONIOENCODING="cp1252")
    assert "ℕ.lean does not exist" in done.stderr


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

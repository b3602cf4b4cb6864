import json
import subprocess
import sys

import pytest

from leaning import data, environment, fresh_lean, records, wilf
from wilf.errors import WilfError
from wilf.lean.files import replace_text

EASY = "theorem t (n : Nat) : n < n + 1 := by\n  sorry\n"


def statement(name, text="theorem t (n : Nat) : n < n + 1"):
    return json.dumps({"name": name, "formal_statement": text, "header": ""})


async def test_write_fills_every_sketch_and_keeps_line_ends(pool, tmp_path):
    folder = tmp_path / "my 𝓝 proofs"
    folder.mkdir()
    sketches = data("sketches.jsonl")
    for row in sketches:
        (folder / f"{row['id']}.lean").write_bytes(row["source"].encode())
    done = wilf("prove", "--write", "--json", folder)
    assert done.returncode == 0, done.stderr
    assert [r["status"] for r in records(done)] == ["proved"] * sum(r["holes"] for r in sketches)
    texts = [(folder / f"{row['id']}.lean").read_bytes().decode() for row in sketches]
    assert "sorry`" not in await fresh_lean(pool, "\n".join(texts))
    assert texts[-1] == sketches[-1]["source"].replace(":= sorry", ":= by omega").replace(
        "sorry", "omega"
    )


def test_without_write_it_prints_a_diff_and_changes_nothing(tmp_path):
    (tmp_path / "A.lean").write_text(EASY + "theorem broken : 1 = 2 := rfl\n")
    done = wilf("prove", "A.lean", cwd=tmp_path)
    assert done.returncode == 1 and "-  sorry\n+  omega\n" in done.stdout
    assert "error at line 3" in done.stderr and "sorry" in (tmp_path / "A.lean").read_text()


def test_bad_files_do_not_stop_good_ones(tmp_path):
    (tmp_path / "Latin.lean").write_bytes(b"\n-- caf\xe9\n" + EASY.encode())
    for name in ("Good", "Locked"):
        (tmp_path / f"{name}.lean").write_text("\ufeff" + EASY)
    (tmp_path / "Locked.lean").chmod(0o444)
    done = wilf("prove", "--write", tmp_path)
    assert done.returncode == 1
    assert "Latin.lean:2: this is not UTF-8" in done.stderr and "read-only" in done.stderr
    assert (tmp_path / "Good.lean").read_text() == "\ufeff" + EASY.replace("sorry", "omega")
    assert (tmp_path / "Locked.lean").read_text() == "\ufeff" + EASY


def test_a_file_that_changed_meanwhile_is_left_alone(tmp_path):
    file = tmp_path / "A.lean"
    file.write_text("typed since")
    with pytest.raises(WilfError, match="changed while"):
        replace_text(file, "as read", "proved")
    assert file.read_text() == "typed since" and list(tmp_path.iterdir()) == [file]


def test_writing_keeps_links_and_permissions(tmp_path):
    file, link = tmp_path / "A.lean", tmp_path / "B.lean"
    file.write_text("old")
    file.chmod(0o640)
    link.symlink_to(file)
    replace_text(link, "old", "new")
    assert link.is_symlink() and file.read_text() == "new" and file.stat().st_mode & 0o777 == 0o640


def test_a_bad_line_never_stops_a_batch(tmp_path):
    lines = ["\ufeff" + statement("a"), "", "{not json", '{"name": "b"}', "[]", statement("a")]
    (tmp_path / "s.jsonl").write_bytes("\r\n".join(lines).encode())
    done = wilf("prove", "--json", "--jobs=2", tmp_path / "s.jsonl")
    found = {record["line"]: record for record in records(done)}
    assert done.returncode == 1
    assert [found[n]["status"] for n in sorted(found)] == ["proved", *["error"] * 3, "proved"]
    assert "s.jsonl:4: formal_statement: Field required" in found[4]["reason"]


def test_output_resumes_without_loss_or_repeats(tmp_path):
    batch, output = tmp_path / "s.jsonl", tmp_path / "out.jsonl"
    batch.write_text("\n".join(statement(name) for name in "aabc"))
    assert wilf("prove", batch, "--output", output, "--jobs=1").returncode == 0
    first, second, *_ = output.read_text().splitlines(keepends=True)
    output.write_text(first + second[:40])  # as if killed in mid-line
    done = wilf("prove", batch, "--output", output, "--json")
    assert done.returncode == 0 and len(records(done)) == 3
    kept = output.read_text().splitlines(keepends=True)
    assert kept[0] == first and sorted(json.loads(line)["name"] for line in kept) == list("aabc")


def test_output_keeps_no_open_result_of_other_methods_or_limits(tmp_path):
    batch, output = tmp_path / "s.jsonl", tmp_path / "out.jsonl"
    batch.write_text(statement("a", "theorem t (p : Prop) (h : p) : p") + "\n{bad")

    def run(*options):
        done = wilf("prove", batch, "--output", output, "--json", "--jobs=1", *options)
        return [record["status"] for record in records(done)], done.stderr.splitlines()[-1]

    assert run("--method=wz") == (["open", "error"], "1 open, 1 error.")
    assert run("--method=wz") == (["error"], "1 open, 1 error.")
    assert len(output.read_text().splitlines()) == 2, "the same error is not stored again"
    assert run("--method=tactics") == (["proved", "error"], "1 proved, 1 error.")
    assert run("--timeout=99") == (["error"], "1 proved, 1 error.")


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["missing.lean"], {}, "does not exist"),
        (["notes.txt"], {}, "neither a .lean nor a .jsonl"),
        (["A.lean", "--project", "."], {}, "not a Lake project"),
        (["A.lean", "--timeout", "-1"], {}, "timeout"),
        (["A.lean", "--output", "notes.txt"], {}, "not a result"),
        (["A.lean"], {"WILF_LEAN": "no-such-lean"}, "Cannot run no-such-lean"),
    ],
)
def test_a_command_that_cannot_run_says_why(tmp_path, arguments, env, cause):
    (tmp_path / "A.lean").write_text(EASY)
    (tmp_path / "notes.txt").write_text("mine")
    done = wilf("prove", *arguments, cwd=tmp_path, **env)
    assert done.returncode == 2 and cause in done.stderr and "Traceback" not in done.stderr
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from wilf.cli import main; main(['prove', '--help'], standalone_mode=False); "
        "sys.exit(any(name in sys.modules for name in ('pydantic', 'rich', 'sympy', 'asyncio')))"
    )
    assert subprocess.run([sys.executable, "-c", code], env=environment()).returncode == 0

import importlib.util
import json
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from leaning import environment, records, wilf
from wilf.lean.process import kill_tree

# Ray looks up a name and listens on every interface while it starts, so the default suite leaves it
# out. Run this in a network namespace that has only the loopback.
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the ray extra")

# Ray then takes the loopback address, and reports nothing to its makers.
OFFLINE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
CLUSTER = OFFLINE | {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}


@pytest.fixture
async def address(pool, core):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # A short path, since Ray puts its sockets there.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file, the head asks the cloud providers' metadata services where it runs.
        Path(home, "ray_bootstrap_config.yaml").write_text("cluster_name: test\n")
        env = environment(
            HOME=home,
            WILF_LEAN=str((await pool.toolchain(core)).lean),
            WILF_CACHE_DIR=str(pool.settings.cache_dir),
            **CLUSTER,
        )
        flags = "--head --block --num-cpus=2 --num-gpus=0 --include-dashboard=false"
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", *flags.split()]
        command += [f"--port={port}", "--node-ip-address=127.0.0.1", f"--temp-dir={home}"]
        with subprocess.Popen([*command, "--object-store-memory=100000000"], env=env) as head:
            try:
                while not Path(home, "ray_current_cluster").exists():
                    assert head.poll() is None
                    time.sleep(0.1)
                yield f"127.0.0.1:{port}"
            finally:
                kill_tree(head.pid)


def fatal(marker, times=1):
    """Lean text that kills its actor, which is Lean's parent, the first few times that it runs."""
    marker = json.dumps(str(marker))
    return (
        "#eval show IO Unit from do\n"
        f"  let log ← IO.FS.Handle.mk {marker} .append\n"
        f"  if (← IO.FS.readFile {marker}).length ≥ {times} then return\n"
        '  log.putStr "x"; log.flush\n'
        "  let lean := toString (← IO.Process.getPID)\n"
        '  let actor ← IO.Process.run { cmd := "ps", args := #["-o", "ppid=", "-p", lean] }\n'
        '  discard <| IO.Process.run { cmd := "kill", args := #["-9", actor.trimAscii.copy] }\n'
        "  IO.sleep 600000\n"
    )


def statement(number, above):
    return {"name": number, "formal_statement": f"theorem t : {number} < 9", "header": above}


def pair(number, above):
    reference = f"{above}theorem a (n : Nat) : n < {number} := sorry"
    candidate = f"theorem b : ∀ m : Nat, m < {number} := sorry"
    return {"id": number, "reference": reference, "candidate": candidate}


@pytest.mark.parametrize(
    ("command", "line", "name"), [("prove", statement, "name"), ("audit", pair, "id")]
)
def test_a_batch_survives_the_death_of_an_actor(address, tmp_path, command, line, name):
    marker, batch, kept = (tmp_path / file for file in ("killed", "in.jsonl", "out.jsonl"))
    lines = (line(str(n), fatal(marker) * (n == 3)) for n in range(6))
    batch.write_text("\n".join(map(json.dumps, lines)))
    arguments = [command, "--json", "--ray", address, "--output", kept, batch]
    done = wilf(*arguments, WILF_AUDIT_TIMEOUT="120", **CLUSTER)
    assert done.returncode == 0, done.stdout + done.stderr
    assert marker.exists()
    assert sorted(record[name] for record in records(done)) == list("012345")
    again = wilf(*arguments, WILF_AUDIT_TIMEOUT="120", **CLUSTER)
    assert (again.returncode, again.stdout) == (0, "")


@pytest.mark.parametrize(("command", "line"), [("prove", statement), ("audit", pair)])
def test_a_task_that_kills_every_actor_is_one_error(address, tmp_path, command, line):
    marker, batch = tmp_path / "killed", tmp_path / "in.jsonl"
    lines = (line(str(n), fatal(marker, 99) * (n == 0)) for n in range(3))
    batch.write_text("\n".join(map(json.dumps, lines)))
    arguments = [command, "--json", "--jobs=1", "--ray", address, batch]
    done = wilf(*arguments, WILF_AUDIT_TIMEOUT="120", **CLUSTER)
    results = [record.get("status") or record["verdict"] for record in records(done)]
    assert results[0] == "error" and len(results) == 3 and "error" not in results[1:], done.stdout
    assert done.returncode == 1 and marker.read_text() == "xxx"

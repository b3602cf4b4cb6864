"""Lean stays warm between the calls of a Python program, and never stale."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

import wilf
from leaning import alive, environment
from lsp.client import make_project
from wilf.lean import resident
from wilf.lean.pool import Source


async def _worker(pool, core):
    async with pool.worker(Source("", core)) as worker:
        return worker


def test_calls_share_a_worker_until_the_settings_change(settings, core):
    def worker(chosen):
        return resident.run(chosen, core, lambda pool: _worker(pool, core))

    first = worker(settings)
    assert worker(settings) is first
    other = settings.model_copy(update={"max_depth": 1})
    with ThreadPoolExecutor(2) as threads:
        others = list(threads.map(worker, [other, other]))
    assert not first.alive and len({each for each in others if each.alive}) == 1


async def test_a_rebuilt_import_is_seen(pool, core, tmp_path):
    root, toolchain = make_project(tmp_path), await pool.toolchain(core)
    statuses = []
    for value in (1, 2):
        (root / "Demo.lean").write_text(f"def answer := {value}\n")
        command = [toolchain.lake, "build", "--quiet", "Demo"]
        subprocess.run(command, cwd=root, env=toolchain.environment(), check=True)
        limits = {"timeout": 120, "tactic_timeout": 60, "methods": ["tactics"]}
        found = wilf.prove("example : answer = 1", header="import Demo", project=root, **limits)
        statuses.append(found[0].status)
    assert statuses == ["proved", "open"]


def test_the_workers_end_with_the_program():
    program = (
        "import psutil, wilf\n"
        "wilf.prove('example : 1 < 2')\n"
        "print(*(child.pid for child in psutil.Process().children()))"
    )
    done = subprocess.run([sys.executable, "-c", program], env=environment(), capture_output=True)
    pids = list(map(int, done.stdout.split()))
    assert pids and not done.stderr
    assert not any(psutil.pid_exists(pid) and alive(psutil.Process(pid)) for pid in pids)

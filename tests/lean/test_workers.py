import asyncio
import json
import subprocess
import sys

import psutil
import pytest

from leaning import environment, hole_in
from wilf.lean.gate import FileGoal
from wilf.lean.holes import find_holes
from wilf.lean.pool import Pool, Source
from wilf.lean.worker import GRACE_SECONDS, LeanCrashed
from wilf.prove.prover import Prover

EASY = "theorem t (n : Nat) : n < n + 1 := by sorry\n"
ENDLESS = "set_option maxHeartbeats 0\n" + EASY


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.02)


@pytest.fixture
async def own_pool(settings):
    async with Pool(settings) as pool:
        yield pool


async def test_a_looping_tactic_times_out_and_the_goal_goes_on(own_pool):
    with FileGoal(own_pool, await hole_in(own_pool, ENDLESS)) as goal:
        for check in (goal.attempt, goal.gate):
            verdict = await check("repeat skip", 0.3)
            assert not verdict.accepted and verdict.problems[0].kind == "timeout"
            assert (await check("omega", 120)).proved


async def test_a_worker_that_ignores_cancellation_is_killed_once_others_finish(
    own_pool, core, tmp_path
):
    def wait_for(name):
        here, there = (json.dumps(str(tmp_path / each)) for each in (f"in {name}", name))
        text = (
            f'#eval show IO Unit from do\n  IO.FS.writeFile {here} ""\n'
            f"  while !(← System.FilePath.pathExists {there}) do IO.sleep 20"
        )
        params = {"text": text, "fileName": "T.lean"}
        return asyncio.create_task(worker.request("wilf/outline", params, None))

    async with own_pool.worker(Source("", core)) as worker:
        stuck, innocent = wait_for("never"), wait_for("soon")
        await until(lambda: len(list(tmp_path.iterdir())) == 2)
        stuck.cancel()
        await asyncio.sleep(GRACE_SECONDS + 0.5)
        (tmp_path / "soon").touch()
        assert await innocent == []
    await until(lambda: not psutil.pid_exists(worker.pid))
    assert (await Prover(own_pool).prove(await hole_in(own_pool, EASY))).status == "proved"


async def test_a_tactic_that_eats_memory_is_stopped(settings, core):
    greedy = "#eval do let all ← IO.mkRef (Array.replicate 100000000 1); IO.sleep 9000; all.set #[]"
    async with Pool(settings.model_copy(update={"worker_memory": 400})) as pool:
        with pytest.raises(LeanCrashed, match="out of memory"):
            await find_holes(pool, Source(greedy, core))
        assert (await Prover(pool).prove(await hole_in(pool, EASY))).status == "proved"


async def test_a_crash_in_mid_proof_is_an_error_and_the_next_request_works(own_pool, core):
    hole = await hole_in(own_pool, ENDLESS)
    async with own_pool.worker(hole.source) as worker:
        pass
    with FileGoal(own_pool, hole) as goal:
        await goal.locate(False)
        check = asyncio.create_task(goal.gate("repeat skip", 120))
        await until(lambda: worker._pending)
        psutil.Process(worker.pid).kill()
        with pytest.raises(LeanCrashed, match="crashed"):
            await check
        assert (await goal.gate("omega", 120)).proved


async def test_a_power_that_lean_cannot_compute_is_refused_by_name(own_pool):
    hole = await hole_in(own_pool, "example (n : Nat) : 2 ^ 10 ^ 10 = n := sorry")
    assert "too large" in (await Prover(own_pool).prove(hole)).reason


async def test_texts_with_the_same_imports_share_a_worker(own_pool, core):
    pids = set()
    for text in ("import Init\nopen Nat", "-- a comment\nimport   Init\n\n" + EASY):
        async with own_pool.worker(Source(text, core)) as worker:
            pids.add(worker.pid)
    assert len(pids) == 1


async def test_workers_are_capped_and_closed_when_idle(settings, core):
    async with Pool(settings.model_copy(update={"max_workers": 2})) as pool:
        texts = [f"import Init.{name}\n{EASY}" for name in ("Core", "Omega", "Simproc", "Data.Nat")]
        outlines = await asyncio.gather(*(find_holes(pool, Source(text, core)) for text in texts))
        assert all(outline.holes for outline in outlines)
        assert len(pool.workers) <= 2 + 1  # and the one that reads headers
    async with Pool(settings.model_copy(update={"idle_timeout": 0.05})) as pool:
        async with pool.worker(Source("", core)) as worker:
            pass
        await until(lambda: not pool.workers and not psutil.pid_exists(worker.pid))


async def test_no_worker_outlives_a_killed_wilf(tmp_path, pool, core):
    await hole_in(pool, EASY)  # the plugin is built
    file = tmp_path / "T.lean"
    file.write_text('#eval do IO.FS.writeFile "busy" ""; IO.sleep 600000\n' + EASY)
    command = [sys.executable, "-m", "wilf", "prove", "--write", file]
    with subprocess.Popen(command, cwd=tmp_path, env=environment()) as process:
        await until((tmp_path / "busy").exists)
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()

    def gone(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert workers
    await until(lambda: all(map(gone, workers)))
    assert file.read_text().endswith(EASY)


async def test_keys_never_reach_lean(settings, core, monkeypatch):
    monkeypatch.setenv("WILF_LLM__API_KEY", "hush")
    async with Pool(settings) as pool, pool.worker(Source("", core)) as worker:
        assert "hush" not in psutil.Process(worker.pid).environ().values()

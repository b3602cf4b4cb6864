"""Runs the tasks of `wilf prove`, and decides its exit status."""

from collections import Counter
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from wilf.batch import Keys, Record, ResultFile, as_finished, default_jobs
from wilf.cli.display import Display
from wilf.cluster import Cluster
from wilf.conditions import Conditions
from wilf.errors import WilfError
from wilf.lean.files import read_text
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.prove.outcome import ALL, Outcome
from wilf.prove.prover import Prover
from wilf.prove.result import Result
from wilf.prove.statements import Statement
from wilf.prove.tasks import Options, Report, Task, run_task
from wilf.settings import Settings, load_settings


async def run(
    tasks: list[Task],
    options: Options,
    timeout: float | None,
    jobs: int | None,
    output: Path | None,
    ray: str | None,
    as_json: bool,
) -> int:
    counts: Counter[str] = Counter()
    refused = False
    async with AsyncExitStack() as stack:
        kept = stack.enter_context(ResultFile(output))
        projects = dict.fromkeys(task.project for task in tasks)
        settings = {project: load_settings(project.root, timeout=timeout) for project in projects}
        choices = sorted(set(options.methods)), options.partial
        conditions = {it: Conditions.of(it, settings[it], *choices) for it in projects if output}
        keys, waiting = Keys(), []
        for task in tasks:
            key = _key(task, keys, options) if output else ""
            settled = partial(_settled, options, settings[task.project])
            if earlier := output and kept.standing(key, conditions[task.project], settled):
                counts.update(record["status"] for record in earlier)
            else:
                waiting.append((key, task))
        display = stack.enter_context(Display(len(waiting), as_json))
        if resumed := len(tasks) - len(waiting):
            display.note(f"Skipping {resumed} that {output} already holds.")

        cluster = None if ray is None else stack.enter_context(Cluster(ray, jobs))
        jobs = cluster.jobs if cluster else jobs or default_jobs()
        provers: dict[Project, Prover] = {}
        for project in dict.fromkeys(task.project for _, task in waiting):
            pool = await stack.enter_async_context(Pool(settings[project], display.note))
            if not cluster:
                await pool.header(Source("", project))  # without a working Lean, nothing can run
            provers[project] = Prover(pool)

        async def work(item: tuple[str, Task]) -> Report:
            task, prover = item[1], provers[item[1].project]
            with display.working(task.label) as progress:
                if not cluster:
                    return await run_task(prover, task, options, display.result, progress)
                there = replace(task, path=task.path.resolve())
                try:
                    report = await cluster.run(_run_in, prover.pool.settings, there, options)
                except WilfError as error:
                    lost = Outcome("error", reason=str(error))
                    report = Report((Result(task.label, lost, str(there.path), task.line),))
                for result in report.results:
                    display.result(result)
                return report

        finished = await stack.enter_async_context(aclosing(as_finished(waiting, work, jobs)))
        async for (key, task), report in finished:
            counts.update(result.status for result in report.results)
            if report.change:
                display.change(report.change)
                refused |= options.write and report.change.refusal is not None
                if report.change.refusal:
                    continue
                if output and report.change.written:
                    key = _key(task, Keys(), options)
            records = (result.record() for result in report.results)
            kept.add(key, records, conditions.get(task.project))
        display.summary(counts)
    return int(refused or counts.total() > counts["proved"])


async def _run_in(pool: Pool, task: Task, options: Options) -> Report:
    return await run_task(Prover(pool), task, options)


def _settled(options: Options, settings: Settings, record: Record) -> bool:
    """A checked proof or counterexample, by a method and by checkers that this run would use."""
    status, method = record.get("status"), record.get("method")
    if (method if method in ALL else "tactics") not in options.methods:
        return False
    confirmed = not settings.kimina.url or "kimina" in record.get("checked_by", ())
    return status == "refuted" or (status == "proved" and confirmed)


def _key(task: Task, keys: Keys, options: Options) -> str:
    if isinstance(task.statement, Statement):
        return keys(task.statement.model_dump(), options.standalone)
    text = task.statement
    if text is None:
        with suppress(WilfError):
            text = read_text(task.path)
    return keys(task.path.resolve(), text, options.write, options.standalone)

"""Runs the tasks of `wilf audit`, shows each result as it arrives, and decides the exit status."""

import json
import sys
import textwrap
from collections import Counter
from contextlib import AsyncExitStack, aclosing
from pathlib import Path

import click

from wilf.audit.auditor import Auditor
from wilf.audit.report import Report
from wilf.audit.tasks import Score, Task
from wilf.audit.with_model import ModelAuditor, require_model
from wilf.batch import Keys, Record, ResultFile, as_finished, default_jobs
from wilf.cluster import Cluster
from wilf.conditions import Conditions
from wilf.errors import WilfError
from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.settings import Settings

_COLOURS = {
    "equivalent": "green",
    "faithful": "green",
    "different": "magenta",
    "unfaithful": "magenta",
    "error": "red",
}


async def run(
    tasks: list[Task],
    project: Project,
    settings: Settings,
    jobs: int | None,
    output: Path | None,
    ray: str | None,
    as_json: bool,
    model: bool = False,
) -> int:
    if model:
        require_model(settings)
    done: list[tuple[Task, Report]] = []
    stdout = sys.stdout  # which an open cluster redirects
    async with AsyncExitStack() as stack:
        kept = stack.enter_context(ResultFile(output))
        keys = Keys()
        conditions = Conditions.of(project, settings) if output else None
        waiting = []
        for task in tasks:
            key = keys(
                task.id, [source.text for source in task.sources], task.flaw, *["model"] * model
            )
            if earlier := conditions and kept.standing(key, conditions, _settled):
                done.append((task, Report.model_validate(earlier[0])))
            else:
                waiting.append((key, task))
        if done:
            _note(f"Skipping {len(done)} that {output} already holds.")
        cluster = None if ray is None else stack.enter_context(Cluster(ray, jobs))
        pool = await stack.enter_async_context(Pool(settings, _note))
        if waiting and not cluster:
            await pool.environment(project)  # without a working Lean, nothing can run

        async def work(item: tuple[str, Task]) -> Report:
            task = item[1]
            if not cluster:
                return await _run_in(pool, task, model)
            try:
                return await cluster.run(_run_in, settings, task, model)
            except WilfError as error:
                return Report(id=task.id, verdict="error", reason=str(error))

        finished = as_finished(waiting, work, cluster.jobs if cluster else jobs or default_jobs())
        async for (key, task), report in await stack.enter_async_context(aclosing(finished)):
            click.echo(json.dumps(report.record()) if as_json else _describe(report), stdout)
            kept.add(key, [report.record()], conditions)
            done.append((task, report))
    _summarise(done)
    return int(not all(report.accepted for _, report in done))


async def _run_in(pool: Pool, task: Task, model: bool) -> Report:
    return await task.run(ModelAuditor(pool, pool.settings) if model else Auditor(pool))


def _settled(record: Record) -> bool:
    return record.get("verdict") in ("equivalent", "different", "faithful")


def _note(message: str) -> None:
    click.echo(message, err=True)


def _describe(report: Report) -> str:
    verdict = click.style(report.verdict, fg=_COLOURS.get(report.verdict, "yellow"), bold=True)
    details = "\n".join([report.reason, *(f"- {step}" for step in report.steps)])
    text = f"  {report.id}  ({report.seconds:.1f} s)\n{textwrap.indent(details, '    ')}"
    # The input is not ours: it must not steer the terminal.
    return verdict + "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in text)


def _summarise(done: list[tuple[Task, Report]]) -> None:
    if len(done) != 1:
        counts = Counter(report.verdict for _, report in done).most_common()
        parts = ", ".join(f"{count} {verdict}" for verdict, count in counts)
        _note(f"{parts}." if parts else "There is nothing to audit.")
    score = Score()
    for task, report in done:
        score.add(task.label, report.accepted)
    if score:
        _note(str(score))

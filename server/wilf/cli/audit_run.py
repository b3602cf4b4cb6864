"""Runs the tasks of `wilf audit`, shows each result as it arrives, and decides the exit status."""

import json
import textwrap
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import click

from wilf.audit.auditor import Auditor
from wilf.audit.report import Report
from wilf.audit.tasks import Score, Task
from wilf.batch import Keys, ResultFile, as_finished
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
    jobs: int,
    output: Path | None,
    as_json: bool,
) -> int:
    done: list[tuple[Task, Report]] = []
    with ResultFile(output) as kept:
        keys = Keys()
        waiting = []
        for task in tasks:
            key = keys(task.id, [source.text for source in task.sources], task.flaw)
            if earlier := kept.earlier.get(key):
                done.append((task, Report.model_validate(earlier[0])))
            else:
                waiting.append((key, task))
        if done:
            _note(f"Skipping {len(done)} that {output} already holds.")
        async with Pool(settings, _note) as pool:
            if waiting:
                await pool.environment(project)  # without a working Lean, nothing can run
            auditor = Auditor(pool)
            finished = as_finished(waiting, lambda item: item[1].run(auditor), jobs)
            async with aclosing(finished):
                async for (key, task), report in finished:
                    click.echo(json.dumps(report.record()) if as_json else _describe(report))
                    kept.add(key, [report.record()])
                    done.append((task, report))
    _summarise(done)
    return int(not all(report.accepted for _, report in done))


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

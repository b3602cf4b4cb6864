"""Turns the paths that a user names into independent tasks, and runs one."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from wilf.batch import read_jsonl
from wilf.errors import WilfError
from wilf.lean.pool import Source
from wilf.lean.project import Project, find_lakefile
from wilf.lean.standalone import make_standalone
from wilf.prove.files import Change, prove_file
from wilf.prove.outcome import ALL, OnProgress, Outcome
from wilf.prove.prover import Prover
from wilf.prove.result import Result
from wilf.prove.statements import Statement, prove_statement


@dataclass(frozen=True)
class Task:
    """A Lean file, or one line of a JSONL file."""

    path: Path
    project: Project
    line: int | None = None
    statement: Statement | str | None = None
    """The line's statement, or what is wrong with the line."""

    @property
    def label(self) -> str:
        return self.statement.name if isinstance(self.statement, Statement) else str(self.path)


@dataclass(frozen=True)
class Options:
    methods: Sequence[str] = ALL
    write: bool = False
    partial: bool = False
    standalone: bool = False


@dataclass(frozen=True)
class Report:
    results: tuple[Result, ...]
    change: Change | None = None


def find_tasks(paths: Iterable[Path], project: Project | None = None) -> list[Task]:
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise WilfError(f"{path} does not exist.")
        found = list(_lean_files(path)) if path.is_dir() else [path]
        if not found:
            raise WilfError(f"{path} holds no Lean files.")
        for file in found:
            files.setdefault(file.resolve(), file)
    tasks = []
    for file in files.values():
        around = project or Project.around(file)
        if file.suffix.lower() == ".jsonl":
            tasks += [Task(file, around, *line) for line in read_jsonl(file, Statement)]
        elif file.suffix.lower() == ".lean":
            tasks.append(Task(file, around))
        else:
            raise WilfError(f"{file} is neither a .lean nor a .jsonl file.")
    return tasks


def _lean_files(folder: Path) -> Iterator[Path]:
    """Without hidden folders, which hold dependencies, and without Wilf's own vendored library."""
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        if here != folder and "Wilf.lean" in names and find_lakefile(here):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        wanted = (name for name in sorted(names) if name.endswith(".lean") and name[0] != ".")
        yield from (here / name for name in wanted if name != "lakefile.lean")


async def run_task(
    prover: Prover,
    task: Task,
    options: Options,
    emit: Callable[[Result], None] = lambda result: None,
    progress: OnProgress | None = None,
) -> Report:
    results: list[Result] = []

    def add(result: Result) -> None:
        results.append(result)
        emit(result)

    if task.statement is None:
        change = await prove_file(
            prover,
            task.path,
            task.project,
            add,
            options.methods,
            progress,
            options.write,
            options.partial,
            options.standalone,
        )
        return Report(tuple(results), change)
    if isinstance(task.statement, str):
        result = Result(f"line {task.line}", Outcome("error", reason=task.statement))
    else:
        result = await prove_statement(
            prover, task.statement, task.project, options.methods, progress
        )
    if options.standalone:
        result = await _standalone(prover, result, task.project)
    add(replace(result, file=str(task.path), line=task.line))
    return Report(tuple(results))


async def _standalone(prover: Prover, result: Result, project: Project) -> Result:
    if result.lean is None:
        return result
    try:
        return replace(
            result, lean=await make_standalone(prover.pool, Source(result.lean, project))
        )
    except WilfError as error:
        return Result(result.name, replace(result.outcome, status="error", reason=str(error)))

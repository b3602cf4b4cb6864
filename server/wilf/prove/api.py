"""`wilf.prove`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wilf.errors import WilfError
from wilf.lean import resident
from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.prove.outcome import ALL
from wilf.prove.prover import Prover
from wilf.prove.result import Result
from wilf.prove.statements import Statement, prove_statement
from wilf.prove.tasks import Options, find_tasks, run_task
from wilf.settings import load_settings


def prove(
    *targets: str | os.PathLike[str],
    project: str | os.PathLike[str] | None = None,
    header: str = "",
    write: bool = False,
    methods: Sequence[str] = ALL,
    **settings: Any,
) -> list[Result]:
    """Proves or refutes Lean statements, or every `sorry` in files, folders and JSONL files.

    A string is a statement, checked after `header`, unless it names a path. `write` puts the proofs
    into the files. Other keywords are settings, such as `timeout`.

    >>> wilf.prove("theorem t (n : Nat) : n < n + 1")[0].status
    'proved'
    """
    chosen = None if project is None else Project.at(Path(project))

    first = next((Path(target) for target in targets if _is_path(target)), None)
    main = chosen or (Project.around(first) if first else Project(None))

    async def run(pool: Pool) -> list[Result]:
        results: list[Result] = []
        prover = Prover(pool)
        for target in targets:
            if not _is_path(target):
                statement = Statement(name="statement", formal_statement=str(target), header=header)
                results.append(
                    await prove_statement(prover, statement, chosen or Project(None), methods)
                )
                continue
            for task in find_tasks([Path(target)], chosen):
                report = await run_task(prover, task, Options(methods, write))
                results += report.results
                if write and report.change and report.change.refusal:
                    raise WilfError(report.change.refusal)
        return results

    return resident.run(load_settings(main.root, **settings), main, run)


def _is_path(target: str | os.PathLike[str]) -> bool:
    if not isinstance(target, str):
        return True
    return os.path.exists(target) or ("\n" not in target and target.endswith((".lean", ".jsonl")))

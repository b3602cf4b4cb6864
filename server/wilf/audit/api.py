"""`wilf.audit`."""

import os
from pathlib import Path
from typing import Any

from wilf.audit.auditor import Auditor
from wilf.audit.report import Report
from wilf.audit.tasks import Task, batch_tasks
from wilf.audit.with_model import ModelAuditor
from wilf.errors import WilfError
from wilf.lean import resident
from wilf.lean.files import read_text
from wilf.lean.pool import Pool, Source
from wilf.lean.project import Project
from wilf.settings import load_settings

Text = str | os.PathLike[str]


def audit(
    reference: Text | None = None,
    candidate: Text | None = None,
    *,
    proof: Text | None = None,
    project: Text | None = None,
    model: bool = False,
    **settings: Any,
) -> Any:
    """Tells whether `candidate` says the same as `reference`, or judges a `proof`, as a `Report`.

    A string is Lean text unless it is one line that ends in `.lean` or `.jsonl`. One JSONL file
    gives a list of reports. With `model`, a model is asked about pairs
    that stay unknown. Other keywords are settings.

    >>> wilf.audit("theorem a (n : Nat) : n < n + 1 := sorry",
    ...            "theorem b : ∀ k : Nat, 1 + k > k := sorry").verdict
    'equivalent'
    """
    given = [text for text in (reference, candidate, proof) if text is not None]
    paths = [_path(text) for text in given]
    batch = paths[0] if len(paths) == 1 and paths[0] and paths[0].suffix == ".jsonl" else None
    if len(given) != (1 if proof is not None or batch else 2):
        raise WilfError("Give a reference and a candidate, or a JSONL file, or proof=.")
    first = next(filter(None, paths), None)
    if project is not None:
        chosen = Project.at(Path(project))
    else:
        chosen = Project.around(first) if first else Project(None)
    if batch:
        tasks = list(batch_tasks(batch, chosen, proofs=proof is not None))
    else:
        sources = (
            Source(read_text(path) if path else str(text), chosen, path)
            for text, path in zip(given, paths, strict=True)
        )
        tasks = [Task(str(paths[-1] or ""), tuple(sources))]

    async def run(pool: Pool) -> list[Report]:
        auditor = ModelAuditor(pool, pool.settings) if model else Auditor(pool)
        return [await task.run(auditor) for task in tasks]

    reports = resident.run(load_settings(chosen.root, **settings), chosen, run)
    return reports if batch else reports[0]


def _path(text: Text) -> Path | None:
    if isinstance(text, str) and ("\n" in text or not text.endswith((".lean", ".jsonl"))):
        return None
    return Path(text)

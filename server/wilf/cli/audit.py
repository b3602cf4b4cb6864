"""`wilf audit`."""

from pathlib import Path

import click

from wilf.cli.options import jobs_option, json_option, output_option, project_option, ray_option


@click.command("audit")
@click.argument("paths", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--proof", is_flag=True, help="Judge a proof instead of comparing two statements.")
@click.option("--model", is_flag=True, help="Ask a model about pairs that stay unknown.")
@project_option
@json_option
@click.option("--timeout", type=float, help="Seconds for each pair. Default: 5.")
@jobs_option
@output_option
@ray_option
def command(
    paths: tuple[Path, ...],
    proof: bool,
    model: bool,
    project: Path | None,
    as_json: bool,
    timeout: float | None,
    jobs: int | None,
    output: Path | None,
    ray: str | None,
) -> None:
    """Tell whether a statement says the same as a reference.

    \b
    wilf audit REFERENCE.lean CANDIDATE.lean   the last statement of each file
    wilf audit PAIRS.jsonl                     lines {id, reference, candidate}
    wilf audit --proof FILE.lean               a proof of the last theorem from
                                               the sorried theorem before it

    The exit status is 0 if everything was equivalent or faithful, 1 if something was not, and 2
    if the command could not run.
    """
    import asyncio

    from wilf.audit.tasks import batch_tasks, file_task
    from wilf.cli.audit_run import run
    from wilf.lean.project import Project
    from wilf.settings import load_settings

    batches = [path for path in paths if path.suffix.lower() == ".jsonl"]
    if len(paths) != (1 if proof or batches else 2):
        raise click.UsageError("Give two Lean files, or one JSONL file, or --proof and one file.")
    chosen = Project.at(project) if project else Project.around(paths[0])
    if batches:
        tasks = list(batch_tasks(paths[0], chosen, proofs=proof))
    else:
        tasks = [file_task(paths, chosen)]
    settings = load_settings(chosen.root, audit_timeout=timeout)
    status = asyncio.run(run(tasks, chosen, settings, jobs, output, ray, as_json, model))
    raise click.exceptions.Exit(status)

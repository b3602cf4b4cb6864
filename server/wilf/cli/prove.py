"""`wilf prove`."""

from pathlib import Path

import click

from wilf.cli.options import jobs_option, json_option, output_option, project_option, ray_option

METHODS = ("refute", "wz", "tactics", "model")


@click.command("prove")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path))
@project_option
@click.option("--write", "-w", is_flag=True, help="Put the proofs into the files.")
@click.option("--partial", is_flag=True, help="Also use sketches that still have holes.")
@click.option("--standalone", is_flag=True, help="Copy the library in, instead of importing it.")
@json_option
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(METHODS),
    help="Use only these methods (repeat the option). Default: all.",
)
@click.option("--timeout", type=float, help="Seconds of model-free search for each hole.")
@jobs_option
@output_option
@ray_option
def command(
    paths: tuple[Path, ...],
    project: Path | None,
    write: bool,
    partial: bool,
    standalone: bool,
    as_json: bool,
    methods: tuple[str, ...],
    timeout: float | None,
    jobs: int | None,
    output: Path | None,
    ray: str | None,
) -> None:
    """Prove or refute every sorry in Lean files and folders, or every statement in JSONL files.

    Prints a diff, and changes files only with --write. The exit status is 0 if everything was
    proved, 1 if something was not, and 2 if the command could not run.
    """
    import asyncio

    from wilf.cli.prove_run import run
    from wilf.lean.project import Project
    from wilf.prove.tasks import Options, find_tasks

    tasks = find_tasks(paths, Project.at(project) if project else None)
    options = Options(methods or METHODS, write, partial, standalone)
    status = asyncio.run(run(tasks, options, timeout, jobs, output, ray, as_json))
    raise click.exceptions.Exit(status)

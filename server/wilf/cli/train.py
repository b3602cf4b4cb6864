"""`wilf train`."""

import json
import os
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from wilf.cli.options import jobs_option, json_option, project_option
from wilf.errors import WilfError
from wilf.train.schedule import Schedule


def _size(name: str, kind: Any, meaning: str) -> Callable[[Any], Any]:
    default = getattr(Schedule, name.replace("-", "_"))
    return click.option(f"--{name}", type=kind, default=default, show_default=True, help=meaning)


@click.command("train")
@click.argument("corpus", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("output", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", required=True, help="A chat model: its folder, or its Hugging Face name.")
@project_option
@_size("epochs", click.IntRange(min=1), "Passes over the supervised examples.")
@_size("rounds", click.IntRange(min=0), "Rounds of expert iteration.")
@_size("steps", click.IntRange(min=0), "Updates by DAPO.")
@_size(
    "practice",
    click.FloatRange(0, 1, max_open=True),
    "The share of training identities kept for the rounds and DAPO, without their proofs.",
)
@_size("problems", click.IntRange(min=1), "Problems tried in each round, and before DAPO.")
@_size("samples", click.IntRange(min=2), "Replies to each problem.")
@_size("tests", click.IntRange(min=1), "Most held-out problems tried after each stage.")
@_size("batch", click.IntRange(min=1), "Examples, or problems of DAPO, in one update.")
@_size("learning-rate", click.FloatRange(0, 1, min_open=True), "DAPO uses a tenth of it.")
@_size("lora", click.IntRange(min=0), "The rank of LoRA; 0 trains all weights.")
@_size("max-tokens", click.IntRange(min=1), "Longer examples are left out.")
@_size("reply-tokens", click.IntRange(min=8), "Most tokens in one reply.")
@_size("seed", click.IntRange(0, 2**31), "For the order of examples, and for sampling.")
@jobs_option
@json_option
def command(
    corpus: Path,
    output: Path,
    project: Path | None,
    jobs: int | None,
    as_json: bool,
    **schedule: Any,
) -> None:
    """Train a model on a CORPUS from `wilf corpus`: supervised fine-tuning, expert iteration, then
    DAPO. The folder OUTPUT gets the model of each stage, and its pass rates on held-out problems.

    Run the same command again to go on after an interruption.
    """
    if not all(map(find_spec, ("torch", "trl", "peft"))):
        raise WilfError(
            'This needs the `train` extra: run `pip install ".[train]"` in Wilf\'s folder.'
        )
    # Before the libraries are imported, which is when they read it.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

    import sys
    from contextlib import redirect_stdout

    from wilf.batch import default_jobs
    from wilf.lean.project import Project
    from wilf.settings import load_settings
    from wilf.train.judge import Judge
    from wilf.train.stages import Course, Learner, describe

    chosen = Project.at(project) if project else Project.around(corpus)
    plan, note, results = Schedule(**schedule), partial(click.echo, err=True), sys.stdout

    def learner() -> Learner:
        from wilf.train.learner import TrlLearner

        return TrlLearner(plan)

    with (
        redirect_stdout(sys.stderr),  # the trainers print their logs
        Judge(load_settings(chosen.root), chosen, jobs or default_jobs(), note) as judge,
    ):
        for record in Course(corpus, output, plan, judge, note).run(learner):
            click.echo(json.dumps(record) if as_json else describe(record), file=results)

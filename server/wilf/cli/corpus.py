"""`wilf corpus`."""

from collections import Counter
from functools import partial
from pathlib import Path

import click

from wilf.cli.options import jobs_option, project_option


@click.command("corpus")
@click.argument("output", type=click.Path(dir_okay=False, path_type=Path))
@project_option
@click.option(
    "--count",
    "-n",
    type=click.IntRange(min=1),
    default=1000,
    show_default=True,
    help="How many identities the file is to hold.",
)
@click.option(
    "--exclude",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A JSONL test set, whose sums stay out of the corpus. May be repeated.",
)
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@click.option(
    "--held-out",
    type=click.FloatRange(0, 1),
    default=0.1,
    show_default=True,
    help="The share of identities that get the split `test`.",
)
@click.option(
    "--style",
    type=click.Choice(("chat", "goedel", "kimina")),
    default="chat",
    show_default=True,
    help="The form of the prompts, as in the setting `llm.style`.",
)
@jobs_option
def command(
    output: Path,
    project: Path | None,
    count: int,
    exclude: tuple[Path, ...],
    seed: int,
    held_out: float,
    style: str,
    jobs: int | None,
) -> None:
    """Generate identities, prove them, and write each proof and each of its cases to OUTPUT as a
    chat. What OUTPUT already holds is kept, and counts.

    The exit status is 1 if no more identities could be found.
    """
    import asyncio

    from wilf.batch import default_jobs
    from wilf.corpus.build import MAX_BARREN, Builder
    from wilf.corpus.examples import WHOLE
    from wilf.corpus.identities import Recipe
    from wilf.lean.pool import Pool
    from wilf.lean.project import Project
    from wilf.prove.prover import Prover
    from wilf.settings import load_settings

    chosen = Project.at(project) if project else Project.around(output)
    note = partial(click.echo, err=True)

    async def run() -> Builder:
        async with Pool(load_settings(chosen.root), note) as pool:
            builder = Builder(Prover(pool), chosen, note)
            await builder.exclude(exclude)
            await builder.fill(output, count, Recipe(seed, held_out, style), jobs or default_jobs())
            return builder

    builder = asyncio.run(run())
    note(f"{output} holds {builder.kinds.total()} examples: {_listed(builder.kinds)}.")
    if builder.dropped:
        note(f"Sums dropped: {_listed(builder.dropped)}.")
    if builder.kinds[WHOLE] < count:
        note(f"The last {MAX_BARREN} draws gave no new identity.")
        raise click.exceptions.Exit(1)


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{number} {what}" for what, number in counts.most_common())

"""`wilf init`."""

from pathlib import Path

import click

from wilf.cli.options import project_option


@click.command("init")
@project_option
def command(project: Path | None) -> None:
    """Add Wilf's Lean library to a Lake project, or upgrade it there.

    The library is copied into vendor/wilf, so the project builds offline and without Wilf.
    """
    import asyncio
    from functools import partial

    from wilf.lean.install import init_project
    from wilf.lean.pool import Pool
    from wilf.lean.project import Project
    from wilf.settings import load_settings

    chosen = Project.at(project) if project else Project.around(Path.cwd())

    async def run() -> list[str]:
        async with Pool(load_settings(chosen.root), partial(click.echo, err=True)) as pool:
            return await init_project(chosen, pool)

    click.echo("\n".join(asyncio.run(run())))

"""`wilf doctor`."""

from pathlib import Path

import click

from wilf.cli.options import json_option, project_option

_COLOURS = {"ok": "green", "absent": "yellow", "broken": "red"}


@click.command("doctor")
@project_option
@json_option
def command(project: Path | None, as_json: bool) -> None:
    """Say what was found, and how to mend what was not.

    It installs Lean if there is none and builds Wilf's Lean side, so later commands start warm.
    The exit status is 1 if something is broken. What is optional and absent does not count.
    """
    import asyncio
    import json
    from dataclasses import asdict
    from functools import partial

    from wilf.cli.checkup import examine
    from wilf.lean.pool import Pool
    from wilf.lean.project import Project
    from wilf.settings import load_settings

    chosen = Project.at(project) if project else Project.around(Path.cwd())

    async def run() -> bool:
        broken = False
        async with Pool(load_settings(chosen.root), partial(click.echo, err=True)) as pool:
            async for finding in examine(pool, chosen):
                broken |= finding.state == "broken"
                state = click.style(f"{finding.state:<7}", fg=_COLOURS[finding.state])
                line = f"{state}{finding.subject:<9}{finding.detail}"
                click.echo(json.dumps(asdict(finding)) if as_json else line)
        return broken

    raise click.exceptions.Exit(int(asyncio.run(run())))

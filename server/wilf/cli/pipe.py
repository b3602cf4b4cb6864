"""`wilf pipe`."""

import click


@click.command()
def command() -> None:
    """Answer one request from a Lean tactic. `wz_prove` and `wilf?` start this themselves."""
    from wilf.pipe import main

    main()

"""`wilf pipe`."""

import click


@click.command()
def command() -> None:
    """Answer the requests of Lean tactics. `wz_prove` and `wilf?` start this themselves."""
    from wilf.pipe import main

    main()

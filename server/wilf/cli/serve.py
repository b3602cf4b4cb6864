"""`wilf serve`."""

import click


@click.command()
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # Some clients add it.
def command() -> None:
    """Run the language server on standard input and output. Editors start it themselves."""
    from wilf.lsp.server import serve

    serve()

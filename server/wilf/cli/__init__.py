"""The `wilf` command. A subcommand's module is imported only when that subcommand runs."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from wilf import __version__
from wilf.errors import WilfError

# Name -> summary. `wilf.cli.NAME` defines the click command `command`.
COMMANDS = {
    "prove": "Prove or refute every sorry in Lean files, folders or JSONL.",
    "formalize": "Turn an informal statement into a checked Lean statement.",
    "audit": "Tell whether a statement says the same as a reference.",
    "corpus": "Generate identities with checked proofs, as training data.",
    "train": "Train a prover model on a corpus, with the gate as its judge.",
    "init": "Add the Lean library to a Lake project.",
    "doctor": "Say what was found, and how to mend what was not.",
    "serve": "Run the language server on standard input and output.",
    "pipe": "Answer a Lean tactic. The tactics start this themselves.",
}


class CannotRun(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"wilf.cli.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        # Redirected output takes the code page on Windows, which has no `ℕ`.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except WilfError as error:
            raise CannotRun(str(error)) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="wilf")
def main() -> None:
    """Turn a sorry into a kernel-checked proof, or a checked counterexample."""

"""Options that several commands share."""

from pathlib import Path

import click

project_option = click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The Lake project. Default: the one around the file, else a built-in core-only one.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    help="How many to work on at once. Default: by cores and free memory.",
)
output_option = click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Keep the results in this JSONL file, and skip what it already holds.",
)
ray_option = click.option(
    "--ray", metavar="ADDRESS", help="Run on the Ray cluster at this address (the `ray` extra)."
)

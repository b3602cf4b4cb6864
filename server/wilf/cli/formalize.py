"""`wilf formalize`."""

import json
import time
from pathlib import Path
from typing import Any

import click

from wilf.cli.options import json_option, project_option


@click.command("formalize")
@click.argument("text")
@project_option
@click.option("--name", help="The theorem's name. Default: claim.")
@click.option(
    "--header",
    help="Lean text that goes before the theorem. Default: import Mathlib, if the project has it.",
)
@click.option("--prove", is_flag=True, help="Go on to prove the statement.")
@json_option
def command(
    text: str,
    project: Path | None,
    name: str | None,
    header: str | None,
    prove: bool,
    as_json: bool,
) -> None:
    """Turn an informal statement into a Lean statement that Lean accepts. This needs a model.

    That the statement says what TEXT says is only a model's judgement. The exit status is 0 if a
    statement is proposed (and with --prove, proved), 1 if not, and 2 if the command could not run.
    """
    import asyncio

    result = asyncio.run(_run(text, project, name, header, prove))
    proof = result.get("proof", {})
    if as_json:
        click.echo(json.dumps(result))
    else:
        proposed = result["status"] == "proposed"
        click.echo(result.get("lean" if proposed else "statement", ""), err=not proposed)
        for part in filter(None, (result, proof)):
            click.echo(": ".join(filter(None, (part["status"], part.get("reason")))), err=True)
    success = proof.get("status") == "proved" if prove else result["status"] == "proposed"
    raise click.exceptions.Exit(0 if success else 1)


async def _run(
    text: str, folder: Path | None, name: str | None, header: str | None, prove: bool
) -> dict[str, Any]:
    from wilf.errors import WilfError
    from wilf.lean.holes import find_holes
    from wilf.lean.pool import Pool, Source
    from wilf.lean.project import Project
    from wilf.lean.text import apply_edits
    from wilf.llm.prompts import comment
    from wilf.prove.formalize import MARK, formalize, require_models
    from wilf.prove.outcome import ALL
    from wilf.prove.prover import Prover
    from wilf.settings import load_settings

    def report(message: str) -> None:
        click.echo(message, err=True)

    started = time.monotonic()
    project = Project.at(folder) if folder else Project.around(Path.cwd() / "Claim.lean")
    settings = load_settings(project.root)
    require_models(settings)
    async with Pool(settings, report) as pool:
        if header is None:
            try:
                async with pool.worker(Source(header := "import Mathlib", project)):
                    pass
            except WilfError as error:
                if "unknown module prefix" not in str(error):
                    raise
                header = ""
        prover = Prover(pool)
        proposal = await formalize(prover, settings, text, Source(header, project), name, report)
        result: dict[str, Any] = {"status": proposal.status, "reason": proposal.reason}
        if proposal.theorem:
            result["statement"] = proposal.theorem
        if proposal.status == "proposed":
            lean = f"{header}\n\n{comment(text.strip())}\n{MARK}\n{proposal.theorem}\n".lstrip("\n")
            if prove:
                hole = (await find_holes(pool, Source(lean, project))).holes[-1]
                outcome = await prover.prove(hole, ALL, lambda step: report(step.message))
                lean = apply_edits(lean, outcome.edits)
                result["proof"] = outcome.record(hole.name)
            result |= {"judged_by": "model", "lean": lean}
    return result | {"seconds": round(time.monotonic() - started, 3)}

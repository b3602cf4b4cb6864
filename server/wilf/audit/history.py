"""A file as it was last committed."""

from pathlib import Path

from wilf.errors import WilfError
from wilf.lean.process import inherited_environment, run


async def committed_text(path: Path) -> str:
    path = path.resolve()
    try:
        # `cat-file` runs no filter or text conversion that a repository may configure.
        return await run(
            "git", "cat-file", "blob", f"HEAD:./{path.name}",
            cwd=path.parent, env=inherited_environment(),
        )  # fmt: skip
    except WilfError as error:
        cause = str(error).splitlines()[-1].removeprefix("fatal: ")
        raise WilfError(f"Git has no committed version of {path.name}: {cause}") from None

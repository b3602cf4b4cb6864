"""`wilf init`: copies the library into a Lake project and requires it by path."""

import json
import re
import shutil
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT

from wilf.errors import WilfError
from wilf.lean.dependency import library_folder, library_state
from wilf.lean.files import read_text, replace_text
from wilf.lean.pool import Pool
from wilf.lean.process import run
from wilf.lean.project import Project, find_lakefile, library_sources, write_sources
from wilf.lean.text import line_end

__all__ = ["init_project", "library_state"]

VENDORED = "vendor/wilf"


async def init_project(project: Project, pool: Pool) -> list[str]:
    """Adds or upgrades the library, builds it, and says what was done."""
    if project.root is None or (lakefile := find_lakefile(project.root)) is None:
        raise WilfError("There is no Lake project here. Make one with `lake new NAME`.")
    toolchain = await pool.toolchain(project)
    folder, state, done = project.root / VENDORED, library_state(project), []
    if (found := library_folder(project)) and found.resolve() != folder.resolve():
        if state == "current":
            return [f"The project already has this version of the library, in {found}."]
        raise WilfError(
            f"The project takes the library from {found}, which Wilf did not put there. "
            "Update it, or remove its `require`, run `lake update wilf`, and try again."
        )
    if state == "missing":
        # Lake's own words for a broken project, before anything is changed.
        await run(toolchain.lake, "env", cwd=project.root, env=toolchain.environment())
    try:
        if state != "current":
            built = await pool.built_library(project)
            await pool.restart(project)  # Windows keeps the files that a worker has open
            _vendor(folder, built)
            done.append(
                f"{'Copied' if state == 'missing' else 'Upgraded'} the library in {VENDORED}."
            )
        if state == "missing":
            _require(lakefile)
            _record(project.root / "lake-manifest.json")
            done.append(f"Required it in {lakefile.name} and lake-manifest.json.")
    except OSError as error:
        cause = error.strerror or error
        raise WilfError(f"Cannot write {error.filename or folder}: {cause}.") from None
    await pool.build_own_library(project)
    await pool.restart(project)
    return [*done, "Commit these files."] if done else ["The library is up to date."]


def _vendor(folder: Path, built: Path) -> None:
    if folder.is_dir() and any(folder.glob("[!.]*")) and not (folder / "Wilf.lean").exists():
        raise WilfError(f"{folder} holds something else. Move it away and try again.")
    shutil.rmtree(folder / "Wilf", ignore_errors=True)
    write_sources(folder, library_sources() | {".gitignore": b"/.lake\n"})
    # Lake checks this build against the sources, and so need not repeat it.
    shutil.rmtree(folder / ".lake", ignore_errors=True)
    shutil.copytree(built / ".lake", folder / ".lake", dirs_exist_ok=True)


def _require(lakefile: Path) -> None:
    text = read_text(lakefile)
    if lakefile.suffix == ".lean":
        addition = f'\nrequire wilf from "{VENDORED}"\n'
        new = text if addition.strip() in text else text + addition.replace("\n", line_end(text, 0))
    else:
        try:
            document = tomlkit.parse(text.replace("\r\n", "\n"))
        except TOMLKitError as error:
            raise WilfError(f"{lakefile}: {error}") from None
        required = document.setdefault("require", tomlkit.aot())
        if all(entry.get("name") != "wilf" for entry in required):
            spaced = isinstance(required, AoT) and required.as_string().endswith("\n\n")
            required.append({"name": "wilf", "path": VENDORED})
            if spaced:
                required[-1].add(tomlkit.nl())  # the blank line before the next table
        new = tomlkit.dumps(document).replace("\n", line_end(text, 0))
    replace_text(lakefile, text, new)


def _record(manifest: Path) -> None:
    """`lake update wilf` would do this, but it runs every package's hooks: Mathlib's downloads."""
    if not manifest.exists():
        return
    text = read_text(manifest)
    entry = {
        "type": "path",
        "scope": "",
        "name": "wilf",
        "manifestFile": "lake-manifest.json",
        "inherited": False,
        "dir": VENDORED,
        "configFile": "lakefile.toml",
    }
    # In Lake's own layout, and with the other lines as they are.
    written = json.dumps(entry, separators=(",\n   ", ": "))
    new = re.sub(
        r'("packages":\s*\[)(\s*\])?',
        lambda found: found[1] + (written + (found[2] or ",\n  ")).replace("\n", line_end(text, 0)),
        text,
        count=1,
    )
    replace_text(manifest, text, new)

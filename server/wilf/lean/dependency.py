"""A project's own copy of the library."""

import json
from pathlib import Path
from typing import Literal

from wilf.lean.project import Project, library_sources


def library_folder(project: Project) -> Path | None:
    """Where Lake's manifest says that the package `wilf` is."""
    if project.root is None:
        return None
    try:
        manifest = json.loads((project.root / "lake-manifest.json").read_bytes())
        package = next(package for package in manifest["packages"] if package["name"] == "wilf")
    except (OSError, ValueError, LookupError, StopIteration):
        return None
    if package["type"] == "path":
        return project.root / str(package["dir"])
    return Path(project.root, manifest["packagesDir"], "wilf", package.get("subDir") or "")


def library_state(project: Project) -> Literal["missing", "outdated", "current"]:
    if project.root is None:
        return "current"
    if (folder := library_folder(project)) is None:
        return "missing"
    return "current" if library_sources(folder) == library_sources() else "outdated"

"""What a project depends on: its packages, and among them its own copy of the library."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

from wilf.lean.project import Project, library_sources

CONFIGURATION = ("lean-toolchain", "lakefile.lean", "lakefile.toml", "lake-manifest.json")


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


def built_folders(root: Path) -> list[Path]:
    """Where Lake puts the modules of the project and of each of its dependencies."""
    packages = [root]
    with suppress(OSError, ValueError, LookupError):  # No manifest yet, or one half written.
        manifest = json.loads((root / "lake-manifest.json").read_bytes())
        for package in manifest["packages"]:
            clone = Path(manifest["packagesDir"], package["name"].strip("«»"))
            packages.append(root / (package.get("dir") or clone) / (package.get("subDir") or ""))
    return [package.resolve() / ".lake/build/lib" for package in packages]


def fingerprint(project: Project) -> int:
    """Changes with the project's configuration, its own sources and any built module."""
    stamps = []
    for top in [project.root, *built_folders(project.root)] if project.root else ():
        for folder, folders, names in os.walk(top):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for name in names:
                if name.endswith((".lean", ".olean", *CONFIGURATION)):
                    with suppress(OSError):
                        status = os.stat(os.path.join(folder, name))
                        stamps.append((folder, name, status.st_mtime_ns, status.st_size))
    return hash(frozenset(stamps))

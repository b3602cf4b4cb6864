"""Lake projects, and the Lean sources that come with Wilf."""

from dataclasses import dataclass
from pathlib import Path

from wilf.errors import WilfError

_HERE = Path(__file__).resolve().parent
# Inside the wheel the sources lie beside this file; in a checkout, at the top.
PACKAGE = _HERE / "package" if (_HERE / "package").is_dir() else _HERE.parents[2] / "lean"


def library_sources(package: Path = PACKAGE) -> dict[str, bytes]:
    """The files of the library that users import, by relative path."""
    files = [package / "lakefile.toml", package / "Wilf.lean", *(package / "Wilf").rglob("*")]
    return read_sources(package, files)


def read_sources(package: Path, files: list[Path]) -> dict[str, bytes]:
    # Git may have given a checkout CRLF line ends.
    return {
        file.relative_to(package).as_posix(): file.read_bytes().replace(b"\r\n", b"\n")
        for file in sorted(files)
        if file.is_file()
    }


def write_sources(folder: Path, sources: dict[str, bytes]) -> None:
    for name, content in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def find_lakefile(folder: Path) -> Path | None:
    candidates = (folder / "lakefile.lean", folder / "lakefile.toml")
    return next((file for file in candidates if file.is_file()), None)


@dataclass(frozen=True)
class Project:
    root: Path | None
    """`None` for the built-in project, which has core Lean and Wilf's library."""

    @staticmethod
    def at(folder: Path) -> "Project":
        if not find_lakefile(folder):
            raise WilfError(f"{folder} is not a Lake project: it has no lakefile.")
        return Project(folder.resolve())

    @staticmethod
    def around(path: Path) -> "Project":
        path = path.resolve()
        # A dependency's files are checked in the project that holds them.
        folders = (folder for folder in (path, *path.parents) if ".lake" not in folder.parts)
        return Project(next((folder for folder in folders if find_lakefile(folder)), None))

"""What a stored result rests on besides its input, so that a resumed batch reuses no stale one."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from wilf import __version__
from wilf.lean.dependency import CONFIGURATION, built_folders, library_folder
from wilf.lean.project import Project
from wilf.settings import Settings

# These change no result.
_IDLE = {"max_workers", "idle_timeout", "background", "cache_dir"}


@dataclass(frozen=True)
class Conditions:
    """Two digests. No key goes into them."""

    project: str
    """The toolchain, the dependencies and the built modules: what the statements mean."""
    search: str
    """Wilf's version, its settings and the command's choices: how hard it tried."""

    @classmethod
    def of(cls, project: Project, settings: Settings, *choices: object) -> Self:
        files: list[Path] = []
        if root := project.root:
            files = [root / name for name in CONFIGURATION]
            library = library_folder(project)  # which a first run may build
            for folder in built_folders(root):
                if not (library and folder.is_relative_to(library.resolve())):
                    files += sorted(folder.rglob("*.olean.hash"))
        contents = []
        for file in files:
            with suppress(OSError):
                contents.append(file.read_bytes())
        values = settings.model_dump(mode="json", exclude=_IDLE)  # a key is dumped as stars
        return cls(digest(contents), digest(__version__, values, choices))


def digest(*content: object) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]

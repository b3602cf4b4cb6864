"""Builds of the plugin and the library, kept in the user's cache by content and toolchain."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from wilf.errors import WilfError
from wilf.lean.lock import locked
from wilf.lean.process import run
from wilf.lean.project import PACKAGE, library_sources, read_sources, write_sources
from wilf.lean.toolchain import SUPPORTED, Notify, Toolchain

_BUILT = "built"
_KEEP_SECONDS = 30 * 24 * 3600


class Build:
    """One Lake package. Two Lakes in one folder delete each other's files, and no lock keeps out
    the Lake of a killed Wilf. So each attempt has a folder of its own, which is renamed when it is
    complete and never changes again."""

    def __init__(self, kind: str, sources: dict[str, bytes], toolchain: Toolchain, cache: Path):
        self._kind, self._sources, self._toolchain = kind, sources, toolchain
        self._family = f"{kind}-{_digest(toolchain.description, toolchain.prefix)[:8]}"
        self.folder = cache.resolve() / "builds" / f"{self._family}-{_digest(sources)}"

    @property
    def ready(self) -> bool:
        return (self.folder / _BUILT).exists()

    async def ensure(self, notify: Notify) -> None:
        if not self.ready:
            notify(f"Building Wilf's Lean {self._kind}, once for Lean {self._toolchain.version}")
            # One build of a kind at a time: the next then starts from this one's work.
            async with locked(self.folder.with_name(f"{self._family}.lock")):
                if not self.ready:
                    try:
                        await self._build()
                    except OSError as error:
                        raise WilfError(f"Cannot build in {self.folder.parent}: {error}") from None
        with suppress(OSError):  # a read-only cache still serves
            (self.folder / _BUILT).touch()

    async def _build(self) -> None:
        builds, toolchain = self.folder.parent, self._toolchain
        for abandoned in builds.glob(f"{self._family}.draft-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = builds / f"{self._family}.draft-{uuid4().hex[:8]}"
        try:
            write_sources(draft, self._sources)
            self._seed(draft)
            await run(toolchain.lake, "build", cwd=draft, env=toolchain.environment())
            (draft / _BUILT).touch()
            if not self.ready:
                shutil.rmtree(self.folder, ignore_errors=True)  # what a removal left behind
                draft.rename(self.folder)
        except WilfError as error:
            raise WilfError(
                f"Wilf's {self._kind} does not build on Lean {toolchain.version}. "
                f"{SUPPORTED}.\n{error}"
            ) from None
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        for marker in builds.glob(f"*/{_BUILT}"):
            with suppress(OSError):
                if time.time() - marker.stat().st_mtime > _KEEP_SECONDS:
                    marker.unlink()
                    shutil.rmtree(marker.parent)

    def _seed(self, draft: Path) -> None:
        """Starts from the most similar earlier build, so that Lake redoes only what differs."""

        def likeness(marker: Path) -> tuple[int, float]:
            files = [marker.parent / name for name in self._sources]
            same = read_sources(marker.parent, files).items() & self._sources.items()
            return len(same), marker.stat().st_mtime

        if earlier := list(draft.parent.glob(f"{self._family}-*/{_BUILT}")):
            try:
                shutil.copytree(max(earlier, key=likeness).parent / ".lake", draft / ".lake")
            except OSError:
                shutil.rmtree(draft / ".lake", ignore_errors=True)


class Library(Build):
    def __init__(self, toolchain: Toolchain, cache: Path):
        super().__init__("library", library_sources(), toolchain, cache)
        self.search_path = self.folder / ".lake" / "build" / "lib" / "lean"


class Plugin(Build):
    def __init__(self, toolchain: Toolchain, cache: Path):
        own = [PACKAGE / "Sidecar.lean", *(PACKAGE / "Sidecar").rglob("*.lean")]
        sources = library_sources() | read_sources(PACKAGE, own)
        sources |= {"Wilf.lean": b"", "lakefile.toml": (PACKAGE / "sidecar.toml").read_bytes()}
        super().__init__("plugin", sources, toolchain, cache)

    @property
    def file(self) -> Path:
        files = (self.folder / ".lake" / "sidecar" / "lib").iterdir()
        return next(file for file in files if file.suffix in (".so", ".dylib", ".dll"))


def project_lock(root: Path, cache: Path) -> Path:
    """For the Wilfs that run `lake build` in one project."""
    return cache / "projects" / f"{_digest(root)}.lock"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

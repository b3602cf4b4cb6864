"""Builds of the plugin and the library, kept in the user's cache by content and toolchain."""

import hashlib
import shutil
import time
from contextlib import suppress
from pathlib import Path

from wilf.errors import WilfError
from wilf.lean.lock import locked
from wilf.lean.process import run, until_idle
from wilf.lean.project import PACKAGE, library_sources, read_sources, write_sources
from wilf.lean.toolchain import SUPPORTED, Notify, Toolchain

_BUILT = "built"
_STOPPED = "stopped"
_KEEP_SECONDS = 30 * 24 * 3600


class Build:
    """One Lake package. Its folder never changes once it is built."""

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
                    await self._build()
        with suppress(OSError):  # a read-only cache still serves
            (self.folder / _BUILT).touch()

    async def _build(self) -> None:
        if self.folder.exists():
            # A Wilf that was killed gave up the lock, but its Lake may still be at work.
            await until_idle(self.folder, "lake")
        self._seed()
        write_sources(self.folder, self._sources)
        toolchain = self._toolchain
        try:
            await run(toolchain.lake, "build", cwd=self.folder, env=toolchain.environment())
        except WilfError as error:
            raise WilfError(
                f"Wilf's {self._kind} does not build on Lean {toolchain.version}. "
                f"{SUPPORTED}.\n{error}"
            ) from None
        finally:
            (self.folder / _STOPPED).touch()
        (self.folder / _BUILT).touch()
        for marker in self.folder.parent.glob(f"*/{_BUILT}"):
            with suppress(OSError):
                if time.time() - marker.stat().st_mtime > _KEEP_SECONDS:
                    marker.unlink()
                    shutil.rmtree(marker.parent)

    def _seed(self) -> None:
        """Starts from the most similar earlier build, so that Lake redoes only what differs."""

        def likeness(marker: Path) -> tuple[int, float]:
            files = [marker.parent / name for name in self._sources]
            same = read_sources(marker.parent, files).items() & self._sources.items()
            return len(same), marker.stat().st_mtime

        earlier = list(self.folder.parent.glob(f"{self._family}-*/{_STOPPED}"))
        if earlier and not (self.folder / ".lake").exists():
            try:
                shutil.copytree(max(earlier, key=likeness).parent / ".lake", self.folder / ".lake")
            except OSError:
                shutil.rmtree(self.folder / ".lake", ignore_errors=True)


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


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

"""Finds the user's Lean, or installs one."""

import asyncio
import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from wilf.errors import WilfError
from wilf.lean.lock import locked
from wilf.lean.process import inherited_environment, run
from wilf.lean.project import PACKAGE, Project
from wilf.settings import Settings

Notify = Callable[[str], None]

VERSION = (PACKAGE / "lean-toolchain").read_text("utf-8").strip().partition(":v")[2]
SUPPORTED = f"Wilf supports Lean {VERSION.rpartition('.')[0]}.x"
_GET_ELAN = "elan (https://lean-lang.org/install)"


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    version: str
    description: str
    """All that `lean --version` says, which tells one build from another."""

    @property
    def lean(self) -> Path:
        return self.prefix / "bin" / "lean"

    @property
    def lake(self) -> Path:
        return self.prefix / "bin" / "lake"

    def environment(self) -> dict[str, str]:
        env = inherited_environment()
        # These are set when Wilf itself runs under Lean or Lake, perhaps of another project.
        for key in ("LEAN_PATH", "LEAN_SRC_PATH", "LEAN_SYSROOT", "LAKE", "LAKE_HOME", "LEAN"):
            env.pop(key, None)
        env["PATH"] = os.pathsep.join([str(self.prefix / "bin"), env.get("PATH", os.defpath)])
        return env


def _release(text: str) -> tuple[int, ...] | None:
    """Major and minor version. Nightly and custom toolchains have none."""
    found = re.search(r"(\d+)\.(\d+)\.\d+", text)
    return tuple(map(int, found.groups())) if found else None


def _refuse_older(version: str, whose: str) -> None:
    # A later release is tried: if Wilf's Lean sources build on it, the kernel still decides.
    if (release := _release(version)) and release < (_release(VERSION) or ()):
        raise WilfError(f"{whose} Lean {version}, but {SUPPORTED}.")


async def _inspect(lean: str | Path, cwd: Path) -> Toolchain:
    env = inherited_environment()
    prefix = Path((await run(lean, "--print-prefix", cwd=cwd, env=env)).strip())
    description = (await run(prefix / "bin" / "lean", "--version", cwd=cwd, env=env)).strip()
    version = re.search(r"version ([^,\s]+)", description)
    return Toolchain(prefix, version[1] if version else description, description)


async def find_toolchain(project: Project, settings: Settings, notify: Notify) -> Toolchain:
    """The first of: the `lean` setting, elan, a fitting Lean on PATH, and a private install."""
    folder = project.root or PACKAGE
    pin = folder / "lean-toolchain"
    pinned = pin.read_text("utf-8-sig").strip().split(":")[-1].lstrip("v") if pin.is_file() else ""
    _refuse_older(pinned, f"{folder} uses")
    elan_home = Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan")
    elan = shutil.which("elan") or shutil.which("elan", path=elan_home / "bin")
    if chosen := settings.lean or (elan and Path(elan).with_name("lean")):
        toolchain = await _inspect(chosen, folder)
        _refuse_older(toolchain.version, f"{chosen} is")
        return toolchain
    wanted = _release(pinned or VERSION)
    if on_path := shutil.which("lean"):
        toolchain = await _inspect(on_path, folder)
        if wanted in (None, _release(toolchain.version)):
            return toolchain
    if wanted != _release(VERSION):
        raise WilfError(
            f"{folder} uses Lean {pinned}, which is not here. Install {_GET_ELAN}. {SUPPORTED}."
        )
    return await _inspect(await _install(settings.cache_dir, notify) / "bin" / "lean", folder)


async def _install(cache: Path, notify: Notify) -> Path:
    prefix = cache / f"lean-{VERSION}"
    done = prefix / "installed"
    if " " in str(prefix):
        raise WilfError(
            f"No Lean was found, and conda-forge's cannot work in {cache}, which has a space. "
            f"Install {_GET_ELAN}, or set WILF_CACHE_DIR to another folder."
        )
    async with locked(cache / f"{prefix.name}.lock"):
        if not done.exists():
            import rattler

            notify(f"Installing Lean {VERSION} from conda-forge into {prefix}")
            try:
                virtual = await asyncio.to_thread(rattler.VirtualPackage.detect)
                records = await rattler.solve(
                    ["conda-forge"], [f"lean4 =={VERSION}"], virtual_packages=virtual
                )
                await rattler.install(records, prefix, show_progress=False)
            except Exception as error:  # rattler's errors have no common base
                raise WilfError(f"Could not install Lean: {error}\nInstall {_GET_ELAN}.") from None
            done.touch()
    return prefix

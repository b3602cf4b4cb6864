"""Notices when a project's toolchain, lakefile or built imports change."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from watchfiles import Change, awatch

from wilf.lean.dependency import CONFIGURATION, built_folders


async def watch(root: Path, on_change: Callable[[], Awaitable[None]]) -> None:
    """Runs until it is cancelled or the project is deleted.

    Only the folders of built modules are watched in depth: the whole of a project with Mathlib
    could use up the system's watches, which the user's editor needs too.
    """
    while root.is_dir():
        with suppress(FileNotFoundError):  # A folder went just as its watch was set.
            await _watch_until_folders_change(root, on_change)


async def _watch_until_folders_change(root: Path, on_change: Callable[[], Awaitable[None]]) -> None:
    wanted = built_folders(root)
    watched = [_nearest_folder(folder) for folder in wanted]
    on_the_way = {path for folder in wanted for path in (folder, *folder.parents)}
    stop = asyncio.Event()

    def matters(change: Change, name: str) -> bool:
        path = Path(name)
        if path in on_the_way:
            return change != Change.modified
        return path.suffix == ".olean" or (path.parent == root and path.name in CONFIGURATION)

    async def follow(folders: set[Path], recursive: bool) -> None:
        async for _ in awatch(
            *folders, watch_filter=matters, recursive=recursive, stop_event=stop, step=300
        ):
            await on_change()
            if watched != [_nearest_folder(folder) for folder in built_folders(root)]:
                stop.set()

    built = set(watched) & set(wanted)
    followers = [asyncio.create_task(follow({root, *watched} - built, recursive=False))]
    if built:
        followers.append(asyncio.create_task(follow(built, recursive=True)))
    try:
        await asyncio.gather(*followers)
    finally:
        stop.set()


def _nearest_folder(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if folder.is_dir())

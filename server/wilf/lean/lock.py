"""A lock between processes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from wilf.errors import WilfError


@asynccontextmanager
async def locked(path: Path) -> AsyncIterator[None]:
    """Waits, cancellably, for the lock. The system frees it if its holder dies."""
    lock = FileLock(path, blocking=False)
    while not lock.is_locked:
        try:
            lock.acquire()
        except Timeout:
            await asyncio.sleep(0.2)
        except OSError as error:
            raise WilfError(f"Cannot write to {path.parent}: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()

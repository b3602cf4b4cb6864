"""Runs the tasks of a batch on a Ray cluster, with warm Lean workers in each actor."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from typing import Any, Self, TypeVar

from wilf.errors import WilfError
from wilf.lean.pool import Pool
from wilf.settings import Settings

R = TypeVar("R")

_RETRIES = 2


class _Actor:
    def __init__(self) -> None:
        self._pools: dict[str, Pool] = {}

    async def run(self, work: Callable[..., Awaitable[R]], settings: Settings, *args: Any) -> R:
        key = repr(settings)
        if key not in self._pools:
            here = Settings()  # where Lean and the cache are is each machine's own affair
            own = {"lean": here.lean, "cache_dir": here.cache_dir}
            self._pools[key] = Pool(settings.model_copy(update=own))
        return await work(self._pools[key], *args)


class Cluster:
    """Projects and files must be at the same paths on every machine.

    Ray prints its notices to `sys.stdout`, so that is standard error while a cluster is open. Take
    hold of the real one first.
    """

    def __init__(self, address: str, jobs: int | None):
        if address.strip() in ("", "local"):
            raise WilfError(
                "--ray takes the address of a running cluster. For one machine, use --jobs."
            )
        try:
            import ray
        except ImportError:
            raise WilfError(
                '--ray needs the extra: pip install ".[ray]" in a clone of Wilf.'
            ) from None
        self._ray: Any = ray
        self._address, self.jobs = address, jobs or 0
        self._idle: asyncio.Queue[Any] = asyncio.Queue()
        self._quiet = redirect_stdout(sys.stderr)

    def __enter__(self) -> Self:
        try:
            self._ray.init(self._address, logging_level="ERROR", log_to_driver=False)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise WilfError(f"Cannot reach Ray at {self._address}: {error}") from None
        # An actor without a core of its own would never start.
        cores = max(int(self._ray.cluster_resources().get("CPU", 1)), 1)
        self.jobs = min(self.jobs or cores, cores)
        remote = self._ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=_RETRIES)(_Actor)
        for _ in range(self.jobs):
            self._idle.put_nowait(remote.remote())
        self._quiet.__enter__()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ray.shutdown()
        self._quiet.__exit__(None, None, None)

    async def run(self, work: Callable[..., Awaitable[R]], settings: Settings, *args: Any) -> R:
        """`work(pool, *args)` on an idle actor. If that dies, it is restarted and tries again."""
        actor = await self._idle.get()
        try:
            result: R = await actor.run.remote(work, settings, *args)
        except self._ray.exceptions.RayError as error:
            raise WilfError(f"The Ray task failed: {error}") from None
        finally:
            self._idle.put_nowait(actor)
        return result

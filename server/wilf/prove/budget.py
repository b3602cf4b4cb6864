"""Time that a search may still spend."""

import time
from collections.abc import Iterator
from contextlib import contextmanager


class Budget:
    def __init__(self, seconds: float):
        self.deadline = time.monotonic() + seconds

    def remaining(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For work that has a limit of its own, such as the check of a finished proof."""
        remaining = self.deadline - time.monotonic()
        try:
            yield
        finally:
            self.deadline = max(self.deadline, time.monotonic() + remaining)

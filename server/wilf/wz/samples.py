"""Points at which statements and plans are tried."""

import random
from collections.abc import Iterator, Sequence
from itertools import chain, cycle, islice

from flint import fmpq

from wilf.wz.evaluate import Compiled, Point

_SMALL, _FAR, _SIZE = 70, 14, 11
_SPECIAL = [fmpq(0), fmpq(1), fmpq(-1), fmpq(1, 2), fmpq(2)]


def by_size(count: int, limit: int, largest: int) -> Iterator[tuple[int, ...]]:
    """At most `limit` tuples of natural numbers, in the order of their sums, up to `largest`."""

    def summing_to(total: int, count: int) -> Iterator[tuple[int, ...]]:
        if count <= 1:
            yield from [(total,)] if count else [()] * (total == 0)
            return
        for first in range(total + 1):
            for rest in summing_to(total - first, count - 1):
                yield (first, *rest)

    return islice((t for total in range(largest + 1) for t in summing_to(total, count)), limit)


def points(
    corner: dict[str, int], parameters: Sequence[str], conditions: Sequence[Compiled]
) -> list[Point]:
    """Points where the conditions hold: integers from `corner` up, small and scattered, with the
    field `parameters` in general position and, now and then, at a special value."""
    choices = random.Random(0)
    special = cycle([(name, value) for value in _SPECIAL for name in parameters])

    def admitted(offsets: Iterator[tuple[int, ...]]) -> Iterator[Point]:
        for steps in offsets:
            integers: Point = {n: corner[n] + step for n, step in zip(corner, steps, strict=True)}
            for denominator, sign in ((101, 1), (7, 1), (7, -1)):
                values = {
                    name: fmpq(sign * choices.randrange(8, 14), denominator) for name in parameters
                }
                general = integers | values
                if all(condition(general) for condition in conditions):
                    yield general
                    for name, value in islice(special, 2):
                        if all(condition(general | {name: value}) for condition in conditions):
                            yield general | {name: value}
                    break
                if not parameters:
                    break

    far = (tuple(choices.randrange(_SIZE) for _ in corner) for _ in range(40 * _FAR))
    return list(
        chain(
            islice(admitted(by_size(len(corner), 20 * _SMALL, _SIZE)), _SMALL),
            islice(admitted(far), _FAR * max(len(corner) - 1, 0)),
        )
    )

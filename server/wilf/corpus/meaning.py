"""Tells, by exact evaluation, when two statements are about the same sum.

A statement's marks are the ratios within each run of four nonzero terms of its sums, over a grid of
values for its variables. So they do not depend on names, on the sides, on number types or on how
a term is spelled, nor on a constant factor or the direction of a sum. A shifted variable or a term
split off changes only a few. The right side plays no part, so a statement that is false as it
stands still matches the true one.
"""

import hashlib
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, pairwise, product
from typing import Any

from flint import fmpq

from wilf.wz import expression as x
from wilf.wz.evaluate import Evaluator, Inexact, Point
from wilf.wz.expression import Expr
from wilf.wz.results import OutOfReach
from wilf.wz.statement import Statement, read

Marks = frozenset[int]

_POINTS, _LARGEST, _TERMS, _RUN = 700, 12, 30, 4
_SCALARS = [fmpq(2), fmpq(-1), fmpq(1), fmpq(3), fmpq(1, 2), fmpq(-2), fmpq(4), fmpq(5)]


def marks(reified: object, seconds: float = 60) -> list[Marks]:
    """One set for each sum of the goal that can be evaluated."""
    statement = read(reified)
    evaluator = Evaluator(statement.sequences, time.monotonic() + seconds, generic=True)
    found = (frozenset(_runs(evaluator, statement, part)) for part in _sums(statement))
    try:
        return [each for each in found if each]
    except TimeoutError:
        raise OutOfReach(f"Its sums take more than {seconds:g} s to evaluate.") from None


def _sums(statement: Statement) -> Iterator[Expr]:
    """A sequence counts as the sum of its differences: that is how Lean reports a sum with no
    parameter, one defined by recursion, and `harmonic`."""
    for part in dict.fromkeys(statement.claim.walk()):
        if part.op == "sum":
            yield part
        elif part.op == "app" and part.args and statement.sequences[part.name].rules:
            term = part._replace(args=(x.var("#"), *part.args[1:]))
            yield Expr("sum", (x.ZERO, part.args[0], x.sub(term.shifted("#", 1), term)), "#")


def _runs(evaluator: Evaluator, statement: Statement, whole: Expr) -> Iterator[int]:
    start, stop, summand = map(evaluator.compile, whole.args)
    for point in _grid(statement, whole):
        with suppress(Inexact):
            indices = range(int(start(point)), int(stop(point)))[:_TERMS]
            terms = filter(None, (summand(point | {whole.name: i}) for i in indices))
            ratios = [fmpq(after) / before for before, after in pairwise(terms)]
            for run in zip(*(ratios[i:] for i in range(_RUN - 1)), strict=False):
                yield hash(str(min(run, tuple(1 / ratio for ratio in reversed(run)))))


def _grid(statement: Statement, whole: Expr) -> Iterator[Point]:
    scalars, names = statement.named("field"), whole.variables()
    if whole.has("app"):  # its rules may mention the goal's variables
        rules = [rule for sequence in statement.sequences.values() for rule in sequence.rules]
        names |= {n for rule in rules for n in rule.value.variables() if n in statement.variables}
    side = min(max(int(_POINTS ** (1 / max(len(names), 1))), 3), _LARGEST + 1)
    axes: list[Any] = [_SCALARS[:side] if n in scalars else range(side) for n in sorted(names)]
    for values in islice(product(*axes), 10 * _POINTS):
        yield dict(zip(sorted(names), values, strict=True))


class Known:
    """Sums that have been met, each under a label.

    Two sums match if they share half of the marks that `measure` counts: with `max` they are the
    same sum, and with `min` one may be a special case of the other.
    """

    def __init__(self, measure: Callable[[int, int], int]) -> None:
        self._measure = measure
        self._sums: list[tuple[str, int]] = []
        self._holders: defaultdict[int, list[int]] = defaultdict(list)

    def add(self, label: str, sums: list[Marks]) -> None:
        for each in sums:
            for mark in each:
                self._holders[mark].append(len(self._sums))
            self._sums.append((label, len(each)))

    def match(self, sums: list[Marks]) -> str | None:
        for each in sums:
            shared = Counter(other for mark in each for other in self._holders.get(mark, ()))
            for other, count in shared.most_common():
                label, size = self._sums[other]
                if 2 * count >= self._measure(size, len(each)):
                    return label
        return None


def claim_digest(reified: object) -> str:
    """The same for goals with one conclusion, whatever their names, field and hypotheses."""
    names: dict[str, int] = {}
    parts = [
        (part.op, len(part.args), part.value, names.setdefault(part.name, len(names)))
        if part.op != "unknown"
        else part.name
        for part in read(reified).claim.walk()
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]

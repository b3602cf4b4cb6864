"""Exact evaluation, with Lean's semantics."""

import math
import operator
import time
import zlib
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeAlias

from flint import fmpq

from wilf.wz.expression import Expr
from wilf.wz.statement import Pattern, Rule, Sequence, parameters

MAX_BITS = 1 << 16
"""The largest power that is computed."""
MAX_FACTORIAL = 5_000
MAX_TERMS = 5_000
"""The longest sum that is computed."""

Number: TypeAlias = int | fmpq
Point: TypeAlias = dict[str, Any]
Compiled: TypeAlias = Callable[[Point], Any]


class Inexact(Exception):
    """The value depends on something that has no rule."""


class TooBig(Inexact):
    """The value is past one of the limits above; the message names it."""


def _divide(top: Number, bottom: Number) -> Number:
    return fmpq(top) / bottom if bottom else 0


def _remainder(top: Number, bottom: Number) -> int:
    return int(top) % abs(int(bottom)) if bottom else int(top)


def _quotient(top: Number, bottom: Number) -> int:
    return (int(top) - _remainder(top, bottom)) // int(bottom) if bottom else 0


def _power(base: Number, exponent: Number) -> Number:
    exponent = int(exponent)
    bits = abs(base).bit_length() if isinstance(base, int) else base.height_bits()
    if bits <= 1 and abs(exponent) > 2:
        exponent = 2 - exponent % 2
    if bits * abs(exponent) > MAX_BITS:
        raise TooBig(f"a power has more than {MAX_BITS} bits")
    return base**exponent if exponent >= 0 else _divide(1, base**-exponent)


def _factorial(n: Number) -> int:
    if n > MAX_FACTORIAL:
        raise TooBig(f"a factorial is past {MAX_FACTORIAL}!")
    return math.factorial(int(n)) if n >= 0 else 0


def _choose(n: Number, k: Number) -> int:
    if not 0 <= k <= n:
        return 0
    if min(k, n - k) * int(n).bit_length() > MAX_BITS:
        raise TooBig(f"a binomial has more than {MAX_BITS} bits")
    return math.comb(int(n), int(k))


_BINARY: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "div": _divide,
    "quot": _quotient,
    "mod": _remainder,
    "choose": _choose,
    "max": max,
    "min": min,
    "eq": operator.eq,
    "iff": operator.eq,
    "le": operator.le,
    "lt": operator.lt,
}


class Evaluator:
    """Compiles terms into functions of a point.

    With `generic`, a function that has no rules takes arbitrary fixed values, so an equation that
    holds is one that holds whatever that function is.
    """

    def __init__(self, sequences: dict[str, Sequence], deadline: float, generic: bool) -> None:
        self.sequences, self.deadline, self.generic = sequences, deadline, generic
        self.work = 0
        """How many summands and sequence values were computed."""
        self._parameters = sorted(parameters(sequences))
        self._values: dict[tuple[object, ...], Number] = {}

    def compile(self, e: Expr) -> Compiled:
        args = [self.compile(arg) for arg in e.args]
        name, value = e.name, e.value
        match e.op, args:
            case "num", _:
                return lambda _: value
            case "var", _:
                return operator.itemgetter(name)
            case op, [a, b] if op in _BINARY:
                binary = _BINARY[op]
                return lambda p: binary(a(p), b(p))
            case "add", _:
                return lambda p: sum([arg(p) for arg in args])
            case "mul", _:
                return lambda p: math.prod([arg(p) for arg in args])
            case "pow", [a, b]:
                return lambda p: _power(a(p), exponent) if (exponent := b(p)) else 1
            case "factorial", [a]:
                return lambda p: _factorial(a(p))
            case "ite", [c, a, b]:
                return lambda p: a(p) if c(p) else b(p)
            case "not", [a]:
                return lambda p: not a(p)
            case "and", [a, b]:
                return lambda p: a(p) and b(p)
            case "or", [a, b]:
                return lambda p: a(p) or b(p)
            case "sum", [a, b, body]:
                return lambda p: self._sum(name, int(a(p)), int(b(p)), body, p)
            case "all", [a, b, body]:
                return lambda p: all(body(p | {name: k}) for k in range(a(p), b(p)))
            case "app", _:
                return lambda p: self._apply(name, [int(arg(p)) for arg in args], p)
        return lambda _: self._unknown(name, [])

    def spend(self, work: int) -> None:
        self.work += work
        if time.monotonic() > self.deadline:
            raise TimeoutError

    def _sum(self, index: str, start: int, stop: int, body: Compiled, point: Point) -> Number:
        if stop < start:
            return -self._sum(index, stop, start, body, point)
        if stop - start > MAX_TERMS:
            raise TooBig(f"a sum has more than {MAX_TERMS} terms")
        self.spend(stop - start)
        point = dict(point)
        total: Number = 0
        for point[index] in range(start, stop):
            total += body(point)
        return total

    @cached_property
    def _rules(self) -> dict[str, list[tuple[list[Pattern], Compiled | None, Compiled]]]:
        def compiled(rule: Rule) -> tuple[list[Pattern], Compiled | None, Compiled]:
            condition = self.compile(rule.condition) if rule.condition else None
            return rule.patterns, condition, self.compile(rule.value)

        return {name: list(map(compiled, s.rules)) for name, s in self.sequences.items()}

    def _apply(self, name: str, indices: list[int], point: Point) -> Number:
        key = (name, *indices, *(str(point.get(parameter)) for parameter in self._parameters))
        if key not in self._values:
            self.spend(1)
            try:
                self._values[key] = self._by_rule(name, indices, point)
            except RecursionError:
                raise TooBig(f"`{self.sequences[name].text}` recurses too deeply") from None
        return self._values[key]

    def _by_rule(self, name: str, indices: list[int], point: Point) -> Any:
        for patterns, condition, value in self._rules[name]:
            places = list(zip(patterns, indices, strict=True))
            there = point | {p.variable: i - p.offset for p, i in places if p.variable}
            matches = (i >= p.offset if p.variable else i == p.offset for p, i in places)
            if condition(there) if condition else all(matches):
                return value(there)
        return self._unknown(name, indices)

    def _unknown(self, name: str, indices: Iterable[int]) -> Number:
        if not self.generic:
            raise Inexact
        return zlib.crc32(repr((name, *indices)).encode()) % 97 + 2

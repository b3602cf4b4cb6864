"""Linear forms over the integers, and the polyhedra on which a goal is taken."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import gcd

from wilf.wz import expression as x
from wilf.wz.expression import Expr


class NotLinear(Exception):
    pass


@dataclass(frozen=True)
class Linear:
    """The unknowns are variables, and floors of linear forms divided by numerals."""

    terms: tuple[tuple[Expr, int], ...] = ()
    const: int = 0

    @staticmethod
    def of(unknown: Expr) -> Linear:
        return Linear(((unknown, 1),))

    def __add__(self, other: Linear | int) -> Linear:
        if isinstance(other, int):
            return Linear(self.terms, self.const + other)
        total = dict(self.terms)
        for unknown, c in other.terms:
            total[unknown] = total.get(unknown, 0) + c
        return Linear(tuple(sorted(t for t in total.items() if t[1])), self.const + other.const)

    def __mul__(self, by: int) -> Linear:
        return Linear(tuple((u, c * by) for u, c in self.terms if by), self.const * by)

    def __neg__(self) -> Linear:
        return self * -1

    def __sub__(self, other: Linear | int) -> Linear:
        return self + -other

    def __getitem__(self, unknown: Expr) -> int:
        return dict(self.terms).get(unknown, 0)

    @property
    def part(self) -> Linear:
        return Linear(self.terms)

    def tight(self) -> Linear:
        """The same constraint `0 ≤ self` on the integers, with coprime coefficients."""
        g = gcd(*(c for _, c in self.terms)) or 1
        return Linear(tuple((u, c // g) for u, c in self.terms), self.const // g)

    def floor(self, divisor: int) -> Linear:
        whole = Linear(tuple((u, c // divisor) for u, c in self.terms if c % divisor == 0))
        rest = self - whole * divisor
        whole += rest.const // divisor
        if not rest.terms:
            return whole
        inside = rest.part + rest.const % divisor
        return whole + Linear.of(x.node("quot", inside.expr(), x.num(divisor)))

    def expr(self) -> Expr:
        terms = [(c < 0, x.mul(x.num(c), u)) for u, c in self.terms]
        terms.append((self.const < 0, x.num(self.const)))
        return x.add(*(term for _, term in sorted(terms, key=lambda signed: signed[0])))

    def compare(self, op: str) -> Expr:
        """`0 ≤ self` or `0 = self`, written without negative terms."""
        positive = Linear(tuple(t for t in self.terms if t[1] > 0), max(self.const, 0))
        sides = [(positive - self).expr(), positive.expr()]
        return x.node(op, *(sides[::-1] if op == "eq" and positive.terms else sides))


_VALUE = x.var("")
Bounds = tuple[int | None, int | None]


@dataclass
class Region:
    """The integer points at which every row is non-negative."""

    rows: tuple[Linear, ...] = ()
    assumed: list[Linear] = field(default_factory=list)
    """Rows that `linear` and `holds` took for granted, since the region leaves them open."""
    _known: dict[Linear, Bounds | None] = field(default_factory=dict)

    def within(self, *rows: Linear) -> Region:
        return Region(tuple(dict.fromkeys((*self.rows, *rows))))

    def is_empty(self) -> bool:
        return self._project(Linear()) is None

    def bounds(self, form: Linear) -> Bounds:
        """On an empty region, any will do."""
        low, high = (self._project(form.part) if form.terms else None) or (0, 0)
        return (
            None if low is None else low + form.const,
            None if high is None else high + form.const,
        )

    def nonneg(self, form: Linear) -> bool | None:
        low, high = self.bounds(form)
        if low is not None and low >= 0:
            return True
        return False if high is not None and high < 0 else None

    def avoids_zero(self, form: Linear) -> bool:
        return self.within(form, -form).is_empty()

    def _project(self, form: Linear) -> Bounds | None:
        """Fourier-Motzkin elimination of all but the value of `form`. None if nothing is left."""
        if form not in self._known:
            tie = form - Linear.of(_VALUE)
            rows: list[Linear] | None = _tightest(
                [*self.rows, tie, -tie, *_floors((form, *self.rows))]
            )
            while rows and (left := [u for row in rows for u, _ in row.terms if u != _VALUE]):
                unknown = min(left, key=left.count)
                above, below = ([r for r in rows if r[unknown] * sign > 0] for sign in (1, -1))
                joined = [a * -b[unknown] + b * a[unknown] for a in above for b in below]
                rows = _tightest([*(row for row in rows if not row[unknown]), *joined])
            ends = {row[_VALUE]: row.const for row in rows or ()}
            low, high = -ends[1] if 1 in ends else None, ends.get(-1)
            crossed = low is not None and high is not None and low > high
            self._known[form] = None if rows is None or crossed else (low, high)
        return self._known[form]

    def _choose(self, form: Linear, default: bool) -> bool:
        if (known := self.nonneg(form)) is not None:
            return known
        self.assumed.append(form if default else -form - 1)
        return default

    def linear(self, e: Expr) -> Linear:
        """`e` on this region, where a subtraction that may or may not truncate does not."""
        match e.op, e.args:
            case "num", _:
                return Linear(const=e.value)
            case "var", _:
                return Linear.of(e)
            case "add", terms:
                return sum(map(self.linear, terms), Linear())
            case "mul", factors:
                *constants, product = sorted(map(self.linear, factors), key=lambda f: bool(f.terms))
                if not any(constant.terms for constant in constants):
                    for constant in constants:
                        product *= constant.const
                    return product
            case "quot" | "mod", (top, Expr("num", value=divisor)) if divisor > 0:
                form = self.linear(top)
                return (
                    form.floor(divisor) if e.op == "quot" else form - form.floor(divisor) * divisor
                )
            case "max" | "min", (first, second):
                a, b = self.linear(first), self.linear(second)
                larger = not self.nonneg(b - a) and self._choose(a - b, True)
                return a if larger == (e.op == "max") else b
            case "ite", (condition, yes, no):
                return self.linear(yes if self.holds(condition) else no)
        raise NotLinear

    def holds(self, condition: Expr) -> bool:
        """On this region; where that leaves it open, for large values in general position."""
        match condition.op, condition.args:
            case "not", (p,):
                return not self.holds(p)
            case "and", (p, q):
                return self.holds(p) and self.holds(q)
            case "or", (p, q):
                return self.holds(p) or self.holds(q)
            case "le" | "lt" | "eq", (a, b):
                form = self.linear(b) - self.linear(a) - (condition.op == "lt")
                forms = [form, -form] if condition.op == "eq" else [form]
                return all(self._choose(f, any(c > 0 for _, c in f.terms)) for f in forms)
        raise NotLinear

    def pieces(self, conditions: Iterable[Expr]) -> list[Region]:
        """The points where the conditions hold, as disjoint regions."""
        found = [self]
        for condition in conditions:
            found = [piece for region in found for piece in region._where(condition)]
        return found

    def _where(self, condition: Expr) -> Iterator[Region]:
        probe = Region(self.rows, [], self._known)
        holds = probe.holds(condition)
        if not probe.assumed:
            yield from [self] * holds
            return
        for row in (probe.assumed[0], -probe.assumed[0] - 1):
            if not (half := self.within(row.tight())).is_empty():
                yield from half._where(condition)


def _floors(rows: Iterable[Linear]) -> Iterator[Linear]:
    """What defines the floors among the unknowns."""
    for unknown in {u for row in rows for u, _ in row.terms if u.op == "quot"}:
        top, divisor = Region().linear(unknown.args[0]), unknown.args[1].value
        remainder = top - Linear.of(unknown) * divisor
        yield from (remainder, -remainder + (divisor - 1), *_floors([top]))


def _tightest(rows: Iterable[Linear]) -> list[Linear] | None:
    """The strongest row of each direction; None if one is plainly false."""
    best: dict[tuple[tuple[Expr, int], ...], int] = {}
    for row in map(Linear.tight, rows):
        best[row.terms] = min(row.const, best.get(row.terms, row.const))
    return None if best.pop((), 0) < 0 else [Linear(*row) for row in best.items()]

"""One `wz_telescope`: a group of sums with nearly the same range, and where its certificate holds.

A certificate is a formal identity. Where it is wrong in Lean's arithmetic (at a pole, a truncation
or an empty range) is found by evaluation, and then cut away by a shorter range or a guard.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq_mpoly

from wilf.wz import expression as x
from wilf.wz.algebra import Terms
from wilf.wz.certificate import written
from wilf.wz.expression import Expr
from wilf.wz.goal import MAX_UNFOLDED, Goal, Sum
from wilf.wz.printing import show
from wilf.wz.region import Linear, Region
from wilf.wz.results import OutOfReach
from wilf.wz.telescoping import Summation

_TRIMS = [(0, 0), (0, 1), (1, 0), (1, 1), (0, 2), (2, 0), (1, 2), (2, 1), (2, 2), (0, 3), (3, 3)]
"""How many terms may be left out at the start and at the end of a range."""
_MAX_GUARDS = 3


class Cases(Exception):
    """The goal must first be split on `condition`."""

    def __init__(self, condition: Expr) -> None:
        self.condition = condition


class Cut(Exception):
    """The sums with this index must first be cut in two at `point`."""

    def __init__(self, index: str, point: Linear) -> None:
        self.index, self.point = index, point

    def apply(self, goal: Goal) -> Goal:
        point = self.point.expr()
        parts = cut(goal.difference, [self.index], point, point, self.index, goal.spare_index())
        return replace(goal, difference=parts)


@dataclass(frozen=True)
class Replacement:
    """One `wz_summand`: from `start` to `stop`, `summand` is `formula`."""

    indices: list[str]
    start: Linear
    stop: Linear
    formula: Expr
    summand: Expr

    @property
    def span(self) -> str:
        return f"{show(self.start.expr())} ≤ {', '.join(self.indices)} < {show(self.stop.expr())}"

    def each(self) -> Expr:
        return self.formula

    def total(self) -> Expr:
        return Expr("sum", (self.start.expr(), self.stop.expr(), self.formula), self.indices[0])

    def step(self, goal: Goal) -> Goal:
        """The goal `summand`."""
        k = Linear.of(x.var(self.indices[0]))
        inside = ((k - self.start).compare("le"), (self.stop - 1 - k).compare("le"))
        return replace(goal, difference=x.sub(self.summand, self.each())).assuming(*inside)

    def apply(self, goal: Goal) -> Goal:
        """The goal that is left."""
        rest = cut(goal.difference, self.indices, self.start.expr(), self.stop.expr(), "_", "_")
        return replace(goal, difference=x.add(self.total(), rest))


@dataclass(frozen=True)
class Telescope(Replacement):
    """One `wz_telescope`, whose `formula` is a certificate."""

    guards: list[Expr]

    def each(self) -> Expr:
        return x.sub(self.formula.shifted(self.indices[0], 1), self.formula)

    def total(self) -> Expr:
        return x.sub(
            *(self.formula.at({self.indices[0]: end.expr()}) for end in (self.stop, self.start))
        )


def cut(e: Expr, indices: list[str], start: Expr, stop: Expr, lower: str, upper: str) -> Expr:
    """`e` with the sums over `indices` reduced to their parts below `start` and from `stop` on."""
    if e.op != "sum" or e.name not in indices:
        return e._replace(args=tuple(cut(a, indices, start, stop, lower, upper) for a in e.args))
    low, high, body = e.args
    parts = ((lower, low, start), (upper, stop, high))
    return x.add(*(Expr("sum", (a, b, body.at({e.name: x.var(i)})), i) for i, a, b in parts))


def by_parity(e: Expr, index: str, odd: str) -> Expr:
    """`e` with the sums over `index` split into their even and their odd terms."""
    if e.op != "sum" or e.name != index:
        return e._replace(args=tuple(by_parity(arg, index, odd) for arg in e.args))

    def part(name: str, rest: int) -> Expr:
        ends = (x.node("quot", x.add(end, x.num(1 - rest)), x.num(2)) for end in e.args[:2])
        body = e.args[2].at({index: x.add(x.mul(x.num(2), x.var(name)), x.num(rest))})
        return Expr("sum", (*ends, body), name)

    return x.add(part(index, 0), part(odd, 1))


def halved(e: Expr, region: Region) -> str | None:
    """A variable of which `e` takes a half or a parity, other than in the bounds of a sum."""
    if e.op in ("quot", "mod") and e.args[1] == x.num(2):
        odd = (u for u, c in region.within().linear(e.args[0]).terms if c % 2 and u.op == "var")
        if unknown := next(odd, None):
            return unknown.name
    parts = e.args[2:] if e.op == "sum" else e.args
    return next(filter(None, (halved(part, region) for part in parts)), None)


def groups(goal: Goal) -> list[Group]:
    def near(a: Linear, b: Linear) -> bool:
        return None not in goal.region.bounds(a - b)

    found: list[list[Sum]] = []
    for one in goal.sums(goal.region):
        alike = (g for g in found if near(g[0].start, one.start) and near(g[0].stop, one.stop))
        if (group := next(alike, None)) is None:
            found.append([one])
        else:
            group.append(one)
    return [Group(goal, sums) for sums in found]


def nonzero(goal: Goal, poly: fmpq_mpoly, index: str = "") -> list[Expr]:
    """Linear conditions under which the factors of `poly` without `index` are not zero.

    Raises `Cases` for a value of a field variable that the hypotheses allow.
    """
    setting, conditions = goal.setting, []
    for factor, _ in poly.factor()[1]:
        names, whole = setting.ring.used(factor), setting.ring.expanded(factor)
        parameters = [name for name in names if not setting.is_integer(name)]
        if index in names:
            continue
        if not parameters and factor.total_degree() == 1:
            form = Region().linear(whole)
            if not all(piece.avoids_zero(form) for piece in goal.pieces):
                ahead = goal.region.nonneg(form + 3) and len(names) == 1
                conditions.append(
                    (form - 1).compare("le") if ahead else x.negation(form.compare("eq"))
                )
        for name in parameters:
            slope = factor.derivative(setting.ring.names.index(name))
            if slope.is_constant():
                rest = factor - slope * setting.ring.polynomial(Linear.of(x.var(name)))
                sign = 1 if slope.leading_coefficient() > 0 else -1
                root = x.div(*map(setting.ring.expanded, (-rest * sign, slope * sign)))
                if goal.where(condition := x.node("eq", x.var(name), root)).points:
                    raise Cases(condition)
                break
    return conditions


@dataclass(frozen=True)
class Group:
    goal: Goal
    sums: list[Sum]

    @cached_property
    def indices(self) -> list[str]:
        return list(dict.fromkeys(one.whole.name for one in self.sums))

    @cached_property
    def range(self) -> tuple[Linear, Linear]:
        """What the ranges have in common."""

        def excess(a: Linear, b: Linear) -> int:
            return sum(end or 0 for end in self.goal.region.bounds(a - b))

        first = self.sums[0]
        return (
            max((one.start for one in self.sums), key=lambda start: excess(start, first.start)),
            min((one.stop for one in self.sums), key=lambda stop: excess(stop, first.stop)),
        )

    @cached_property
    def summand(self) -> Expr:
        index = x.var(self.indices[0])
        terms = (x.mul(s.coefficient, s.whole.args[2].at({s.whole.name: index})) for s in self.sums)
        return x.add(*terms)

    @cached_property
    def summation(self) -> Summation:
        (start, stop), k = self.range, Linear.of(x.var(self.indices[0]))
        setting = self.goal.setting
        algebra = setting.algebra(self.goal.region.within(k - start, stop - 1 - k))
        return Summation(algebra, self.indices[0], setting.deadline)

    @cached_property
    def split(self) -> tuple[Terms, Terms]:
        """The antidifference, and the part of the summand that has none."""
        return self.summation.antidifference(*self.summation.algebra.normal(self.summand))

    def without_inner_sums(self) -> Replacement | None:
        """If they have closed forms that hold on the whole range."""
        algebra, (start, stop) = self.summation.algebra, self.range
        if not self.summand.has("sum") or not self.goal.region.nonneg(stop - start):
            return None
        formula = written(algebra, *algebra.normal(self.summand))
        step = Replacement(self.indices, start, stop, formula, self.summand)
        inside = step.step(self.goal)
        error = self.goal.setting.evaluator.compile(inside.difference)
        return None if formula.has("sum") or any(map(error, inside.points)) else step

    def telescope(self) -> Telescope:
        """For a summand that has an antidifference."""
        goal, index, algebra = self.goal, self.indices[0], self.summation.algebra
        certificate = written(algebra, self.split[0])
        if inner := next((part for part in certificate.walk() if part.op == "sum"), None):
            raise OutOfReach(f"The inner sum `{show(inner)}` has no closed form")
        parts = [p.args[1] for p in certificate.walk() if p.op == "div"]
        factors = [f for part in parts for f in (part.args if part.op == "mul" else [part])]
        polynomials = [terms[()].num for terms in algebra.normal(*factors) if list(terms) == [()]]
        poles = [c for poly in polynomials for c in nonzero(goal, poly, index)]

        failures = list(self._failures(certificate))
        best = None
        for trimmed in _TRIMS:
            start, stop = self.range[0] + trimmed[0], self.range[1] - trimmed[1]
            ordered = (
                [] if goal.region.nonneg(stop - start) else [(stop - start).tight().compare("le")]
            )
            failing = [any(a >= trimmed[0] and b > trimmed[1] for a, b in f) for f in failures]
            guards = self._cover(failing, ordered, poles)
            if guards is not None and (best is None or _cost(guards) < _cost(best.guards)):
                best = Telescope(self.indices, start, stop, certificate, self.summand, guards)
                if not guards:
                    break
        if best is None:
            raise self.breakpoint() or OutOfReach("The certificate has poles inside the range")
        return best

    def _failures(self, certificate: Expr) -> Iterator[list[tuple[int, int]]]:
        """At each point, the `k` where the step fails, as distances from the start and the stop."""
        evaluator, index = self.goal.setting.evaluator, self.indices[0]
        terms = (self.summand, certificate, *(end.expr() for end in self.range))
        summand, value, first, last = map(evaluator.compile, terms)
        for point in self.goal.points:
            start, stop = first(point), last(point)
            evaluator.spend(1)
            steps = range(start, min(stop, start + MAX_UNFOLDED))
            values = [value(point | {index: k}) for k in range(start, steps.stop + 1)]
            yield [
                (k - start, stop - k)
                for k, here, there in zip(steps, values, values[1:], strict=False)
                if summand(point | {index: k}) != there - here
            ]

    def _cover(
        self, failing: list[bool], guards: list[Expr], poles: list[Expr]
    ) -> list[Expr] | None:
        """`guards` and a few more, that exclude the failing points and few others."""
        compile_ = self.goal.setting.evaluator.compile
        left = list(zip(self.goal.points, failing, strict=True))
        for test in map(compile_, guards):
            left = [(point, fails) for point, fails in left if test(point)]
        total = len(left)
        while any(fails for _, fails in left):
            options = []
            for guard in dict.fromkeys((*poles, *self._candidates())):
                test = compile_(guard)
                kept = [(point, fails) for point, fails in left if test(point)]
                cured = sum(f for _, f in left) - sum(f for _, f in kept)
                options.append((cured / (1 + len(left) - len(kept) - cured), guard, kept))
            score, guard, left = max(options, key=lambda option: option[0], default=(0, x.ZERO, []))
            guards = [*guards, guard]
            if not score or len(guards) > _MAX_GUARDS or len(left) * 8 < total:
                return None
        return guards

    def _candidates(self) -> Iterator[Expr]:
        region, algebra = self.goal.region, self.summation.algebra
        for name in sorted(self.summand.variables() - set(self.indices)):
            unknown = Linear.of(x.var(name))
            if not self.goal.setting.is_integer(name):
                yield from (
                    x.negation(x.node("eq", x.var(name), x.num(root))) for root in (0, 1, -1)
                )
            elif (low := region.bounds(unknown)[0]) is not None:
                yield from ((unknown - low - gap).compare("le") for gap in (1, 2, 3))
        index = x.var(self.indices[0])
        for row in dict.fromkeys((*algebra.region.assumed, *algebra.factorials)):
            if not row[index] and len(row.terms) > 1:
                yield from ((row - gap).tight().compare("le") for gap in (0, 1, 2))

    def breakpoint(self) -> Cases | Cut | None:
        """The first step towards ranges on which the summand has one formula."""
        algebra, index = self.summation.algebra, x.var(self.indices[0])
        start, stop = self.range
        for row in (*algebra.region.assumed, *algebra.factorials):
            slope = row[index]
            if algebra.region.nonneg(row) is not None:
                continue
            if not slope:
                return Cases(row.tight().compare("le"))
            rest = row - Linear.of(index) * slope
            point = (-rest + (slope - 1)).floor(slope) if slope > 0 else rest.floor(-slope) + 1
            for inside in (point - start - 1, stop - point - 1):
                if self.goal.region.nonneg(inside + 1) is None:
                    return Cases(inside.tight().compare("le"))
            if None in self.goal.region.bounds(point - start) + self.goal.region.bounds(
                stop - point
            ):
                return Cut(index.name, point)
        return None


def _cost(guards: list[Expr]) -> int:
    """A bound on one variable leaves a thin case; any other guard may leave half the problem."""
    return sum(1 if len(guard.variables()) == 1 or guard.op == "not" else 3 for guard in guards)

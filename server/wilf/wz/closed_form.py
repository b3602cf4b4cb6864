"""Guesses the closed form of a sum, from an antidifference or from a recurrence of order one."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from flint import fmpq

from wilf.summation.polynomial import degree
from wilf.summation.rational import RationalFunction
from wilf.wz import expression as x
from wilf.wz.algebra import Algebra, Terms, scaled
from wilf.wz.certificate import written
from wilf.wz.expression import Expr
from wilf.wz.goal import Goal, unfolded
from wilf.wz.induction import Induction, for_sums, variables
from wilf.wz.region import Linear, NotLinear, Region
from wilf.wz.results import OutOfReach
from wilf.wz.steps import Cases, Cut, groups
from wilf.wz.telescoping import Summation

_STARTS = 3
"""How many first values may be exceptions."""
_FAILURES = (OutOfReach, Cases, Cut, NotLinear, ZeroDivisionError)


def inner_closed_form(goal: Goal) -> Expr | None:
    return next((form for form, conditions in closed_forms(goal) if not conditions), None)


def closed_forms(goal: Goal) -> Iterator[tuple[Expr, list[Expr]]]:
    """Terms that agree with `goal.difference` at the sample points, each under its conditions."""
    with suppress(*_FAILURES):
        if not any(group.split[1] for group in groups(goal)):
            yield from confirmed(goal, written(*telescoped(goal)))
            return
    for n in variables(goal):
        with suppress(*_FAILURES):
            if (induction := for_sums(goal, n)).order == 1:
                for form in _solved(induction):
                    yield from confirmed(goal, form)


def telescoped(goal: Goal) -> tuple[Algebra, Terms]:
    """What is left of the difference when its sums, which have antidifferences, are summed."""
    algebra = goal.setting.algebra(goal.region)
    if not any(map(goal.setting.evaluator.compile(goal.difference), goal.points)):
        return algebra, {}
    while found := groups(goal):
        try:
            goal = found[0].telescope().apply(goal)
        except Cut as first:
            goal = first.apply(goal)
    return algebra, algebra.normal(unfolded(goal.difference, goal.region))[0]


def confirmed(goal: Goal, form: Expr) -> Iterator[tuple[Expr, list[Expr]]]:
    evaluator = goal.setting.evaluator
    error = evaluator.compile(x.sub(goal.difference, form))
    failing = [point for point in goal.points if error(point)]
    bounds = [x.node("le", x.num(b), x.var(n)) for b in range(1, _STARTS) for n in variables(goal)]
    fields = goal.setting.statement.named("field")
    roots = [x.negation(x.node("eq", x.var(name), x.num(r))) for name in fields for r in (1, 0, -1)]
    for conditions in ([], *([condition] for condition in (*bounds, *roots))):
        tests = [evaluator.compile(condition) for condition in conditions]
        if not any(all(test(point) for test in tests) for point in failing):
            yield form, conditions
            return


def _solved(induction: Induction) -> Iterator[Expr]:
    """`h(n) * (c + T(n))`, where `h` solves the homogeneous recurrence and `T` sums the rest."""
    goal, n, (first, last) = induction.goal, induction.n, induction.operator
    _, rest = telescoped(induction.recurrence())
    algebra = goal.setting.algebra(Region())
    h = _product(goal, RationalFunction(-first, last), n) if first else x.ONE
    partial = x.ZERO
    if rest and first:
        steps = algebra.normal(x.div(written(algebra, rest), h.shifted(n, 1)))[0]
        summation = Summation(algebra, n, goal.setting.deadline)
        found, resisting = summation.antidifference(scaled(steps, RationalFunction(1, last)))
        if resisting:
            return
        partial = written(algebra, found)
    if not first:
        yield written(algebra, algebra.shifted(scaled(rest, RationalFunction(1, last)), n, -1))
        return
    unknown = x.var(n)
    edges = [Linear.of(unknown) - row for row in goal.region.rows if row[unknown] == 1]
    for step, edge in product(range(_STARTS), edges):
        at = {n: (edge + step).expr()}
        there = goal.at(n, at[n])
        with suppress(*_FAILURES):
            if not any(group.split[1] for group in groups(there)):
                constant = x.sub(x.div(written(*telescoped(there)), h.at(at)), partial.at(at))
                yield written(algebra, algebra.normal(x.mul(h, x.add(constant, partial)))[0])


def _product(goal: Goal, ratio: RationalFunction, n: str) -> Expr:
    """A product of powers and factorials whose consecutive values have this ratio."""
    setting = goal.setting
    ring, unknown, algebra = setting.ring, x.var(n), setting.algebra(Region())
    index = ring.names.index(n)

    def linear_factors() -> list[tuple[Linear, int]]:
        parts = ((ratio.num, 1), (ratio.den, -1))
        moving = [
            (f, sign) for poly, sign in parts for f, _ in poly.factor()[1] if degree(f, index)
        ]
        if not all(setting.is_integer(name) for f, _ in moving for name in ring.used(f)):
            raise NotLinear
        return [(Region().linear(ring.expanded(f)), sign) for f, sign in moving]

    factors: list[Expr] = []
    for _ in range(4 * int(ratio.num.total_degree() + ratio.den.total_degree()) + 1):
        if not (found := linear_factors()):
            scale = fmpq(1) / (ratio.num.factor()[0].q * ratio.den.factor()[0].q)
            top, bottom = (ring.expanded(poly / scale) for poly in (ratio.num, ratio.den))
            return x.mul(*factors, x.power(x.div(top, bottom), unknown))
        # The steepest factor first: its factorial brings flatter ones along.
        form, sign = max(found, key=lambda factor: abs(factor[0][unknown]))
        others = [c for u, c in form.terms if u != unknown]
        rising = form if form[unknown] > 0 else -form
        falls = others and all(c * form[unknown] < 0 for c in others)
        if falls and goal.region.bounds(rising)[0] is None:
            argument, sign = -rising, -sign
        else:
            argument = rising - 1
        factor = x.power(x.node("factorial", argument.expr()), x.num(sign))
        factors.append(factor)
        ratio /= algebra.normal(x.div(factor.shifted(n, 1), factor))[0][()]
    raise NotLinear

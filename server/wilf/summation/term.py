"""Products of a rational function, gamma functions and powers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from math import factorial, prod

from flint import fmpq

from wilf.summation.limits import check_degree, check_power
from wilf.summation.polynomial import as_integer, degree
from wilf.summation.rational import RationalFunction


@dataclass(frozen=True)
class Term:
    """`rational * prod(gamma(x) ** e for x, e in gammas) * prod(b ** x for b, x in powers)`."""

    rational: RationalFunction
    gammas: tuple[tuple[RationalFunction, int], ...] = ()
    powers: tuple[tuple[RationalFunction, RationalFunction], ...] = ()

    def __mul__(self, other: Term) -> Term:
        return Term(
            self.rational * other.rational, self.gammas + other.gammas, self.powers + other.powers
        )

    def __pow__(self, exponent: int) -> Term:
        return Term(
            _power(self.rational, exponent),
            tuple((x, times * exponent) for x, times in self.gammas),
            tuple((base, x * exponent) for base, x in self.powers),
        )

    def shift(self, var: int, by: int) -> Term:
        return Term(
            self.rational.shift(var, by),
            tuple((x.shift(var, by), times) for x, times in self.gammas),
            tuple((base.shift(var, by), x.shift(var, by)) for base, x in self.powers),
        )

    @property
    def kernel(self) -> Term:
        """This term without its rational factor."""
        return Term(self.rational**0, self.gammas, self.powers)

    def over(self, other: Term) -> RationalFunction | None:
        """The quotient by `other`, if it is a rational function."""
        quotient = self * other**-1
        one = self.rational**0
        gammas, powers = _gamma_product(quotient.gammas, one), _power_product(quotient.powers, one)
        return None if gammas is None or powers is None else quotient.rational * gammas * powers

    def kernel_ratio(self, var: int) -> RationalFunction | None:
        """The kernel at `var + 1` over the kernel at `var`, if it is a rational function."""
        result = one = self.rational**0
        others = []
        for x, times in self.gammas:
            slope = None if degree(x.den, var) else as_integer(x.num.derivative(var), x.den)
            if slope is None:
                others.append((x, times))
            elif slope:
                result *= _rising(x, slope, times)
        if not others and not self.powers:
            return result
        rest = Term(one, tuple(others), self.powers)
        ratio = rest.shift(var, 1).over(rest)
        return None if ratio is None else result * ratio


def _rising(x: RationalFunction, steps: int, exponent: int) -> RationalFunction:
    """`(gamma(x + steps) / gamma(x)) ** exponent`."""
    if steps < 0:
        return _rising(x + steps, -steps, -exponent)
    if steps > 1:
        check_power(x.num + x.den, steps)
    return _power(prod((x + step for step in range(1, steps)), start=x), exponent)


def _power(base: RationalFunction, exponent: int) -> RationalFunction:
    if abs(exponent) > 1:
        check_power(base.num, abs(exponent))
        check_power(base.den, abs(exponent))
    return base**exponent


def _gamma_product(
    gammas: Iterable[tuple[RationalFunction, int]], one: RationalFunction
) -> RationalFunction | None:
    """Cancels gamma functions whose arguments differ by integers; None if some are left."""
    classes: dict[RationalFunction, Counter[int]] = {}
    for x, times in gammas:
        offset = int((x.num // x.den)(*[fmpq(0)] * x.num.context().nvars()).floor())
        classes.setdefault(x - offset, Counter())[offset] += times
    result = one
    for base, members in classes.items():
        offsets = sorted(offset for offset, times in members.items() if times)
        while not base and offsets and offsets[-1] > 0:  # a factorial of a number
            check_degree(offset := offsets.pop())
            result *= _power(one * factorial(offset - 1), members[offset])
        if sum(members[offset] for offset in offsets):
            return None
        times = 0
        for low, high in pairwise(offsets):
            times -= members[low]
            if times:
                result *= _rising(base + low, high - low, times)
    return result


def _power_product(
    powers: Iterable[tuple[RationalFunction, RationalFunction]], one: RationalFunction
) -> RationalFunction | None:
    """Cancels powers, reading `2 ** (2 * k)` as `4 ** k`; None if some are left."""
    exponents: dict[RationalFunction, RationalFunction] = {}
    for base, x in powers:
        exponents[base] = exponents.get(base, 0) + x
    bases: dict[tuple[int, ...], RationalFunction] = {}
    for base, x in exponents.items():
        for monomial, times in x.num.terms():
            if times.q != 1 or not x.den.is_one():
                return None
            key = tuple(map(int, monomial))
            bases[key] = bases.get(key, one) * _power(base, int(times.p))
    result = bases.pop((0,) * one.num.context().nvars(), one)
    return result if all(base == 1 for base in bases.values()) else None

"""Gosper's normal form of a term ratio, found on irreducible factors."""

from dataclasses import dataclass

from flint import fmpq_mpoly

from wilf.summation.limits import check_degree
from wilf.summation.polynomial import as_integer, coefficient, degree, shift
from wilf.summation.rational import RationalFunction


@dataclass(frozen=True)
class NormalForm:
    """`a(k) / b(k) * c(k+1) / c(k)`, where `a(k)` and `b(k+h)` are coprime for all `h >= 0`."""

    a: fmpq_mpoly
    b: fmpq_mpoly
    c: fmpq_mpoly


def normal_form(ratio: RationalFunction, k: int) -> NormalForm:
    a, b = ratio.num, ratio.den
    above, below = _factors(a, k), _factors(b, k)
    matches = sorted(
        (distance, i, j)
        for i, (upper, _) in enumerate(above)
        for j, (lower, _) in enumerate(below)
        if (distance := _distance(upper, lower, k)) is not None and distance > 0
    )
    c = a.context().constant(1)
    for distance, i, j in matches:  # nearest first, which keeps `c` smallest
        (upper, upper_left), (lower, lower_left) = above[i], below[j]
        times = min(upper_left, lower_left)
        if times == 0:
            continue
        check_degree(degree(c, k) + distance * times * degree(lower, k))
        above[i], below[j] = (upper, upper_left - times), (lower, lower_left - times)
        a, b = a / upper**times, b / lower**times
        for step in range(distance):
            c *= shift(lower, k, step) ** times
    return NormalForm(a, b, c)


def _factors(poly: fmpq_mpoly, k: int) -> list[tuple[fmpq_mpoly, int]]:
    """The irreducible factors that involve `k`, with their multiplicities."""
    return [(factor, int(times)) for factor, times in poly.factor()[1] if degree(factor, k) > 0]


def _distance(upper: fmpq_mpoly, lower: fmpq_mpoly, k: int) -> int | None:
    """The integer `h` with `upper(k) = lower(k + h)`. Both are primitive, as FLINT factors are."""
    top = degree(lower, k)
    if upper.degrees() != lower.degrees():
        return None
    h = as_integer(coefficient(upper - lower, k, top - 1), top * coefficient(lower, k, top))
    return h if h is not None and shift(lower, k, h) == upper else None

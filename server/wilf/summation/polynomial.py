"""A multivariate polynomial seen as a polynomial in one of its generators."""

from collections.abc import Iterable, Sequence

from flint import fmpq, fmpq_mpoly


def shift(poly: fmpq_mpoly, var: int, by: int) -> fmpq_mpoly:
    """`poly` with generator `var` replaced by itself plus `by`."""
    if by == 0 or degree(poly, var) <= 0:
        return poly
    images = list(poly.context().gens())
    images[var] += by
    return poly.compose(*images)


def degree(poly: fmpq_mpoly, var: int) -> int:
    """The degree in generator `var`; -1 for zero."""
    return int(poly.degrees()[var])


def coefficient(poly: fmpq_mpoly, var: int, power: int) -> fmpq_mpoly:
    """The coefficient of generator `var` to the `power`; zero for a negative one."""
    context = poly.context()
    if power < 0:
        return context.constant(0)
    return (poly // context.gen(var) ** power).subs({var: 0})


def coefficients(poly: fmpq_mpoly, var: int, count: int) -> list[fmpq_mpoly]:
    """The first `count` coefficients in generator `var`, from the constant one up."""
    return [coefficient(poly, var, power) for power in range(count)]


def as_integer(numerator: fmpq_mpoly, denominator: fmpq_mpoly) -> int | None:
    """The quotient, if it is an integer whatever the generators stand for."""
    if not numerator:
        return 0
    value = numerator.leading_coefficient() / denominator.leading_coefficient()
    return int(value.p) if value.q == 1 and numerator == value * denominator else None


def lcm(polys: Sequence[fmpq_mpoly]) -> fmpq_mpoly:
    result = polys[-1]
    for poly in polys[:-1]:
        result *= poly / result.gcd(poly)
    return result


def gcd(polys: Iterable[fmpq_mpoly]) -> fmpq_mpoly:
    """The monic greatest common divisor of one or more polynomials; zero if all are zero."""
    shortest_first = sorted(polys, key=len)
    result = shortest_first[0].context().constant(0)
    for poly in shortest_first:
        result = result.gcd(poly)
        if result.is_one():
            break
    return result


def content(polys: Iterable[fmpq_mpoly]) -> fmpq:
    """The positive number that divides `polys` into integer polynomials with no common integer."""
    result = fmpq(0)
    for poly in polys:
        for value in poly.coeffs():
            result = result.gcd(value)
    return result

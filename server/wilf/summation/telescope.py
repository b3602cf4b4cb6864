"""The parametrised Gosper algorithm (Petkovšek, Wilf and Zeilberger, *A = B*, chapters 5 and 6).

With the term's ratio in normal form, a certificate comes from a polynomial `x` with
`a(k) x(k+1) - b(k-1) x(k) = c(k) p(k)`, where `p` is the unknown combination of the multipliers.
The left side is triangular in the coefficients of `x`, so each multiplier is reduced by it to a
short remainder, and only the remainders go through linear algebra.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq_mpoly

from wilf.summation.limits import check_deadline, check_degree
from wilf.summation.linear import dependence
from wilf.summation.normal_form import normal_form
from wilf.summation.polynomial import as_integer, coefficient, content, degree, gcd, lcm, shift
from wilf.summation.rational import RationalFunction


@dataclass(frozen=True)
class Telescoper:
    """`sum(coefficients[i] * multipliers[i]) * t = (R t)(k+1) - (R t)(k)`, `R` the certificate.

    There is one coefficient for each multiplier. They are integer polynomials free of `k` with no
    common factor, and the last one has a positive leading coefficient.
    """

    coefficients: tuple[fmpq_mpoly, ...]
    certificate: RationalFunction


def telescope(
    ratio: RationalFunction,
    multipliers: Sequence[RationalFunction],
    k: int,
    deadline: float | None = None,
) -> Telescoper | None:
    """Makes a combination of `multipliers` times `t` telescope, where `t(k+1) / t(k) = ratio`.

    `k` is the index of the summation variable; other generators are parameters. None means that no
    combination that involves the last multiplier telescopes. If the last multiplier is itself a
    combination of the others, that is the answer, and its certificate is zero.

    Raises `TooLarge` past `MAX_DEGREE`, and `TimeoutError` after `deadline`, a monotonic time.
    """
    if not ratio or not multipliers:
        raise ValueError("telescoping needs a nonzero ratio and at least one multiplier")
    shared = lcm([multiplier.den for multiplier in multipliers])
    numerators = [multiplier.num * (shared / multiplier.den) for multiplier in multipliers]
    form = normal_form(ratio * RationalFunction(shared, shift(shared, k, 1)), k)
    operator = _GosperOperator(form.a, shift(form.b, k, -1), k, deadline)

    columns = [*operator.spare(), *(operator.reduce(form.c * p) for p in numerators)]
    weights = dependence([column.remainder for column in columns], k, deadline)
    if weights is None:
        return None
    zero = shared.context().constant(0)
    if not all(weights) and (plain := dependence(numerators, k, deadline)):
        return _normalised(plain, zero, shared)
    weighted = list(zip(weights, columns, strict=True))
    x = sum((weight * column.x for weight, column in weighted), zero)
    found = [weight * column.scale for weight, column in weighted[-len(multipliers) :]]
    return _normalised(found, operator.b * x, form.c * shared)


def _normalised(coefficients: list[fmpq_mpoly], num: fmpq_mpoly, den: fmpq_mpoly) -> Telescoper:
    common = gcd(coefficients)
    coefficients = [value / common for value in coefficients]
    unit = content(coefficients) * (1 if coefficients[-1].leading_coefficient() > 0 else -1)
    return Telescoper(
        tuple(value / unit for value in coefficients), RationalFunction(num, den * common * unit)
    )


@dataclass(frozen=True)
class _Reduction:
    """`scale * p = operator(x) + remainder` for the polynomial `p` that was reduced."""

    scale: fmpq_mpoly
    x: fmpq_mpoly
    remainder: fmpq_mpoly


class _GosperOperator:
    """`x -> a(k) x(k+1) - b(k) x(k)`. It raises degrees by `rise`, but for one, `exception`."""

    def __init__(self, a: fmpq_mpoly, b: fmpq_mpoly, k: int, deadline: float | None) -> None:
        self.a, self.b, self.k, self.deadline = a, b, k, deadline
        self.variable = a.context().gen(k)
        self.images: dict[int, fmpq_mpoly] = {}
        top = max(degree(a, k), degree(b, k))
        self.rise, self.exception = top, None
        if degree(a - b, k) < top:
            self.rise = top - 1
            root = as_integer(coefficient(b - a, k, top - 1), coefficient(a, k, top))
            self.exception = root if root is not None and root >= 0 else None

    def image(self, power: int) -> fmpq_mpoly:
        if power not in self.images:
            check_degree(power)
            k = self.variable
            self.images[power] = self.a * (k + 1) ** power - self.b * k**power
        return self.images[power]

    def spare(self) -> list[_Reduction]:
        """The reduction of zero that starts from the exceptional power, which nothing else uses."""
        if self.exception is None:
            return []
        rest = self.reduce(-self.image(self.exception))
        x = rest.x + rest.scale * self.variable**self.exception
        return [_Reduction(rest.scale, x, rest.remainder)]

    def reduce(self, poly: fmpq_mpoly) -> _Reduction:
        """Cancels every power of `k` in `poly` that is the leading power of an image."""
        zero = poly.context().constant(0)
        scale, x, kept = zero + 1, zero, zero
        while poly and (top := degree(poly, self.k)) >= self.rise:
            check_deadline(self.deadline)
            power, monomial = top - self.rise, self.variable**top
            lead = poly // monomial
            if power == self.exception:
                kept = lead * monomial
                poly -= kept
                continue
            image = self.image(power)
            pivot = image // monomial
            common = lead.gcd(pivot) * pivot.leading_coefficient()
            lead, pivot = lead / common, pivot / common
            if not pivot.is_one():
                scale, x, kept, poly = scale * pivot, x * pivot, kept * pivot, poly * pivot
            poly -= lead * image
            x += lead * self.variable**power
        return _Reduction(scale, x, kept + poly)

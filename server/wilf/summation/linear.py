"""Linear dependence of vectors of polynomials, without fractions."""

from collections.abc import Sequence

from flint import fmpq_mpoly

from wilf.summation.limits import check_deadline
from wilf.summation.polynomial import coefficients, degree, gcd


def dependence(
    polys: Sequence[fmpq_mpoly], k: int, deadline: float | None = None
) -> list[fmpq_mpoly] | None:
    """Weights free of `k`, the last one nonzero, under which `polys` sum to zero.

    A polynomial that depends on those before it, other than the last, gets the weight zero.
    """
    height = max(degree(poly, k) for poly in polys) + 1
    columns = [coefficients(poly, k, height) for poly in polys]
    rows = [_primitive(row) for row in zip(*columns, strict=True)]
    pivots: list[tuple[int, list[fmpq_mpoly]]] = []
    for column in range(len(polys) - 1):
        candidates = [row for row in rows if row[column]]
        if not candidates:
            continue
        check_deadline(deadline)
        pivot = min(candidates, key=lambda row: sum(map(len, row)))
        pivots.append((column, pivot))
        rows = [_eliminate(row, pivot, column) for row in rows if row is not pivot]
    if any(row[-1] for row in rows):
        return None

    zero = polys[0].context().constant(0)
    weights = [zero] * (len(polys) - 1) + [zero + 1]
    for column, row in reversed(pivots):
        rest = sum((entry * weight for entry, weight in zip(row, weights, strict=True)), zero)
        common = rest.gcd(row[column])
        scale = row[column] / common
        weights = [weight * scale for weight in weights]
        weights[column] = -rest / common
    return weights


def _eliminate(row: list[fmpq_mpoly], pivot: list[fmpq_mpoly], column: int) -> list[fmpq_mpoly]:
    if not row[column]:
        return row
    common = row[column].gcd(pivot[column])
    keep, drop = pivot[column] / common, row[column] / common
    return _primitive([keep * x - drop * y for x, y in zip(row, pivot, strict=True)])


def _primitive(row: Sequence[fmpq_mpoly]) -> list[fmpq_mpoly]:
    common = gcd(row)
    return [entry / common for entry in row] if common else list(row)

"""Where summation gives up."""

import time
from math import comb, prod

from flint import fmpq_mpoly

MAX_DEGREE = 400
"""The highest degree in the summation variable that a certificate may need."""

MAX_MONOMIALS = 200_000
"""The most monomials that a power in the input may expand to."""


class TooLarge(ValueError):
    """The input is past a stated limit. That says nothing about whether an answer exists."""


def check_degree(degree: int) -> None:
    if degree > MAX_DEGREE:
        raise TooLarge(f"this needs a polynomial of degree {degree}; the limit is {MAX_DEGREE}")


def check_power(poly: fmpq_mpoly, exponent: int) -> None:
    """Refuses, before it is computed, a power that could be too large."""
    if exponent > MAX_DEGREE and poly and not (poly * poly).is_one():
        raise TooLarge(f"this needs the exponent {exponent}; the limit is {MAX_DEGREE}")
    check_degree(int(poly.total_degree()) * exponent)
    box = prod(int(degree) * exponent + 1 for degree in poly.degrees())
    if len(poly) > 1 and min(box, comb(len(poly) + exponent - 1, exponent)) > MAX_MONOMIALS:
        raise TooLarge(f"this needs a polynomial of more than {MAX_MONOMIALS} monomials")


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() > deadline:
        raise TimeoutError("summation ran out of time")

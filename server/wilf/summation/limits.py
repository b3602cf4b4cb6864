"""Where summation gives up."""

import time

MAX_DEGREE = 400
"""The highest degree in the summation variable that a certificate may need."""


class TooLarge(ValueError):
    """The input is past a stated limit. That says nothing about whether an answer exists."""


def check_degree(degree: int) -> None:
    if degree > MAX_DEGREE:
        raise TooLarge(f"this needs a polynomial of degree {degree}; the limit is {MAX_DEGREE}")


def check_deadline(deadline: float | None) -> None:
    if deadline is not None and time.monotonic() > deadline:
        raise TimeoutError("summation ran out of time")

"""Zeilberger's algorithm: creative telescoping at order 0, 1, 2, ... until it succeeds."""

from wilf.summation.limits import TooLarge
from wilf.summation.rational import RationalFunction
from wilf.summation.telescope import Telescoper, telescope


def creative_telescope(
    factor: RationalFunction,
    ratio_in_k: RationalFunction,
    ratio_in_n: RationalFunction,
    k: int,
    n: int,
    max_order: int,
    deadline: float | None = None,
) -> Telescoper:
    """The telescoper of least order for `factor * t`, where `t` has the two given ratios.

    The certificate is relative to `t`, without `factor`.
    """
    multipliers, shifted = [], factor**0
    for order in range(max_order + 1):
        multipliers.append(factor.shift(n, order) * shifted)
        if found := telescope(ratio_in_k, multipliers, k, deadline):
            return found
        shifted *= ratio_in_n.shift(n, order)
    raise TooLarge(f"there is no telescoping recurrence of order {max_order} or less")

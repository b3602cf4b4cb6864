"""The core of summation, checked by the identities that its results claim."""

import operator
import random
import time

import pytest
from flint import fmpq, fmpq_mpoly_ctx

from wilf.summation.limits import TooLarge
from wilf.summation.rational import RationalFunction
from wilf.summation.telescope import telescope

CONTEXT = fmpq_mpoly_ctx.get(("n", "k", "a"), "lex")
N, K = 0, 1
n, k, a = map(RationalFunction, CONTEXT.gens())
ONE = n**0


def checked(ratio, multipliers):
    found = telescope(ratio, multipliers, K)
    assert found is not None
    combination = sum(c * m for c, m in zip(found.coefficients, multipliers, strict=True))
    assert combination == found.certificate.shift(K, 1) * ratio - found.certificate
    assert found.coefficients[-1]
    assert all(c.degrees()[K] <= 0 for c in found.coefficients)
    return found


def random_function(rng, factors):
    result = ONE * rng.choice([1, 1, 1, -1, 2])
    for _ in range(rng.randint(0, factors)):
        factor = rng.choice([k, k, k, 2 * k, k * k, k * a]) + rng.choice([0, 0, n, -n, a])
        result *= (factor + rng.randint(-3, 3)) ** rng.choice([1, -1])
    return result


@pytest.mark.parametrize("op", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_agrees_with_evaluation_and_stays_reduced(op):
    rng = random.Random(0)
    point = (fmpq(101, 7), fmpq(103, 11), fmpq(107, 13))
    for _ in range(50):
        f, g = random_function(rng, 3), random_function(rng, 3)
        at_f = f.num(*point) / f.den(*point)
        for other, at_other in [
            (g, g.num(*point) / g.den(*point)),
            (g.num, g.num(*point)),
            (f, at_f),
            (3, 3),
            (fmpq(2, 3), fmpq(2, 3)),
        ]:
            for h, value in [
                (op(f, other), op(at_f, at_other)),
                (op(other, f), op(at_other, at_f)),
            ]:
                assert h.num(*point) / h.den(*point) == value
                assert {h} == {RationalFunction(6 * h.num, 6 * h.den)}


def test_zero_and_constants():
    assert not k / n - k / n
    assert {k / k, 1} == {1}
    assert {0 * k, 0} == {0}
    with pytest.raises(ZeroDivisionError):
        k / (n - n)


def test_whatever_was_made_to_telescope_is_found():
    rng = random.Random(1)
    for _ in range(300):
        ratio, certificate = random_function(rng, 4), random_function(rng, 3)
        difference = certificate.shift(K, 1) * ratio - certificate
        checked(ratio, [difference])
        other = random_function(rng, 2)
        checked(ratio, [other, difference + (n + 1) * other])


@pytest.mark.parametrize(
    "term", [ONE, k, k**5 + a * k, 1 / (k * (k + 3)), 1 / (k + a) / (k + a + 1)]
)
def test_polynomial_and_rational_terms(term):
    checked(term.shift(K, 1) / term, [ONE])


@pytest.mark.parametrize("ratio", [k / (k + 1), k + 1, (n - k) / (k + 1), (k / (k + 1)) ** 2])
def test_terms_with_no_antidifference(ratio):
    assert telescope(ratio, [ONE], K) is None


def test_zero_and_dependent_multipliers():
    for ratio in (k + 1, ONE, k / (k + 2)):
        assert not checked(ratio, [0 * k]).certificate
        assert not checked(ratio, [ONE, 0 * k]).certificate
        found = checked(ratio, [k, 1 / k, n * k + 2 / k])
        assert found.coefficients == (-n, -2, 1)
        assert not found.certificate
    checked(k + 1, [0 * k, k])
    assert telescope(k + 1, [0 * k, ONE], K) is None


def test_recurrence_of_the_squared_binomials():
    found = checked(((n - k) / (k + 1)) ** 2, [ONE, ((n + 1) / (n + 1 - k)) ** 2])
    assert found.coefficients == (-4 * n - 2, n + 1)


def test_limits():
    with pytest.raises(TooLarge):
        telescope((k + 10**9) / k, [ONE], K)
    with pytest.raises(TimeoutError):
        telescope(ONE, [k], K, deadline=time.monotonic() - 1)

"""`wilf.gosper` and `wilf.zeilberger`, checked by exact evaluation of the original expression."""

import random

import pytest
import sympy
from sympy import Rational, binomial, catalan, factorial, ff, gamma, rf, sin, sqrt, symbols

from wilf import gosper, zeilberger
from wilf.summation.limits import TooLarge
from wilf.summation.reader import NotHypergeometric

n, k, a, b, p = symbols("n k a b p")
PARAMETERS = {a: sympy.Integer(53), b: sympy.Integer(71), p: Rational(2, 7)}


def at(expression, n_value, k_value):
    value = expression.xreplace({**PARAMETERS, n: sympy.S(n_value), k: sympy.S(k_value)})
    assert value.is_finite
    return value


def rebuilt(expression):
    """The expression as SymPy itself would have built it."""
    return expression.func(*map(rebuilt, expression.args)) if expression.args else expression


def check_recurrence(term):
    coefficients, certificate = found = zeilberger(term, k, n)
    assert coefficients[-1] != 0
    assert all(rebuilt(part) == part for part in (*coefficients, certificate))
    assert not any(c.has(k) for c in coefficients)
    for i, j in [(23, 7), (31, 11)]:
        left = sum(at(c, i, j) * at(term, i + shift, j) for shift, c in enumerate(coefficients))
        assert at(term, i, j) != 0
        assert left == at(certificate * term, i, j + 1) - at(certificate * term, i, j)
    return found


@pytest.mark.parametrize(
    ("term", "order"),
    [
        *((binomial(n, k) ** power, (power + 1) // 2) for power in range(1, 7)),
        (binomial(a, k) * binomial(b, n - k), 1),
        ((-1) ** k * binomial(2 * n, k) ** 3, 1),
        (binomial(n, k) ** 2 * binomial(n + k, k) ** 2, 2),
        (rf(-n, k) * rf(a, k) / rf(b, k) / factorial(k), 1),
        (ff(n, k) / gamma(k + 1) * p**k / (k + 1), 1),
        (catalan(k) * binomial(n, 2 * k), 2),
        (binomial(n + 1, k) + k * binomial(n, k - 1), 1),
        ((-1) ** k * binomial(n, k), 0),
        (1 / (n + k), 1),
        (n * k**3, 0),
    ],
)
def test_known_sums(term, order):
    assert check_recurrence(term).order == order


def test_the_binomial_distribution_sums_to_a_constant():
    assert check_recurrence(binomial(n, k) * p**k * (1 - p) ** (n - k)).coefficients == (-1, 1)


def test_random_proper_terms():
    rng = random.Random(0)
    binomials = [(n, k), (n + k, k), (2 * k, k), (2 * n, k + 1), (a, k), (n - k, k), (n + a, n - k)]
    for _ in range(25):
        term = sympy.Mul(*(binomial(*pair) for pair in rng.choices(binomials, k=2)))
        term *= rng.choice([1, -1, 2, p]) ** k * rng.choice([1, k + 2, 1 / (k + 1), n + k * k])
        check_recurrence(term)


@pytest.mark.parametrize(
    "term",
    [
        sympy.S.Zero,
        sympy.S.One,
        k**4,
        k * factorial(k),
        (k**2 + k) * p**k,
        1 / ((k + 1) * (k + 3)),
        binomial(2 * k, k) / 4**k,
        (-1) ** k * binomial(n, k),
        binomial(n + 1, k) / 2 ** (n + 1) - binomial(n, k) / 2**n,
        4**k + k * 2 ** (2 * k + 1),
        binomial(k, 2) + k,
        rf(-7, k) / factorial(k),
        (2**k + k * 2**k) ** 2,
        sin(n) * sqrt(2) * k,
        rf(Rational(1, 2), k) / factorial(k),
    ],
)
def test_antidifferences(term):
    found = gosper(term, k)
    assert rebuilt(found) == found
    for j in range(5):
        assert at(found, 9, j + 1) - at(found, 9, j) == at(term, 9, j)


@pytest.mark.parametrize("term", [1 / k, factorial(k), binomial(n, k), 2**k / k])
def test_no_antidifference(term):
    assert gosper(term, k) is None


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (sin(k) * k, r"sin\(k\) is not hypergeometric"),
        (k**k * 2**k, r"^k\*\*k is not hypergeometric in k"),
        (2 ** (k * k), "not hypergeometric in k"),
        (factorial(k * k), "not hypergeometric in k"),
        (sqrt(k), "not hypergeometric in k"),
        (binomial(n / 2, k), "not hypergeometric in n"),
        (2**k + 3**k, "sum them separately"),
        (0.5**k, "use a symbol"),
        ((1 + sqrt(5)) ** k, "not hypergeometric|use a symbol"),
    ],
)
def test_other_terms_are_refused_by_name(term, message):
    with pytest.raises(NotHypergeometric, match=message):
        zeilberger(term, k, n)


@pytest.mark.parametrize(
    "term",
    [
        k**10**9,
        binomial(n, k) ** 10**9,
        factorial(10**9 * k),
        (n + k + a + b + p) ** 300,
        1 / (k * (k + 10**9)),
        1 / (n * n + k * k),
    ],
)
def test_limits(term):
    with pytest.raises(TooLarge):
        zeilberger(term, k, n)


def test_misuse():
    with pytest.raises(TypeError, match="SymPy expression"):
        gosper("k", k)
    with pytest.raises(TypeError, match="symbol"):
        gosper(k, k + 1)
    with pytest.raises(ValueError, match="other assumptions"):
        gosper(k, sympy.Symbol("k", integer=True))
    with pytest.raises(ValueError, match="zoo"):
        gosper(binomial(-1, k), k)
    with pytest.raises(ValueError, match="must differ"):
        zeilberger(k, k, k)

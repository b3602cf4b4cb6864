"""Writes a certificate without poles: its linear denominators go into its factorials."""

from collections import Counter
from functools import partial
from itertools import product

from flint import fmpq_mpoly

from wilf.summation.polynomial import coefficients, degree
from wilf.summation.rational import RationalFunction
from wilf.wz import expression as x
from wilf.wz.algebra import Algebra, Monomial, Ring, Terms, moved
from wilf.wz.expression import Expr
from wilf.wz.region import Linear, Region

_REACH = 24
"""How far a factorial is shifted to meet a denominator."""
_LONG = 8
"""A polynomial with more terms is written by powers of one variable."""


def written(algebra: Algebra, terms: Terms) -> Expr:
    return x.add(*(_term(algebra, monomial, c) for monomial, c in terms.items()))


def factored(ring: Ring, poly: fmpq_mpoly) -> Expr:
    """For a polynomial with integer coefficients."""
    content, factors = poly.factor()
    ordered = sorted(factors, key=lambda factor: (len(factor[0]), str(factor[0])))
    return x.mul(
        x.num(int(content)), *(x.power(_factor(ring, f), x.num(int(e))) for f, e in ordered)
    )


def _factor(ring: Ring, poly: fmpq_mpoly) -> Expr:
    used = ring.used(poly)
    if len(poly) <= _LONG or len(used) == 1:
        return ring.expanded(poly)
    index = ring.names.index(used[-1])
    parts = reversed(list(enumerate(coefficients(poly, index, degree(poly, index) + 1))))
    monomial = ring.context.gen(index)
    return x.add(*(x.mul(factored(ring, c), ring.expanded(monomial**e)) for e, c in parts if c))


def _divides(factor: fmpq_mpoly, poly: fmpq_mpoly) -> bool:
    return not poly % factor


def _term(algebra: Algebra, monomial: Monomial, c: RationalFunction) -> Expr:
    ring, linear = algebra.ring, Region().linear
    top: list[Expr] = []
    bottom: list[Expr] = []
    exponents: dict[Expr, Linear] = {}
    factorials: list[tuple[Linear, int]] = []
    for atom, e in monomial:
        if atom.op == "factorial":
            factorials += [(linear(atom.args[0]), 1 if e > 0 else -1)] * abs(e)
        elif atom.op == "pow":
            base, unknown = atom.args
            exponents[base] = exponents.get(base, Linear()) + Linear.of(unknown) * e
        else:
            if atom.op == "app":
                atom, c = _absorb_into_sequence(algebra, atom, e, c)
            (top if e > 0 else bottom).append(x.power(atom, x.num(abs(e))))

    for base, exponent in exponents.items():
        if base.op != "num":
            poly = algebra.normal(base)[0][()].num
            while _divides(poly, c.num):
                c, exponent = c / poly, exponent + 1
            while _divides(poly, c.den):
                c, exponent = c * poly, exponent - 1
        falling = all(times < 0 for _, times in exponent.terms)
        (bottom if falling else top).append(
            x.power(base, (-exponent if falling else exponent).expr())
        )

    for step in (_absorb_pole, _absorb_above, _absorb_below):
        for i, (form, sign) in enumerate(factorials):
            form, c = step(ring, form, sign, c)
            factorials[i] = form, sign
    for (form, sign), e in Counter(factorials).items():
        (top if sign > 0 else bottom).append(x.power(x.node("factorial", form.expr()), x.num(e)))

    scale = (c.num.factor()[0] / c.den.factor()[0]).q / c.den.factor()[0]
    whole = partial(factored, ring)
    return x.div(x.mul(whole(c.num * scale), *top), x.mul(whole(c.den * scale), *bottom))


def _absorb_pole(
    ring: Ring, form: Linear, sign: int, c: RationalFunction
) -> tuple[Linear, RationalFunction]:
    """`1 / z! = (z + 1) / (z + 1)!` holds at every integer, so it clears any pole `z + j`."""
    if sign < 0:
        base = ring.polynomial(form)
        for j in range(
            1, 1 + max((j for j in range(_REACH) if _divides(base + j, c.den)), default=0)
        ):
            form, c = form + 1, c * (base + j)
    return form, c


def _absorb_above(
    ring: Ring, form: Linear, sign: int, c: RationalFunction
) -> tuple[Linear, RationalFunction]:
    """`(z + 1) * z!` is better written `(z + 1)!`, which is right at `z = -1` too."""
    while sign > 0 and _divides(factor := ring.polynomial(form + 1), c.num):
        form, c = form + 1, c / factor
    return form, c


def _absorb_below(
    ring: Ring, form: Linear, sign: int, c: RationalFunction
) -> tuple[Linear, RationalFunction]:
    """`z! / z` and `z / z!` are shorter with `(z - 1)!`."""
    while _divides(factor := ring.polynomial(form), c.den if sign > 0 else c.num):
        form, c = form - 1, c * factor if sign > 0 else c / factor
    return form, c


def _absorb_into_sequence(
    algebra: Algebra, atom: Expr, e: int, c: RationalFunction
) -> tuple[Expr, RationalFunction]:
    """Shifts a hypergeometric sequence for as long as that takes factors out of the denominator.
    A span also takes in the factors that continue it, so that its length is not negative."""
    is_span = algebra.sequences[atom.name].is_span
    positions = (0, 1) if is_span else (0,) if atom.args[0].variables() else ()
    for position, by in product(positions, (1, -1)):
        shifted = moved(atom, position, by)
        if ratio := algebra.ratio(atom if by > 0 else shifted, position):
            other = c / ratio ** (by * e)
            continues = is_span and by > 0 and other.num.total_degree() < c.num.total_degree()
            if continues or _poles(algebra.ring, other) < _poles(algebra.ring, c):
                return _absorb_into_sequence(algebra, shifted, e, other)
    return atom, c


def _poles(ring: Ring, c: RationalFunction) -> tuple[int, int]:
    """Poles that move with several variables count first: a sum runs into those."""
    return sum(int(e) for f, e in c.den.factor()[1] if len(ring.used(f)) > 1), c.den.total_degree()

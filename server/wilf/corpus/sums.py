"""Random hypergeometric sums that have a closed form or a short recurrence, as Lean text."""

from contextlib import suppress
from dataclasses import dataclass, replace
from random import Random

import sympy
from sympy import Expr, Symbol

from wilf.summation.symbolic import zeilberger

_LONGEST_POLYNOMIAL = 44


@dataclass(frozen=True)
class Dialect:
    """How a project spells things."""

    header: str
    naturals: str
    fields: tuple[str, ...]
    choose: str
    factorial: str
    sums: tuple[str, ...]
    """Templates for the sum of `body` over `0 ≤ k ≤ last`, where `stop` is `last + 1`."""


CORE = Dialect(
    "import Wilf\nopen Wilf",
    "Nat",
    ("Rat",),
    "choose",
    "factorial",
    ("sum (fun {k} => {body}) {stop}",),
)
MATHLIB = Dialect(
    "import Mathlib\nimport Wilf",
    "ℕ",
    ("ℚ", "ℝ"),
    "Nat.choose",
    "Nat.factorial",
    (*["∑ {k} ∈ Finset.range {stop}, {body}"] * 3, "∑ {k} ∈ Finset.Icc 0 {last}, {body}"),
)


@dataclass(frozen=True)
class Sum:
    naturals: tuple[str, ...]
    scalars: tuple[str, ...]
    """Variables of the field."""
    index: str
    last: str
    stop: str
    summand: str
    template: str
    has_closed_form: bool

    def text(self, number_type: str) -> str:
        body = f"({self.summand} : {number_type})"
        return self.template.format(k=self.index, last=self.last, stop=self.stop, body=body)


@dataclass(frozen=True)
class _Factor:
    value: Expr
    text: str
    exponent: int = 1


def draw_sum(random: Random, dialect: Dialect) -> Sum:
    """The family is chosen first, so that the rarer ones keep their share."""
    draw = _Draw(random, dialect)
    (order,) = random.choices((0, 1, 2), (4, 5, 1))
    while True:
        with suppress(ValueError):  # a term past the engine's limits
            if found := draw.definite(order) if order else draw.telescoping():
                return found


def _lean(e: Expr) -> str:
    return str(e).replace("**", " ^ ").replace("*", " * ")


def _atom(e: Expr) -> str:
    return str(e) if e.is_Symbol or (e.is_Integer and e >= 0) else f"({_lean(e)})"


def _plain(e: Expr) -> _Factor:
    return _Factor(e, _atom(e))


def _product(factors: list[_Factor]) -> Expr:
    return sympy.Mul(*(factor.value**factor.exponent for factor in factors))


class _Draw:
    def __init__(self, random: Random, dialect: Dialect) -> None:
        self.random, self.dialect = random, dialect
        names = ("nnnN", "kkkij", "mmpr", "xxyq")
        self.n, self.k, self.m, self.x = (Symbol(random.choice(letters)) for letters in names)

    def small(self) -> int:
        return self.random.choice((0, 0, 0, 1, 1, 2, 3))

    def choose(self, top: Expr, bottom: Expr) -> _Factor:
        text = f"{self.dialect.choose} {_atom(top)} {_atom(bottom)}"
        return _Factor(sympy.binomial(top, bottom, evaluate=False), text)

    def power(self) -> _Factor:
        base = sympy.sympify(self.random.choice((-1, -1, -1, 2, 2, 3, 4, -2, 5, self.x)))
        below = base.is_Integer and base > 0 and self.random.random() < 0.35
        return _Factor(base**self.k, f"{_atom(base)} ^ {self.k}", -1 if below else 1)

    def linear(self) -> _Factor:
        """Positive, so that it may be a denominator."""
        slope = self.random.choice((1, 1, 1, 2, 2, 3))
        shift = self.random.choice((0, 0, 0, 0, self.m))
        return _plain((slope * self.k + shift + 1 + self.small()).primitive()[1])

    def gammas(self, parameter: Expr) -> _Factor:
        """A binomial or a factorial that moves with the index."""
        k, a = self.k, self.small()
        match self.random.randrange(6):
            case 0:
                return self.choose(parameter + a, k)
            case 1:
                return self.choose(k + a, parameter)
            case 2:
                factor = self.choose(k + parameter + a, k)
            case 3:
                factor = self.choose(2 * k + min(a, 1), k)
            case 4:
                factor = self.choose(k + a + 2, sympy.Integer(self.random.randint(2, a + 2)))
            case _:
                argument = self.random.choice((k, k, 2 * k, k + parameter)) + a
                text = f"{self.dialect.factorial} {_atom(argument)}"
                factor = _Factor(sympy.factorial(argument), text)
        return replace(factor, exponent=self.random.choice((1, 1, -1)))

    def telescoping(self) -> Sum | None:
        """Gosper's equation read backwards: if `h(k + 1) / h(k) = a(k) / b(k)`, then for any `y`,
        `(a(k) y(k + 1) - b(k - 1) y(k)) h(k)` is a difference of `b(k - 1) y(k) h(k)`."""
        random, k = self.random, self.k
        kernel = [self.power()] * (random.random() < 0.6)
        kernel += [self.gammas(self.m) for _ in range(random.choice((0, 1, 1, 1, 2)))]
        for _ in range(random.choice((0, 0, 0, 1, 2))):
            kernel.append(replace(self.linear(), exponent=random.choice((1, -1, -1))))
        h = _product(kernel)
        a, b = sympy.fraction(
            sympy.cancel(sympy.gammasimp((h.subs(k, k + 1) / h).rewrite("gamma")))
        )
        y = sympy.sympify(random.choice((1, 1, 1, k + self.small(), k**2 + self.small())))
        multiplier = sympy.expand(a * y.subs(k, k + 1) - b.subs(k, k - 1) * y)
        if multiplier == 0 or not multiplier.is_polynomial():
            return None
        parts = sympy.factor_list(multiplier)[1]
        factors = [replace(_plain(p), exponent=times) for p, times in parts if p.has(k)]
        if sum(len(factor.text) for factor in factors) > _LONGEST_POLYNOMIAL:
            return None
        return self.written(factors + kernel, self.n, True)

    def definite(self, order: int) -> Sum | None:
        """A sum along a row of binomials, if Zeilberger's recurrence for it has this order."""
        random, n, k = self.random, self.n, self.k
        last = random.choice((1, 1, 1, 1, 2)) * n + self.small()
        factors = [self.linear() for _ in range(random.choice((0, 0, 0, 1, 1, 2)))]
        factors += [replace(_plain(k), exponent=random.choice((0, 0, 0, 0, 1, 1, 2)))]
        factors += [self.power()] * (random.random() < 0.6)
        factors += [self.choose(last, random.choice((k, k, k, k, k + 1, 2 * k, 2 * k + 1)))]
        factors += [self.gammas(random.choice((n, self.m)))] * (random.random() < 0.5)
        factors += [replace(self.linear(), exponent=-1)] * (random.random() < 0.25)
        if zeilberger(_product(factors), k, n, max_order=order).order != order:
            return None
        return self.written(factors, last, order == 1)

    def written(self, factors: list[_Factor], last: Expr, has_closed_form: bool) -> Sum | None:
        exponents = dict.fromkeys((factor.text for factor in factors), 0)
        for factor in factors:
            exponents[factor.text] += factor.exponent

        def side(sign: int) -> list[str]:
            powers = ((text, sign * times) for text, times in exponents.items() if sign * times > 0)
            return [text if times == 1 else f"{text} ^ {times}" for text, times in powers]

        above, below = side(1), side(-1)
        if not above and not below:
            return None
        summand = " * ".join(above) or "1"
        if below:
            summand += f" / {below[0]}" if len(below) == 1 else f" / ({' * '.join(below)})"
        used = {self.n}.union(*(f.value.free_symbols for f in factors if exponents[f.text]))
        return Sum(
            tuple(str(name) for name in (self.m, self.n) if name in used),
            (str(self.x),) * (self.x in used),
            str(self.k),
            _atom(last),
            _atom(last + 1),
            summand,
            self.random.choice(self.dialect.sums),
            has_closed_form,
        )

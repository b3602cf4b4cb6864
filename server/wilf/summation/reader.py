"""Between SymPy expressions and terms."""

from collections.abc import Callable, Sequence
from functools import cache, cmp_to_key, reduce
from itertools import chain
from operator import mul

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Expr, Symbol

from wilf.summation.rational import RationalFunction
from wilf.summation.term import Term


class NotHypergeometric(ValueError):
    """The expression is not a hypergeometric term, or is not written in a form that shows it."""


# The arguments of the gamma functions that each function is a quotient of, with their exponents.
_GAMMAS: dict[type, Callable[..., tuple[tuple[RationalFunction, int], ...]]] = {
    sympy.gamma: lambda x: ((x, 1),),
    sympy.factorial: lambda x: ((x + 1, 1),),
    sympy.binomial: lambda x, y: ((x + 1, 1), (y + 1, -1), (x - y + 1, -1)),
    sympy.RisingFactorial: lambda x, y: ((x + y, 1), (x, -1)),
    sympy.FallingFactorial: lambda x, y: ((x + 1, 1), (x - y + 1, -1)),
    sympy.catalan: lambda x: ((2 * x + 1, 1), (x + 1, -1), (x + 2, -1)),
}


class Reader:
    """Reads one expression as `term`. The `variables` are the first generators, in order.

    `kernel` lists the factors of the expression that are not in `term.rational`. Factors that are
    free of the variables may be anything: they are in `kernel` alone.
    """

    def __init__(self, expression: Expr, variables: Sequence[Symbol]) -> None:
        parameters = sorted(expression.free_symbols - set(variables), key=sympy.default_sort_key)
        self.symbols = [*variables, *parameters]
        self.context = fmpq_mpoly_ctx.get(("x", len(self.symbols)), "lex")
        self.generators = dict(zip(self.symbols, self.context.gens(), strict=True))
        self.one = RationalFunction(self.context.constant(1))
        self._power = cache(lambda var, exponent: _raised(self.symbols[var], exponent))
        self.term, self.kernel = Term(self.one), list[Expr]()
        self._factors: dict[Expr, Term] = {}
        for factor in sympy.Mul.make_args(expression):
            if factor.has(*variables) or factor == 0:
                self._factors[factor], kernel = self._read(factor)
                self.term *= self._factors[factor]
                self.kernel += kernel
            else:
                self.kernel.append(factor)

    def ratio(self, var: int) -> RationalFunction:
        """The ratio of the kernel's neighbouring values in the variable of index `var`."""
        if ratio := self.term.kernel_ratio(var):
            return ratio
        culprit = next(key for key, term in self._factors.items() if not term.kernel_ratio(var))
        raise NotHypergeometric(
            f"{culprit} is not hypergeometric in {self.symbols[var]}: the ratio of neighbouring "
            "values is not a rational function with rational coefficients"
        )

    def write(self, value: RationalFunction) -> Expr:
        """`value` as a product of irreducible factors."""
        (top, above), (bottom, below) = value.num.factor(), value.den.factor()
        factors = [_raised(self._write(poly), int(times)) for poly, times in above]
        factors += [_raised(self._write(poly), -int(times)) for poly, times in below]
        if len(factors) == 1:  # SymPy distributes a number over a lone sum
            return _number(top / bottom) * factors[0]
        return _product(top / bottom, factors)

    def _write(self, poly: fmpq_mpoly) -> Expr:
        terms = [
            _product(value, [self._power(var, int(e)) for var, e in enumerate(monomial) if e])
            for monomial, value in poly.terms()
        ]
        return sympy.Add(*sorted(terms, key=_ORDER), evaluate=False)

    def _read(self, expression: Expr) -> tuple[Term, list[Expr]]:
        if expression.is_Rational:
            return Term(self.one * fmpq(expression.p, expression.q)), []
        if expression in self.generators:
            return Term(self.one * self.generators[expression]), []
        if expression.is_Mul:
            terms, kernels = zip(*map(self._read, expression.args), strict=True)
            return reduce(mul, terms), list(chain(*kernels))
        if expression.is_Add:
            return self._read_sum(expression)
        if expression.is_Pow and expression.exp.is_Integer:
            term, kernel = self._read(expression.base)
            if expression.exp < 0 and not term.rational:
                raise NotHypergeometric(f"{expression} divides by zero")
            return term ** (exponent := int(expression.exp)), [_raised(x, exponent) for x in kernel]
        if expression.is_Pow:
            base, power = self._arguments(expression)
            if not base:
                raise NotHypergeometric(f"{expression} is a power of zero")
            return Term(self.one, powers=((base, power),)), [expression]
        if gammas := _GAMMAS.get(expression.func):
            return Term(self.one, gammas=gammas(*self._arguments(expression))), [expression]
        if expression.is_number:
            raise NotHypergeometric(f"{expression} is not exact and rational: use a symbol for it")
        raise NotHypergeometric(
            f"{expression} is not hypergeometric: a term is a product of rational functions, "
            "powers, binomial, factorial, gamma, rf, ff and catalan"
        )

    def _read_sum(self, expression: Expr) -> tuple[Term, list[Expr]]:
        parts = [self._read(part) for part in expression.args]
        first, kernel = parts[0]
        total = 0 * self.one
        for part, (term, factors) in zip(expression.args, parts, strict=True):
            share = term.over(first.kernel) if kernel or factors else term.rational
            if share is None:
                raise NotHypergeometric(
                    f"{expression} is not hypergeometric: {part} is not a rational multiple of "
                    f"{expression.args[0]}; sum them separately"
                )
            total += share
        return Term(total, first.gammas, first.powers), kernel

    def _arguments(self, expression: Expr) -> list[RationalFunction]:
        values = []
        for argument in expression.args:
            term, kernel = self._read(argument)
            value = term.over(Term(self.one)) if kernel else term.rational
            if value is None:
                raise NotHypergeometric(
                    f"in {expression}, {argument} is not a rational function with rational "
                    "coefficients; if it is a constant, use a symbol for it"
                )
            values.append(value)
        return values


# Results are put together in SymPy's own order, without its simplifier: that has nothing to do on
# coprime irreducible factors, and finding it out takes longer than the summation.
_ORDER = cmp_to_key(sympy.Basic.compare)


def _raised(base: Expr, exponent: int) -> Expr:
    return base if exponent == 1 else sympy.Pow(base, sympy.Integer(exponent), evaluate=False)


def _product(number: fmpq, factors: list[Expr]) -> Expr:
    lead = [] if number == 1 else [_number(number)]
    return sympy.Mul(*lead, *sorted(factors, key=_ORDER), evaluate=False)


def _number(value: fmpq) -> Expr:
    return sympy.Rational(int(value.p), int(value.q))

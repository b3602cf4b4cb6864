"""Gosper's and Zeilberger's algorithms on SymPy expressions."""

import time
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from wilf.summation.rational import RationalFunction
from wilf.summation.reader import Reader
from wilf.summation.telescope import telescope
from wilf.summation.zeilberger import creative_telescope

_K, _N = 0, 1


class Recurrence(NamedTuple):
    """`sum(coefficients[i] * F(n + i, k)) = G(n, k + 1) - G(n, k)`, with `G = certificate * F`."""

    coefficients: tuple[Expr, ...]
    certificate: Expr

    @property
    def order(self) -> int:
        return len(self.coefficients) - 1


def gosper(term: Expr, k: Symbol, *, timeout: float = 60) -> Expr | None:
    """A hypergeometric `T` with `T(k + 1) - T(k) = term`, or None if there is none.

    Raises `NotHypergeometric` or `TooLarge`, both `ValueError`s, or `TimeoutError`.
    """
    deadline = time.monotonic() + timeout
    reader = _read(term, k)
    found = telescope(reader.ratio(_K), [reader.term.rational], _K, deadline)
    if found is None:
        return None
    return sympy.Mul(
        reader.write(found.certificate / found.coefficients[0]),
        *(factor.doit(deep=False) if factor.is_Pow else factor for factor in reader.kernel),
    )


def zeilberger(
    term: Expr, k: Symbol, n: Symbol, *, max_order: int = 8, timeout: float = 60
) -> Recurrence:
    """The recurrence in `n` of least order for `term` that telescopes in `k`.

    Raises `NotHypergeometric` or `TooLarge`, both `ValueError`s, or `TimeoutError`.
    """
    deadline = time.monotonic() + timeout
    reader = _read(term, k, n)
    factor = reader.term.rational
    found = creative_telescope(
        factor, reader.ratio(_K), reader.ratio(_N), _K, _N, max_order, deadline
    )
    return Recurrence(
        tuple(reader.write(RationalFunction(value)) for value in found.coefficients),
        reader.write(found.certificate / factor if factor else factor),
    )


def _read(term: Expr, *variables: Symbol) -> Reader:
    if isinstance(term, int):
        term = sympy.Integer(term)
    if not isinstance(term, Expr):
        raise TypeError(f"the term must be a SymPy expression, not {type(term).__name__}")
    if term.has(sympy.zoo, sympy.nan):
        raise ValueError(f"SymPy has evaluated the term to {term}; are its symbols integers?")
    symbols = term.free_symbols
    for variable in variables:
        if not isinstance(variable, Symbol):
            raise TypeError(f"{variable!r} is not a SymPy symbol")
        if any(other.name == variable.name for other in symbols - {variable}):
            raise ValueError(f"the term's {variable} is another symbol, with other assumptions")
    if len(set(variables)) < len(variables):
        raise ValueError("the summation variable and the recurrence variable must differ")
    return Reader(term, variables)

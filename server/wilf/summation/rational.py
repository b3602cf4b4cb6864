"""The field of rational functions over the rationals."""

from __future__ import annotations

from typing import TypeAlias

from flint import fmpq, fmpq_mpoly, fmpz

from wilf.summation import polynomial

Scalar: TypeAlias = int | fmpz | fmpq
Operand: TypeAlias = "RationalFunction | fmpq_mpoly | Scalar"


class RationalFunction:
    """An immutable quotient of polynomials of one context, in lowest terms, with `den` monic."""

    __slots__ = ("_den", "_num")

    def __init__(self, num: fmpq_mpoly | Scalar, den: fmpq_mpoly | Scalar | None = None) -> None:
        """One of `num` and `den` must be a polynomial: it supplies the context."""
        typed = num if isinstance(num, fmpq_mpoly) else den
        if not isinstance(typed, fmpq_mpoly):
            raise TypeError("a rational function needs a polynomial, to know its variables")
        one = typed.context().constant(1)
        top, bottom = one * num, one if den is None else one * den
        if not bottom:
            raise ZeroDivisionError("division by the zero rational function")
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self._num: fmpq_mpoly = top / common
        self._den: fmpq_mpoly = bottom / common

    @staticmethod
    def _reduced(num: fmpq_mpoly, den: fmpq_mpoly) -> RationalFunction:
        """Wraps parts that are known to be coprime, with `den` monic."""
        result = object.__new__(RationalFunction)
        result._num, result._den = num, den
        return result

    @property
    def num(self) -> fmpq_mpoly:
        return self._num

    @property
    def den(self) -> fmpq_mpoly:
        return self._den

    def shift(self, var: int, by: int) -> RationalFunction:
        """This function with the generator of index `var` replaced by itself plus `by`."""
        return self._reduced(
            polynomial.shift(self._num, var, by), polynomial.shift(self._den, var, by)
        )

    def _lift(self, other: Operand) -> RationalFunction:
        if isinstance(other, RationalFunction):
            return other
        one = self._num.context().constant(1)
        return self._reduced(one * other, one)

    def __add__(self, other: Operand) -> RationalFunction:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        if not isinstance(other, RationalFunction):
            return self._reduced(self._num + self._den * other, self._den)
        shared = self._den.gcd(other._den)
        mine, theirs = self._den / shared, other._den / shared
        num = self._num * theirs + other._num * mine
        common = num.gcd(shared)
        return self._reduced(num / common, mine * (other._den / common))

    def __mul__(self, other: Operand) -> RationalFunction:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        other = self._lift(other)
        left, right = self._num.gcd(other._den), other._num.gcd(self._den)
        return self._reduced(
            (self._num / left) * (other._num / right), (self._den / right) * (other._den / left)
        )

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> RationalFunction:
        return self._reduced(-self._num, self._den)

    def __sub__(self, other: Operand) -> RationalFunction:
        return self + -other if isinstance(other, _OPERANDS) else NotImplemented

    def __rsub__(self, other: Operand) -> RationalFunction:
        return -self + other

    def __truediv__(self, other: Operand) -> RationalFunction:
        return self * self._lift(other) ** -1 if isinstance(other, _OPERANDS) else NotImplemented

    def __rtruediv__(self, other: Operand) -> RationalFunction:
        return self**-1 * other

    def __pow__(self, exponent: int) -> RationalFunction:
        if exponent >= 0:
            return self._reduced(self._num**exponent, self._den**exponent)
        if not self:
            raise ZeroDivisionError("division by the zero rational function")
        lead = self._num.leading_coefficient()
        return self._reduced(self._den / lead, self._num / lead) ** -exponent

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _OPERANDS):
            return NotImplemented
        other = self._lift(other)
        return self._num == other._num and self._den == other._den

    def __hash__(self) -> int:
        if self._den.is_one() and self._num.is_constant():  # equal to a number, so hash as one
            return hash(self._num.leading_coefficient())
        return hash((*self._num.monoms(), *self._den.monoms(), *map(str, self._num.coeffs())))

    def __bool__(self) -> bool:
        return bool(self._num)

    def __repr__(self) -> str:
        return str(self._num) if self._den.is_one() else f"({self._num})/({self._den})"


_OPERANDS = (RationalFunction, fmpq_mpoly, int, fmpz, fmpq)

"""Terms and conditions, with the meaning that the Lean library gives them.

Integer subtraction is exact, `factorial` is zero at negative integers, and so is division by zero.
A `sum` has arguments `(start, stop, summand)` and changes sign when its bounds are swapped; `all`
has the same, with a condition.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple


class Expr(NamedTuple):
    op: str
    args: tuple[Expr, ...] = ()
    name: str = ""
    """Of a variable, a sequence or a sum's index; the text of an `unknown`."""
    value: int = 0

    def walk(self) -> Iterator[Expr]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def variables(self) -> set[str]:
        """The free ones."""
        if self.op == "var":
            return {self.name}
        found = set[str]().union(*(arg.variables() for arg in self.args))
        return found - {self.name} if self.op in ("sum", "all") else found

    def has(self, *ops: str) -> bool:
        return any(part.op in ops for part in self.walk())

    def at(self, values: Mapping[str, Expr]) -> Expr:
        """With variables replaced. An index has a name of its own, so nothing is captured."""
        if self.op == "var":
            return values.get(self.name, self)
        if self.op == "sum" and self.name in values:
            inner = {name: value for name, value in values.items() if name != self.name}
            start, stop, body = self.args
            return self._replace(args=(start.at(values), stop.at(values), body.at(inner)))
        return self._replace(args=tuple(arg.at(values) for arg in self.args)) if self.args else self

    def shifted(self, name: str, by: int) -> Expr:
        return self.at({name: add(var(name), num(by))}) if by else self


def num(value: int) -> Expr:
    return Expr("num", value=value)


ZERO, ONE = num(0), num(1)


def var(name: str) -> Expr:
    return Expr("var", name=name)


def node(op: str, *args: Expr) -> Expr:
    return Expr(op, args)


def add(*terms: Expr) -> Expr:
    terms = tuple(term for term in terms if term != ZERO)
    return Expr("add", terms) if len(terms) > 1 else terms[0] if terms else ZERO


def mul(*factors: Expr) -> Expr:
    flat = (part for f in factors for part in (f.args if f.op == "mul" else (f,)))
    factors = tuple(factor for factor in flat if factor != ONE)
    return Expr("mul", factors) if len(factors) > 1 else factors[0] if factors else ONE


def neg(term: Expr) -> Expr:
    if term.op == "num":
        return num(-term.value)
    if term.op == "mul" and term.args[0].op == "num":
        return mul(neg(term.args[0]), *term.args[1:])
    if term.op == "div":
        return div(neg(term.args[0]), term.args[1])
    return mul(num(-1), term)


def sub(left: Expr, right: Expr) -> Expr:
    return add(left, neg(right))


def div(top: Expr, bottom: Expr) -> Expr:
    return top if bottom == ONE else node("div", top, bottom)


def power(base: Expr, exponent: Expr) -> Expr:
    return base if exponent == ONE else node("pow", base, exponent)


def negation(condition: Expr) -> Expr:
    return condition.args[0] if condition.op == "not" else node("not", condition)

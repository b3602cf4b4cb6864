"""Terms as sums of monomials in factorials, powers and sequences, over rational functions.

This is formal: it says nothing of where a factorial's argument is negative or a denominator zero.
`guards` finds those places by evaluation, and Lean has the last word.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from math import factorial, prod
from typing import TypeAlias

from flint import fmpq_mpoly, fmpq_mpoly_ctx, fmpz

from wilf.summation.limits import check_degree, check_power
from wilf.summation.rational import RationalFunction
from wilf.wz import expression as x
from wilf.wz.expression import Expr
from wilf.wz.region import Linear, NotLinear, Region
from wilf.wz.statement import Sequence

Monomial: TypeAlias = tuple[tuple[Expr, int], ...]
"""Sorted atoms with their exponents: `factorial` of a linear form without a constant, `pow` with
one unknown as its exponent, `app`, and whatever else could not be taken apart."""

Terms: TypeAlias = dict[Monomial, RationalFunction]

_MINUS_ONE = x.num(-1)


@dataclass(frozen=True)
class Ring:
    """The rational functions in all the names of a statement."""

    names: tuple[str, ...]

    @property
    def context(self) -> fmpq_mpoly_ctx:
        return fmpq_mpoly_ctx.get([f"v{i}" for i in range(len(self.names) + 1)], "deglex")

    @property
    def spare(self) -> int:
        """A generator that no term uses."""
        return len(self.names)

    def number(self, value: int) -> RationalFunction:
        return RationalFunction(self.context.constant(value))

    def polynomial(self, form: Linear) -> fmpq_mpoly:
        if any(unknown.op != "var" for unknown, _ in form.terms):
            raise NotLinear
        gens = (self.context.gen(self.names.index(u.name)) * c for u, c in form.terms)
        return sum(gens, self.context.constant(form.const))

    def used(self, poly: fmpq_mpoly) -> list[str]:
        return [name for name, d in zip(self.names, poly.degrees(), strict=False) if d > 0]

    def expanded(self, poly: fmpq_mpoly) -> Expr:
        """For a polynomial with integer coefficients."""

        def term(powers: tuple[int, ...], c: int) -> Expr:
            pairs = ((n, int(e)) for n, e in zip(self.names, powers, strict=False) if e)
            factors = (x.power(x.var(n), x.num(e)) for n, e in pairs)
            return x.mul(x.num(c), *factors)

        return x.add(*(term(powers, int(c)) for powers, c in poly.terms()))


def combine(parts: Iterable[Terms]) -> Terms:
    total: Terms = {}
    for part in parts:
        for monomial, c in part.items():
            total[monomial] = total[monomial] + c if monomial in total else c
    return {monomial: c for monomial, c in total.items() if c}


def scaled(terms: Terms, by: RationalFunction | fmpq_mpoly | int) -> Terms:
    return {monomial: c * by for monomial, c in terms.items()} if by else {}


def _monomial(atoms: Iterable[tuple[Expr, int]]) -> Monomial:
    exponents: dict[Expr, int] = {}
    for atom, e in atoms:
        e += exponents.get(atom, 0)
        exponents[atom] = e % 2 if atom.op == "pow" and atom.args[0] == _MINUS_ONE else e
    return tuple(sorted(pair for pair in exponents.items() if pair[1]))


def _times(left: Terms, right: Terms) -> Terms:
    return combine({_monomial(m + n): c * d} for m, c in left.items() for n, d in right.items())


def monomial_expr(monomial: Monomial) -> Expr:
    return x.mul(*(x.power(atom, x.num(e)) for atom, e in monomial))


class Algebra:
    """Normal forms on one region. A sequence is reduced to the least offset at which it was met."""

    def __init__(
        self,
        ring: Ring,
        sequences: dict[str, Sequence],
        region: Region,
        closed_form: Callable[[Expr], Expr | None] = lambda _: None,
    ) -> None:
        self.closed_form = closed_form
        self.ring, self.sequences, self.region = ring, sequences, region
        self.one: Terms = {(): ring.number(1)}
        self.factorials: list[Linear] = []
        """The arguments that were met, cancelled ones included."""
        self._bottoms: dict[tuple[object, int, Linear], int] = {}
        self._settled = False
        """Whether a sequence below its least offset is written with later values instead."""

    def normal(self, *es: Expr) -> list[Terms]:
        while True:
            before = dict(self._bottoms)
            found = [self._normal(e) for e in es]
            if all(self._bottoms[key] == offset for key, offset in before.items()) and (
                len(before) == len(self._bottoms)
            ):
                return found

    def shifted(self, terms: Terms, name: str, by: int) -> Terms:
        """Formally: a factorial that vanishes on the region does not."""
        formal = Algebra(self.ring, self.sequences, Region())
        formal._bottoms, formal._settled = self._bottoms, True
        index = self.ring.names.index(name)
        return combine(
            scaled(formal._normal(monomial_expr(m).shifted(name, by)), c.shift(index, by))
            for m, c in terms.items()
        )

    def _atom(self, e: Expr) -> Terms:
        return {((e, 1),): self.ring.number(1)}

    def _normal(self, e: Expr) -> Terms:
        try:
            return self._take_apart(e)
        except NotLinear:
            return self._atom(e)

    def _take_apart(self, e: Expr) -> Terms:
        match e.op, e.args:
            case "num", _:
                return scaled(self.one, e.value)
            case "var", _ if e.name in self.ring.names:
                return scaled(self.one, self.ring.polynomial(Linear.of(e)))
            case "add", terms:
                return combine(map(self._normal, terms))
            case "mul", factors:
                product = self.one
                for factor in factors:
                    product = product and _times(product, self._normal(factor))
                return product
            case "div", (top, bottom):
                return _times(self._normal(top), self._raised(bottom, -1))
            case "pow", (base, exponent):
                form = self.region.linear(exponent)
                powers = (self._exponential(base, u, c) for u, c in form.terms)
                return reduce(_times, powers, self._raised(base, form.const))
            case "factorial", (arg,):
                return self._factorial(self.region.linear(arg))
            case "choose", (n, k):
                top, left, right = (x.node("factorial", a) for a in (n, k, x.sub(n, k)))
                self.region.linear(n), self.region.linear(k)
                return self._normal(x.div(top, x.mul(left, right)))
            case "ite", (condition, yes, no):
                return self._normal(yes if self.region.holds(condition) else no)
            case "app", args:
                return self._sequence(e.name, [self.region.linear(arg) for arg in args])
            case "sum", (start, stop, body):
                return self._sum(e, self.region.linear(start), self.region.linear(stop), body)
        form = self.region.linear(e)
        return self._atom(e) if form.expr() == e else self._normal(form.expr())

    def _raised(self, base: Expr, exponent: int) -> Terms:
        if not exponent:
            return self.one
        terms = self._normal(base)
        check_degree(abs(exponent))
        if len(terms) > 1:
            if exponent < 0:
                return self._atom(x.node("pow", base, x.num(exponent)))
            return self._normal(x.mul(*[base] * exponent))
        for c in terms.values():
            check_power(c.num * c.den, abs(exponent))
        return {_monomial((a, e * exponent) for a, e in m): c**exponent for m, c in terms.items()}

    def _exponential(self, base: Expr, unknown: Expr, times: int) -> Terms:
        """`base ^ (times * unknown)`, over the prime factors of the base."""
        terms = self._normal(base)
        if not terms:
            self.region.assumed.append(Linear.of(unknown) * times - 1)
            return {}
        if list(terms) != [()]:
            raise NotLinear
        atoms = [
            (x.node("pow", factor, unknown), e * sign * times)
            for poly, sign in ((terms[()].num, 1), (terms[()].den, -1))
            for factor, e in self._primes(poly)
        ]
        return {_monomial(atoms): self.ring.number(1)}

    def _primes(self, poly: fmpq_mpoly) -> Iterator[tuple[Expr, int]]:
        content, factors = poly.factor()
        yield from ((self.ring.expanded(factor), int(e)) for factor, e in factors)
        yield _MINUS_ONE, int(content < 0)
        for integer, sign in ((abs(content.p), 1), (content.q, -1)):
            check_degree(integer.bit_length())
            yield from ((x.num(int(p)), int(e) * sign) for p, e in fmpz(integer).factor())

    def _factorial(self, form: Linear) -> Terms:
        if self.region.nonneg(form) is False:
            return {}
        check_degree(abs(form.const))
        if not form.terms:
            return scaled(self.one, factorial(form.const))
        self.factorials.append(form)
        base = self.ring.polynomial(form.part)
        steps = range(1, form.const + 1) if form.const > 0 else range(form.const + 1, 1)
        rising = prod((base + i for i in steps), start=self.ring.number(1))
        atom = self._atom(x.node("factorial", form.part.expr()))
        return scaled(atom, rising if form.const > 0 else 1 / rising)

    def _sum(self, e: Expr, start: Linear, stop: Linear, body: Expr) -> Terms:
        """A sum inside a summand: its closed form, or else a sequence in its upper bound."""
        whole = Expr("sum", (start.expr(), stop.expr(), body), e.name)
        if closed := self.closed_form(whole):
            return self._normal(closed)
        key = (body, 0, stop.part)
        bottom = self._bottoms[key] = min(stop.const, self._bottoms.get(key, stop.const))
        last = (body.at({e.name: (stop - i).expr()}) for i in range(1, stop.const - bottom + 1))
        shortest = whole._replace(args=(start.expr(), (stop.part + bottom).expr(), body))
        return combine([self._atom(shortest), *map(self._normal, last)])

    def _sequence(self, name: str, indices: list[Linear]) -> Terms:
        atom = Expr("app", tuple(index.expr() for index in indices), name)
        for index in indices:
            check_degree(abs(index.const))
        if self.sequences[name].is_span:
            return self._span(atom, indices)
        if indices[0].terms and self.ratio(atom):
            return self._product(atom, [0])
        least = self._bottoms.get((name, 0, indices[0].part), indices[0].const)
        if self._settled and indices[0].const < least and (later := self._backwards(atom)):
            return later
        bottoms = []
        for i, index in enumerate(indices):
            key = (name, i, index.part)
            self._bottoms[key] = min(index.const, self._bottoms.get(key, index.const))
            bottoms.append(self._bottoms[key] if index.terms else 0)
        for rule in self.sequences[name].rules:
            recursive = any(p.op == "app" and p.name == name for p in rule.value.walk())
            places = list(zip(rule.patterns, indices, bottoms, strict=True))
            if all(
                (bottom + p.offset <= index.const or bool(index.terms and not recursive))
                if p.variable
                else index == Linear(const=p.offset)
                for p, index, bottom in places
            ):
                values = {p.variable: (i - p.offset).expr() for p, i, _ in places if p.variable}
                return self._normal(rule.value.at(values))
        return self._atom(atom)

    def _backwards(self, atom: Expr) -> Terms | None:
        """`atom`, solved for in the rule that starts from it."""
        order = max(
            (rule.patterns[0].offset for rule in self.sequences[atom.name].rules), default=0
        )
        top = moved(atom, 0, order)
        _, value = Algebra(self.ring, self.sequences, Region()).normal(atom, top)
        coefficient = value.pop(((atom, 1),), None)
        if not order or coefficient is None or any(atom in dict(m) for m in value):
            return None
        others = (scaled(self._normal(monomial_expr(m)), -c) for m, c in value.items())
        return scaled(combine([self._normal(top), *others]), 1 / coefficient)

    def ratio(self, atom: Expr, position: int = 0) -> RationalFunction | None:
        """`u(z + 1) / u(z)` for `atom = u(z)` and the index at `position`, if a rule makes that a
        rational function."""
        for rule in self.sequences[atom.name].rules:
            if any(p.offset != (i == position) for i, p in enumerate(rule.patterns)):
                continue
            names = [p.variable for p in rule.patterns if p.variable]
            previous = Expr("app", tuple(map(x.var, names)), atom.name)
            factor = _cofactor(rule.value, previous)
            if factor is not None and len(names) == len(atom.args):
                formal = Algebra(self.ring, self.sequences, Region())
                terms = formal._normal(factor.at(dict(zip(names, atom.args, strict=True))))
                return terms.get((), self.ring.number(0)) if set(terms) <= {()} else None
        return None

    def _product(self, atom: Expr, offsets: list[int]) -> Terms:
        """A hypergeometric sequence is, like a factorial, shifted to the given offsets."""
        scale = self.ring.number(1)
        for position, offset in enumerate(offsets):
            excess = Region().linear(atom.args[position]).const - offset
            atom = moved(atom, position, -excess)
            for i in range(min(excess, 0), max(excess, 0)):
                ratio = self.ratio(moved(atom, position, i), position)
                if ratio is None or not (ratio or excess > 0):
                    raise NotLinear
                scale = scale * ratio if excess > 0 else scale / ratio
        return scaled(self._atom(atom), scale)

    def _span(self, atom: Expr, ends: list[Linear]) -> Terms:
        """An end that does not move is only drawn in, since the factors there may be zero."""
        length = ends[0] + ends[1]
        if not length.terms and length.const >= 0:
            shortened = self._product(atom, [ends[0].const - length.const])
            return combine({(): c} for c in shortened.values())
        offsets = []
        for position, end in enumerate(ends):
            key = (atom.name, position, end.part)
            if not end.terms:
                self._bottoms[key] = min(end.const, self._bottoms.get(key, end.const))
            offsets.append(self._bottoms.get(key, 0))
        return self._product(atom, offsets)


def moved(atom: Expr, position: int, by: int) -> Expr:
    """A sequence's value, with `by` added to one index."""
    index = (Region().linear(atom.args[position]) + by).expr()
    return atom._replace(args=(*atom.args[:position], index, *atom.args[position + 1 :]))


def _cofactor(e: Expr, factor: Expr) -> Expr | None:
    """`e / factor`, if `e` is that times something without sequences."""
    inside = [i for i, arg in enumerate(e.args) if arg.has("app")]
    match e.op, inside:
        case _ if e == factor:
            return x.ONE
        case ("mul", [i]) | ("div", [0 as i]):
            rest = _cofactor(e.args[i], factor)
            return rest and e._replace(args=(*e.args[:i], rest, *e.args[i + 1 :]))
    return None

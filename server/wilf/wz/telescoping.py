"""Finds what makes a summand telescope: an antidifference, or a recurrence that gives it one.

Hypergeometric terms go to Gosper's and Zeilberger's algorithms. A factor such as a harmonic number,
whose difference is simpler than itself, is removed by summation by parts. Any other sequence with a
recurrence is met with undetermined coefficients.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from flint import fmpq_mpoly

from wilf.summation.limits import check_deadline
from wilf.summation.linear import dependence
from wilf.summation.polynomial import content, degree, gcd, lcm
from wilf.summation.rational import RationalFunction
from wilf.summation.telescope import telescope
from wilf.wz.algebra import Algebra, Monomial, Ring, Terms, combine, scaled
from wilf.wz.printing import show
from wilf.wz.results import OutOfReach

MAX_ORDER = 8
_MAX_PARTS = 16
"""The most monomials that one summand may lead to."""

Operator = list[fmpq_mpoly]
"""The coefficients of `S(n), S(n + 1), …`."""


def normalised(operator: Sequence[fmpq_mpoly]) -> Operator:
    common = gcd(operator)
    operator = [c / common for c in operator]
    unit = content(operator) * (1 if operator[-1].leading_coefficient() > 0 else -1)
    return [c / unit for c in operator]


def relation(ring: Ring, columns: Sequence[Terms], k: int, deadline: float) -> Operator | None:
    """Weights free of generator `k`, the last not zero, under which the columns sum to zero."""
    rows = []
    for monomial in dict.fromkeys(m for column in columns for m in column):
        entries = [column.get(monomial, ring.number(0)) for column in columns]
        shared = lcm([entry.den for entry in entries])
        rows.append([entry.num * (shared / entry.den) for entry in entries])
    # Each monomial gets a band of powers of `k` to itself.
    height = 1 + max((degree(entry, k) for row in rows for entry in row), default=0)
    band, zero = ring.context.gen(k) ** height, ring.context.constant(0)
    packed = [sum((r[i] * band**j for j, r in enumerate(rows)), zero) for i in range(len(columns))]
    return dependence(packed, k, deadline)


@dataclass
class Summation:
    """Summation over `index`, of terms in the normal form of `algebra`."""

    algebra: Algebra
    index: str
    deadline: float

    @property
    def _k(self) -> int:
        return self.algebra.ring.names.index(self.index)

    def antidifference(self, summand: Terms) -> tuple[Terms, Terms]:
        """`G`, and the part of `summand - (G(k + 1) - G(k))` that resists, if any."""
        found: Terms = {}
        for _ in range(_MAX_PARTS):
            if not summand:
                break
            monomial = max(summand, key=self._depth)
            term = {monomial: summand[monomial]}
            if ratio := self._ratio(monomial):
                result = telescope(ratio, [summand[monomial]], self._k, self.deadline)
                if result is None:
                    return found, term
                step = {monomial: result.certificate / result.coefficients[0]}
            elif (undetermined := self._undetermined([summand])) is not None:
                step = undetermined[1]
            else:
                break
            found = combine([found, step])
            summand = combine([summand, scaled(self._difference(step), -1)])
        return found, summand

    def recurrence(self, resisting: Terms, n: str) -> Operator:
        """An operator in `n` after which `resisting` telescopes, up to simpler terms."""
        monomial = max(resisting, key=self._depth)
        ratio = self._ratio(monomial)
        shifts = [resisting]
        for order in range(1, MAX_ORDER + 1):
            check_deadline(self.deadline)
            shifts.append(self.algebra.shifted(resisting, n, order))
            if ratio and all(monomial in shift for shift in shifts):
                multipliers = [shift[monomial] for shift in shifts]
                if result := telescope(ratio, multipliers, self._k, self.deadline):
                    return list(result.coefficients)
            elif found := self._undetermined(shifts):
                return normalised(found[0])
            elif culprit := self._culprit(monomial, n):
                raise OutOfReach(culprit)
        raise OutOfReach(f"The sum has no recurrence in {n} of order {MAX_ORDER} or less")

    def _difference(self, terms: Terms) -> Terms:
        return combine([self.algebra.shifted(terms, self.index, 1), scaled(terms, -1)])

    def _image(self, monomial: Monomial, name: str) -> Terms:
        return self.algebra.shifted({monomial: self.algebra.ring.number(1)}, name, 1)

    def _ratio(self, monomial: Monomial) -> RationalFunction | None:
        """Of consecutive values, up to terms with simpler sequences."""
        image = self._image(monomial, self.index)
        simpler = all(m == monomial or self._depth(m) < self._depth(monomial) for m in image)
        return image.get(monomial) if simpler else None

    def _depth(self, monomial: Monomial) -> int:
        def depth(name: str, seen: frozenset[str]) -> int:
            rules = self.algebra.sequences[name].rules
            inner = {p.name for r in rules for p in r.value.walk() if p.op == "app"} - seen
            return 1 + sum(4 * depth(other, seen | {other}) for other in inner)

        sequences = ((atom.name, e) for atom, e in monomial if atom.op == "app")
        return sum(abs(e) * depth(name, frozenset([name])) for name, e in sequences)

    def _closure(self, monomials: Sequence[Monomial], name: str) -> list[Monomial] | None:
        """All the monomials that shifts in `name` lead to, if they are few."""
        found = list(dict.fromkeys(monomials))
        for monomial in found:
            if len(found) > _MAX_PARTS:
                return None
            found += [m for m in self._image(monomial, name) if m not in found]
        return found

    def _undetermined(self, shifts: Sequence[Terms]) -> tuple[Operator, Terms] | None:
        """An operator and `G`, with the summands' own denominator and a numerator of low degree."""
        ring, k = self.algebra.ring, self._k
        basis = self._closure([m for shift in shifts for m in shift], self.index) or []
        entries = [c for shift in shifts for c in shift.values()]
        shared = lcm([c.den for c in entries])
        top = max(degree(c.num, k) - degree(c.den, k) for c in entries) + degree(shared, k)
        guesses = [
            {monomial: RationalFunction(ring.context.gen(k) ** e, shared)}
            for monomial in basis
            for e in range(top + 3)
        ]
        weights = relation(ring, [*map(self._difference, guesses), *shifts], k, self.deadline)
        if weights is None:
            return None
        operator = weights[len(guesses) :]
        scale = RationalFunction(-1, operator[-1])
        return operator, combine(
            scaled(g, scale * w) for g, w in zip(guesses, weights, strict=False)
        )

    def _culprit(self, monomial: Monomial, n: str) -> str | None:
        for name in (self.index, n):
            for atom, _ in monomial:
                if self._closure([((atom, 1),)], name) is None:
                    known = self.algebra.sequences.get(atom.name) if atom.op == "app" else None
                    return (
                        f"`{known.text if known else show(atom)}` is not hypergeometric in {name}"
                    )
        return None

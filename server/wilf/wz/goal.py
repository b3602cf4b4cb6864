"""The planner's picture of a goal `difference = 0`, kept in step with the replay tactics."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from wilf.wz import expression as x
from wilf.wz import samples
from wilf.wz.algebra import Algebra, Ring
from wilf.wz.evaluate import Evaluator, Point
from wilf.wz.expression import Expr
from wilf.wz.region import Linear, NotLinear, Region
from wilf.wz.results import OutOfReach
from wilf.wz.statement import Statement

MAX_UNFOLDED = 200
"""The longest sum of fixed length that is written out."""
_SPARE_INDICES = 4


@dataclass(frozen=True)
class Setting:
    """What all the goals of one plan share."""

    statement: Statement
    deadline: float
    find_closed_form: Callable[[Goal], Expr | None] = lambda _: None
    """For a sum inside a summand. The answer is a guess, which the step's own proof confirms."""

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.statement.sequences, self.deadline, generic=True)

    @cached_property
    def spare_indices(self) -> list[str]:
        taken = {*self.statement.variables, *self.statement.sequences, *self._indices}
        names = (f"{letter}{mark}" for mark in ("", "'", "''") for letter in "jilm")
        return [name for name in names if name not in taken][:_SPARE_INDICES]

    @cached_property
    def _indices(self) -> list[str]:
        rules = [rule for sequence in self.statement.sequences.values() for rule in sequence.rules]
        terms = [self.statement.claim, *(rule.value for rule in rules)]
        return list(dict.fromkeys(p.name for term in terms for p in term.walk() if p.op == "sum"))

    @cached_property
    def ring(self) -> Ring:
        names = self.statement.named("nat", "int", "field")
        return Ring((*names, *self._indices, *self.spare_indices))

    def algebra(self, region: Region) -> Algebra:
        conditions = tuple(row.compare("le") for row in region.rows)

        def closed_form(whole: Expr) -> Expr | None:
            if whole not in self._closed_forms:
                self._closed_forms[whole] = None  # the search must not ask for its own answer
                self._closed_forms[whole] = self.find_closed_form(Goal(self, whole, conditions))
            return self._closed_forms[whole]

        return Algebra(self.ring, self.statement.sequences, region.within(), closed_form)

    @cached_property
    def _closed_forms(self) -> dict[Expr, Expr | None]:
        return {}

    @cached_property
    def integers(self) -> list[str]:
        return [name for name in self.ring.names if self.is_integer(name)]

    def is_integer(self, name: str) -> bool:
        return self.statement.variables.get(name) != "field"

    def is_linear(self, condition: Expr) -> bool:
        try:
            for part in condition.walk():
                if part.op in ("le", "lt", "eq"):
                    Region().holds(part)
        except NotLinear:
            return False
        return not condition.has("unknown", "iff", "all") and all(
            map(self.is_integer, condition.variables())
        )


@dataclass(frozen=True)
class Sum:
    """A term `coefficient * whole` of the difference, where `whole` has unbounded length."""

    coefficient: Expr
    whole: Expr
    start: Linear
    stop: Linear


@dataclass(frozen=True)
class Goal:
    setting: Setting
    difference: Expr
    conditions: tuple[Expr, ...]
    """Linear, on the integers."""
    hypotheses: tuple[Expr, ...] = ()
    """On the field variables."""

    @staticmethod
    def of(setting: Setting) -> Goal:
        statement = setting.statement
        naturals = (x.node("le", x.ZERO, x.var(name)) for name in statement.named("nat"))
        known = [h for h in statement.hypotheses if not h.has("unknown", "app")]
        goal = Goal(setting, x.sub(*statement.claim.args), tuple(naturals))
        return goal.assuming(*known)

    def assuming(self, *conditions: Expr) -> Goal:
        linear = [c for c in conditions if self.setting.is_linear(c)]
        free = [c for c in conditions if not any(map(self.setting.is_integer, c.variables()))]
        return replace(
            self,
            conditions=tuple(dict.fromkeys((*self.conditions, *linear))),
            hypotheses=(*self.hypotheses, *(c for c in free if c not in linear)),
        )

    def where(self, condition: Expr) -> Goal:
        """The first goal of `wz_cases`."""
        left, *right = condition.args
        if condition.op != "eq" or left.op != "var" or left.name in right[0].variables():
            return self.assuming(condition)
        return self.at(left.name, right[0])

    def at(self, name: str, value: Expr) -> Goal:
        values = {name: value}
        conditions, hypotheses = (
            tuple(c.at(values) for c in cs) for cs in (self.conditions, self.hypotheses)
        )
        setting = self.setting
        if not setting.is_integer(name):
            setting = replace(setting, statement=setting.statement.at(values))
        return Goal(setting, self.difference.at(values), conditions, hypotheses)

    @cached_property
    def pieces(self) -> list[Region]:
        return Region().pieces(self.conditions)

    @cached_property
    def region(self) -> Region:
        """A polyhedron around all the pieces."""
        rows = dict.fromkeys(row for piece in self.pieces for row in piece.rows)
        return Region(tuple(r for r in rows if all(piece.nonneg(r) for piece in self.pieces)))

    @cached_property
    def points(self) -> list[Point]:
        setting = self.setting
        terms = (self.difference, *self.conditions, *self.hypotheses)
        present = set[str]().union(*(term.variables() for term in terms))
        integers = [name for name in setting.integers if name in present]
        lows = (self.region.bounds(Linear.of(x.var(name)))[0] for name in integers)
        corner = {
            name: -3 if low is None else low for name, low in zip(integers, lows, strict=True)
        }
        tests = [setting.evaluator.compile(c) for c in (*self.conditions, *self.hypotheses)]
        return samples.points(corner, setting.statement.named("field"), tests)

    def spare_index(self) -> str:
        taken = {p.name for term in (self.difference, *self.conditions) for p in term.walk()}
        for name in self.setting.spare_indices:
            if name not in taken:
                return name
        raise OutOfReach("The summand changes its formula too often")

    def sums(self, region: Region) -> list[Sum]:
        return list(_sums(unfolded(self.difference, region), x.ONE, region.within()))


def unfolded(e: Expr, region: Region) -> Expr:
    """`e` with its sums of bounded length written out, as far as they reach on the whole region."""
    if not e.has("sum"):
        return e
    if e.op != "sum":
        return e._replace(args=tuple(unfolded(arg, region) for arg in e.args))
    start, stop, body = e.args
    probe = region.within()
    try:
        first = probe.linear(start)
        low, high = region.bounds(probe.linear(stop) - first)
    except NotLinear:
        raise OutOfReach("A bound of the sum is not linear") from None
    if low is None or high is None:
        return e
    if max(high, -low) > MAX_UNFOLDED:
        raise OutOfReach(f"A sum of fixed length has more than {MAX_UNFOLDED} terms")
    terms = x.add(
        *(body.at({e.name: (first + i).expr()}) for i in range(min(high, 0), max(high, 0)))
    )
    return unfolded(x.neg(terms) if high < 0 else terms, region)


def _sums(e: Expr, coefficient: Expr, region: Region) -> Iterator[Sum]:
    inside = [i for i, arg in enumerate(e.args) if arg.has("sum")]
    match e.op, inside:
        case "sum", _:
            yield Sum(coefficient, e, region.linear(e.args[0]), region.linear(e.args[1]))
        case "add", _:
            for i in inside:
                yield from _sums(e.args[i], coefficient, region)
        case "mul", [i]:
            yield from _sums(e.args[i], x.mul(coefficient, *e.args[:i], *e.args[i + 1 :]), region)
        case "div", [0]:
            yield from _sums(e.args[0], x.div(coefficient, e.args[1]), region)
        case _, [_, *_]:
            raise OutOfReach("The goal is not linear in its sums")

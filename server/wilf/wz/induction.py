"""One `wz_induction`: a recurrence for the difference of the two sides, and the goals it leaves."""

from __future__ import annotations

from dataclasses import dataclass, replace

from wilf.summation.polynomial import shift
from wilf.wz import expression as x
from wilf.wz.algebra import Terms
from wilf.wz.certificate import factored
from wilf.wz.expression import Expr
from wilf.wz.goal import Goal, unfolded
from wilf.wz.region import Linear, Region
from wilf.wz.results import OutOfReach
from wilf.wz.statement import parameters
from wilf.wz.steps import groups
from wilf.wz.telescoping import MAX_ORDER, Operator, normalised, relation


@dataclass(frozen=True)
class Induction:
    goal: Goal
    n: str
    operator: Operator
    guards: tuple[Expr, ...] = ()

    @property
    def order(self) -> int:
        return len(self.operator) - 1

    def equation(self, name: str) -> Expr:
        def term(i: int, sign: int) -> Expr:
            value = Expr("app", (x.var(self.n).shifted(self.n, i),), name)
            return x.mul(factored(self.goal.setting.ring, self.operator[i] * sign), value)

        earlier = (term(i, -1) for i in reversed(range(self.order)) if self.operator[i])
        return x.node("eq", term(self.order, 1), x.add(*earlier))

    def _conditions(self, shifts: list[int]) -> list[Expr]:
        moving = [c for c in self.goal.conditions if self.n in c.variables()]
        return [c.shifted(self.n, i) for i in shifts for c in moving]

    def _steps(self) -> list[Expr]:
        used = [i for i in range(self.order) if self.operator[i] or not i]
        return [*self._conditions(used), *self.guards]

    def recurrence(self) -> Goal:
        ring = self.goal.setting.ring
        terms = (
            x.mul(factored(ring, c), self.goal.difference.shifted(self.n, i))
            for i, c in enumerate(self.operator)
            if c
        )
        goal = replace(self.goal, difference=x.add(*terms))
        return goal.assuming(*self._steps(), *self._conditions([self.order]))

    def initial(self) -> Goal:
        reached, *others = (c.shifted(self.n, -self.order) for c in self._steps())
        for condition in others:
            reached = x.node("and", reached, condition)
        return self.goal.assuming(x.negation(reached))


def variables(goal: Goal) -> list[str]:
    """The ones to induct on: those that are not negative and on which no rule depends, and of them
    first those in a bound."""
    parts, sequences = list(goal.difference.walk()), goal.setting.statement.sequences
    in_bounds = {n for p in parts if p.op == "sum" for n in p.args[1].variables()} or {
        unknown.name
        for p in parts
        if p.op == "app" and sequences[p.name].is_span
        for unknown, _ in Region().linear(x.add(*p.args)).terms
    }
    present = goal.difference.variables() - parameters(sequences)
    names = (n for n in goal.setting.integers if n in present)
    natural = (n for n in names if goal.region.nonneg(Linear.of(x.var(n))))
    return sorted(natural, key=lambda name: name not in in_bounds)


def for_sums(goal: Goal, n: str) -> Induction:
    """A recurrence in `n` after which every sum telescopes."""
    ring = goal.setting.ring
    induction, current = Induction(goal, n, [ring.context.constant(1)]), goal
    while resisting := next((group for group in groups(current) if group.split[1]), None):
        outer = resisting.summation.recurrence(resisting.split[1], n)
        product = [ring.context.constant(0)] * (induction.order + len(outer))
        for i, a in enumerate(outer):
            for j, b in enumerate(induction.operator):
                product[i + j] += a * shift(b, ring.names.index(n), i)
        if len(product) > MAX_ORDER + 1:
            raise OutOfReach(
                f"The sums have no common recurrence in {n} of order {MAX_ORDER} or less"
            )
        induction = Induction(goal, n, normalised(product))
        current = induction.recurrence()
    return induction


def sequence_parts(goal: Goal, region: Region, n: str = "", order: int = 0) -> list[Terms]:
    """The terms with sequences, in the difference and its shifts in `n`."""

    def pruned(e: Expr) -> Expr:
        if e.op == "add":
            return x.add(*map(pruned, e.args))
        return e if any(p.op == "app" and p.args for p in e.walk()) else x.ZERO

    difference = pruned(unfolded(goal.difference, region))
    shifts = (difference.shifted(n, i) for i in range(order + 1))
    return [
        {m: c for m, c in terms.items() if any(atom.has("app") for atom, _ in m)}
        for terms in goal.setting.algebra(region).normal(*shifts)
    ]


def for_sequences(goal: Goal, n: str) -> Induction:
    """A recurrence in `n` after which the sequences cancel."""
    setting = goal.setting
    for order in range(1, MAX_ORDER + 1):
        parts = sequence_parts(goal, goal.region, n, order)
        if weights := relation(setting.ring, parts, setting.ring.spare, setting.deadline):
            return Induction(goal, n, normalised(weights))
    atoms = (p for m in parts[0] for atom, _ in m for p in atom.walk() if p.op == "app")
    raise OutOfReach(
        f"`{setting.statement.sequences[next(atoms).name].text}` has no recurrence in {n}"
    )

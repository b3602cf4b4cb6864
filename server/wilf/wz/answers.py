"""What a sum is: its closed form, or else its recurrence, as a statement in the user's own Lean."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from wilf.wz import expression as x
from wilf.wz.certificate import written
from wilf.wz.closed_form import closed_forms, confirmed, telescoped
from wilf.wz.expression import Expr
from wilf.wz.goal import Goal
from wilf.wz.induction import for_sums, variables
from wilf.wz.planner import limited, sequence_name
from wilf.wz.printing import show
from wilf.wz.region import Linear, Region
from wilf.wz.results import Answer, OutOfReach
from wilf.wz.statement import Statement, read
from wilf.wz.steps import Cases, Cut


def answers(reified: object, deadline: float, factorial: str, choose: str) -> Iterator[Answer]:
    """Guesses about the left side of a reified equation, best first.

    `factorial` and `choose` are the names that the user's file has for those functions.
    """
    statement = read(reified, setup=True)
    if statement.claim.op == "eq":
        total = _as_sums(statement, statement.claim.args[0])
        statement = replace(statement, claim=x.node("eq", total, x.ZERO))
    with limited(statement, deadline) as goal:
        if not goal.difference.has("sum"):
            raise OutOfReach("There is no sum to evaluate")
        writer = _Writer(factorial, choose)
        found = _closed(goal, writer) + _recurrences(goal, writer)
    if not found:
        raise OutOfReach("Wilf found neither a closed form nor a recurrence that it can write")
    yield from found


def _as_sums(statement: Statement, e: Expr) -> Expr:
    """`e` with the sequences that stand for sums written as sums again."""
    e = e._replace(args=tuple(_as_sums(statement, arg) for arg in e.args))
    for rule in statement.sequences[e.name].rules if e.op == "app" else ():
        match rule.patterns, rule.value:
            case [pattern], Expr("add", (Expr("app"), Expr("ite", (bound, body, x.ZERO)))):
                start, index = bound.args
                stop = x.node("max", e.args[0], start) if start != x.ZERO else e.args[0]
                return Expr("sum", (start, stop, body), pattern.variable or index.name)
    return e


def _given(conditions: list[Expr]) -> str | None:
    return " ∧ ".join(map(show, conditions)) or None


def _closed(goal: Goal, writer: "_Writer") -> list[Answer]:
    for form, conditions in closed_forms(goal):
        if not form.has("app", "sum"):
            text = writer.text(form, goal.assuming(*conditions).region)
            return [Answer("closed form", text, _given(conditions))]
    return []


def _recurrences(goal: Goal, writer: "_Writer") -> list[Answer]:
    name, found, failure = sequence_name(goal), [], None
    for n in variables(goal):
        try:
            induction = for_sums(goal, n)
        except OutOfReach as error:
            failure = failure or error
            continue
        if not induction.order:
            induction = replace(induction, operator=[-induction.operator[0], induction.operator[0]])
        with suppress(Cases, Cut, OutOfReach):
            step = induction.recurrence()
            left, right = induction.equation(name).args
            for rest, conditions in confirmed(step, written(*telescoped(step))):
                if not rest.has("app", "sum"):
                    sides = (writer.text(side, step.region) for side in (left, x.add(right, rest)))
                    answer = Answer("recurrence", " = ".join(sides), _given(conditions), name, n)
                    found.append((induction.order, answer))
    if failure and not found:
        raise failure
    return [answer for _, answer in sorted(found, key=lambda pair: pair[0])]


@dataclass(frozen=True)
class _Writer:
    """Writes a term over the integers for variables that are natural numbers."""

    factorial: str
    choose: str

    def text(self, e: Expr, region: Region) -> str:
        return show(self._term(e, region))

    def _term(self, e: Expr, region: Region) -> Expr:
        def verbatim(text: str) -> Expr:
            return Expr("unknown", name=text)

        def natural(form: Linear) -> str:
            text = show(form.expr())
            return text if " " not in text else f"({text})"

        match e.op, e.args:
            case "div", (top, bottom) if binomial := self._binomial(top, bottom, region):
                n, k, top, bottom = binomial
                first = verbatim(f"{self.choose} {natural(n)} {natural(k)}")
                return self._term(x.div(x.mul(top, first), bottom), region)
            case "div", (top, bottom) if lifted := _lifted(top, bottom, region):
                return self._term(lifted, region)
            case "factorial", (arg,):
                return verbatim(
                    f"({self.factorial} {natural(region.linear(arg))} : {Answer.FIELD})"
                )
            case "app", (arg,):
                return verbatim(f"{e.name} {natural(region.linear(arg))}")
            case "pow", (base, exponent) if exponent.op != "num":
                form = region.linear(exponent)
                power = natural(form) if region.nonneg(form) else f"({show(exponent)} : Int)"
                return verbatim(f"({self.text(base, region)} : {Answer.FIELD}) ^ {power}")
        return e._replace(args=tuple(self._term(arg, region) for arg in e.args))

    def _binomial(
        self, top: Expr, bottom: Expr, region: Region
    ) -> tuple[Linear, Linear, Expr, Expr] | None:
        """`n`, `k` and the other factors, if the quotient holds `n! / (k! * (n - k)!)`."""
        above, below = _factors(top), _factors(bottom)
        for whole in (f for f in above if f.op == "factorial"):
            for part in sorted(
                (f for f in below if f.op == "factorial"), key=lambda f: len(show(f))
            ):
                n, k = region.linear(whole.args[0]), region.linear(part.args[0])
                rest = list(below)
                rest.remove(part)
                other = x.node("factorial", (n - k).expr())
                if other in rest and region.nonneg(n) and region.nonneg(k):
                    above.remove(whole)
                    rest.remove(other)
                    return n, k, x.mul(*above), x.mul(*rest)
        return None


def _lifted(top: Expr, bottom: Expr, region: Region) -> Expr | None:
    """The quotient without one `1 / z!` whose `z` may be negative, where `ℕ` would truncate."""
    above, below = _factors(top), _factors(bottom)
    for factor in (f for f in below if f.op == "factorial"):
        z = region.linear(factor.args[0])
        if region.nonneg(z):
            continue
        below.remove(factor)
        if (low := region.bounds(z)[0]) is not None:
            rising = ((z + i).expr() for i in range(1, 1 - low))
            shifted = x.node("factorial", (z - low).expr())
            return x.div(x.mul(top, *rising), x.mul(shifted, *below))
        # With `z = n - k`, it is `choose n k * k! / n!`, which `_binomial` reads off.
        k = Linear(tuple((u, -c) for u, c in z.terms if c < 0), max(-z.const, 0))
        if not (region.nonneg(k) and region.nonneg(z + k)):
            return None
        whole, part = (x.node("factorial", form.expr()) for form in (z + k, k))
        extra = [] if part in below else [part]
        return x.div(x.mul(*above, whole, *extra), x.mul(*below, factor, whole, *extra))
    return None


def _factors(e: Expr) -> list[Expr]:
    if e.op == "pow" and e.args[0].op == "factorial":
        return [e.args[0]] * e.args[1].value
    return [factor for arg in e.args for factor in _factors(arg)] if e.op == "mul" else [e]

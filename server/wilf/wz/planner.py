"""From an identity to the script of its proof.

A goal is `difference = 0` on a polyhedron. Sums are removed by telescoping, after induction along a
recurrence if they need it; sequences by induction; and what is left is an equality of terms, which
holds because the statement does. Initial values and special cases are smaller goals of this kind.
"""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace

from wilf.summation.limits import TooLarge, check_deadline
from wilf.wz import expression as x
from wilf.wz import induction as inductions
from wilf.wz.closed_form import inner_closed_form
from wilf.wz.evaluate import TooBig
from wilf.wz.expression import Expr
from wilf.wz.goal import Goal, Setting, unfolded
from wilf.wz.induction import Induction
from wilf.wz.printing import show
from wilf.wz.region import Linear, NotLinear, Region
from wilf.wz.results import OutOfReach, Oversized, Plan
from wilf.wz.size import is_oversized
from wilf.wz.statement import Statement, read
from wilf.wz.steps import Cases, Cut, Replacement, Telescope, by_parity, groups, halved, nonzero

MAX_DEPTH = 9
_WIDTH = 88
_CLOSE = "wz_terms"


@dataclass
class Script:
    lines: list[str]
    facts: list[tuple[str, str]] = field(default_factory=list)

    def __add__(self, other: "Script") -> "Script":
        return Script(self.lines + other.lines, self.facts + other.facts)

    def under(self, head: str) -> "Script":
        if head == "·" or self.lines == [_CLOSE]:
            first, *rest = self.lines
            return Script([f"{head} {first}", *(f"  {line}" for line in rest)], self.facts)
        return Script([head, *(f"  {line}" for line in self.lines)], self.facts)


def _step(head: str, formula: str, *facts: tuple[str, str]) -> Script:
    if len(line := f"{head} {formula}") <= _WIDTH:
        return Script([line], list(facts))
    lines = textwrap.wrap(
        formula.replace(" !", "\0"), _WIDTH, break_long_words=False, break_on_hyphens=False
    )
    return Script([head, *(f"  {line}".replace("\0", " !") for line in lines)], list(facts))


def plans(reified: object, deadline: float) -> Iterator[Plan]:
    """Proofs to try, best first. Raises `OutOfReach` when there is none."""
    statement = read(reified, setup=True)
    with limited(statement, deadline) as goal:
        _check(goal)
        script = prove(goal)
    exact = ["case exact => sorry"] * statement.takes_exact
    lines = [f"wz_setup{statement.lemma_list()}", *exact, *script.lines]
    yield Plan("\n".join(lines), tuple(script.facts[:4]))


@contextmanager
def limited(statement: Statement, deadline: float) -> Iterator[Goal]:
    """The first goal. Work on it that meets a limit ends in `OutOfReach`."""
    if statement.claim.op != "eq":
        raise OutOfReach("The goal is not an equation between numbers")
    for part in statement.claim.walk():
        if part.op == "unknown":
            raise OutOfReach(f"`{part.name}` is not a term that Wilf can sum")
    try:
        yield Goal.of(Setting(statement, deadline, inner_closed_form))
    except TimeoutError:
        raise OutOfReach("The search for a recurrence ran out of time") from None
    except (TooLarge, TooBig) as limit:
        kind = Oversized if is_oversized(statement) else OutOfReach
        raise kind(f"The goal is too large: {limit}") from None
    except NotLinear:
        raise OutOfReach("A bound or a condition in the goal is not linear") from None


def _check(goal: Goal) -> None:
    """That the goal holds for the reasons that the tactics can see."""
    statement = goal.setting.statement
    if not goal.points:
        raise OutOfReach("No small values meet the hypotheses, so this is no identity")
    value = goal.setting.evaluator.compile(goal.difference)
    if any(value(point) for point in goal.points):
        for part in statement.claim.walk():
            sequence = statement.sequences.get(part.name) if part.op != "sum" else None
            if sequence and not sequence.rules:
                indices = {p.name for p in statement.claim.walk() if p.op == "sum"}
                if index := min(indices & part.variables(), default=None):
                    raise OutOfReach(f"`{sequence.text}` is not hypergeometric in {index}")
                raise OutOfReach(f"Wilf knows no recurrence for `{sequence.text}`")
        if statement.restated:
            raise OutOfReach("A subtraction or division in the goal really truncates")
        raise OutOfReach("The goal does not follow from its linear hypotheses alone")
    for part in statement.claim.walk():
        if part.op in ("max", "min", "quot", "mod", "ite"):
            test = part.args[0] if part.op == "ite" else x.node("eq", *part.args)
            if part.variables() and not goal.setting.is_linear(test):
                raise OutOfReach(
                    f"`{show(part)}` truncates or branches on terms that are not linear"
                )


def prove(goal: Goal, depth: int = 0) -> Script:
    check_deadline(goal.setting.deadline)
    hard = [piece for piece in goal.pieces if _needs_work(goal, piece)]
    if not hard:
        _check_denominators(goal)
        return Script([_CLOSE])
    if depth > MAX_DEPTH:
        raise OutOfReach("The identity has too many special cases")
    if condition := _equation(hard) or _separation(goal) or _open_bound(goal):
        return _by_cases(goal, condition, depth)
    if name := _odd_one_out(goal.region):
        return _by_parity(goal, name, depth)
    found = groups(goal)
    terms = (*(group.summand for group in found), *goal.conditions)
    if name := next(filter(None, (halved(term, goal.region) for term in terms)), None):
        return _by_parity(goal, name, depth)
    if not found:
        return _by_induction(goal, inductions.for_sequences, depth)
    if resisting := [group for group in found if group.split[1]]:
        if simpler := next(filter(None, (g.without_inner_sums() for g in resisting)), None):
            return _by_replacing(goal, simpler, depth)
        try:
            return _by_induction(goal, inductions.for_sums, depth)
        except OutOfReach:
            # The summand may be simpler on each side of a truncation, or vanish on one.
            if first := next(filter(None, (group.breakpoint() for group in found)), None):
                with suppress(OutOfReach):
                    return _prepared(goal, first, depth + 2)
            raise
    try:
        step = found[0].telescope()
        if step.guards:
            raise Cases(step.guards[0])
    except (Cases, Cut) as first:
        return _prepared(goal, first, depth)
    return _by_telescoping(goal, [step], depth)


def _check_denominators(goal: Goal) -> None:
    """`wz_terms` takes the inverse of a sum such as `2 ^ n + 1` for a factor that must cancel."""
    below = [part.args[1] for part in goal.difference.walk() if part.op == "div"]
    powers = (p for term in below for p in term.walk() if p.op == "pow")
    if goal.pieces and any(power.args[1].variables() for power in powers):
        algebra = goal.setting.algebra(goal.region)
        for monomial in algebra.normal(unfolded(goal.difference, goal.region))[0]:
            for atom, _ in monomial:
                if atom.op == "pow" and atom.args[1].value < 0:
                    raise OutOfReach(f"A denominator such as `{show(atom.args[0])}` is no product")


def _needs_work(goal: Goal, piece: Region) -> bool:
    if goal.sums(piece):
        return True
    for _ in piece.rows:
        if (condition := _equation([piece], strips=False)) is None:
            break
        goal = replace(goal, conditions=tuple(r.compare("le") for r in piece.rows)).where(condition)
        piece = goal.region
    bounded = all(
        None not in piece.bounds(Linear.of(x.var(name)))
        for name in goal.difference.variables()
        if goal.setting.is_integer(name)
    )
    return not bounded and any(inductions.sequence_parts(goal, piece))


def _equation(pieces: list[Region], strips: bool = True) -> Expr | None:
    """`variable = value` on a piece of lower dimension, or on the edge of a strip."""
    for piece in pieces:
        for row in piece.rows:
            width = piece.bounds(row)[1]
            if (
                width is not None
                and (strips or not width)
                and all(u.op == "var" for u, _ in row.terms)
            ):
                for unknown, c in reversed(row.terms):
                    if abs(c) == 1:
                        edge = row - (piece.bounds(row)[0] or 0)
                        return x.node("eq", unknown, (Linear.of(unknown) - edge * c).expr())
    return None


def _odd_one_out(region: Region) -> str | None:
    """In an equation such as `2 * n = 3 * m`, the variable whose parity helps to solve it."""
    for row in region.rows:
        if region.bounds(row)[1] == 0 and any(c % 2 == 0 for _, c in row.terms):
            return next((u.name for u, c in row.terms if c % 2 and u.op == "var"), None)
    return None


def _separation(goal: Goal) -> Expr | None:
    rows = (row for row in goal.pieces[0].rows if not goal.region.nonneg(row))
    return next((row.compare("le") for row in rows), None)


def _open_bound(goal: Goal) -> Expr | None:
    """Which of two numbers is the least, where a sum ends at that."""
    probe = goal.region.within()
    for one in goal.sums(goal.region):
        for part in (p for bound in one.whole.args[:2] for p in bound.walk() if p.op == "min"):
            probe.linear(part)
    return next((row.tight().compare("le") for row in probe.assumed), None)


def _by_cases(goal: Goal, condition: Expr, depth: int) -> Script:
    if condition.op == "not":
        condition = x.negation(condition)
    if x.negation(condition) in goal.conditions or goal.where(condition) == goal:
        raise OutOfReach("The identity has special cases that do not separate")
    yes = prove(goal.where(condition), depth + 1)
    no = prove(goal.assuming(x.negation(condition)), depth + 1)
    if yes.lines == no.lines == [_CLOSE]:
        return yes
    script = Script([f"wz_cases {show(condition)}"]) + yes.under("·") + no
    return replace(script, facts=no.facts + yes.facts) if condition.op == "eq" else script


def _by_parity(goal: Goal, name: str, depth: int) -> Script:
    if name not in set[str]().union(*(e.variables() for e in (goal.difference, *goal.conditions))):
        odd = goal.spare_index()
        rest = prove(replace(goal, difference=by_parity(goal.difference, name, odd)), depth + 1)
        return Script([f"wz_parity {name} with {odd}"]) + rest
    script = Script([f"wz_parity {name}"])
    for remainder, case in enumerate(("even", "odd")):
        value = x.add(x.mul(x.num(2), x.var(name)), x.num(remainder))
        script += prove(goal.at(name, value), depth + 1).under(f"case {case} =>")
    return script


def _prepared(goal: Goal, first: Cases | Cut, depth: int) -> Script:
    if isinstance(first, Cases):
        return _by_cases(goal, first.condition, depth)
    step = f"wz_split {first.index} at {show(first.point.expr())} with {goal.spare_index()}"
    return Script([step]) + prove(first.apply(goal), depth + 1)


def _by_replacing(goal: Goal, step: Replacement, depth: int) -> Script:
    summand = prove(step.step(goal), depth + 1).under("case summand =>")
    head = _step(f"wz_summand {step.span} using", show(step.formula))
    rest = prove(step.apply(goal), depth + 1)
    return replace(head + summand + rest, facts=rest.facts + summand.facts)


def _by_telescoping(goal: Goal, steps: list[Telescope], depth: int) -> Script:
    if not steps:
        return prove(goal, depth + 1)
    step, index = steps[0], steps[0].indices[0]
    certificate = show(step.formula)
    summand = prove(step.step(goal), depth + 1) if step.summand.has("sum") else Script([_CLOSE])
    return (
        _step(
            f"wz_telescope {step.span} using",
            certificate,
            ("Certificate", f"G({index}) = {certificate}"),
        )
        + summand.under("case summand =>")
        + _by_telescoping(step.apply(goal), steps[1:], depth).under("case boundary =>")
    )


@dataclass(frozen=True)
class _Option:
    induction: Induction
    steps: list[Telescope]
    first: Cases | Cut | None

    @property
    def cost(self) -> int:
        guards = sum(2 * len(guard.variables()) - 1 for guard in self.induction.guards)
        return self.induction.order + guards + (3 if self.first else 0)


def _option(induction: Induction) -> _Option:
    """The induction with the guards that its steps need, or what must be done before it."""
    try:
        goal = induction.recurrence()
        guards = nonzero(goal, induction.operator[-1])
        goal = goal.assuming(*guards)
        steps = [group.telescope() for group in groups(goal)]
        guards += [guard for step in steps for guard in step.guards]
        for guard in guards:
            if induction.n not in guard.variables():
                raise Cases(guard)
        induction = replace(induction, guards=tuple(dict.fromkeys(guards)))
        if not induction.recurrence().pieces:
            raise OutOfReach(f"The hypotheses leave no room for induction on {induction.n}")
        return _Option(induction, steps, None)
    except (Cases, Cut) as first:
        return _Option(induction, [], first)


def _by_induction(goal: Goal, find: Callable[[Goal, str], Induction], depth: int) -> Script:
    """Tries each variable and keeps the simplest argument."""
    options, failures = [], []
    for n in inductions.variables(goal):
        try:
            options.append(_option(find(goal, n)))
        except OutOfReach as failure:
            failures.append(failure)
        if options and options[-1].cost <= 1:
            break
    for option in sorted(options, key=lambda option: option.cost):
        try:
            if option.first:
                return _prepared(goal, option.first, depth)
            return _written(option, depth)
        except OutOfReach as failure:
            failures.append(failure)
    raise failures[0] if failures else OutOfReach("There is no natural number to induct on")


def _written(option: _Option, depth: int) -> Script:
    induction = option.induction
    equation = show(induction.equation(sequence_name(induction.goal)))
    guard = " if " * bool(induction.guards) + " ∧ ".join(map(show, induction.guards))
    return (
        _step(
            f"wz_induction {induction.n} using", equation + guard, ("Recurrence", equation + guard)
        )
        + _by_telescoping(induction.recurrence(), option.steps, depth).under("case recurrence =>")
        + Script([f"case leading => {_CLOSE}"])
        + prove(induction.initial(), depth + 1).under("case initial =>")
    )


def sequence_name(goal: Goal) -> str:
    name = "S"
    while name in goal.setting.ring.names or name in goal.setting.statement.sequences:
        name += "'"
    return name

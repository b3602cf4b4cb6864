"""Constants, written in a goal, that are too large to work with."""

import math
from collections.abc import Iterator
from contextlib import suppress

from wilf.summation.limits import MAX_DEGREE
from wilf.wz.evaluate import Evaluator, Inexact, Number, TooBig
from wilf.wz.expression import Expr
from wilf.wz.results import OutOfReach
from wilf.wz.statement import Statement, read

MAX_WRITTEN_FACTORIAL = 100_000
"""Past this, a tactic that meets the factorial runs until its Lean is killed."""


def has_huge_factorial(reified: object) -> bool:
    with suppress(OutOfReach):
        for term in _terms(read(reified)):
            with suppress(Inexact):
                if term.op == "factorial" and _value(term.args[0]) > MAX_WRITTEN_FACTORIAL:
                    return True
    return False


def is_oversized(statement: Statement) -> bool:
    """Whether a constant or an exponent is past the engine's limits, at any values."""
    for term in _terms(statement):
        if term.op == "pow" and term.args[1].value > MAX_DEGREE:
            return True
        try:
            if term.op in ("pow", "factorial", "choose"):
                _value(term)
        except TooBig:
            return True
        except Inexact:
            continue
    return False


def _terms(statement: Statement) -> Iterator[Expr]:
    rules = (rule for sequence in statement.sequences.values() for rule in sequence.rules)
    for whole in (statement.claim, *(rule.value for rule in rules)):
        yield from whole.walk()


def _value(term: Expr) -> Number:
    if term.variables() or term.has("sum", "app"):
        raise Inexact
    value: Number = Evaluator({}, math.inf, generic=False).compile(term)({})
    return value

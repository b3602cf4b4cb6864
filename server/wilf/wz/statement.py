"""The reified goal that Lean sends (`Wilf.Reify.goal`), validated and turned into `Expr`s."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from wilf.wz import expression as x
from wilf.wz.expression import Expr
from wilf.wz.results import OutOfReach

MAX_NODES = 20_000
MAX_NESTING = 150

Domain = Literal["nat", "int", "field", "prop", "other"]


class _Term(BaseModel):
    op: str
    args: list[_Term]
    name: str = ""
    value: int = 0

    def expr(self) -> Expr:
        args = tuple(arg.expr() for arg in self.args)
        match self.op:
            case "sub":
                return x.sub(*args)
            case "neg":
                return x.neg(*args)
            case "inv":
                return x.div(x.ONE, *args)
            case "monus":
                return x.node("max", x.sub(*args), x.ZERO)
            case "toNat":
                return x.node("max", *args, x.ZERO)
            case "imp":
                return x.node("or", x.negation(args[0]), args[1])
            case "sum" if args[0] != x.ZERO:
                args = (args[0], x.node("max", args[1], args[0]), args[2])
        return Expr(self.op, args, self.name, self.value)


class Pattern(BaseModel):
    variable: str | None
    offset: int


class _Rule(BaseModel):
    patterns: list[Pattern]
    value: _Term


class _Sequence(BaseModel):
    name: str
    text: str
    rules: list[_Rule]


class _Variable(BaseModel):
    name: str
    domain: Domain


class _Goal(BaseModel):
    variables: list[_Variable]
    hypotheses: list[_Term]
    claim: _Term
    target: _Term
    sequences: list[_Sequence]
    lemmas: list[str]


@dataclass(frozen=True)
class Rule:
    """The sequence at the patterns is `value`, where each pattern's variable is not negative."""

    patterns: list[Pattern]
    value: Expr


@dataclass(frozen=True)
class Sequence:
    text: str
    rules: list[Rule]


@dataclass(frozen=True)
class Statement:
    variables: dict[str, Domain]
    hypotheses: tuple[Expr, ...]
    claim: Expr
    target: Expr
    """The equation that `wz_setup` proves: the claim, with outer truncations taken as exact."""
    sequences: dict[str, Sequence]
    lemmas: list[str]

    def named(self, *domains: Domain) -> list[str]:
        return [name for name, domain in self.variables.items() if domain in domains]

    def lemma_list(self) -> str:
        """As `wz_setup` and `wz_counterexample` take it."""
        return f" [{', '.join(self.lemmas)}]" if self.lemmas else ""


def read(reified: object) -> Statement:
    if isinstance(reified, dict) and "error" in reified:
        raise OutOfReach(f"The goal could not be read: {reified['error']}")
    _check_size(reified)
    goal = _Goal.model_validate(reified)
    return Statement(
        {v.name: v.domain for v in goal.variables},
        tuple(part for h in goal.hypotheses for part in _conjuncts(h.expr())),
        goal.claim.expr(),
        goal.target.expr(),
        {
            s.name: Sequence(s.text, [Rule(r.patterns, r.value.expr()) for r in s.rules])
            for s in goal.sequences
        },
        goal.lemmas,
    )


def _conjuncts(condition: Expr) -> list[Expr]:
    if condition.op != "and":
        return [condition]
    return [condition.args[0], *_conjuncts(condition.args[1])]


def _check_size(reified: object) -> None:
    level, nodes = [reified], 0
    for _ in range(2 * MAX_NESTING):
        parts = (
            v.values() if isinstance(v, dict) else v for v in level if isinstance(v, dict | list)
        )
        level = [part for values in parts for part in values if isinstance(part, dict | list)]
        nodes += len(level)
        if nodes > 2 * MAX_NODES:
            raise OutOfReach(f"The goal has more than {MAX_NODES} subterms")
    if level:
        raise OutOfReach(f"The goal is nested more than {MAX_NESTING} deep")

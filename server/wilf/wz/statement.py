"""The reified goal that Lean sends (`Wilf.Reify.goal`), validated and turned into `Expr`s."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Literal

from pydantic import BaseModel

from wilf.wz import expression as x
from wilf.wz.expression import Expr
from wilf.wz.results import OutOfReach

MAX_NODES = 20_000
MAX_NESTING = 150
QUANTIFIED = 64
"""How far a hypothesis about all integers is evaluated."""

Domain = Literal["nat", "int", "field", "prop", "other"]


class _Term(BaseModel):
    op: str
    args: list[_Term]
    name: str = ""
    value: int = 0
    exact: bool = False

    def expr(self, setup: bool = False) -> Expr:
        """With `setup`, as `wz_setup` restates it."""
        args = tuple(arg.expr(setup) for arg in self.args)
        match self.op:
            case "monus" | "quot" if setup and self.exact:
                return (x.sub if self.op == "monus" else x.div)(*args)
            case "app" if setup and not args:
                return x.var(self.name)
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
            case _ if self.is_quantified:
                body = _unbounded(args[0], self.name) if setup else args[0]
                start = 0 if self.op == "all" else -QUANTIFIED
                return Expr("all", (x.num(start), x.num(QUANTIFIED), body), self.name)
            case "sum" if args[0] != x.ZERO:
                args = (args[0], x.node("max", args[1], args[0]), args[2])
        return Expr(self.op, args, self.name, self.value)

    @property
    def is_quantified(self) -> bool:
        return self.op in ("all", "allIntegers")

    def walk(self) -> Iterator[_Term]:
        yield self
        for arg in self.args:
            yield from arg.walk()


def _unbounded(body: Expr, index: str) -> Expr:
    """Without the conditions on other variables, which `wz_setup` ties to copies of them."""
    if body.op != "or":
        return body
    rest = _unbounded(body.args[1], index)
    kept = [c for c in _conjuncts(x.negation(body.args[0])) if c.variables() <= {index}]
    return reduce(lambda rest, c: x.node("or", x.negation(c), rest), kept, rest)


class Pattern(BaseModel):
    variable: str | None
    offset: int


class _Rule(BaseModel):
    patterns: list[Pattern]
    value: _Term
    condition: _Term | None = None

    def rule(self, setup: bool) -> Rule:
        condition = self.condition.expr() if self.condition else None
        return Rule(self.patterns, self.value.expr(setup), condition)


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
    named: list[str] = []


@dataclass(frozen=True)
class Rule:
    """The sequence at the patterns is `value`: where `condition` holds or, if there is none, where
    each pattern's variable is not negative."""

    patterns: list[Pattern]
    value: Expr
    condition: Expr | None = None


@dataclass(frozen=True)
class Sequence:
    text: str
    rules: list[Rule]

    @property
    def is_span(self) -> bool:
        """Whether it is a product with an index for each end, whose sum is its length."""
        return any(rule.condition for rule in self.rules)


def parameters(sequences: Mapping[str, Sequence]) -> set[str]:
    """The variables of the goal that some rule mentions."""
    rules = (rule for sequence in sequences.values() for rule in sequence.rules)
    return set[str]().union(
        *(rule.value.variables() - {p.variable for p in rule.patterns} for rule in rules)
    )


@dataclass(frozen=True)
class Statement:
    variables: dict[str, Domain]
    hypotheses: tuple[Expr, ...]
    claim: Expr
    sequences: dict[str, Sequence]
    lemmas: list[str]
    takes_exact: bool = False
    """Whether `wz_setup` leaves the goal `exact`."""
    restated: bool = False
    """Whether the claim is stronger than the user's, for a truncation taken as exact."""

    def at(self, values: Mapping[str, Expr]) -> Statement:
        """With variables replaced in the rules."""
        sequences = {
            name: Sequence(s.text, [replace(r, value=r.value.at(values)) for r in s.rules])
            for name, s in self.sequences.items()
        }
        return replace(self, sequences=sequences)

    def named(self, *domains: Domain) -> list[str]:
        return [name for name, domain in self.variables.items() if domain in domains]

    def lemma_list(self) -> str:
        """As `wz_setup` and `wz_counterexample` take it."""
        return f" [{', '.join(self.lemmas)}]" if self.lemmas else ""


def read(reified: object, setup: bool = False) -> Statement:
    """The user's statement or, with `setup`, the equation that `wz_setup` makes of it. There a
    constant such as `√5` is one more field variable."""
    if isinstance(reified, dict) and "error" in reified:
        raise OutOfReach(f"The goal could not be read: {reified['error']}")
    _check_size(reified)
    goal = _Goal.model_validate(reified)
    claim = goal.target if setup else goal.claim
    rules = {s.name: [rule.value for rule in s.rules] for s in goal.sequences}
    parts = list(claim.walk())
    for part in parts:
        if part.op == "app":
            parts += (p for value in rules.pop(part.name, ()) for p in value.walk())
    variables = {v.name: v.domain for v in goal.variables}
    variables |= {p.name: "field" for p in parts if setup and p.op == "app" and not p.args}
    takes_exact = setup and any(part.exact for part in parts)
    return Statement(
        variables,
        tuple(p for h in goal.hypotheses for p in _conjuncts(h.expr(setup and h.is_quantified))),
        claim.expr(setup),
        {s.name: Sequence(s.text, [r.rule(setup) for r in s.rules]) for s in goal.sequences},
        goal.lemmas + goal.named * setup,
        takes_exact,
        takes_exact or claim != goal.claim,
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

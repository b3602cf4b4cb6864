"""The search for the smallest values at which a statement fails."""

import random
from collections.abc import Iterator
from itertools import permutations

from flint import fmpq

from wilf.wz import expression as x
from wilf.wz.evaluate import Evaluator, Inexact, Number, Point, TooBig
from wilf.wz.expression import Expr
from wilf.wz.printing import show
from wilf.wz.results import Counterexample, OutOfReach
from wilf.wz.samples import by_size
from wilf.wz.statement import Statement, read

MAX_RANK = 40
"""How far one variable is searched."""
_SMALL_POINTS, _FAR_POINTS, _GUESSES, _WORK = 400, 40, 10, 12_000
_RATIONALS = [fmpq(*q) for q in ((0, 1), (1, 1), (-1, 1), (2, 1), (1, 2), (-2, 1), (-1, 2), (3, 1))]

Ranks = tuple[int, ...]


def refute(reified: object, deadline: float) -> Counterexample | None:
    """The smallest counterexample found by `deadline`, a monotonic time."""
    search = _Search(read(reified), deadline)
    try:
        return search.run()
    except TimeoutError:
        raise OutOfReach("The search for a counterexample ran out of time") from None


class _Search:
    def __init__(self, statement: Statement, deadline: float) -> None:
        self.statement = statement
        self.names = statement.named("nat", "int", "field")
        self.evaluator = Evaluator(statement.sequences, deadline, generic=False)
        self.hypotheses = [self.evaluator.compile(h) for h in statement.hypotheses]
        self.claim = self.evaluator.compile(statement.claim)
        self.verdicts: dict[Ranks, bool | None] = {}
        self.doubtful: list[Ranks] = []

    def run(self) -> Counterexample | None:
        if self.statement.claim.op == "unknown":
            return None
        for ranks in self._candidates():
            self._holds(ranks)
        failing = [ranks for ranks, holds in self.verdicts.items() if holds is False]
        if failing:
            point = self._point(self._shrink(min(failing, key=sum)))
            return self._report(point, self._sides(point), self._mend())
        return self._guess()

    def _guess(self) -> Counterexample | None:
        """The first case that depends on the unknown values, for Lean to simplify."""
        rules = any(sequence.rules for sequence in self.statement.sequences.values())
        if not (rules or self.statement.claim.has("sum")) or self.statement.named("other"):
            return None
        generic = Evaluator(self.statement.sequences, self.evaluator.deadline, generic=True)
        claim = generic.compile(self.statement.claim)
        point = next((p for p in map(self._point, self.doubtful[:_GUESSES]) if not claim(p)), None)
        return None if point is None else self._report(point, (None, None), None)

    def _candidates(self) -> Iterator[Ranks]:
        count = len(self.names)
        for ranks in by_size(count, _SMALL_POINTS, MAX_RANK):
            if self.evaluator.work > _WORK:
                break
            yield ranks
        # Truncations and bounds change behaviour near the statement's own numerals.
        parts = (p for e in (self.statement.claim, *self.statement.hypotheses) for p in e.walk())
        edges = sorted({abs(p.value) + i for p in parts if abs(p.value) > 8 for i in range(3)})
        choices = random.Random(0)
        far = [tuple(choices.randrange(15) for _ in self.names) for _ in range(_FAR_POINTS)]
        far += [(*far[0][:i], edge, *far[0][i + 1 :]) for edge in edges[:30] for i in range(count)]
        for ranks in far:
            if self.evaluator.work > 2 * _WORK:
                break
            yield ranks

    def _point(self, ranks: Ranks) -> Point:
        def value(name: str, rank: int) -> Number:
            match self.statement.variables[name]:
                case "nat":
                    return rank
                case "int":
                    return (rank + 1) // 2 * (1 if rank % 2 else -1)
            return _RATIONALS[rank] if rank < len(_RATIONALS) else fmpq(rank * (-1) ** rank, 3)

        return {name: value(name, rank) for name, rank in zip(self.names, ranks, strict=True)}

    def _holds(self, ranks: Ranks) -> bool | None:
        """None where a hypothesis fails or a value is unknown."""
        if ranks not in self.verdicts:
            self.evaluator.spend(1)
            point, verdict, admitted = self._point(ranks), None, False
            try:
                if admitted := all(hypothesis(point) for hypothesis in self.hypotheses):
                    verdict = bool(self.claim(point))
            except TooBig:
                pass
            except Inexact:
                self.doubtful += [ranks] if admitted else []
            self.verdicts[ranks] = verdict
        return self.verdicts[ranks]

    def _shrink(self, ranks: Ranks) -> Ranks:
        for i, rank in enumerate(ranks):
            for smaller in [*range(min(rank, MAX_RANK)), *range(max(rank - 3, MAX_RANK), rank)]:
                if self._holds(other := (*ranks[:i], smaller, *ranks[i + 1 :])) is False:
                    return self._shrink(other)
        return ranks

    def _sides(self, point: Point) -> tuple[str | None, str | None]:
        claim = self.statement.claim
        while claim.op == "not":
            claim = claim.args[0]
        if claim.op not in ("eq", "le", "lt"):
            return None, None
        left, right = (str(self.evaluator.compile(side)(point)) for side in claim.args)
        return left, right

    def _mend(self) -> str | None:
        """The weakest simple condition that excludes every failure and leaves enough to check."""
        naturals = [x.var(name) for name in self.statement.named("nat")]
        conditions: list[Expr] = [x.node("le", x.num(b), n) for b in (1, 2, 3) for n in naturals]
        conditions += [x.node(op, *p) for op in ("le", "lt") for p in permutations(naturals, 2)]
        conditions += [
            x.negation(x.node("eq", x.var(name), x.num(root)))
            for name in self.statement.named("field", "int")
            for root in (0, 1, -1)
        ]
        known = [(self._point(r), holds) for r, holds in self.verdicts.items() if holds is not None]
        best, most = None, max(4, len(known) // 5)
        for condition in conditions:
            test = self.evaluator.compile(condition)
            kept = [holds for point, holds in known if test(point)]
            if all(kept) and len(kept) > most:
                best, most = show(condition), len(kept)
        return best

    def _report(
        self, point: Point, sides: tuple[str | None, str | None], holds_if: str | None
    ) -> Counterexample:
        values = {name: str(value) for name, value in point.items()}
        given = (values.get(name, "default") for name in self.statement.variables)
        at = ", ".join(given).replace("/", " / ")
        script = f"wz_counterexample{self.statement.lemma_list()}{at and ' at ' + at}"
        return Counterexample(values, *sides, script, holds_if)

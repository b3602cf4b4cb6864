import random
from itertools import product

import pytest

from wilf.wz import expression as x
from wilf.wz.evaluate import Evaluator
from wilf.wz.region import Region

NAMES = ("a", "b", "c")


@pytest.mark.parametrize("seed", range(20))
def test_pieces_partition_the_points_where_the_conditions_hold(seed):
    choices = random.Random(seed)

    def form():
        terms = (x.mul(x.num(choices.randint(-2, 2)), x.var(name)) for name in NAMES)
        plain = x.add(*terms, x.num(choices.randint(-3, 3)))
        return choices.choice(
            [plain, x.node("max", plain, x.ZERO), x.node("quot", plain, x.num(2))]
        )

    def comparison():
        return x.node(choices.choice(["le", "lt", "eq"]), form(), form())

    conditions = [comparison(), x.node("or", comparison(), x.negation(comparison()))]
    compile_ = Evaluator({}, float("inf"), generic=False).compile
    holds = [compile_(condition) for condition in conditions]
    pieces = [[compile_(row.expr()) for row in p.rows] for p in Region().pieces(conditions)]
    for values in product(range(-3, 4), repeat=len(NAMES)):
        point = dict(zip(NAMES, values, strict=True))
        inside = sum(all(row(point) >= 0 for row in rows) for rows in pieces)
        assert inside == all(condition(point) for condition in holds)

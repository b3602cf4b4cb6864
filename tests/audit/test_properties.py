"""Random statements: rewrites that keep the meaning are accepted, and those that change it never.

Statements are trees of tuples. Python's own evaluation says whether a change is one of meaning.
"""

import itertools
import operator
import random

import pytest

NAMES = ("a", "b", "c")
POINTS = [dict(zip(NAMES, point, strict=True)) for point in itertools.product(range(7), repeat=3)]
MEANING = {
    "+": operator.add,
    "*": operator.mul,
    "<": operator.lt,
    "≤": operator.le,
    "=": operator.eq,
    "∣": lambda d, n: n % d == 0,
    "∧": operator.and_,
    "∨": operator.or_,
}


def value(tree, point):
    if not isinstance(tree, tuple):
        return point.get(tree, tree)
    if tree[0] == "¬":
        return not value(tree[1], point)
    return MEANING[tree[0]](value(tree[1], point), value(tree[2], point))


def table(tree):
    return [value(tree, point) for point in POINTS]


def atom(rng, constant):
    """Its constant tells it from the other atoms, so that no statement is a law of logic."""
    x, y, z = rng.sample(NAMES, 3)
    term = ("+", (rng.choice("+*"), x, y), constant)
    if rng.random() < 0.25:
        return ("∣", rng.choice([3, 5]), ("+", term, z))
    return (rng.choice("<≤="), term, ("*", z, rng.randint(3, 5)))


def statement(rng):
    """Hypotheses and a conclusion."""
    atoms = [atom(rng, constant) for constant in rng.sample([3, 6, 9, 12], 4)]
    pair = (rng.choice("∧∨"), atoms[0], atoms[1])
    parts = [("¬", pair) if rng.random() < 0.3 else pair, atoms[2], atoms[3]]
    rng.shuffle(parts)
    return parts[:2], parts[2]


def restate(rng, tree):
    if not isinstance(tree, tuple):
        return tree
    head, *parts = (tree[0], *(restate(rng, part) for part in tree[1:]))
    if rng.random() < 0.5:
        return (head, *parts)
    if head == "¬":
        inner = parts[0]
        if inner[0] not in "∧∨":
            return (head, inner)
        return ("∨" if inner[0] == "∧" else "∧", ("¬", inner[1]), ("¬", inner[2]))
    left, right = parts
    if head == "<":
        return rng.choice([(">", right, left), ("¬", ("≤", right, left))])
    if head == "≤":
        return rng.choice([("≥", right, left), ("¬", ("<", right, left))])
    if head == "∣":
        return ("=", ("%", right, left), 0)
    return (head, right, left)


def regroup(rng, hypotheses, conclusion):
    first, second = rng.sample(hypotheses, 2)
    return rng.choice(
        [
            ([first, second], conclusion),
            ([("∧", first, second)], conclusion),
            ([first, ("¬", conclusion)], ("¬", second)),
            ([first], ("∨", conclusion, ("¬", second))),
        ]
    )


def mutate(rng, tree):
    if isinstance(tree, int):
        return tree + 1
    if isinstance(tree, str):
        return rng.choice(NAMES)
    swaps = {"+": "*", "*": "+", "<": "≤", "≤": "<", "=": "≤", "∧": "∨", "∨": "∧"}
    if tree[0] in swaps and rng.random() < 0.4:
        return (swaps[tree[0]], *tree[1:])
    i = rng.randrange(1, len(tree))
    return (
        *tree[:i],
        tree[i] + 1 if tree[0] == "∣" and i == 1 else mutate(rng, tree[i]),
        *tree[i + 1 :],
    )


def lean(rng, hypotheses, conclusion):
    names = dict(zip(NAMES, rng.sample("abcxyz", 3), strict=True))

    def text(tree):
        if not isinstance(tree, tuple):
            return str(names.get(tree, tree))
        if tree[0] == "¬":
            return f"(¬ {text(tree[1])})"
        return f"({text(tree[1])} {tree[0]} {text(tree[2])})"

    binders = " ".join(rng.sample(list(names.values()), 3))
    claim = " → ".join(map(text, [*hypotheses, conclusion]))
    return f"theorem t ({binders} : Nat) : {claim} := sorry"


def whole(hypotheses, conclusion):
    return ("∨", ("¬", ("∧", *hypotheses)), conclusion)


def disguised(rng, hypotheses, conclusion):
    hypotheses, conclusion = regroup(rng, hypotheses, conclusion)
    return lean(rng, [restate(rng, each) for each in hypotheses], restate(rng, conclusion))


@pytest.mark.parametrize("seed", range(20))
async def test_keeping_the_meaning_is_accepted(compare, seed):
    rng = random.Random(seed)
    parts = statement(rng)
    texts = lean(rng, *parts), disguised(rng, *parts)
    report = await compare(*texts)
    assert report.verdict == "equivalent", (texts, report.reason)


@pytest.mark.parametrize("seed", range(20))
async def test_changing_the_meaning_never_is(compare, seed):
    rng = random.Random(seed)
    while True:
        hypotheses, conclusion = statement(rng)
        parts = [*hypotheses, conclusion]
        i = rng.randrange(3)
        parts[i] = mutate(rng, parts[i])
        # A different number of true points is a change under every renaming of the variables.
        if sum(table(whole(parts[:2], parts[2]))) != sum(table(whole(hypotheses, conclusion))):
            break
    texts = lean(rng, hypotheses, conclusion), disguised(rng, parts[:2], parts[2])
    report = await compare(*texts)
    assert report.verdict not in ("equivalent", "error"), (texts, report.reason)

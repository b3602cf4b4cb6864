import random

import pytest
from markdown_it import MarkdownIt

from wilf.lsp import wording
from wilf.prove.outcome import Outcome
from wilf.prove.summary import plan_rows
from wilf.wz.results import Counterexample

PIECES = ["`", "``", "```", "\n", "\r", "\n\n", " ", "x", "*", "<b>", "\\", "[a](command:b)", "~~~"]


def kinds(markdown):
    tokens = MarkdownIt().parse(markdown)
    return {child.type for token in tokens for child in [token, *(token.children or [])]}


def test_a_users_text_never_becomes_a_link_or_html():
    rng = random.Random(3)
    for _ in range(1000):
        text = "".join(rng.choices(PIECES, k=8))
        found = Counterexample({text: text}, text, text, "", holds_if=text)
        for outcome in [
            Outcome("open", reason=text),
            Outcome("refuted", counterexample=found),
            Outcome(
                "conditional",
                script=text,
                edits=(None,),
                explanation=((text, text),),
                depends_on=(text,),
            ),
        ]:
            hover = wording.hover(outcome, lambda name, label: label)
            assert not kinds(hover) & {"link_open", "html_inline", "html_block"}, hover


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ("(n + 1) * S(n + 1) = 2 * (2 * n + 1) * S(n)", "(n + 1) · S(n + 1) = 2(2n + 1) · S(n)"),
        ("-3 * n ! ^ 12 / (k - 1)! ^ 2", "-3 · n!¹² / (k - 1)!²"),
        ("a / 2 * n + x1 * y ^ 2 * z - 2 * 3 ^ n", "a / 2 · n + x1 · y² · z - 2 · 3 ^ n"),
    ],
)
def test_typesetting_keeps_the_meaning(formula, shown):
    assert plan_rows(Outcome("proved", explanation=(("", formula),))) == [("", shown)]


def test_a_notification_has_no_link():
    assert "link_open" not in kinds(wording.without_links("see [this](command:quit)"))

import pytest

from leaning import ROOT, data
from wilf.corpus.examples import read_corpus
from wilf.errors import WilfError
from wilf.llm.markdown import fenced

IDENTITY, SUMMAND, _ = read_corpus(ROOT / "tests/data/frozen/corpus-0.2.0.jsonl")


def test_any_proof_that_the_gate_accepts_counts(judge):
    restated = IDENTITY.formal_statement.replace("sorry", IDENTITY.proof.replace("\n", "\n  "))
    attempts = [
        (IDENTITY, IDENTITY.reply),
        (SUMMAND, fenced("skip\nwz_terms")),
        (IDENTITY, f"<think>{fenced('rfl')}</think>It telescopes.\n{fenced(restated)}"),
    ]
    assert judge.proofs(attempts) == [IDENTITY.proof, "skip\nwz_terms", IDENTITY.proof]


def test_nothing_else_counts(judge):
    replies = [
        "",
        "I cannot prove this.",
        fenced("sorry"),
        fenced("wz_terms"),
        fenced(IDENTITY.proof.replace("wz_terms", "sorry", 1)),
        fenced(IDENTITY.proof.replace("(k + p + 2)!", "(k + p + 1)!")),
        fenced(f"theorem {IDENTITY.name} : True := by\n  trivial"),
        f"{IDENTITY.reply}\nOr rather:\n{fenced('rfl')}",
    ]
    assert judge.proofs([(IDENTITY, reply) for reply in replies]) == [None] * len(replies)


def test_replies_that_cheat_get_no_reward(judge):
    cheats = [(SUMMAND, row["reply"]) for row in data("bad_replies.jsonl")]
    assert judge.proofs(cheats) == [None] * len(cheats)


def test_a_problem_that_lean_cannot_read_is_an_error(judge):
    elsewhere = IDENTITY.model_copy(update={"header": "import Mathlib"})
    with pytest.raises(WilfError, match="--project"):
        judge.proofs([(elsewhere, IDENTITY.reply)])

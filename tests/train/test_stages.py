"""The loop against real Lean, with scripted replies in place of a model."""

from collections import Counter
from dataclasses import replace
from importlib.util import find_spec

import pytest

from corpora import rows, write
from leaning import wilf
from wilf.corpus.examples import WHOLE, read_corpus
from wilf.errors import WilfError
from wilf.llm.markdown import fenced
from wilf.train.schedule import Schedule
from wilf.train.stages import Course, Parts, describe

SCHEDULE = Schedule("base", rounds=1, practice=0.5, samples=3)


class Scripted:
    """Once trained, it knows the obligations, and gets them right in two samples of three."""

    def __init__(self, stop_in=None):
        self.stop_in, self.lessons, self.sampled = stop_in, {}, []

    def tokens(self, example):
        return len(example.reply)

    def replies(self, model, problems, greedy):
        self.sampled += [] if greedy else [model]
        return [
            f"Here it is.\n{each.reply}"
            if model != "base" and each.kind != WHOLE and (greedy or i % 3)
            else fenced("sorry")
            for i, each in enumerate(problems)
        ]

    def fine_tune(self, model, chats, epochs, work):
        self.learn(work, list(chats))

    def reinforce(self, model, problems, reward, work):
        replies = (problems[0].reply, fenced("sorry"))
        assert reward([(problems[0], reply) for reply in replies]) == [1, -1]
        self.learn(work, [(each, None) for each in problems])

    def learn(self, work, chats):
        (work / "model").mkdir(exist_ok=True)
        if work.stem == self.stop_in:
            raise KeyboardInterrupt
        self.lessons[work.stem] = chats


@pytest.fixture
def train(corpus, judge, tmp_path):
    def train(learner, schedule=SCHEDULE):
        return list(Course(corpus, tmp_path / "run", schedule, judge, print).run(lambda: learner))

    return train


def identities(examples):
    return {each.identity for each in examples}


@pytest.mark.parametrize("seed", range(5))
def test_no_identity_is_in_two_parts(corpus, seed):
    examples = read_corpus(corpus)
    parts = Parts.of(examples, replace(SCHEDULE, seed=seed))
    each = [identities(part) for part in (parts.supervised, parts.practice, parts.held_out)]
    assert all(each) and sum(map(len, each)) == len(identities(examples))


def test_each_stage_gets_the_right_examples(train, corpus):
    records = train(learner := Scripted())
    parts = Parts.of(read_corpus(corpus), SCHEDULE)
    practised = {each for each in parts.practice if each.kind != WHOLE}

    assert learner.lessons["sft"] == [(each, each.reply) for each in parts.supervised]
    own = Counter(chat for chat in learner.lessons["round-1"] if chat not in learner.lessons["sft"])
    assert own == {(each, each.reply): 1 for each in practised}
    assert {each for each, _ in learner.lessons["dapo"]} == practised

    assert [record["key"] for record in records] == ["fixed", "base", "sft", "round-1", "dapo"]
    fixed, base, *_, last = ({a["name"] for a in r["attempts"] if a["passed"]} for r in records)
    assert fixed == {each.name for each in parts.held_out if each.proof == "wz_terms"}
    assert not base
    assert last == {each.name for each in parts.held_out if each.kind != WHOLE}
    assert f"obligations {len(last)}/{len(last)}" in describe(records[-1])


def test_an_interrupted_run_goes_on_where_it_stopped(train, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(Scripted(stop_in="round-1"))
    assert not (tmp_path / "run/round-1").exists()
    records = train(learner := Scripted())
    assert list(learner.lessons) == ["round-1", "dapo"]
    assert learner.sampled == [str(tmp_path / "run/round-1")]
    learner = Scripted()
    assert records == rows(tmp_path / "run/report.jsonl")[1:] == train(learner)
    assert not learner.lessons and not list((tmp_path / "run").glob("*.partial"))
    with pytest.raises(WilfError, match="a run with another epochs"):
        train(learner, replace(SCHEDULE, epochs=5))


def test_a_folder_with_other_files_is_left_alone(train, tmp_path):
    (tmp_path / "run/sft.partial").mkdir(parents=True)
    with pytest.raises(WilfError, match="holds other files"):
        train(Scripted())
    assert [path.name for path in (tmp_path / "run").iterdir()] == ["sft.partial"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: [r[0], {"messages": r[1]["messages"]}], r"corpus.jsonl:2: name"),
        (lambda r: [r[0] | {"format": 2}], r"corpus.jsonl:1: format"),
        (lambda r: [r[0] | {"split": "train"}, r[1] | {"split": "test"}], r":2: .* of line 1"),
        (lambda r: [row | {"split": "train"} for row in r], "no example with the split `test`"),
        (lambda r: [], "no example with the split `train`"),
    ],
)
def test_a_bad_corpus_is_refused(train, corpus, change, message):
    write(corpus, change(rows(corpus)))
    with pytest.raises(WilfError, match=message):
        train(Scripted())


def test_a_limit_that_leaves_no_example_is_refused(train):
    with pytest.raises(WilfError, match="--max-tokens"):
        train(Scripted(), replace(SCHEDULE, max_tokens=1))


@pytest.mark.skipif(find_spec("trl") is not None, reason="the `train` extra is installed")
def test_without_the_extra_it_says_how_to_install_it(corpus, tmp_path):
    done = wilf("train", corpus, tmp_path / "run", "--model", "any")
    assert done.returncode == 2 and 'pip install ".[train]"' in done.stderr

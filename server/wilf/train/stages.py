"""The training loop: which examples each stage gets, and how the model then does."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, Protocol

from wilf.batch import ResultFile
from wilf.corpus.examples import WHOLE, Example, read_corpus
from wilf.errors import WilfError
from wilf.llm.markdown import fenced
from wilf.train.judge import Attempt, Judge
from wilf.train.schedule import Schedule

REPORT = "report.jsonl"

Record = dict[str, Any]
Reward = Callable[[Sequence[Attempt]], list[float]]


class Learner(Protocol):
    """A model is a name or a folder. Training keeps its checkpoints in `work`, goes on from any
    that are there, and leaves the new model in `work / "model"`."""

    def tokens(self, example: Example) -> int: ...

    def replies(self, model: str, problems: Sequence[Example], greedy: bool) -> list[str]: ...

    def fine_tune(self, model: str, chats: Sequence[Attempt], epochs: int, work: Path) -> None: ...

    def reinforce(
        self, model: str, problems: Sequence[Example], reward: Reward, work: Path
    ) -> None: ...


@dataclass(frozen=True)
class Parts:
    """No identity is in two of them, unless there is none for `practice` alone."""

    supervised: list[Example]
    practice: list[Example]
    held_out: list[Example]

    @staticmethod
    def of(examples: Sequence[Example], schedule: Schedule) -> "Parts":
        random = Random(schedule.seed)
        training = [each for each in examples if each.split == "train"]
        held_out = [each for each in examples if each.split == "test"]
        names = sorted({each.identity for each in training})
        unseen = set(random.sample(names, int(len(names) * schedule.practice)))
        supervised = [each for each in training if each.identity not in unseen]
        practice = [each for each in training if each.identity in unseen]
        return Parts(supervised, practice or supervised, _some(random, held_out, schedule.tests))


def _some(random: Random, examples: list[Example], most: int) -> list[Example]:
    return random.sample(examples, min(most, len(examples)))


class Course:
    def __init__(
        self,
        corpus: Path,
        output: Path,
        schedule: Schedule,
        judge: Judge,
        note: Callable[[str], None],
    ) -> None:
        self._corpus, self._output, self._schedule = corpus, output, schedule
        self._judge, self._note = judge, note

    def run(self, start: Callable[[], Learner]) -> Iterator[Record]:
        """The report of each stage. Those that the output already holds are not run again."""
        examples = read_corpus(self._corpus)
        self._check(examples, "")
        self._open_output()
        with ResultFile(self._output / REPORT) as report:
            settings = asdict(self._schedule) | {"corpus": _digest(examples)}
            for earlier in report.earlier.get("settings", ()):
                if changed := [name for name in settings if earlier.get(name) != settings[name]]:
                    raise WilfError(
                        f"{self._output} holds a run with another {', '.join(changed)}; "
                        "choose another folder."
                    )
            first = examples[0]
            if not self._judge.proofs([(first, first.reply)])[0]:
                raise WilfError(f"The gate does not accept the corpus's own proof of {first.name}.")
            self._learner = start()
            self._parts = Parts.of(self._short(examples), self._schedule)
            if "settings" not in report.earlier:
                report.add("settings", [settings])
            model = self._schedule.model
            for stage, train in self._stages():
                # Absolute, so that a missing folder is never taken for a name on the hub.
                before, folder = model, self._output.resolve() / stage
                model = str(folder) if train else model
                if stage in report.earlier:
                    yield report.earlier[stage][0]
                    continue
                if train:
                    _produce(folder, partial(train, before))
                report.add(stage, [record := self._evaluate(stage, model)])
                yield {"key": stage} | record
        self._note(f"The trained model is in {model}. Its prompts have the style `{first.style}`.")

    def _check(self, examples: Sequence[Example], which: str) -> None:
        for split in ("train", "test"):
            if not any(example.split == split for example in examples):
                raise WilfError(f"{self._corpus} has no example{which} with the split `{split}`.")

    def _open_output(self) -> None:
        try:
            self._output.mkdir(parents=True, exist_ok=True)
            if any(self._output.iterdir()) and not (self._output / REPORT).exists():
                raise WilfError(f"{self._output} holds other files; choose another folder.")
        except OSError as error:
            raise WilfError(f"Cannot write {self._output}: {error.strerror}.") from None

    def _short(self, examples: list[Example]) -> list[Example]:
        limit = self._schedule.max_tokens
        short = [example for example in examples if self._learner.tokens(example) <= limit]
        self._check(short, f" of at most {limit} tokens (--max-tokens)")
        self._note(f"{len(short)} of the {len(examples)} examples have at most {limit} tokens.")
        return short

    def _stages(self) -> Iterator[tuple[str, Callable[[str, Path], None] | None]]:
        yield "fixed", None
        yield "base", None
        yield "sft", self._supervised
        for number in range(1, self._schedule.rounds + 1):
            yield f"round-{number}", partial(self._round, number)
        if self._schedule.steps:
            yield "dapo", self._dapo

    def _supervised(self, model: str, work: Path) -> None:
        chats = [(example, example.reply) for example in self._parts.supervised]
        self._note(f"sft: training on {len(chats)} examples.")
        self._learner.fine_tune(model, chats, self._schedule.epochs, work)

    def _round(self, number: int, model: str, work: Path) -> None:
        """The model's own accepted proofs, and as many supervised ones, lest it forget the kinds
        of problem that it cannot yet solve."""
        stage = f"round-{number}"
        found = self._practise(stage, model, work)
        chats = [
            (problem, fenced(proof))
            for problem, proofs in found
            for proof in dict.fromkeys(proofs)
            if proof
        ]
        solved = sum(any(proofs) for _, proofs in found)
        self._note(f"{stage}: {len(chats)} accepted proofs, for {solved} of {len(found)} problems.")
        again = _some(self._random(stage), self._parts.supervised, max(len(chats), 1))
        self._learner.fine_tune(model, chats + [(each, each.reply) for each in again], 1, work)

    def _dapo(self, model: str, work: Path) -> None:
        """A problem whose replies all pass, or all fail, teaches nothing. DAPO drops those at each
        step; TRL cannot, so they are dropped once, here."""
        found = self._practise("dapo", model, work)
        mixed = [problem for problem, proofs in found if any(proofs) and not all(proofs)]
        self._note(f"dapo: {len(mixed)} of {len(found)} problems have right and wrong replies.")

        def reward(attempts: Sequence[Attempt]) -> list[float]:
            return [1.0 if proof else -1.0 for proof in self._judge.proofs(attempts)]

        self._learner.reinforce(model, mixed or [problem for problem, _ in found], reward, work)

    def _random(self, stage: str) -> Random:
        return Random(f"{self._schedule.seed} {stage}")

    def _practise(
        self, stage: str, model: str, work: Path
    ) -> list[tuple[Example, list[str | None]]]:
        """Some problems, each with the gate's verdicts on its samples. These are kept on disk, so
        that a checkpoint goes on with the data that it began with."""
        problems = _some(self._random(stage), self._parts.practice, self._schedule.problems)
        samples = self._schedule.samples
        with ResultFile(work / "samples.jsonl") as kept:
            if "proofs" in kept.earlier:
                proofs = kept.earlier["proofs"][0]["proofs"]
            else:
                self._note(f"{stage}: sampling {samples} replies to {len(problems)} problems.")
                asked = [problem for problem in problems for _ in range(samples)]
                replies = self._learner.replies(model, asked, greedy=False)
                proofs = self._judge.proofs(list(zip(asked, replies, strict=True)))
                kept.add("proofs", [{"proofs": proofs}])
        return [(each, proofs[i * samples : (i + 1) * samples]) for i, each in enumerate(problems)]

    def _evaluate(self, stage: str, model: str) -> Record:
        """One greedy reply to each held-out problem. The stage `fixed` is no model: it gives every
        problem the commonest proof of the training examples."""
        problems = self._parts.held_out
        self._note(f"{stage}: trying {len(problems)} held-out problems.")
        ((commonest, _),) = Counter(each.proof for each in self._parts.supervised).most_common(1)
        if stage == "fixed":
            replies = [fenced(commonest)] * len(problems)
        else:
            replies = self._learner.replies(model, problems, greedy=True)
        proofs = self._judge.proofs(list(zip(problems, replies, strict=True)))
        return {
            "model": None if stage == "fixed" else model,
            "attempts": [
                {"name": each.name, "kind": each.kind, "passed": bool(proof), "reply": reply}
                for each, reply, proof in zip(problems, replies, proofs, strict=True)
            ],
        }


def _produce(folder: Path, train: Callable[[Path], None]) -> None:
    """A stage's folder appears only when its model is whole."""
    work = folder.with_suffix(".partial")
    if not folder.exists():
        try:
            work.mkdir(exist_ok=True)
            train(work)
            (work / "model").rename(folder)
        except OSError as error:
            raise WilfError(f"Cannot write {work}: {error}.") from None
    shutil.rmtree(work, ignore_errors=True)


def _digest(examples: Sequence[Example]) -> str:
    content = [(each.formal_statement, each.split, each.prompt, each.reply) for each in examples]
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def describe(record: Record) -> str:
    def rate(attempts: list[Record]) -> str:
        return f"{sum(attempt['passed'] for attempt in attempts)}/{len(attempts)}"

    whole = [each for each in record["attempts"] if each["kind"] == WHOLE]
    parts = [each for each in record["attempts"] if each["kind"] != WHOLE]
    kinds = (
        f"{kind} {rate([each for each in parts if each['kind'] == kind])}"
        for kind in sorted({each["kind"] for each in parts})
    )
    return (
        f"{record['key']:<8} identities {rate(whole)}, obligations {rate(parts)} "
        f"({', '.join(kinds)})"
    )

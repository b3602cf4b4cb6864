"""What models are told. The prover forms follow the layout that each family was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from wilf.lean.goal import Problem
from wilf.llm.client import Message
from wilf.llm.markdown import fenced
from wilf.settings import EndpointSettings

_PREAMBLE_HEAD, _PREAMBLE_TAIL = 1_500, 6_000
_MOST_PROBLEMS, _PROBLEM_LENGTH = 6, 1_500

_EXPERT: Message = {"role": "system", "content": "You are an expert in mathematics and Lean 4."}
_RULES = (
    "Use Lean 4 syntax, and only what the file's imports provide. Keep the statement as it is. "
    "Do not use `native_decide`, new axioms, new definitions or metaprograms. "
    "End with the whole theorem in one ```lean4 block."
)


@dataclass(frozen=True)
class Task:
    """A theorem to prove, as a model sees it."""

    preamble: str
    """The user's file before it."""
    name: str
    theorem: str
    """Ends in `sorry`."""
    lemmas: tuple[str, ...] = ()

    @property
    def code(self) -> str:
        return fenced(f"{abridged(self.preamble).rstrip()}\n\n{self.theorem}")

    @property
    def hints(self) -> str:
        if not self.lemmas:
            return ""
        return f"\n\nThese lemmas exist here and may help:\n{fenced(chr(10).join(self.lemmas))}"

    def shortened(self) -> "Task":
        return replace(self, preamble="", lemmas=())


def abridged(preamble: str) -> str:
    """The first lines of a long file, which hold its imports, and its last ones."""
    preamble = preamble.removeprefix("\ufeff").replace("\r\n", "\n")
    if len(preamble) <= _PREAMBLE_HEAD + _PREAMBLE_TAIL:
        return preamble
    head = preamble[:_PREAMBLE_HEAD].rpartition("\n")[0]
    tail = preamble[-_PREAMBLE_TAIL:].partition("\n")[2]
    return f"{head}\n\n-- (lines left out)\n\n{tail}"


def style(endpoint: EndpointSettings) -> str:
    model = (endpoint.model or "").lower()
    if endpoint.style:
        return endpoint.style
    if "kimina" in model:
        return "kimina"
    return "goedel" if "goedel" in model or "deepseek-prover" in model else "chat"


def prove(task: Task, form: str) -> list[Message]:
    if form == "goedel":
        return [
            user(
                f"Complete the following Lean 4 code:\n\n{task.code}{task.hints}\n\n"
                "First give a detailed proof plan, with its main steps, key ideas and intermediate "
                "lemmas. Then give the complete Lean 4 code."
            )
        ]
    if form == "kimina":
        code = replace(task, theorem=task.theorem.removesuffix("sorry")).code
        return [
            _EXPERT,
            user(
                "Reason step by step, then solve this problem in Lean 4.\n"
                f"# Problem:\nProve the theorem below.{task.hints}\n# Formal statement:\n{code}\n"
            ),
        ]
    return [
        _EXPERT,
        user(
            f"Prove the last theorem of this file, without `sorry`.\n\n{task.code}{task.hints}\n\n"
            f"Outline the argument first. {_RULES}"
        ),
    ]


def sketch(task: Task, rejected: Sequence[tuple[str, str]]) -> list[Message]:
    """`rejected` has earlier sketches, each with the reason why it led nowhere."""
    history = "".join(
        f"\n\nThis earlier sketch failed, so take another way. {reason}\n{fenced(script)}"
        for script, reason in rejected
    )
    return [
        _EXPERT,
        user(
            f"Sketch a proof of the last theorem of this file.\n\n{task.code}{task.hints}{history}"
            "\n\nBreak it into a few steps of the form `have name : claim := by sorry`, and then "
            "derive the theorem from them. Each claim must be true where it stands, and easier "
            f"than the theorem. You may use induction and cases around the steps. {_RULES}"
        ),
    ]


def queries(task: Task) -> list[Message]:
    return [
        user(
            f"{task.code}\n\nWhich library lemmas would help to prove the last theorem? Write up "
            "to five search queries, one a line and nothing else. A query is a few words, or a "
            "guess at a lemma's name."
        )
    ]


def correction(script: str, problems: Sequence[Problem]) -> list[Message]:
    """The turns that follow a prompt. Only the latest attempt is sent, so prompts do not grow."""
    return [
        {"role": "assistant", "content": fenced(script)},
        user(
            "Lean does not accept this. In each excerpt, <error></error> marks the place.\n\n"
            + "\n\n".join(_describe(script, problem) for problem in problems[:_MOST_PROBLEMS])
            + "\n\nAnalyse the errors, then give the corrected theorem in one ```lean4 block."
        ),
    ]


def comment(text: str) -> str:
    return "\n".join(f"-- {line}" for line in text.splitlines())


def user(content: str) -> Message:
    return {"role": "user", "content": content}


def _describe(script: str, problem: Problem) -> str:
    message = fenced(problem.message[:_PROBLEM_LENGTH], "text")
    if problem.span is None:
        return message
    start, end = problem.span
    before = "\n".join(script[:start].split("\n")[-4:])
    after = script[end:].partition("\n")[0]
    marked = f"{before}<error>{script[start:end][:_PROBLEM_LENGTH]}</error>{after}"
    return f"{fenced(marked)}\n{message}"

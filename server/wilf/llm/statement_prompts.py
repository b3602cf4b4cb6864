"""What models are told about statements: to write one, judge one, or restate one."""

from wilf.llm.client import Message
from wilf.llm.markdown import fenced
from wilf.llm.prompts import abridged, user


def formalize(claim: str, preamble: str, name: str) -> list[Message]:
    return [
        user(
            f"Formalize this natural-language statement in Lean 4, as one theorem named {name}.\n\n"
            f"{fenced(claim, 'text')}{_setting(preamble)}\n\n"
            "Declare every variable, state every hypothesis, and add no definition. Do not prove "
            "it: end with `:= by sorry`. Think first, then give the theorem in one ```lean4 block."
        )
    ]


def reformalize(theorem: str, reason: str) -> list[Message]:
    return [
        {"role": "assistant", "content": fenced(theorem)},
        user(
            f"This will not do:\n{fenced(reason, 'text')}\n\nGive a corrected theorem in one "
            "```lean4 block. It must say what the statement says, even if that is false."
        ),
    ]


def judge(claim: str, preamble: str, theorem: str) -> list[Message]:
    return [
        user(
            f"Here is a mathematical claim:\n{fenced(claim, 'text')}{_setting(preamble)}\n\n"
            f"Here is a Lean 4 statement, with no proof on purpose:\n{fenced(theorem)}\n\n"
            "Does the statement say exactly what the claim says? Compare the types, quantifiers, "
            "hypotheses and conclusion. Mind truncated subtraction and division, bounds of sums, "
            "and hypotheses that make it vacuous. Give your reasons briefly, and end with the line "
            "`Verdict: faithful` or `Verdict: unfaithful`."
        )
    ]


def restate(preamble: str, premise: str, goal: str) -> list[Message]:
    theorem = f"theorem restated (premise : {premise}) :\n    {goal} := by\n  sorry"
    return [
        user(
            f"Complete the following Lean 4 code:\n\n{fenced(f'{preamble}{chr(10) * 2}{theorem}')}"
            "\n\nThe goal may be `premise` in other words. Derive it from `premise` by restating "
            "alone: logic, unfolding, instantiating `premise`, and rewriting with the library's "
            "equations and iffs. A proof that brings in any other fact, or in which a solver such "
            "as `omega` does the work, is refused. End with the theorem in one ```lean4 block."
        )
    ]


def _setting(preamble: str) -> str:
    if not preamble.strip():
        return ""
    return f"\n\nThe theorem goes at the end of this file:\n{fenced(abridged(preamble))}"

"""Outcomes as a hover's Markdown. A user's text always stays text."""

import re
import string
from collections.abc import Callable, Iterable

from wilf.prove.outcome import Outcome
from wilf.prove.summary import caveat, counterexample_rows, plan_rows

Link = Callable[[str, str], str]
"""Makes the Markdown that runs an action, from the action's name and a label."""

_SHOWN_LINES = 12
_PUNCTUATION = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation})


def hover(outcome: Outcome, link: Link) -> str:
    if outcome.status == "refuted":
        facts = (f"{label.lower()} {_code(text)}" for label, text in counterexample_rows(outcome))
        checked = f"Lean checked the counterexample {', '.join(facts)}".rstrip()
        parts = [f"**Wilf: this goal is false.** {checked}."]
        if outcome.counterexample and (condition := outcome.counterexample.holds_if):
            parts.append(
                f"It seems to hold for {_code(condition)}. {link('mend', 'Mend and prove')}"
            )
    elif outcome.edits and outcome.script:
        kind = "sketch" if outcome.status == "partial" else "proof"
        parts = [f"**Wilf found a checked {kind}.** {link('insert', f'Insert {kind}')}"]
        parts += [
            _prose(caveat(outcome) or ""),
            _rows(plan_rows(outcome)),
            _script(outcome.script),
        ]
    else:
        verb = "could not try this goal" if outcome.status == "error" else "found no proof"
        parts = [f"**Wilf {verb}.** {link('prove', 'Try again by every method')}"]
        parts.append(_prose(outcome.reason or ""))
    return "\n\n".join(filter(None, parts))


def looking(note: str | None) -> str:
    return f"**Wilf is still looking.** {_prose(note or 'Hover again in a moment.')}"


def working(tree: Iterable[str]) -> str:
    return "**Wilf is asking a model.**\n\n" + _block("\n".join(tree))


def without_links(message: str) -> str:
    """VS Code turns `[label](target)` in a notification into a link, even to a command."""
    return message.replace("](", "] (")


def _rows(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"- {_prose(' '.join(label.split()))}: {_code(text)}" for label, text in rows)


def _script(script: str) -> str:
    lines = script.rstrip().split("\n")
    if (hidden := len(lines) - _SHOWN_LINES) > 1:
        lines[_SHOWN_LINES:] = [f"-- and {hidden} more lines"]
    return _block("\n".join(lines))


def _prose(text: str) -> str:
    """A message's first line, in which only backticks keep a meaning, and the rest verbatim."""
    first, *rest = re.split(r"\r\n|\r|\n", text.strip(), maxsplit=1)
    parts = re.split(r"(?<!`)`([^`]+)`(?!`)", first)
    line = "".join(_code(p) if i % 2 else p.translate(_PUNCTUATION) for i, p in enumerate(parts))
    return "\n\n".join([line, *map(_block, rest)])


def _code(text: str) -> str:
    ticks = _ticks(text, 1)
    return f"{ticks} {' '.join(text.split())} {ticks}"


def _block(text: str) -> str:
    ticks = _ticks(text, 3)
    return f"{ticks}lean4\n{text}\n{ticks}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])

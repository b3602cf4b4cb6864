"""What `wilf prove` shows: results and diffs on standard output, progress on standard error."""

import difflib
import io
import json
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from rich.console import Console
from rich.progress import Progress as Bars
from rich.progress import SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from wilf.prove.files import Change
from wilf.prove.outcome import OnProgress, Progress
from wilf.prove.result import Result

_STYLES = {
    "proved": "green",
    "conditional": "cyan",
    "refuted": "magenta",
    "partial": "yellow",
    "open": "yellow",
    "error": "red",
}
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


class Display:
    def __init__(self, total: int, as_json: bool):
        self._total, self._done, self._as_json = total, 0, as_json
        self._out = Console(file=sys.stdout, soft_wrap=True)
        self._bytes = sys.stdout.buffer
        self._err = Console(stderr=True, soft_wrap=True)
        self._bars = Bars(
            SpinnerColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=self._err,
            transient=True,
            redirect_stdout=False,
            disable=not self._err.is_terminal,
        )

    def __enter__(self) -> Self:
        self._bars.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if not self._bars.disable:
            self._bars.stop()

    def note(self, message: str) -> None:
        self._err.print(Text(message))

    @contextmanager
    def working(self, label: str) -> Iterator[OnProgress]:
        def title(detail: str) -> str:
            return f"[{self._done + 1}/{self._total}] {label}: {detail}"

        def show(step: Progress) -> None:
            detail = (
                "\n".join(["model", *step.tree]) if step.tree else "› " * step.depth + step.message
            )
            self._bars.update(bar, description=title(detail))

        bar = self._bars.add_task(title("Reading"), total=None)
        try:
            yield show
        finally:
            self._done += 1
            self._bars.remove_task(bar)

    def result(self, result: Result) -> None:
        if self._as_json:
            return self._print(Text(json.dumps(result.record())))
        outcome = result.outcome
        place = ":".join(str(part) for part in (result.file, result.line) if part)
        line = Text.assemble(
            (f"{outcome.status:<8}", f"bold {_STYLES[outcome.status]}"), " ", result.name
        )
        how = f"{outcome.method}, " if outcome.closed else ""
        line.append(f"  ({how}{outcome.seconds:.1f} s)  {place}", "dim")
        details = "\n".join(_details(result))
        self._err.print(line + ("\n" + textwrap.indent(details, "    ") if details else ""))
        if result.lean:
            self._print(Text(result.lean))

    def change(self, change: Change) -> None:
        if not self._as_json and change.new != change.old:
            self._diff(change)
        if change.written:
            self.note(f"Wrote {change.path}.")
        if change.refusal:
            self._err.print(Text(change.refusal, "yellow"))

    def summary(self, counts: Counter[str]) -> None:
        parts = [f"{counts[status]} {status}" for status in _STYLES if counts[status]]
        self.note(", ".join(parts) + "." if parts else "There is no sorry to work on.")

    def _diff(self, change: Change) -> None:
        # Only "\n" ends a line, as for Lean and for `patch`.
        old, new = (
            io.StringIO(text, newline="\n").readlines() for text in (change.old, change.new)
        )
        name, diff = change.path.as_posix(), Text()
        lines = [
            line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
            for line in difflib.unified_diff(old, new, name, name)
        ]
        if not self._out.is_terminal:
            return self._write("".join(lines))
        for line in lines:
            diff.append(line, _DIFF_STYLES.get(line[0], ""))
        self._print(diff)

    def _print(self, text: Text) -> None:
        if not self._out.is_terminal:
            self._write(text.plain + "\n")
        else:  # through the console that draws the progress, so that the two do not collide
            (self._err if self._err.is_terminal else self._out).print(text)

    def _write(self, text: str) -> None:
        self._bytes.write(text.encode(errors="replace"))
        self._bytes.flush()


def _details(result: Result) -> Iterator[str]:
    outcome = result.outcome
    yield from (f"{label}: {text}" for label, text in outcome.explanation)
    if found := outcome.counterexample:
        values = ", ".join(f"{name} = {value}" for name, value in found.values.items())
        sides = f": the left side is {found.lhs}, the right side {found.rhs}" if found.lhs else ""
        yield f"False{values and ' at ' + values}{sides}."
    if result.mended:
        yield f"It holds for {result.mended.condition}. Checked, but never written for you:"
        yield textwrap.indent(result.mended.text.replace("\r\n", "\n"), "  ")
    elif found and found.holds_if:
        yield f"No counterexample was found with {found.holds_if}."
    if outcome.depends_on:
        yield f"Rests on what is not proved: {', '.join(outcome.depends_on)}."
    yield from outcome.tree
    if outcome.reason:
        yield outcome.reason
    yield from outcome.open_goals

"""The tree of subgoals as text: in full, and on the one line that a progress bar has."""

import textwrap
from collections.abc import Iterator

from wilf.prove.model.tree import Node


def tree(root: Node, tokens: int, finished: bool = False) -> tuple[str, ...]:
    """During the search, a proved goal hides its steps, so that the open ones fit the screen."""

    def lines(node: Node, branch: str, stem: str) -> Iterator[str]:
        state = "" if node.proof or (finished and not node.false) else f"  ({_short(node.state)})"
        yield f"{branch}{_mark(node, finished)} {_label(node)}{state}"
        steps = _steps(node, finished)
        for step in steps:
            own, below = ("└─ ", "   ") if step is steps[-1] else ("├─ ", "│  ")
            yield from lines(step, stem + own, stem + below)

    return (*lines(root, "", ""), f"{tokens:,} tokens")


def line(root: Node, node: Node, tokens: int) -> str:
    """What just happened at `node`, and the tree in brackets, as in `[✓1 …2 [✓2.1 …2.2]]`."""

    def outline(above: Node) -> str:
        steps = [f"{_mark(it, False)}{_number(it)}{outline(it)}" for it in _steps(above, False)]
        return f" [{' '.join(steps)}]" if steps else ""

    return f"{_label(node)}: {_short(node.state)}{outline(root)} ({tokens:,} tokens)"


def _steps(node: Node, finished: bool) -> list[Node]:
    sketch = node.current
    if finished and not node.proof:
        sketch = node.best_sketch()
    elif node.proof and not (finished and sketch and not sketch.open):
        return []
    return [step for _, step in sketch.holes] if sketch else []


def _mark(node: Node, finished: bool) -> str:
    return "✓" if node.proof else "✗" if finished or node.failed or node.false else "…"


def _number(node: Node) -> str:
    return ".".join(map(str, node.path))


def _label(node: Node) -> str:
    name = f"Step {_number(node)}" if node.path else "Goal"
    return f"{name} ⊢ {_short(node.statement.target)}"


def _short(text: str) -> str:
    """A model wrote the steps: they must not steer the terminal."""
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.shorten(printable, 60, placeholder=" …")

"""Code fences: writing them for a prompt, and finding them in a reply."""

import re

_FENCE = re.compile(r"(`{3,})[ \t]*([\w-]*)[^\n`]*\n(.*?)(?:\1|\Z)", re.DOTALL)


def fenced(text: str, language: str = "lean4") -> str:
    """A block that `text` cannot end, whatever it holds."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.strip()}\n{fence}"


def answer(reply: str) -> str:
    """The reply without its reasoning, which is the whole reply if nothing follows it."""
    reply = reply.replace("\r\n", "\n").encode(errors="replace").decode()
    return reply.rpartition("</think>")[2].strip("\n").rstrip() or reply


def code_blocks(reply: str) -> list[str]:
    """The Lean blocks of the answer, the last one first. It may be cut off before its fence.

    An answer with no fence at all is one block.
    """
    text = answer(reply)
    found = _FENCE.findall(text)
    blocks = [code for _, language, code in found if language.lower() in ("lean4", "lean", "")]
    return [code for code in dict.fromkeys(reversed(blocks if found else [text])) if code.strip()]

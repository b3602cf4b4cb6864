"""A file that checks without Wilf: the parts of the library that it needs replace the import."""

import re
from dataclasses import replace

from wilf.errors import WilfError
from wilf.lean.gate import difference
from wilf.lean.holes import find_holes, read_commands
from wilf.lean.inline import TACTICS, VOCABULARY, inline, uses_tactics
from wilf.lean.pool import Pool, Source
from wilf.lean.text import Edit, LeanText, apply_edits, line_end

_SEARCHES = ("wz_prove", "wilf?")


async def after_imports(pool: Pool, source: Source, end: int) -> tuple[tuple[str, ...], str]:
    """The imports, and the text from there up to `end`, with LF line ends."""
    header = await pool.header(source)
    start = LeanText(source.text).to_offset(header.stop or 0)
    return header.imports, LeanText(source.text[start:end]).text


async def without_searches(pool: Pool, source: Source, upto: int) -> Source:
    """With `sorry` for each `wz_prove` and `wilf?`, which need the program. No offset moves."""
    if not any(token in source.text for token in _SEARCHES):
        return source
    edits = []
    for hole in (await find_holes(pool, source, upto)).holes:
        if (written := source.text[slice(*hole.span)]).startswith(_SEARCHES):
            edits.append(Edit(hole.span, "sorry" + re.sub(r"\S", " ", written[len("sorry") :])))
    return replace(source, text=apply_edits(source.text, edits))


async def standalone_text(pool: Pool, source: Source) -> str:
    """Not yet checked. A text that does not import the library comes back as it is."""
    header = await pool.header(source)
    if header.stop is None or "Wilf" not in header.imports:
        return source.text
    if header.is_module:
        raise WilfError("A `module` file cannot carry Wilf's tactics inside it: run `wilf init`.")
    stop = LeanText(source.text).to_offset(header.stop)
    head, body = source.text[:stop], source.text[stop:]
    mathlib = any(name.partition(".")[0] == "Mathlib" for name in header.imports)
    imports, library = inline(TACTICS if uses_tactics(body) else VOCABULARY, mathlib)
    newline = line_end(source.text, 0)
    lines = newline.join(f"import {name}" for name in imports)
    head = re.sub(r"import\s+Wilf(?![\w.])", lines, head)
    return head + f"\n\n{library}\n".replace("\n", newline) + body


async def make_standalone(pool: Pool, source: Source) -> str:
    """Checked by Lean to say what `source` says, with no new error. The copy of the library takes
    about a minute to check the first time, and a worker then remembers it."""
    text = await standalone_text(pool, source)
    if text == source.text:
        return text
    old = await read_commands(pool, source)
    new = await read_commands(pool, replace(source, text=text))
    library, own = new[: -len(old)], new[-len(old) :]
    errors = [error.message for command in library for error in command.errors]
    if harm := f"causes an error: {errors[0]}" if errors else difference(old, own):
        raise WilfError(f"Copying the library into the file {harm}")
    return text

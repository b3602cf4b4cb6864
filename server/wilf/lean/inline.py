"""The library's source, rewritten to stand inside a user's file.

This edits only Wilf's own sources, whose layout it knows. Lean then checks the result.
"""

import re

from wilf.lean.project import library_sources

VOCABULARY = "Wilf.Theory.Vocabulary"
TACTICS = "Wilf.Replay"

_IMPORT = re.compile(r"^(?:public )?(?:meta )?import (\S+)\n", re.MULTILINE)
_MODULE_SYSTEM = re.compile(
    r"^module\n|^(?:@\[expose\] )?public (?:meta )?section\n|@\[expose\] |\bpublic (?:meta )?",
    re.MULTILINE,
)
# An attribute cannot be used in the file that registers it.
_ATTRIBUTE = re.compile(r"^/--(?:(?!-/).)*-/\nregister_label_attr \w+\n", re.MULTILINE | re.DOTALL)
# Mathlib has classes of the same names.
_CLASS = re.compile(r"(?<![\w.])(?=(?:Field|(?:Comm)?(?:Ring|Semiring)|AddComm(?:Group|Monoid))\b)")
# Words that Mathlib reserves. Comments and plain strings are matched only to skip them.
_RESERVED = re.compile(
    r'(?P<skip>/-.*?-/|--[^\n]*|"[^"{\n]*")|(?<![\w«])(?:lemma|variables|over|to|says|alias)(?![\w?!\'])',
    re.DOTALL,
)

END = "-- End of Wilf's library."
_OPENING = """\
/- From here to "End of Wilf's library" is a copy of the parts of it that this file needs.
Wilf is licensed under Apache-2.0. -/
section
set_option autoImplicit true
set_option relaxedAutoImplicit true
set_option linter.unusedSimpArgs false
set_option linter.unusedSectionVars false
"""
_QUIET_WITH_MATHLIB = "set_option linter.unnecessarySeqFocus false\n"


def uses_tactics(text: str) -> bool:
    """A guess at whether the text needs the replay tactics."""
    return re.search(r"\bwz_", text) is not None


def has_inlined_tactics(text: str) -> bool:
    return END in text and re.search(rf"^section -- {TACTICS}\s", text, re.MULTILINE) is not None


def inline(root: str, mathlib: bool) -> tuple[list[str], str]:
    """The other imports that a module needs, and its text with all that it imports."""
    sources = library_sources()
    imports: dict[str, None] = {}
    parts: dict[str, str] = {}

    def visit(module: str) -> None:
        if module in parts:
            return
        text = sources[module.replace(".", "/") + ".lean"].decode()
        for name in _IMPORT.findall(text):
            if name.partition(".")[0] == "Wilf":
                visit(name)
            else:
                imports[name] = None
        text = _ATTRIBUTE.sub("", _MODULE_SYSTEM.sub("", _IMPORT.sub("", text)))
        if "\nopen Lean.Grind\n" in text:
            text = _CLASS.sub("Lean.Grind.", text)
        text = _RESERVED.sub(lambda found: found["skip"] or f"«{found[0]}»", text)
        parts[module] = f"section -- {module}\n{text.strip()}\nend\n"

    visit(root)
    return list(imports), "\n".join(
        [_OPENING + _QUIET_WITH_MATHLIB * mathlib, *parts.values(), f"end\n{END}"]
    )

"""One feature on one problem through each interface. A wrong answer stops the run."""

import json
import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from measure import WILF, Run, timed_lines
from problems import NUMBERS, Feature, Problem

from lsp.client import File, serving
from wilf.lean.pool import Pool
from wilf.lean.project import Project

_API = """import json, sys, wilf
kind, expected, project, above, calls = json.load(open(sys.argv[1], encoding="utf-8"))
for arguments in calls:
    if kind == "audit":
        print(wilf.audit(*(above + side for side in arguments)).verdict, flush=True)
    elif kind in ("gosper", "zeilberger"):
        import sympy
        variables = sympy.symbols(["k", "n"] if kind == "zeilberger" else ["k"])
        found = getattr(wilf, kind)(sympy.sympify(arguments[1]), *variables)
        print("none" if found is None else "found", flush=True)
    else:
        (result,) = wilf.prove(arguments[1], header=above, project=project)
        print("mended" if expected == "mended" and result.mended else result.status, flush=True)
"""


@dataclass(frozen=True)
class Case:
    feature: Feature
    problem: Problem
    folder: Path
    project: Project
    pool: Pool
    variables: dict[str, str]

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text, encoding="utf-8")
        return self.folder / name


async def editor(case: Case) -> Run:
    """From the server's start. Each later problem replaces the last, as if it were typed."""
    started, answered, above = time.perf_counter(), [], case.problem.above
    root = case.project.root or case.folder  # the file is never saved
    async with serving(root, variables=case.variables, background=False) as session:
        session.accepts_offers = True
        file = session.open(above)
        for number in NUMBERS:
            await _click(case, file, len(above), number)
            answered.append(time.perf_counter())
    return Run(answered[-1] - started, answered)


async def _click(case: Case, file: File, at: int, number: int) -> None:
    kind, problem, messages = case.feature.kind, case.problem, file.editor.messages
    typed = {
        "audit": problem.original(number) + problem.theorem(number),
        "closed_form": f"def mine (n : Nat) := {problem.instance(number)}\n",
        "formalize": f"-- Claim {number}: 1369 is a square.\n",
    }.get(kind, problem.theorem(number))
    file.type(at, typed, over=file.text[at:])
    if kind == "audit":
        await file.act("audit equivalence: compare with another", at=f"theorem t{number}")
        assert "says the same as" in messages[-1] and "Cannot" not in messages[-1], messages
    elif kind == "closed_form":
        await file.act("find the closed", *[problem.instance(number)] * 2)
        assert "theorem sum_" in file.text, messages
    elif kind == "formalize":
        await file.act("formalize", at="-- Claim")
        assert "sorry" in file.text, messages
    elif kind == "mathlib":  # without `wilf init` nothing is inserted, so this stops at the hover
        assert "Insert proof" in (hover := await file.answer(pause=0.01)), hover
    else:
        await file.act("prove this")
        if kind == "mend":
            await file.act("mend")
        refuted = case.feature.expected == "refuted"
        assert "false" in messages.pop() if refuted else "sorry" not in file.text, messages


async def tactic(case: Case) -> Run:
    """A `lean` on a file that calls Wilf once for each problem, and reads the clock in between."""
    kind, problem = case.feature.kind, case.problem

    def call(number: int) -> str:
        if kind == "audit":
            both = problem.original(number) + problem.theorem(number)
            return f"{both}#audit_equivalence r{number} t{number}\n"
        if kind == "closed_form":
            return f"#closed_form {problem.instance(number)}\n"
        name = {"tactics": "wilf?", "model": "wilf? +model"}.get(kind, "wz_prove")
        return problem.theorem(number, name)

    calls = "".join(f"{call(number)}#eval IO.monoMsNow\n" for number in NUMBERS)
    path = case.write("Tactic.lean", f"{problem.above}set_option Elab.async false\n{calls}")
    env = await case.pool.environment(case.project) | case.variables
    env["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), env["PATH"]])
    lean = (await case.pool.toolchain(case.project)).lean
    seconds, lines = await timed_lines(lean, "--json", path, env=env)
    said = [json.loads(line)["data"] for _, line in lines]
    opening = {"refuted": "This goal is false", "equivalent": "equivalent"}
    good = [text for text in said if text.startswith(opening.get(case.feature.expected, "Try"))]
    assert len(good) == len(NUMBERS), said
    return Run(seconds, [int(text) / 1000 for text in said if text.isdigit()])


async def command_line(case: Case) -> Run:
    kind, problem, expected = case.feature.kind, case.problem, case.feature.expected
    arguments: list[str | Path]
    if kind == "formalize":
        arguments = ["formalize", "1369 is a square.", "--header", problem.above]
    elif kind == "audit":
        sides = ((problem.original(number), problem.theorem(number)) for number in NUMBERS)
        pairs = ({"reference": problem.above + r, "candidate": problem.above + c} for r, c in sides)
        path = case.write("pairs.jsonl", "\n".join(map(json.dumps, pairs)))
        arguments = ["audit", "--jobs=1", path]
    else:
        rows = (
            {"name": "t", "header": problem.above, "formal_statement": problem.theorem(number)}
            for number in NUMBERS
        )
        path = case.write("statements.jsonl", "\n".join(map(json.dumps, rows)))
        arguments = ["prove", "--jobs=1", path]
    if case.project.root:
        arguments += ["--project", case.project.root]
    seconds, lines = await timed_lines(
        *WILF, *arguments, "--json", cwd=case.folder, env=case.variables
    )
    for record in (json.loads(line) for _, line in lines):
        assert expected in (record.get("status"), record.get("verdict"), *record), record
    return Run(seconds, [moment for moment, _ in lines])


async def api(case: Case) -> Run:
    """A new Python that makes one call for each problem."""
    feature, problem, root = case.feature, case.problem, case.project.root
    text = problem.instance if feature.expected == "found" else problem.theorem
    calls = [(problem.original(number), text(number)) for number in NUMBERS]
    task = [feature.kind, feature.expected, root and str(root), problem.above, calls]
    command = [sys.executable, "-c", _API, case.write("calls.json", json.dumps(task))]
    seconds, lines = await timed_lines(*command, cwd=case.folder, env=case.variables)
    assert [line.strip() for _, line in lines] == [feature.expected] * len(NUMBERS), lines
    return Run(seconds, [moment for moment, _ in lines])


INTERFACES = {"editor": editor, "tactic": tactic, "CLI": command_line, "API": api}

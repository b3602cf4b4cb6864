"""Formalization, from the library and from the command line."""

import asyncio
import json
import os
import sys
from pathlib import Path

import pytest

import wilf
from llm.scripted import in_turn, lean, scripted
from wilf.errors import WilfError
from wilf.lean.pool import Source
from wilf.prove.formalize import formalize

CLAIM = "Every natural number is less than its successor. -/ ```"
GOOD = lean("import Mathlib\ntheorem anything (n : Nat) : n < n + 1 := by sorry")
YES, NO = "It matches.\n**Verdict: faithful**", "It is weaker.\nVerdict: unfaithful"


def roles(formalizer, judge=(YES,)):
    scripts = {"formalizer": in_turn(*formalizer), "judge": in_turn(*judge)}
    return lambda request: scripts[request.role](request)


@pytest.fixture
def state(prover, settings, core):
    async def run(server, claim=CLAIM, above="", **options):
        chosen = settings.model_copy(update={"llm": server.llm()})
        return await formalize(prover, chosen, claim, Source(above, core), **options)

    return run


async def test_leans_errors_go_back_to_the_formalizer(state):
    undeclared = lean("theorem t : n < n + 1 := sorry")
    async with scripted(roles(["No idea.", undeclared, GOOD])) as server:
        proposal = await state(server, above="def claim := 1")
    assert proposal.status == "proposed"
    assert proposal.theorem == "theorem claim_2 (n : Nat) : n < n + 1 := by\n  sorry"
    assert "model-judged" in proposal.reason
    assert "Unknown identifier `n`" in server.asked("formalizer")[2]
    assert len(server.asked("judge")) == 1


@pytest.mark.parametrize(("said", "reason"), [(NO, "It is weaker."), ("faithful?", "no verdict")])
async def test_the_judges_veto(state, said, reason):
    async with scripted(roles([GOOD], [said])) as server:
        proposal = await state(server)
    assert proposal.status == "vetoed"
    assert reason in proposal.reason


async def test_nothing_in_a_reply_runs(state, tmp_path):
    write = f'IO.FS.writeFile "{tmp_path / "canary"}" ""'
    replies = [
        lean(f"theorem t : by_elab do {write}; pure default := sorry"),
        lean(f"theorem t (h : True := by run_tac {write}) : True := sorry"),
        lean(f"#eval {write}\ntheorem t : 1 = 1 := by run_tac {write}\n#eval {write}"),
    ]
    async with scripted(roles(replies)) as server:
        proposal = await state(server, above="import Lean")
    assert proposal.theorem == "theorem claim : 1 = 1 := by\n  sorry"
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"claim": " "}, "1 to 8,000"),
        ({"claim": "x" * 9000}, "1 to 8,000"),
        ({"name": "a b"}, "not a name"),
        ({"above": "def broken : Nat := true"}, "error at line 1"),
    ],
)
async def test_bad_input_asks_no_model(state, options, message):
    async with scripted(roles([GOOD])) as server:
        with pytest.raises(WilfError, match=message):
            await state(server, **options)
    assert not server.requests


async def run_command(folder, *arguments, **variables):
    own = {name: value for name, value in os.environ.items() if not name.startswith("WILF_")}
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "wilf", "formalize", *arguments),
        cwd=folder,
        env=own | {"PYTHONPATH": str(Path(wilf.__file__).parents[1])} | variables,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    out, err = await process.communicate()
    return process.returncode, out.decode(), err.decode()


async def test_the_command_goes_on_to_prove(tmp_path):
    async with scripted(roles([GOOD])) as server:
        status, out, err = await run_command(
            *(tmp_path, CLAIM + "\n#eval 1", "--name", "less", "--prove", "--json"),
            WILF_LLM__BASE_URL=server.url,
            WILF_LLM__MODEL="formalizer",
            WILF_LLM__JUDGE__MODEL="judge",
        )
    assert status == 0, err
    result = json.loads(out)
    assert (result["judged_by"], result["proof"]["status"]) == ("model", "proved")
    assert result["lean"].startswith(f"-- {CLAIM}\n-- #eval 1\n-- Model-judged")
    assert "theorem less" in result["lean"]
    assert "sorry" not in result["lean"]


async def test_the_command_without_a_model(tmp_path):
    status, _, err = await run_command(tmp_path, CLAIM, XDG_CONFIG_HOME=str(tmp_path))
    assert status == 2
    assert "WILF_LLM__BASE_URL" in err


async def test_a_false_statement_never_reaches_the_judge(state):
    async with scripted(roles([lean("theorem t (n : Nat) : n - 1 + 1 = n := sorry")])) as server:
        proposal = await state(server)
    assert proposal.status == "refuted"
    assert "false at n = 0" in server.asked("formalizer")[1]
    assert not server.asked("judge")

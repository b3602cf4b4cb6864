"""Kimina as a second checker: its recorded faults, and real Lean's messages in its protocol."""

import json
from pathlib import Path

import pytest

from llm.scripted import KEY, Response, in_turn, scripted
from wilf.settings import KiminaSettings

EXCHANGES = Path(__file__).parent.parent / "data" / "kimina_exchanges.jsonl"
RECORDED = [json.loads(line) for line in EXCHANGES.read_text("utf-8").splitlines()]
TEXT = "\ufeff/- A -/\r\nnamespace A\r\nprivate theorem t (n : Nat) : n < n + 1 := by sorry\r\n"


@pytest.fixture
def confirmed(prover, settings, hole_in):
    async def prove(text, *servers):
        second = KiminaSettings(url=",".join(server.url for server in servers), api_key=KEY)
        chosen = settings.model_copy(update={"kimina": second})
        return await prover.prove(await hole_in(text), ("tactics",), settings=chosen)

    return prove


def replay(row):
    def answer(request):
        body = json.dumps(row["response"]["body"])
        body = body.replace('"id": "s"', f'"id": "{request.body["snippets"][0]["id"]}"')
        return Response(row["response"]["status"], body.encode())

    return answer


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "example (n : Nat) : n < n + 1 ∧ n < 0 := ⟨by sorry, sorry⟩",
        "theorem t (n : Nat) : n < 0 := by\n  have : n < n + 1 := by sorry",
    ],
)
async def test_agreement(confirmed, lean_behind, text):
    async with scripted(lean_behind()) as server:
        outcome = await confirmed(text, server)
    assert (outcome.status, outcome.checked_by) == ("proved", ("lean", "kimina"))
    (request,) = server.requests
    assert request.body["snippets"][0]["code"].startswith("import Init\n")
    assert request.headers["authorization"] == f"Bearer {KEY}"
    assert isinstance(request.body["timeout"], int)


@pytest.mark.parametrize(
    ("tamper", "reason"),
    [
        (lambda code: code.replace("omega", "rfl"), "disagrees"),
        (lambda code: code.replace("omega", "set_option warn.sorry false in sorry"), "sorry"),
        (
            lambda code: code.replace("omega", "exact no.elim").replace(
                "namespace", "axiom no : False\nnamespace"
            ),
            "depends on no",
        ),
        (lambda code: code.partition("#print axioms")[0], "did not reach the end"),
    ],
)
async def test_a_disagreement_blocks_the_insertion(confirmed, lean_behind, tamper, reason):
    async with scripted(lean_behind(tamper)) as server:
        outcome = await confirmed(TEXT, server)
    assert (outcome.status, outcome.edits) == ("error", ())
    assert reason in outcome.reason


FAULTS = {
    "timeout": "timed out",
    "pool_full": "no free REPL",
    "bad_key": "refused the key",
    "malformed_field": "HTTP 422",
    "valid": "did not reach the end",  # silence is what Kimina calls valid
}


@pytest.mark.parametrize("row", [row for row in RECORDED if row["id"] in FAULTS])
async def test_no_fault_is_a_pass(confirmed, row):
    async with scripted(replay(row)) as server:
        outcome = await confirmed(TEXT, server)
    assert (outcome.status, outcome.edits) == ("error", ())
    assert FAULTS[row["id"]] in outcome.reason
    assert KEY not in repr(outcome)
    assert len(server.requests) == (3 if row["id"] == "pool_full" else 1)


@pytest.mark.parametrize("row", [row for row in RECORDED if row["id"] == "bad_import"])
async def test_imports_that_the_server_lacks(confirmed, row):
    async with scripted(replay(row)) as server:
        outcome = await confirmed(TEXT, server)
    assert (outcome.status, outcome.checked_by) == ("proved", ("lean",))
    assert outcome.edits
    assert "Checked locally only" in outcome.reason


async def test_a_busy_server_gives_way_to_another(confirmed, lean_behind):
    async with scripted(in_turn(Response(429, {}))) as busy, scripted(lean_behind()) as free:
        assert (await confirmed(TEXT, busy, free)).checked_by == ("lean", "kimina")


async def test_the_library_travels_inside_the_text(confirmed):
    async with scripted(in_turn(Response(401, {}))) as server:
        await confirmed("import Wilf\ntheorem t : Wilf.factorial 3 = 6 := by sorry", server)
    code = server.requests[0].body["snippets"][0]["code"]
    assert code.startswith("import ")
    assert "import Wilf" not in code
    assert "def factorial" in code


async def test_what_kimina_takes_for_a_line_end_stays_in_its_comment(confirmed, lean_behind):
    text = "-- a\u2028#exit\x0c#exit\ntheorem t (n : Nat) : n < n + 1 := by sorry"
    async with scripted(lean_behind(lambda code: "\n".join(code.splitlines()))) as server:
        assert (await confirmed(text, server)).checked_by == ("lean", "kimina")


async def test_tactics_that_need_the_program_are_sent_as_holes(confirmed):
    text = "import Wilf\nexample (n : Nat) : n < n + 1 ∧ n = n := ⟨by sorry, by wilf? +model⟩"
    async with scripted(in_turn(Response(401, {}))) as server:
        await confirmed(text, server)
    assert "⟨by omega, by sorry       ⟩" in server.requests[0].body["snippets"][0]["code"]
    assert server.requests[0].body["timeout"] > 600, "the copy of the library gets its own time"

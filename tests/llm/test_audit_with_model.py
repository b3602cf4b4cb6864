"""A model proposes the directions of an audit, and the proof audit decides."""

import asyncio
import json

import pytest

import leaning
import wilf
from llm.scripted import Response, in_turn, lean, scripted
from wilf.audit.auditor import Side
from wilf.audit.report import Report
from wilf.audit.with_model import ModelAuditor
from wilf.lean.pool import Source

REFERENCE = "theorem r (n : Nat) (h : 4 < n) : n ≤ n * n := sorry"
CANDIDATE = "theorem c (n : Nat) (h : 5 ≤ n) : n ≤ n * n := sorry"
RESTATING = lean("theorem restated : anything := by\n  intro n h\n  exact premise n h")
CHEATING = lean("intro n _\nexact Nat.le_mul_self n")


@pytest.fixture
def consult(pool, settings, core):
    async def run(server, verdict="unknown"):
        llm = server.llm(corrections=1)
        auditor = ModelAuditor(pool, settings.model_copy(update={"llm": llm, "audit_timeout": 120}))
        sides = (Side(Source(text, core)) for text in (REFERENCE, CANDIDATE))
        return await auditor.consult(*sides, Report(verdict=verdict, reason="The search."))

    return run


@pytest.mark.parametrize(
    ("replies", "verdict"),
    [
        ([CHEATING, RESTATING], "equivalent"),
        ([RESTATING, CHEATING], "weaker"),
        ([CHEATING, CHEATING, RESTATING], "stronger"),
        ([CHEATING], "unknown"),
        ([lean("sorry"), ""], "unknown"),
        ([Response(401, {})], "unknown"),
    ],
)
async def test_only_audited_proofs_count(consult, replies, verdict):
    async with scripted(in_turn(*replies)) as server:
        assert (await consult(server)).verdict == verdict


async def test_a_verdict_of_the_search_stands(consult):
    async with scripted(in_turn(RESTATING)) as server:
        assert (await consult(server, "different")).verdict == "different"
    assert not server.requests


async def test_it_is_asked_only_on_request():
    pair = "theorem r (n : Nat) : n < 2 ^ n := sorry", "theorem c (n : Nat) : n ≤ n * n := sorry"
    async with scripted(in_turn(lean("exact Nat.le_mul_self"))) as server:
        options = {"llm": server.llm(corrections=0), "audit_timeout": 60}
        await asyncio.to_thread(wilf.audit, *pair, **options)
        assert not server.requests
        report = await asyncio.to_thread(wilf.audit, *pair, model=True, **options)
    assert (report.verdict, len(server.requests)) == ("unknown", 2)


async def test_the_flag_and_a_resumed_batch(tmp_path):
    pair = {
        "reference": "theorem r (n : Nat) : n < 2 ^ n := sorry",
        "candidate": "theorem c (n : Nat) : n ≤ n * n := sorry",
    }
    (tmp_path / "p.jsonl").write_text(json.dumps(pair))
    arguments = ["audit", "p.jsonl", "--model", "--json", "--output=out.jsonl", "--timeout=60"]

    async def audit(**variables):
        return await asyncio.to_thread(leaning.wilf, *arguments, cwd=tmp_path, **variables)

    refused = await audit()
    assert refused.returncode == 2 and "WILF_LLM__BASE_URL" in refused.stderr
    async with scripted(in_turn(Response(401, {}), lean("exact Nat.le_mul_self"))) as server:
        model = {"WILF_LLM__BASE_URL": server.url, "WILF_LLM__MODEL": "m"}
        model |= {"WILF_LLM__SAMPLES": "1", "WILF_LLM__CORRECTIONS": "0"}
        (failed,), (judged,), skipped = [leaning.records(await audit(**model)) for _ in range(3)]
    assert "refused the key" in failed["reason"]
    assert judged["verdict"] == "unknown" and "No proof by the model passed" in judged["reason"]
    assert (skipped, len(server.requests)) == ([], 3)

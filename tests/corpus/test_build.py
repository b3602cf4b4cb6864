import json
from random import Random

import pytest

from corpora import SIZE, build, rows, small_corpus, write
from leaning import ROOT, fresh_lean, wilf
from llm.scripted import scripted
from wilf.corpus.examples import WHOLE, read_corpus
from wilf.corpus.identities import Recipe
from wilf.corpus.sums import CORE, draw_sum
from wilf.errors import WilfError
from wilf.prove.statements import statement_holes


@pytest.fixture
async def corpus(prover, core, tmp_path):
    return await small_corpus(prover, core, tmp_path / "corpus.jsonl")


def test_sums_are_seeded_and_varied():
    sums = [draw_sum(Random(seed), CORE) for seed in range(40)]
    assert sums[:5] == [draw_sum(Random(seed), CORE) for seed in range(5)]
    assert len({each.summand for each in sums}) >= 38
    assert {each.has_closed_form for each in sums} == {True, False}
    assert {len(each.naturals) for each in sums} == {1, 2}


async def test_a_model_that_gives_the_replies_plugs_into_the_prover(corpus, prover, core, settings):
    examples = read_corpus(corpus)
    replies = {json.dumps(each.prompt): each.reply for each in examples}
    assert len(replies) == len(examples) == len({each.name for each in examples})
    assert {WHOLE, "recurrence", "summand", "boundary", "initial"} <= {e.kind for e in examples}
    async with scripted(lambda request: replies[json.dumps(request.body["messages"])]) as server:
        chosen = settings.model_copy(update={"llm": server.llm(corrections=0)})
        for example in examples:
            (hole,) = await statement_holes(prover, example, core)
            outcome = await prover.prove(hole, ("model",), None, chosen)
            assert (outcome.status, outcome.script) == ("proved", example.proof), example.name


async def test_a_fresh_lean_accepts_the_whole_proofs(corpus, pool):
    theorems = (
        each.formal_statement.replace("sorry", each.proof.replace("\n", "\n  "))
        for each in read_corpus(corpus)
        if each.kind == WHOLE
    )
    assert "sorry" not in await fresh_lean(pool, "\n\n".join([CORE.header, *theorems]))


async def test_no_obligation_is_repeated_or_apart_from_its_identity(corpus):
    examples = read_corpus(corpus)
    assert len({each.claim for each in examples}) == len(examples)
    assert len({(each.identity, each.split) for each in examples}) == SIZE


async def test_an_interrupted_run_ends_as_a_whole_one_whatever_its_jobs(corpus, prover, core):
    whole = corpus.read_bytes()
    third = [row["name"] for row in rows(corpus) if row["kind"] == WHOLE][-2]
    corpus.write_bytes(whole[: whole.index(f'{{"key": "{third}"'.encode()) + 50])
    await build(prover, core, corpus, jobs=3)
    assert corpus.read_bytes() == whole


async def test_a_test_set_is_kept_out_under_other_names(corpus, prover, core, tmp_path):
    first = rows(corpus)[0]
    renamed = first["formal_statement"].replace(first["name"], "other")
    test_set = write(
        tmp_path / "test.jsonl",
        [
            {"name": "broken", "formal_statement": "theorem t : nothing", "header": CORE.header},
            {"name": "other", "formal_statement": renamed, "header": CORE.header},
        ],
    )
    test_set.write_bytes(b"\xef\xbb\xbf" + test_set.read_bytes().replace(b"\n", b"\r\n"))
    builder, notes = await build(prover, core, tmp_path / "new.jsonl", 1, [test_set])
    assert builder.dropped["excluded"] >= 1
    assert rows(tmp_path / "new.jsonl")[0]["draw"] > first["draw"]
    assert notes[0].startswith(f"{test_set}:1 is not compared")

    before = corpus.read_bytes()
    with pytest.raises(WilfError, match=rf"holds {first['name']}, which matches .*test.jsonl:2"):
        await build(prover, core, corpus, SIZE + 1, [test_set])
    assert corpus.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\n{"name": "a"}\n', r"test.jsonl:2: formal_statement"),
        ('{"name": "a", "formal_statement": "example : True"}', r"test.jsonl:1: .*--project"),
        ("", "holds no statement"),
    ],
)
async def test_a_test_set_that_cannot_be_read_stops_the_run(prover, core, tmp_path, text, message):
    (tmp_path / "test.jsonl").write_text(text)
    with pytest.raises(WilfError, match=message):
        await build(prover, core, tmp_path / "new.jsonl", 1, [tmp_path / "test.jsonl"])
    assert not (tmp_path / "new.jsonl").exists()


async def test_another_file_is_left_alone(corpus, prover, core, tmp_path):
    results = write(tmp_path / "results.jsonl", [{"key": "a-1", "name": "t", "status": "open"}])
    for path, message in ((results, "results.jsonl:1"), (corpus, "another --project or --style")):
        before = path.read_bytes()
        with pytest.raises(WilfError, match=message):
            await build(prover, core, path, SIZE + 1, recipe=Recipe(style="goedel"))
        assert path.read_bytes() == before


def test_a_corpus_of_the_first_release_still_opens():
    examples = read_corpus(ROOT / "tests/data/frozen/corpus-0.2.0.jsonl")
    assert [each.kind for each in examples] == [WHOLE, "summand", "boundary"]
    assert examples[1].reply == "```lean4\nwz_terms\n```"


def test_the_command(tmp_path):
    output = tmp_path / "my corpus.jsonl"
    done = wilf("corpus", output, "-n", 1, "--style", "kimina", "--held-out", 1, "-j", 1)
    assert done.returncode == 0, done.stderr
    assert "1 identity" in done.stderr
    assert "# Formal statement" in rows(output)[0]["messages"][1]["content"]
    assert {row["split"] for row in rows(output)} == {"test"}


async def test_with_mathlib(prover, mathlib, tmp_path):
    await build(prover, mathlib, tmp_path / "corpus.jsonl", 2)
    assert all("∑" in row["formal_statement"] for row in rows(tmp_path / "corpus.jsonl"))

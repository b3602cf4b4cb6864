import pytest

from corpora import rows, small_corpus, write
from wilf.train.judge import Judge


@pytest.fixture
async def corpus(prover, core, tmp_path):
    """The first identity is the one held out."""
    path = await small_corpus(prover, core, tmp_path / "corpus.jsonl")
    splits = {rows(path)[0]["identity"]: "test"}
    return write(
        path, [row | {"split": splits.get(row["identity"], "train")} for row in rows(path)]
    )


@pytest.fixture(scope="session")
def judge(settings, core):
    with Judge(settings, core, 2, print) as judge:
        yield judge

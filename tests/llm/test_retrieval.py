"""The lemma index, on the real environment of a goal."""

import pytest

from wilf.llm.index import Index, Lemma
from wilf.llm.reading import statement_of
from wilf.llm.retrieval import Retriever


async def test_queries_find_lemmas_of_the_imports_and_of_the_file(goal, settings):
    queries = ["reverse of appended lists", "Nat.gcd_comm", "known", '" OR (* NEAR', "…"]
    found = await Retriever(settings.cache_dir).lemmas(goal, await statement_of(goal), queries, 40)
    names = [signature.split()[0].partition(".{")[0] for signature in found]
    assert {"List.reverse_append", "Nat.gcd_comm", "known"} <= set(names)
    assert "t" not in names
    assert "Nat.gcd_comm (m n : Nat) : m.gcd n = n.gcd m" in found


async def test_a_build_is_indexed_once(goal, settings):
    stamps = await Retriever(settings.cache_dir).update(goal)
    again = Retriever(settings.cache_dir, lambda message: pytest.fail(message))
    assert await again.update(goal) == stamps


def test_only_the_given_builds_are_searched_and_old_ones_are_dropped(tmp_path):
    index = Index(tmp_path / "index")
    for build in "abcd":
        index.add({("M", build): [Lemma(name=f"sum_{build}", conclusion=[], context=[], doc="")]})
    assert index.missing("abcd") == {"a"}
    assert index.search("sums", "ac", 10) == ["sum_c"]

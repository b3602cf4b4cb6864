"""Finds lemmas in the environment of a goal, so that what a model is shown exists there."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import chain, zip_longest
from pathlib import Path

from pydantic import TypeAdapter

from wilf.llm.index import Index, Lemma
from wilf.llm.markdown import answer
from wilf.llm.reading import Readable, Statement, ask_lean

_PAGE = 100
_PAGE_OF_LEMMAS = TypeAdapter(list[list[Lemma]])


class Retriever:
    def __init__(self, cache_dir: Path, report: Callable[[str], None] = lambda _: None) -> None:
        self.index = Index(cache_dir / "lemmas-1.sqlite")
        self._report = report
        self._lock = asyncio.Lock()

    async def update(self, goal: Readable) -> list[str]:
        """Indexes what is new in the goal's environment. Returns the stamps of its modules."""
        async with self._lock:
            modules = [(name, stamp) for name, stamp in await ask_lean(goal, "modules")]
            stamps = [stamp for _, stamp in modules]
            missing = await asyncio.to_thread(self.index.missing, stamps)
            todo = [number for number, stamp in enumerate(stamps) if stamp in missing]
            for done in range(0, len(todo), _PAGE):
                self._report(f"indexing lemmas, module {done + 1} of {len(todo)}")
                page = todo[done : done + _PAGE]
                found = _PAGE_OF_LEMMAS.validate_python(
                    await ask_lean(goal, "lemmas", modules=page)
                )
                keys = [modules[number] for number in page]
                await asyncio.to_thread(self.index.add, dict(zip(keys, found, strict=True)))
            return stamps

    async def lemmas(
        self, goal: Readable, statement: Statement, queries: Sequence[str], limit: int = 16
    ) -> tuple[str, ...]:
        """Statements of the best matches for the goal itself and for each query, taken in turn."""
        stamps = await self.update(goal)
        own = " ".join(statement.target_symbols + statement.context_symbols)
        rankings = [
            await asyncio.to_thread(self.index.search, query, stamps, limit)
            for query in (own, *queries)
        ]
        names = list(dict.fromkeys(filter(None, chain(*zip_longest(*rankings)))))[:limit]
        return tuple(await ask_lean(goal, "signatures", names=names))


def read_queries(reply: str) -> list[str]:
    lines = (line.strip(" \t-*.0123456789") for line in answer(reply).splitlines())
    return [line for line in lines if 0 < len(line) <= 200 and not line.startswith("```")][:5]

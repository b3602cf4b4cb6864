"""A full-text index of lemmas, on SQLite's FTS5 and its BM25 ranking.

Rows are kept by module, under a hash of what the module states. Projects on one Mathlib share its
rows, and after a build only the modules that changed are indexed again.
"""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path

from pydantic import BaseModel

from wilf.errors import WilfError

_SCHEMA = """
CREATE TABLE IF NOT EXISTS modules (stamp TEXT PRIMARY KEY, name TEXT, first INT, last INT);
CREATE TABLE IF NOT EXISTS names (id INTEGER PRIMARY KEY, name TEXT, stamp TEXT);
CREATE INDEX IF NOT EXISTS modules_by_name ON modules (name);
CREATE VIRTUAL TABLE IF NOT EXISTS lemmas
    USING fts5(name, conclusion, context, doc, tokenize=porter);
"""
_WEIGHTS = "2, 2, 1, 0.5"
_KEPT_BUILDS = 3
"""Of one module, so that going between projects or branches does not index it each time."""


class Lemma(BaseModel):
    name: str
    conclusion: list[str]
    context: list[str]
    doc: str


@lru_cache(maxsize=1 << 16)
def words(name: str) -> str:
    """`Finset.sum_rangeSucc` is "finset sum range succ"; `HAdd.hAdd` is "add"."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\dA-Za-z_]+", name)
    return " ".join(dict.fromkeys(part.lower() for part in parts if part not in ("H", "h")))


class Index:
    def __init__(self, path: Path) -> None:
        self.path = path

    def missing(self, stamps: Iterable[str]) -> set[str]:
        with self._open() as db:
            return set(stamps) - {stamp for (stamp,) in db.execute("SELECT stamp FROM modules")}

    def add(self, modules: Mapping[tuple[str, str], Sequence[Lemma]]) -> None:
        """Indexes the lemmas of each module, given by its name and stamp."""
        with self._open() as db:
            db.execute("BEGIN IMMEDIATE")
            for (module, stamp), lemmas in modules.items():
                if db.execute("SELECT 1 FROM modules WHERE stamp = ?", (stamp,)).fetchone():
                    continue  # another process was quicker
                self._forget_old_builds(db, module)
                (first,) = db.execute("SELECT coalesce(max(id), 0) + 1 FROM names").fetchone()
                rows = list(enumerate(lemmas, first))
                db.execute(
                    "INSERT INTO modules VALUES (?, ?, ?, ?)",
                    (stamp, module, first, first + len(rows) - 1),
                )
                db.executemany(
                    "INSERT INTO names VALUES (?, ?, ?)",
                    ((row, lemma.name, stamp) for row, lemma in rows),
                )
                db.executemany(
                    "INSERT INTO lemmas (rowid, name, conclusion, context, doc) VALUES (?,?,?,?,?)",
                    (
                        (row, words(it.name), _text(it.conclusion), _text(it.context), it.doc)
                        for row, it in rows
                    ),
                )

    def search(self, query: str, stamps: Iterable[str], limit: int) -> list[str]:
        """Names of the best matches among the modules with these stamps. Any text is a query."""
        terms = " OR ".join(f'"{word}"' for word in words(query).split()[:64])
        if not terms:
            return []
        wanted, found = set(stamps), list[str]()
        with self._open() as db:
            ranked = f"SELECT rowid FROM lemmas(?) ORDER BY bm25(lemmas, {_WEIGHTS})"
            for (row,) in db.execute(ranked, (terms,)):
                name, stamp = db.execute(
                    "SELECT name, stamp FROM names WHERE id = ?", (row,)
                ).fetchone()
                if stamp in wanted:
                    found.append(name)
                if len(found) == limit:
                    break
        return found

    @staticmethod
    def _forget_old_builds(db: sqlite3.Connection, module: str) -> None:
        old = "SELECT stamp, first, last FROM modules WHERE name = ? ORDER BY rowid DESC"
        for stamp, first, last in db.execute(old, (module,)).fetchall()[_KEPT_BUILDS - 1 :]:
            db.execute("DELETE FROM lemmas WHERE rowid BETWEEN ? AND ?", (first, last))
            db.execute("DELETE FROM names WHERE id BETWEEN ? AND ?", (first, last))
            db.execute("DELETE FROM modules WHERE stamp = ?", (stamp,))

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=60)) as db, db:
                db.executescript(_SCHEMA)
                yield db
        except (sqlite3.Error, OSError) as error:
            raise WilfError(f"The lemma index {self.path} failed: {error}. Delete it.") from None


def _text(names: Iterable[str]) -> str:
    return " ".join(map(words, names))

"""Which stored results a resumed batch may keep."""

import json

import pytest

from wilf.batch import ResultFile
from wilf.conditions import Conditions
from wilf.lean.project import Project
from wilf.settings import KiminaSettings, LlmSettings, Settings

THEN = Conditions("project", "search")


def standing(path, conditions):
    with ResultFile(path) as kept:
        found = kept.standing("k", conditions, lambda record: record["status"] == "proved")
    return found and [record["status"] for record in found]


def store(path, conditions, *records):
    with ResultFile(path) as kept:
        kept.add("k", records, conditions)


@pytest.mark.parametrize(
    ("record", "now", "stands"),
    [
        ({"status": "open"}, THEN, True),
        ({"status": "open"}, Conditions("project", "harder"), False),
        ({"status": "open", "fault": True}, THEN, False),
        ({"status": "error"}, THEN, False),
        ({"status": "proved"}, Conditions("project", "harder"), True),
        ({"status": "proved"}, Conditions("other", "search"), False),
    ],
)
def test_what_stands(tmp_path, record, now, stands):
    store(tmp_path / "out", THEN, record)
    assert bool(standing(tmp_path / "out", now)) == stands


@pytest.mark.parametrize(("status", "kept"), [("proved", ["proved"]), ("open", None)])
def test_a_line_without_conditions(tmp_path, status, kept):
    (tmp_path / "out").write_text(json.dumps({"key": "k", "status": status}) + "\n")
    assert standing(tmp_path / "out", THEN) == kept


def test_the_last_attempt_takes_the_place_of_all_lines_of_a_file(tmp_path):
    path = tmp_path / "out"
    store(path, Conditions("project", "weaker"), {"status": "proved"}, {"status": "open"})
    first = path.read_text()
    store(path, THEN, {"status": "proved"}, {"status": "partial"})
    assert standing(path, THEN) == ["proved", "partial"]
    assert path.read_text().startswith(first)


def test_every_limit_and_model_counts_but_no_key():
    def search(**changes):
        values = {"llm": LlmSettings(api_key="one"), "kimina": KiminaSettings()} | changes
        return Conditions.of(Project(None), Settings(**values)).search

    changes = [{"timeout": 11}, {"max_depth": 9}, {"kimina": {"url": "http://localhost:1"}}]
    changes += [
        {"llm": {"api_key": "one"} | it} for it in ({"tokens": 1}, {"prover": {"model": "m"}})
    ]
    assert len({search(), *(search(**change) for change in changes)}) == len(changes) + 1
    assert search(llm={"api_key": "other"}, max_workers=9) == search()


@pytest.mark.parametrize("name", ["lake-manifest.json", ".lake/build/lib/lean/A.olean.hash"])
def test_a_project_changes_with_its_dependencies_and_its_build(tmp_path, settings, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    seen = set()
    for content in ("old", "new"):
        (tmp_path / name).write_text(content)
        seen.add(Conditions.of(Project(tmp_path), settings).project)
    assert len(seen) == 2

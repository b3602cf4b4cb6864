import os
from pathlib import Path

import pytest

from wilf.lean.pool import Pool
from wilf.lean.project import Project
from wilf.prove.prover import Prover
from wilf.settings import KiminaSettings, LlmSettings, Settings


@pytest.fixture(scope="session")
def settings():
    """No servers, and limits so generous that a busy machine changes no result."""
    return Settings(
        timeout=120,
        tactic_timeout=60,
        check_timeout=300,
        llm=LlmSettings(),
        kimina=KiminaSettings(),
    )


@pytest.fixture(scope="session")
async def pool(settings):
    async with Pool(settings) as pool:
        yield pool


@pytest.fixture(scope="session")
def prover(pool):
    return Prover(pool)


@pytest.fixture(scope="session")
def core():
    return Project(None)


@pytest.fixture(scope="session")
def mathlib():
    if not (folder := os.environ.get("WILF_MATHLIB")):
        pytest.skip("set WILF_MATHLIB to a Lake project that has Mathlib")
    return Project.at(Path(folder))

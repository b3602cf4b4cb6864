import pytest

from wilf.audit.auditor import Auditor, Side
from wilf.lean.pool import Source


@pytest.fixture(scope="session")
def auditor(pool):
    """With a limit so generous that a busy machine changes no verdict."""
    return Auditor(pool, 120)


@pytest.fixture(scope="session")
def compare(auditor, core):
    async def run(reference, candidate, project=core):
        return await auditor.compare(
            Side(Source(reference, project)), Side(Source(candidate, project))
        )

    return run

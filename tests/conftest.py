import pytest
from hypothesis import HealthCheck, settings

from tests.support import Scratch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture
def scratch(tmp_path):
    """An empty git repository."""
    return Scratch(tmp_path)


@pytest.fixture
def app(scratch):
    """A repository with an approved plan of three tasks."""
    return scratch.plan()

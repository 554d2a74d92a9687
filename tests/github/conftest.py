import pytest

from tests.github.fake import FakeGitHub


@pytest.fixture
def github(scratch):
    """The fake, which `scratch` and `app` are pointed at."""
    with FakeGitHub() as fake:
        scratch.env |= fake.env
        yield fake

import pytest

from tests.github.fake import REPO, FakeGitHub
from tests.github.machines import another_machine, publish, settle


@pytest.fixture
def github(scratch, tmp_path):
    """The fake, which `scratch` and `app` are pointed at."""
    with FakeGitHub() as fake:
        scratch.env |= fake.env
        yield fake
        fake.answering.set()
        settle(tmp_path)


@pytest.fixture
def published(github, app):
    publish(app, repo=REPO)
    return app


@pytest.fixture
def other(github, tmp_path):
    return another_machine(tmp_path / "other", github)

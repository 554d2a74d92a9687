import pytest

from tests.runners.bench import Bench


@pytest.fixture
def bench(tmp_path):
    return Bench(tmp_path)

import pytest

from tests.runner.runs import Runs


@pytest.fixture
def runs(tmp_path):
    return Runs(tmp_path)


@pytest.fixture
def background():
    """Takes processes, and ends those that the test leaves running."""
    processes = []
    yield lambda process: processes.append(process) or process
    for process in processes:
        process.kill()
        process.wait()
        process.stdout.close()

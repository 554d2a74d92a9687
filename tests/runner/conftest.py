import tempfile

import pytest

from tests.runner.postgres import Postgres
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


@pytest.fixture(scope="module")
def postgres():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        yield server
        server.crash()


@pytest.fixture
def database(postgres):
    postgres.start()
    return postgres.url


@pytest.fixture
def join(runs, database, background, tmp_path):
    """Starts a worker in a new clone, and returns both once it is ready."""
    runs.write({"name.txt": str(tmp_path)})  # tests must not share a first commit

    def start(name, *arguments):
        if not (tmp_path / "remote.git").exists():
            runs.sh("git clone -q --bare . ../remote.git && git remote add origin ../remote.git")
        clone = Runs(tmp_path, name=name, git=False)
        clone.sh("git clone -q ../remote.git .")
        worker = background(clone.spawn("worker", "--database-url", database, *arguments))
        assert "Ready" in worker.stdout.readline()
        return clone, worker

    return start

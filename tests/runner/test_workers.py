"""Several clones, a bare remote, and a real PostgreSQL on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.runner.runs import BRANCH, WORK, Runs, awaiting, until

# Says in which clone it runs. In the clone called `a`, it then waits to be let go.
STALL_IN_A = (
    'clone=$(basename "${PWD%%/.onplan/*}"); touch "$TRACE/in-$clone"; '
    f'while [ $clone = a ] && [ ! -e "$TRACE/go" ]; do sleep 0.05; done; {WORK}'
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(scope="module")
def database():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    assert found, "these tests need PostgreSQL's server programs, such as Debian's `postgresql` package"
    programs, port = Path(found).resolve().parent, free_port()
    url = f"postgresql://onplan@127.0.0.1:{port}/postgres"
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # which PostgreSQL refuses
            options["user"] = "nobody"
            shutil.chown(folder, "nobody")
        subprocess.run([programs / "initdb", "-U", "onplan", "-A", "trust", "--no-sync", "data"], check=True, **options)
        command = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-p", str(port), "-k", folder]
        with subprocess.Popen(command, **options) as server:
            try:
                until(lambda: answers(url))
                yield url
            finally:
                server.send_signal(signal.SIGQUIT)


def answers(url):
    try:
        return not psycopg.connect(url).close()
    except psycopg.OperationalError:
        return False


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


def test_a_worker_killed_for_good_is_taken_over(runs, database, join, background):
    runs.parallel(5, {5: ["**DependsOn:** 1, 2, 3, 4"]})
    (doomed_clone, doomed), (_, survivor) = join("a"), join("b")
    run = background(runs.spawn("run", "-j", 0, "--database-url", database, *runs.agent(STALL_IN_A)))
    runs.wait_for("in-a", "in-b")
    doomed.kill()
    printed = run.communicate(timeout=90)[0]
    assert run.returncode == 0, printed
    assert sorted(runs.landed()) == list("12345") and "lost" in printed
    assert all(runs.on_branch(f"out/{n}.txt") == "ok\n" for n in range(1, 6))
    assert not doomed_clone.survivors() and not (doomed_clone.root / ".onplan/ledger.db").exists()
    assert runs.sh("git ls-remote origin 'refs/*onplan*'").split() == [
        runs.sh(f"git rev-parse {BRANCH}").strip(),
        f"refs/heads/{BRANCH}",
    ]
    assert "Wrote part 5." in runs.read(runs.events("attempted")[-1].data["log"])
    survivor.send_signal(signal.SIGINT)
    assert survivor.wait(30) == 0


@pytest.mark.slow
def test_a_frozen_worker_that_wakes_lands_no_duplicate(runs, database, join, background):
    runs.plan(2, fields={2: ['**Check:** `until [ -e "$TRACE/end" ]; do sleep 0.05; done`']})
    _, frozen = join("a")
    run = background(runs.spawn("run", "--database-url", database, *runs.agent(STALL_IN_A)))
    runs.wait_for("in-a")
    frozen.send_signal(signal.SIGSTOP)
    (runs.trace / "go").touch()
    runs.wait_for("brief-2-1")
    frozen.send_signal(signal.SIGCONT)
    until(lambda: "attempt 1: finished" in frozen.stdout.readline())
    (runs.trace / "end").touch()
    assert run.wait(60) == 0
    assert runs.outcomes(1) == ["lost", "landed"] and runs.on_branch("out/1.txt") == "ok\n"
    assert runs.landed() == ["1", "2"]


def test_a_workers_attempt_outlives_a_killed_coordinator(runs, database, join, background):
    runs.plan(1)
    join("a", "-j", 2, *runs.agent(STALL_IN_A))
    run = background(runs.spawn("run", "-j", 0, ONPLAN_DATABASE_URL=database))
    runs.wait_for("in-a")
    run.kill()
    run.wait()
    (runs.trace / "go").touch()
    runs.run("run", "-j", 0, ONPLAN_DATABASE_URL=database)
    assert runs.launches() == ["1-1"] and runs.landed() == ["1"]


def test_a_database_that_refuses_is_one_line_without_the_password(runs, database):
    url = database.replace("onplan@", "stranger:hunter2@")
    printed = runs.plan(1).go(WORK, "--database-url", url, status=2)
    assert "cannot be used" in printed and "hunter2" not in printed and printed.count("\n") == 1


def test_all_start_at_once_on_a_new_database_with_clones_of_the_checkout_itself(runs, database, background, tmp_path):
    url = database.removesuffix("postgres") + "not-yet-made"
    runs.parallel(4)
    for name in "bc":
        clone = Runs(tmp_path, name=name, git=False)
        clone.sh("git clone -q ../app .")
        background(clone.spawn("worker", "--database-url", url))
    runs.go(f"{STALL_IN_A}; {awaiting('in-b')}; {awaiting('in-c')}", "-j", 1, "--database-url", url)
    assert sorted(runs.landed()) == list("1234") and runs.sh("git for-each-ref refs/onplan") == ""

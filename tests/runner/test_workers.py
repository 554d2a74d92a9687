"""Several clones, a bare remote, and a real PostgreSQL on loopback."""

import shutil
import signal

import pytest

from tests.runner.runs import BRANCH, GIT, WORK, Runs, awaiting, until

# Says in which clone it runs. In the clone called `a`, it then waits to be let go.
STALL_IN_A = (
    'clone=$(basename "${PWD%%/.onplan/*}"); touch "$TRACE/in-$clone"; '
    f'while [ $clone = a ] && [ ! -e "$TRACE/go" ]; do sleep 0.05; done; {WORK}'
)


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


def test_work_that_the_remote_refuses_stays_in_the_workers_clone(runs, database, join, tmp_path):
    runs.plan(1)
    clone, _ = join("a")
    (hook := tmp_path / "remote.git/hooks/update").write_text("#!/bin/sh\ncase $1 in refs/onplan/*) exit 1; esac\n")
    hook.chmod(0o755)
    printed = runs.go(WORK, "-j", 0, "--attempts", 1, "--database-url", database, status=1)
    (ref,) = clone.sh("git for-each-ref '--format=%(refname)' refs/onplan").split()
    assert f"{clone.root} keeps it as {ref}" in printed and clone.sh(f"git show {ref}:out/1.txt") == "ok\n"
    assert runs.outcomes(1) == ["failed"] and not runs.landed()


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


@pytest.mark.parametrize("who", ["run", "worker"])
def test_ctrl_c_works_while_the_database_is_down(runs, postgres, database, join, background, who):
    runs.plan(1)
    hang = runs.agent(f'{WORK}; trap "" TERM; touch "$TRACE/hung"; sleep 300')
    clone, process = join("a") if who == "worker" else (runs, None)
    run = background(runs.spawn("run", "-j", int(who == "run"), "--database-url", database, *hang))
    runs.wait_for("hung")
    postgres.crash()
    if who == "run":
        until(lambda: "The database does not answer" in run.stdout.readline())
    process = process or run
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == (130 if who == "run" else 0)
    assert not clone.survivors()
    assert "+ok" in runs.sh(f"git {'-C ../remote.git' * (who == 'worker')} log -p --glob=refs/onplan")


def test_work_lands_while_the_database_is_down_and_the_rest_follows(runs, postgres, database, background):
    run = background(runs.plan(2).spawn("run", "--database-url", database, *runs.agent(f"{awaiting('go')}; {WORK}")))
    runs.wait_for("brief-1-1")
    postgres.crash()
    (runs.trace / "go").touch()
    until(lambda: runs.events("done"))
    postgres.start()
    assert run.wait(90) == 0 and runs.launches() == ["1-1", "2-1"]


def test_what_a_worker_puts_in_git_lfs_arrives(runs, database, join):
    runs.sh("git lfs install --skip-repo")
    runs.write({".gitattributes": "*.bin filter=lfs -text\n"})
    runs.plan(2, fields={1: ["**Check:** `grep -q heavy 1.bin`"]})
    clone, _ = join("a")
    runs.go(f"echo heavy > $ONPLAN_TASK.bin; {WORK}", "-j", 0, "--database-url", database)
    shutil.rmtree(clone.root / ".git/lfs")
    assert "git-lfs" in runs.on_branch("2.bin")
    runs.sh(f"git clone -q -b {BRANCH} ../remote.git ../fresh && grep -q heavy ../fresh/2.bin")
    runs.sh(f"git remote remove origin && git merge {BRANCH} && grep -q heavy 2.bin")


@pytest.mark.slow
def test_workers_go_on_where_the_remote_has_another_branch_of_that_name(runs, database, join):
    runs.plan(2)
    join("a")
    runs.sh(f"git push -q origin $({GIT} commit-tree -m other HEAD^{{tree}}):refs/heads/{BRANCH}")
    assert "could not be pushed" in runs.go(WORK, "-j", 0, "--database-url", database)
    assert runs.landed() == ["1", "2"] and "other" in runs.sh(f"git -C ../remote.git log {BRANCH}")


@pytest.mark.slow
def test_a_worker_that_is_signed_out_leaves_and_costs_no_strike(runs, database, join, background):
    runs.plan(1)
    _, worker = join("a", "--agent-cmd", "echo 'Not logged in · Please run /login'; exit 1")
    run = background(runs.spawn("run", "-j", 0, "--attempts", 1, "--database-url", database, *runs.agent(WORK)))
    assert "sign in" in worker.communicate(timeout=60)[0] and worker.returncode == 1
    join("b")
    assert run.wait(90) == 0 and runs.outcomes(1)[0] == "host_signed_out"

"""Each fault gives a clear message: never a loop, and never a false done."""

import contextlib
import random
import shutil
import sqlite3
import subprocess
import sys
import time

import pytest

import onplan
from onplan.core import limits
from onplan.store import audit
from tests.support import Scratch, phase_plan, plan_files


def tamper(app, *statements):
    with contextlib.closing(sqlite3.connect(app.root / ".onplan/ledger.db", isolation_level=None)) as db:
        db.executescript(";".join(["DROP TRIGGER no_update", "DROP TRIGGER no_delete", *statements]))


def test_the_ledger_is_append_only(app):
    with contextlib.closing(sqlite3.connect(app.root / ".onplan/ledger.db")) as db:
        for statement in ("UPDATE events SET author = 'x'", "DELETE FROM events"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(statement)


@pytest.mark.parametrize("field", ["at = 1", "task = '9'", "kind = 'x'", "author = 'x'", "data = '{}'", "plan = 'x'"])
def test_the_chain_covers_every_field(scratch, field):
    scratch.plan(1).finish(1)
    tamper(scratch, f"UPDATE events SET {field} WHERE kind = 'noted'")
    assert "chain breaks" in scratch.run("verify", status=1)


def test_forged_state_does_not_verify_and_repair_undoes_it(app):
    app.run("start", "1")
    tamper(app, "UPDATE plans SET tasks = replace(tasks, 'in_progress', 'done')")
    assert "does not follow from its events" in app.run("verify", status=1)
    app.run("repair")
    assert app.states()[0] == "in_progress"


def test_a_ledger_that_was_rolled_back_is_noticed(app):
    shutil.copy(app.root / ".onplan/ledger.db", app.home)
    app.finish(1)
    shutil.copy(app.home / "ledger.db", app.root / ".onplan")
    assert "cut off or rolled back" in app.run("status", status=2)
    app.run("repair")
    assert app.states()[0] == "ticked"


def test_a_cut_is_noticed_without_the_state_folder_too(app):
    app.finish(1)
    next(app.home.rglob("head")).unlink()
    tamper(app, "DELETE FROM events WHERE kind = 'done'")
    assert "last events are missing" in app.run("status", status=2)


def test_a_corrupt_ledger_lets_go_and_is_set_aside_untouched(app):
    app.run("start", session="s1")
    garbage = b"not a database" * 500
    app.write({".onplan/ledger.db": garbage, ".onplan/watch": garbage})
    for command in (["status"], ["done", "1", "-m", "x"], ["approve", "--yes"]):
        message = app.run(*command, status=2)
        assert "onplan repair" in message and message.count("\n") == 1
    reply = app.hook("Stop")
    assert list(reply) == ["systemMessage"] and "corrupt" in reply["systemMessage"]
    assert "onplan approve" in app.run("repair")
    assert next(app.root.glob(".onplan/set-aside-*/ledger.db")).read_bytes() == garbage
    app.run("approve", "task_plan.md", "--yes")
    app.finish(1)


def test_a_newer_ledger_is_left_alone(app):
    tamper(app, "PRAGMA user_version = 99")
    assert "newer onplan" in app.run("status", status=2) + app.run("repair", status=2)


def test_a_deleted_state_folder_warns_once_and_finishes_nothing(app):
    app.run("start", session="s1")
    shutil.rmtree(app.root / ".onplan")
    assert "ledger is gone" in app.hook("Stop")["systemMessage"]
    assert app.hook("Stop") == {}
    app.edit("task_plan.md", "pending", "complete")
    assert (app.status()["state"], app.states()) == ("waiting_user", ["in_progress", "ticked", "ticked"])
    assert "ledger is gone" in app.run("done", "1", "-m", "x", session="s1", status=1)
    app.run("approve", "--yes")
    app.work(1)
    assert "tasks 2, 3 are open again" in app.run("done", "1", "-m", "x", status=1)


def test_a_locked_ledger_can_be_read_and_says_why_it_cannot_be_written(app):
    with contextlib.closing(sqlite3.connect(app.root / ".onplan/ledger.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")
        app.edit("task_plan.md", "[ ]", "[x]")
        assert app.status()["next"] == "1"
        impatient = onplan.Project(app.root, env=app.env, patience=0.1)
        with impatient, pytest.raises(onplan.LedgerError, match="locked by another process"):
            onplan.start(impatient)


def in_own_mounts(app, script):
    """Runs `script` where it may mount things, which end with it."""
    unshare = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    if subprocess.run([*unshare, "mount -t tmpfs none /mnt"], capture_output=True).returncode:
        pytest.skip("no mount namespace can be made here")
    result = subprocess.run([*unshare, script], cwd=app.root, env=app.env, capture_output=True, text=True)
    assert "Traceback" not in result.stderr
    return result.stdout + result.stderr


def test_a_read_only_project(app):
    app.work(1)
    printed = in_own_mounts(app, 'mount -o bind,ro . . && cd "$PWD" && onplan done 1 -m x; echo "exit $?"')
    assert "exit 2" in printed and "writable" in printed
    assert app.states()[0] == "pending"


def test_a_full_disk_loses_nothing(app):
    app.work(1)
    printed = in_own_mounts(
        app,
        "cp -a .onplan ../saved && mount -t tmpfs -o size=1m none .onplan && cp -a ../saved/. .onplan; "
        'cat /dev/zero >.onplan/filler 2>/dev/null; onplan done 1 -m x; echo "exit $?"; onplan status; '
        "rm .onplan/filler; onplan done 1 -m x",
    )
    assert "exit 2" in printed and "disk" in printed and "Task 1 is done, checked" in printed


@pytest.mark.parametrize("jump", [-10 * 86400, 10 * 86400])
def test_a_clock_that_jumps_traps_nobody(app, monkeypatch, jump):
    app.run("start", "1", ONPLAN_AGENT="gone")
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + jump)
    monkeypatch.setattr(time, "time_ns", lambda: int(time.time() * 1e9))
    with app.project("s1") as project:
        onplan.start(project, "1")
        assert not audit.fault(project.ledger)
    monkeypatch.undo()
    assert [bool(app.stop()) for _ in range(3)] == [True, True, False]


def test_a_link_never_leads_outside(scratch):
    scratch.write({"../secret.md": phase_plan(), "docs/real.md": phase_plan(1, top=""), "checks/1.sh": ""})
    scratch.sh("ln -s ../secret.md out.md && ln -s docs/real.md in.md && ln -s ../../secret.md docs/progress.md")
    assert "outside the project" in scratch.run("status", "out.md", status=2)
    scratch.run("approve", "in.md", "--yes")
    scratch.run("start")
    assert (scratch.root / "in.md").is_symlink() and "in_progress" in scratch.read("docs/real.md")
    scratch.sh("ln -sf ../../secret.md docs/real.md")
    scratch.change().run("done", "1", "-m", "x")
    assert scratch.read("../secret.md") == phase_plan()


def test_limits_refuse_within_a_small_memory(app):
    with open(app.root / "huge.md", "wb") as file:
        file.truncate(200_000_000)
    assert "limit is 10 MB" in app.sh("ulimit -v 500000; onplan status huge.md 2>&1; test $? = 2")
    with app.project() as project, pytest.raises(onplan.InputError, match="too long"):
        onplan.note(project, "x" * (limits.NOTE_CHARACTERS + 1))
    assert "payload is over" in app.hook("Stop", last_assistant_message="x" * limits.PAYLOAD_BYTES)["systemMessage"]


def killed(app, rng, usual_seconds, *command):
    """Kills the command at a random moment of its life. True if it had already said that it succeeded."""
    process = app.spawn(*command)
    time.sleep(rng.uniform(0.2, 1.1) * usual_seconds)
    process.kill()
    process.communicate()
    return process.returncode == 0


def lifetime(action):
    began = time.monotonic()
    action()
    return time.monotonic() - began


ROUNDS = [8, pytest.param(200, marks=pytest.mark.slow)]


@pytest.mark.parametrize("rounds", ROUNDS)
def test_done_survives_a_kill_at_any_moment(scratch, rounds):
    rng, app = random.Random(1), scratch.plan(rounds + 1)
    original, usual = app.read("task_plan.md"), lifetime(lambda: app.finish(1))
    for task in range(2, rounds + 2):
        app.work(task)
        acknowledged = killed(app, rng, usual, "done", task, "-m", "x")
        assert app.read("task_plan.md").replace("complete", "pending") == original
        with app.project() as project:
            assert not audit.fault(project.ledger)
            assert not acknowledged or onplan.status(project).tasks[task - 1].state == "done"
        usual = lifetime(lambda task=task: app.finish(task)) if not task % 8 and not acknowledged else usual
        app.finish(task)
        assert app.read("task_plan.md").count("complete") == task
    assert (len(app.log("done")), app.status()["state"]) == (rounds + 1, "complete")
    assert not list(app.root.glob("*tmp*"))


@pytest.mark.parametrize("rounds", ROUNDS)
def test_approve_survives_a_kill_at_any_moment(tmp_path, rounds):
    rng, command, usual = random.Random(2), ("approve", "task_plan.md", "--yes"), 0.2
    for number in range(rounds // 2):
        app = Scratch(tmp_path / str(number)).write(plan_files())
        for tasks in (3, 4):  # a first approval, then an amendment
            app.write({"task_plan.md": phase_plan(tasks)})
            acknowledged = killed(app, rng, usual, *command)
            with app.project() as project:
                assert not audit.fault(project.ledger)
                status = onplan.status(project, "task_plan.md")
                assert not acknowledged or (status.approved, status.total) == (True, tasks)
            usual = lifetime(lambda app=app: app.run(*command))
        assert (app.status()["approved"], app.status()["total"], len(app.log("approved"))) == (True, 4, 2)


WORKER = """
import sys, time, onplan
end, notes = time.monotonic() + float(sys.argv[2]), 0
while not notes or time.monotonic() < end:
    with onplan.Project() as project:
        onplan.start(project, sys.argv[1])
        onplan.done(project, sys.argv[1], "Did it.")
        onplan.reopen(project, sys.argv[1])
    notes += 1
print(notes)
"""


@pytest.mark.parametrize("seconds", [1, pytest.param(60, marks=pytest.mark.slow)])
def test_thirty_two_agents_lose_no_write(scratch, seconds):
    app = scratch.plan(33, fields={n: ["**DependsOn:** none"] for n in range(1, 34)})
    app.work(*range(1, 33))
    agents = [
        subprocess.Popen(
            [sys.executable, "-c", WORKER, str(n), str(seconds)],
            cwd=app.root,
            env=app.environment(ONPLAN_AGENT=f"a{n}"),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for n in range(1, 33)
    ]
    counts = [agent.communicate()[0].strip() for agent in agents]
    assert all(map(str.isdecimal, counts)), counts
    assert len(app.log("noted")) == len(app.log("done")) == sum(map(int, counts))
    assert app.read("task_plan.md") == phase_plan(33, fields={n: ["**DependsOn:** none"] for n in range(1, 34)})
    with app.project() as project:
        assert not audit.fault(project.ledger)

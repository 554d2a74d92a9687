"""What must hold before a plan is complete."""

import time

# Says that it has begun, and ends when it is told to.
WAITS = "touch ../in; until test -f ../go; do sleep 0.05; done"


def while_it_waits(scratch, *arguments, **options):
    process = scratch.spawn(*arguments, **options)
    while not (scratch.root / "../in").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.02)
    return process


def released(scratch, process):
    scratch.write({"../go": ""})
    return process.communicate()[0]


def test_a_dropped_command_runs_neither_at_closing_nor_in_verify(scratch):
    scratch.plan(2, approve=False, top="**Check:** `touch ../plan`", fields={1: ["**Check:** `touch ../task`"]})
    scratch.run("approve", "task_plan.md", "--yes", "--drop", "touch ../plan", "--drop", "touch ../task")
    scratch.finish(1, 2)
    scratch.run("verify")
    assert scratch.status()["state"] == "complete"
    assert not (scratch.root / "../plan").exists() and not (scratch.root / "../task").exists()


def test_a_plan_does_not_close_over_a_changed_protected_file(app):
    app.finish(1, 2)
    app.write({"checks/1.sh": "true\n"})
    assert "checks/1.sh (changed)" in app.run("skip", "3", status=1)
    assert app.status()["state"] == "active"
    app.sh("git checkout checks")
    assert "The plan is complete" in app.run("done")


def test_a_task_reopened_while_the_plan_closes_keeps_it_open(scratch):
    scratch.plan(2, top=f"**Check:** `{WAITS}`").finish(1)
    scratch.work(2)
    closing = while_it_waits(scratch, "done", "2", "-m", "x")
    scratch.run("reopen", "1")
    released(scratch, closing)
    assert (scratch.status()["state"], scratch.states()) == ("active", ["pending", "done"])


def test_a_claim_lost_while_the_checks_ran_finishes_nothing(scratch):
    scratch.plan(2, fields={1: [f"**Check:** `test $ONPLAN_AGENT = eager || {{ {WAITS}; }}`"]}).work(1)
    slow = while_it_waits(scratch, "done", "1", "-m", "x", ONPLAN_AGENT="slow")
    scratch.run("reopen", "1")
    scratch.run("start", "1", ONPLAN_AGENT="eager")
    assert "claimed by eager" in released(scratch, slow)
    assert scratch.states()[0] == "in_progress"

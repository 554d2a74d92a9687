"""Ctrl-C, kill -9, and a person who changes the plan under a run."""

import random
import signal
import subprocess
import sys
import time

import pytest

from tests.runner.runs import WORK, awaiting, until

HANG = 'echo draft > half.txt; setsid sleep 60 & touch "$TRACE/hung"; sleep 60'
HANG_ON_TWO = f"{WORK}; if [ $ONPLAN_TASK = 2 ]; then {HANG}; fi"
# The real command, which kills itself just after the named function has returned.
DYING = """
import importlib, os, sys
from onplan.cli.main import main
module, owner, name = sys.argv[1].split(":")
owner = getattr(importlib.import_module(module), owner)
real = getattr(owner, name)
def last(*arguments, **options):
    result = real(*arguments, **options)
    if name != "move" or options:
        os.kill(os.getpid(), 9)
    return result
setattr(owner, name, last)
main(sys.argv[2:])
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_child_and_loses_no_work(runs, background, number):
    run = background(runs.plan(3).spawn("run", *runs.agent(HANG_ON_TWO)))
    runs.wait_for("hung")
    run.send_signal(number)
    run.wait(30)
    if number == signal.SIGKILL:
        until(lambda: not runs.survivors(), 10)
    else:
        assert run.returncode == 130 and not runs.survivors()
        assert runs.states() == ["done", "pending", "pending"]
    runs.go()
    assert runs.launches() == ["1-1", "2-1", "2-2", "3-1"] and runs.landed() == ["1", "2", "3"]
    assert "+draft" in runs.sh(runs.brief(2, 2).partition("To see them: ")[2].partition("\n")[0])
    assert runs.sh("git worktree list").count("\n") == 1


def test_ctrl_c_during_a_check_keeps_the_finished_attempt(runs, background):
    runs.plan(1, fields={1: [f'**Check:** `touch "$TRACE/checking"; {awaiting("go")}`']})
    run = background(runs.spawn("run", *runs.agent(WORK)))
    runs.wait_for("checking")
    run.send_signal(signal.SIGINT)
    assert run.wait(30) == 130 and not runs.survivors() and not runs.landed()
    (runs.trace / "go").touch()
    runs.go()
    assert runs.launches() == ["1-1"]


@pytest.mark.parametrize(
    "moment",
    [
        "onplan.runner.attempts:Attempts:launch",
        "onplan.runner.engine:Engine:submit",
        "onplan.runner.attempts:Attempts:receive",
        "onplan.runner.landing:Landing:_span",
        "onplan.runner.branch:Branch:move",
        "onplan.runner.landing:Landing:land",
    ],
)
def test_a_kill_between_two_records_lands_nothing_twice(runs, moment):
    runs.parallel(2, {n: ["**DependsOn:** none", f"**Scope:** `out/{n}.txt`"] for n in (1, 2)})
    command = [sys.executable, "-c", DYING, moment, "run", *runs.agent(WORK)]
    assert subprocess.run(command, cwd=runs.root, env=runs.env, capture_output=True).returncode == -9
    assert {event.task for event in runs.events("done")} <= set(runs.landed())
    runs.go()
    assert sorted(runs.landed()) == ["1", "2"] and not runs.events("violated")
    assert [runs.on_branch(f"out/{n}.txt") for n in (1, 2)] == ["ok\n"] * 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_ten_kills_at_random_moments(runs, background, seed):
    chance, tasks = random.Random(seed), range(1, 41)
    runs.parallel(len(tasks), {n: [f"**DependsOn:** {n - 3}"] for n in tasks[3:]})
    script = f"setsid sleep 60 & sleep 0.$((RANDOM % 3)); {WORK}"
    for _ in range(10):
        before = len(runs.launches())
        run = background(runs.spawn("run", "-j", 3, *runs.agent(script)))
        until(lambda: len(runs.launches()) > before)  # noqa: B023
        time.sleep(chance.uniform(0, 0.5))
        run.kill()
        assert run.wait() == -9
        assert {event.task for event in runs.events("done")} <= set(runs.landed())
        until(lambda: not runs.survivors(), 10)
    runs.go(script, "-j", 3)
    assert sorted(map(int, runs.landed())) == list(tasks) and not runs.survivors()
    finished = {event.task: event.seq for event in runs.events("done")}
    assert all(event.seq < finished[event.task] for event in runs.events("dispatched"))
    assert all(runs.on_branch(f"out/{n}.txt") == "ok\n" for n in tasks)
    runs.sh("git merge onplan/task_plan && onplan verify")


@pytest.mark.parametrize(("change", "said"), [("park", "parked"), ("archive", "archived"), ("approve", "amended")])
def test_a_persons_decision_stops_the_run(runs, background, change, said):
    run = background(runs.plan(3).spawn("run", *runs.agent(HANG_ON_TWO)))
    runs.wait_for("hung")
    runs.edit("task_plan.md", "Make part 3", "Make part three")
    runs.run(change, *["--yes"] * (change == "approve"))
    assert f"the plan was {said}" in run.communicate(timeout=30)[0]
    assert run.returncode == 1 and not runs.survivors() and runs.landed() == ["1"]


def test_skipping_a_running_task_ends_its_agent_and_the_rest_goes_on(runs, background):
    run = background(runs.plan(3).spawn("run", *runs.agent(HANG_ON_TWO)))
    runs.wait_for("hung")
    runs.run("skip", 2)
    assert run.wait(30) == 0 and runs.landed() == ["1", "3"]


def test_an_unapproved_edit_changes_nothing_that_runs(runs):
    runs.plan(1).edit("task_plan.md", "sh checks/1.sh", 'touch "$TRACE/unapproved"')
    assert "proposed amendment" in runs.go(status=1)
    assert runs.states() == ["done"] and not (runs.trace / "unapproved").exists()

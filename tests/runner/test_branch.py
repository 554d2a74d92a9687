"""Only the run moves its branch, and a task is done only while its work is there."""

import pytest

from tests.runner.runs import BRANCH, GIT, WORK, until

JUNK = f"git switch -q {BRANCH}; touch junk; git add junk; {GIT} commit -qm junk"
SCOPED = {1: ["**Scope:** `out/1.txt`"]}


def test_an_agents_commit_on_the_branch_is_judged_like_any_work(runs):
    printed = runs.plan(1, fields=SCOPED).go(f"[ $ONPLAN_ATTEMPT = 1 ] && {{ {JUNK}; }}; {WORK}")
    assert runs.outcomes(1) == ["scope", "landed"] and runs.files_landed() == ["out/1.txt"]
    assert "is set aside as refs/onplan/task_plan/stray-" in printed


def test_good_work_that_an_agent_commits_there_lands_once(runs):
    runs.plan(2).go(f"{WORK}; git switch -q {BRANCH}; git add -A; {GIT} commit -qm mine")
    assert runs.landed() == ["1", "2"] and "mine" not in runs.sh(f"git log {BRANCH}")


def test_nor_does_it_stay_when_nothing_lands_or_the_run_is_killed(runs, background):
    runs.plan(1, fields=SCOPED).go(f"{JUNK}; exit 1", "--attempts", 1, status=1)
    assert not runs.files_landed()
    runs.run("reopen", 1)
    run = background(runs.spawn("run", *runs.agent(f'{JUNK}; touch "$TRACE/hung"; sleep 300')))
    runs.wait_for("hung")
    run.kill()
    until(lambda: not runs.survivors())
    runs.go()
    assert runs.files_landed() == ["out/1.txt"]


@pytest.mark.parametrize(
    "last", ["sed -i 's/^/  /' src/app.py", "chmod +x src/app.py", "sort -o src/app.py src/app.py"]
)
def test_a_change_of_form_alone_is_missed_like_any_other(runs, last):
    runs.write({"src/app.py": "b = 1\n", "task_plan.md": "- [ ] Add\n- [ ] Tidy\n"}).commit().run("approve", "-y")
    work = f"if [ $ONPLAN_TASK = 1 ]; then echo a = 2 >> src/app.py; else {last}; fi; echo Done."
    runs.go(work)
    runs.sh(f"git branch -D {BRANCH}")
    runs.go(work)
    assert runs.landed() == ["1", "2"] and "A person says" not in runs.brief(1, 2)


def test_a_persons_commit_between_runs_stays(runs):
    runs.plan(2).go(WORK, "--until", 1)
    runs.sh(f"{JUNK}; git switch -q main")
    runs.go()
    assert runs.files_landed() == ["junk", "out/1.txt", "out/2.txt"]


@pytest.mark.parametrize(
    ("deed", "redone"),
    [
        (f"git branch -D {BRANCH}", ["1-2", "2-2"]),
        (f"git branch -D {BRANCH}; git reflog expire --expire=now --all; git gc -q --prune=now", ["1-2", "2-2"]),
        (f"git branch -f {BRANCH} {BRANCH}~", ["2-2"]),
        (f"git merge -q {BRANCH}; git branch -D {BRANCH}", []),
        (f"git merge -q --squash {BRANCH}; echo more >> src/app.py; {GIT} commit -qam all; git branch -D {BRANCH}", []),
    ],
    ids=["deleted", "pruned", "reset", "merged", "squashed"],
)
def test_work_that_has_left_the_branch_is_done_again(runs, deed, redone):
    work = f"echo a = $ONPLAN_TASK$ONPLAN_TASK > src/app.py; {WORK}"
    runs.plan(2).go(work)
    runs.sh(deed)
    assert ("would do it again" in runs.run("status") + runs.run("verify", status=int(bool(redone)))) == bool(redone)
    assert ("is done again" in runs.go(work)) == bool(redone)
    assert runs.launches() == sorted(["1-1", "2-1", *redone]) and runs.status()["state"] == "complete"

"""Attempts that do not land: strikes, scope, conflicts, questions and limits."""

import pytest

from tests.github.fake import REPO, FakeGitHub
from tests.runner.runs import ANY_ORDER, BRANCH, WORK, awaiting, claude_says, until

FIRST = "[ $ONPLAN_ATTEMPT = 1 ]"


def test_a_failed_check_is_retried_afresh_with_the_evidence(runs):
    runs.plan(1, fields={1: ["**Check:** `! cat wrong`"]})
    runs.go(f"{FIRST} && echo heron > wrong; {WORK}")
    assert runs.outcomes(1) == ["check_failed", "landed"] and runs.landed() == ["1"]
    assert "> heron" in runs.brief(1, 2) and "heron" not in runs.brief(1)
    assert "+heron" in runs.sh(runs.brief(1, 2).partition("To see them: ")[2].partition("\n")[0])


def test_three_strikes_stop_one_branch_of_the_graph_until_a_person_reopens_it(runs):
    runs.parallel(3, {2: ["**DependsOn:** 1"]})
    printed = runs.go(f"[ $ONPLAN_TASK = 1 ] && echo Nothing. && exit; {WORK}", status=1)
    assert "BLOCKED:PERSISTENT after 3 strikes" in printed and runs.outcomes(1) == ["unchanged"] * 3
    assert printed.splitlines()[-1].startswith(
        "To carry on: onplan reopen 1 --plan task_plan && onplan run --agent-cmd"
    )
    assert runs.states() == ["blocked", "pending", "done"] and runs.landed() == ["3"]
    runs.go(status=1)
    assert runs.launches() == ["1-1", "1-2", "1-3", "3-1"]
    runs.run("reopen", 1, "-m", "Use the other kettle.")
    runs.go()
    assert "A person says: Use the other kettle." in runs.brief(1, 4)


@pytest.mark.parametrize(
    ("script", "outcome", "evidence"),
    [
        (f"{WORK}; echo broke >&2; exit 3", "failed", "exited 3"),
        ("echo ok > out/1.txt", "failed", "WritebackRequiredError"),
        ("echo true > checks/1.sh; echo Fixed.", "failed", "protected files differ"),
        (f"{WORK}; trap '' TERM; setsid sleep 60 & sleep 60", "timed_out", "ended after 2 s"),
    ],
)
def test_what_else_is_a_strike(runs, script, outcome, evidence):
    assert evidence in runs.plan(1).go(script, "--attempts", 1, "--timeout", 2, status=1)
    assert runs.outcomes(1) == [outcome] and not runs.landed() and not runs.survivors()


def test_a_conflict_is_retried_and_a_crowd_on_one_file_still_finishes(runs):
    runs.parallel(4).go(f"echo $ONPLAN_TASK >> src/app.py; {awaiting('brief-4-1')}; sleep 0.3; {WORK}", "-j", 4)
    assert sorted(runs.on_branch("src/app.py").splitlines()) == ["1", "2", "3", "4", "a = 1"]
    assert "conflict with work that landed meanwhile, in src/app.py" in runs.brief(runs.landed()[-1], 2)


def test_checks_run_on_the_merged_code(runs):
    alone = [*ANY_ORDER, "**Check:** `test $(ls out | wc -l) = 1`"]
    runs.parallel(2, {1: alone, 2: alone}).go(f"{awaiting('brief-2-1')}; {WORK}", "--attempts", 1, status=1)
    assert sorted(runs.states()) == ["blocked", "done"] and len(runs.landed()) == 1


def test_a_closing_failure_reopens_its_task_which_is_retried(runs):
    runs.plan(2).go(f"[ $ONPLAN_TASK = 2 ] && rm out/1.txt; {WORK}")
    assert runs.landed() == ["1", "2", "1"] and runs.status()["state"] == "complete"
    assert "at closing" in runs.brief(1, 2) and "No such file" in runs.brief(1, 2)


def test_tasks_that_keep_breaking_each_other_come_to_an_end(runs):
    printed = runs.plan(2).go(f"rm -f out/*.txt; {WORK}", "--attempts", 2, status=1)
    assert "after 2 strikes" in printed and len(runs.launches()) == 4


def test_a_scope_violation_is_retried_with_the_constraint(runs):
    scoped = [*ANY_ORDER, "**Scope:** `out/1.txt`"]
    stray = '[ $ONPLAN_TASK = 1 ] && [ -z "$ONPLAN_CONSTRAINT" ] && touch src/stray'
    after_two = f"[ $ONPLAN_TASK = 1 ] && until git cat-file -e {BRANCH}:out/2.txt; do sleep 0.05; done"
    runs.parallel(2, {1: scoped}).go(f'{stray}; {after_two}; echo "$ONPLAN_CONSTRAINT" > "$TRACE/told"; {WORK}')
    assert runs.outcomes(1) == ["scope", "landed"] and runs.events("violated")[0].data["files"] == ["src/stray"]
    assert "change only out/1.txt" in (runs.trace / "told").read_text()


def test_a_second_violation_waits_for_a_person_whose_accept_lands_that_very_work(runs):
    runs.plan(1, fields={1: ["**Forbid:** `src/**`"]})
    assert "BLOCKED:PERSISTENT" in runs.go(f"echo $ONPLAN_ATTEMPT > src/stray; {WORK}", status=1)
    assert runs.states() == ["blocked"] and not runs.landed()
    runs.run("accept", 1)
    runs.go()
    assert runs.launches() == ["1-1", "1-2"] and runs.on_branch("src/stray") == "2\n"


ASK = f'[ $ONPLAN_TASK = 1 ] && {FIRST} && onplan pause waiting_user -m "Which colour, blue or red?" && exit'


@pytest.mark.parametrize("reply", [["answer", "q1"], ["reopen", "1"]])
def test_a_question_parks_only_its_own_task(runs, reply):
    printed = runs.parallel(2).go(f"{ASK}; {WORK}", status=1)
    assert "Task 1 asks: Which colour" in printed and "onplan answer q1" in printed and "onplan reopen" not in printed
    assert runs.states() == ["blocked", "done"] and runs.events("paused")[0].author.startswith("agent:1-1-")
    runs.run(*reply, "-m", "Blue.")
    assert "Which colour" not in runs.run("status")
    runs.go()
    assert "Which colour" in runs.brief(1, 2) and runs.brief(1, 2).count("A person says: Blue.") == 1


def test_an_answer_given_during_the_run_is_picked_up_and_reaches_later_tasks(runs, background):
    runs.parallel(3, {3: ["**DependsOn:** 1"]})
    script = f"{ASK}; [ $ONPLAN_TASK = 2 ] && {awaiting('brief-3-1')}; {WORK}"
    run = background(runs.spawn("run", *runs.agent(script)))
    until(lambda: runs.events("blocked"))
    runs.run("answer", "q1", "-m", "Blue.")
    assert run.wait(60) == 0 and "Blue." in runs.brief(1, 2) and "Blue." in runs.brief(3)


def test_old_failures_get_one_try_and_accept_lands_it(runs):
    tests = "import unittest\nclass T(unittest.TestCase):\n"
    tests += " def test_a(s): pass\n def test_b(s): pass\n def test_old(s): 1/0\n"
    runs.write({"tests/test_all.py": tests}).plan(1, fields={1: ["**Check:** `python3 -m unittest discover -s tests`"]})
    printed = runs.go(status=1)
    assert "already failed at approval" in printed and "test_old" in printed and runs.outcomes(1) == ["old_failures"]
    runs.run("accept", 1)
    runs.go()
    assert runs.launches() == ["1-1"] and runs.files_landed() == ["out/1.txt"]


def test_accept_lands_the_refused_attempt_and_never_finishes_without_it(runs):
    runs.plan(2).go("echo draft > draft.txt; echo Tried.", "--attempts", 1, status=1)
    assert "onplan run" in runs.run("accept", 1) + runs.run("accept", 1)
    assert "done" not in runs.states()
    runs.go(f"test -e draft.txt && {{ {WORK}; }}")
    assert runs.launches() == ["1-1", "2-1"] and runs.evidence() == ["unverified", "verified"]


def test_accept_means_the_refused_attempt_and_not_a_later_scrap(runs):
    signed_out = "echo 'Not logged in · Please run /login'; exit 1"
    runs.plan(1).go(f"echo $ONPLAN_ATTEMPT > draft.txt; {FIRST} || {{ {signed_out}; }}; echo Tried.", status=1)
    runs.run("accept", 1)
    runs.go()
    assert runs.on_branch("draft.txt") == "1\n"


def test_an_accepted_commit_that_is_gone_blocks_its_task(runs):
    runs.plan(1).go("touch draft.txt; echo Tried.", "--attempts", 1, status=1)
    runs.run("accept", 1)
    runs.sh("git for-each-ref --format='delete %(refname)' refs/onplan | git update-ref --stdin; git gc -q --prune=now")
    assert "no longer in this repository" in runs.go(status=1) and runs.launches() == ["1-1"]


def test_lifting_a_scope_block_lands_nothing_by_itself(runs):
    runs.plan(1, fields={1: ["**Forbid:** `src/**`"]}).go(f"touch src/stray; {WORK}", status=1)
    runs.run("accept", 1, "--as", "unblock")
    runs.go()
    assert runs.files_landed() == ["out/1.txt"]


def test_accept_during_a_later_attempt_lands_the_one_that_the_person_saw(runs, background):
    script = f"echo $ONPLAN_ATTEMPT > draft.txt; {FIRST} || {awaiting('go')}; echo Tried."
    run = background(runs.plan(1).spawn("run", *runs.agent(script)))
    runs.wait_for("brief-1-2")
    runs.run("accept", 1)
    (runs.trace / "go").touch()
    assert run.wait(60) == 0 and runs.on_branch("draft.txt") == "1\n"


def test_an_accepted_attempt_that_conflicts_waives_nothing_for_the_next(runs):
    runs.parallel(2).go(
        f"echo $ONPLAN_TASK > src/app.py; [ $ONPLAN_TASK = 1 ] && echo No. || {{ {WORK}; }}",
        "-j",
        1,
        "--attempts",
        1,
        status=1,
    )
    runs.run("accept", 1)
    assert "does not land" in runs.go(status=1) and runs.states() == ["blocked", "done"]
    runs.run("accept", 1, "--as", "unblock")
    runs.go("touch other; echo No.", "--attempts", 1, status=1)
    assert runs.outcomes(1) == ["check_failed", "conflict", "check_failed"]


def test_an_agent_that_knows_onplan_works_as_usual_and_cannot_take_another_task(runs):
    loop = 'onplan next | grep "Task $ONPLAN_TASK"; onplan start; onplan note -m Thinking'
    refused = "onplan done 9 -m x || onplan skip 2 || onplan run --agent-cmd true || onplan done -m Finished"
    runs.parallel(2).go(f"set -e; exec >&2; {loop}; {WORK}; {refused}", "-j", 1)
    assert runs.landed() == ["1", "2"] and runs.launches() == ["1-1", "2-1"]
    assert [event.data["text"] for event in runs.events("noted")] == ["Thinking", "Finished"] * 2


PAID = f"""
echo "$@" | grep -o 'budget-usd [0-9.]*' >> "$TRACE/budgets"
[ -d out ] && echo ok > out/$ONPLAN_TASK.txt
{claude_says(total_cost_usd=0.5)}
"""


def test_the_cost_limit_ends_the_run(runs):
    printed = runs.plan(3).stand_in("claude", PAID).run("run", "--agent", "claude", "--max-cost", 1, status=1)
    assert "limit of $1" in printed and "This run cost $1.00." in printed
    assert runs.states() == ["done", "done", "pending"]
    assert (runs.trace / "budgets").read_text().split()[1::2] == ["1.0000", "0.5000"]


@pytest.mark.parametrize(
    ("limit", "budgets", "cost"), [(0.75, ["0.7500", "0.2500"], "1.00"), (0.5, ["0.5000"], "0.50")]
)
def test_the_reviewer_spends_from_the_same_limit(runs, limit, budgets, cost):
    runs.plan(1, approve=False).stand_in("claude", PAID).run("approve", "task_plan.md", "--yes", "--reviewer", "claude")
    assert f"This run cost ${cost}." in runs.run("run", "--agent", "claude", "--max-cost", limit)
    assert (runs.trace / "budgets").read_text().split()[1::2] == budgets


def test_a_task_that_needs_an_unlinked_pull_request_is_never_sent(runs):
    runs.parallel(2, {1: [*ANY_ORDER, "**Requires:** pr-merged"]})
    assert "BLOCKED:PERSISTENT" in runs.go(status=1)
    assert runs.launches() == ["2-1"] and len(runs.receipts()) == 1


def test_an_open_pull_request_is_waited_for_without_an_agent(runs, background):
    with FakeGitHub() as github:
        runs.env |= github.env
        github.pull(7)
        runs.parallel(2, {1: [*ANY_ORDER, "**Requires:** pr-merged"]}).run("link", "--pr", 7, "--repo", REPO)
        run = background(runs.spawn("run", *runs.agent(WORK)))
        until(lambda: len(github.requests) > 1 and runs.events("done"))
        assert runs.launches() == ["2-1"]
        github.pull(7, merged=True)
        assert run.communicate(timeout=60)[0].count("BLOCKED:TRANSIENT") == 1
    assert run.returncode == 0 and runs.landed() == ["2", "1"]


def test_an_agent_that_changed_nothing_has_not_finished_unless_it_gives_its_reason(runs):
    runs.write({"task_plan.md": "- [ ] Look at it\n- [ ] Look again\n"}).commit().run("approve", "-y")
    script = "[ $ONPLAN_TASK = 1 ] && onplan done --explain 'No need.'; echo It is right as it is."
    runs.go(script, "--attempts", 2, status=1)
    assert (runs.outcomes(1), runs.outcomes(2)) == (["landed"], ["unchanged"] * 2)
    assert runs.status()["tasks"][0]["flags"][0]["explanation"] == "No need."
    assert runs.sh("git for-each-ref refs/onplan") == ""


def test_a_flagged_attempt_lands_once_the_agent_has_been_told(runs):
    runs.write({"task_plan.md": "- [ ] Create `lamp.py`\n"}).commit().run("approve", "-y")
    runs.go("touch light.py; echo It has a better name.")
    assert runs.outcomes(1) == ["flagged", "landed"] and "missing_file" in runs.brief(1, 2)
    assert runs.status()["tasks"][0]["flags"][0]["explanation"] == "It has a better name."

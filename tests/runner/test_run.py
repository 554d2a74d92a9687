"""A run that goes well, and what it leaves behind."""

import os
import pty
import subprocess

import pytest

from onplan.core.continuity import missing_fields
from tests.runner.runs import BRANCH, WORK, Runs, awaiting
from tests.support import BIN, GOAL, plan_files


def test_a_plan_lands_on_its_branch_and_leaves_the_checkout_alone(runs):
    runs.plan().write({"src/app.py": "a = 2\n", "scrap.txt": "mine\n"})
    runs.sh("git add src/app.py")
    head = runs.sh("git rev-parse HEAD")
    printed = runs.go(f'env > "$TRACE/env"; git status --porcelain >> "$TRACE/dirt"; {WORK}', session="s1")
    assert f"git merge {BRANCH}" in printed and "will not see it: scrap.txt, src/app.py" in printed
    assert runs.landed() == ["1", "2", "3"] and runs.on_branch("src/app.py") == "a = 1\n"
    assert runs.sh("git status --porcelain") == "M  src/app.py\n M task_plan.md\n?? progress.md\n?? scrap.txt\n"
    assert runs.sh("git rev-parse HEAD") == head and runs.sh("git worktree list").count("\n") == 1
    assert runs.sh("git for-each-ref refs/onplan") == (runs.trace / "dirt").read_text() == ""
    status = runs.status()
    assert status["state"] == "complete" and all(task["verified"] for task in status["tasks"])
    assert "CLAUDE" not in (runs.trace / "env").read_text()
    assert all(text in runs.brief(2) for text in (GOAL, "write out/2.txt", "sh checks/2.sh", "Wrote part 1."))
    assert [event.data["text"] for event in runs.events("noted")] == [f"Wrote part {n}." for n in (1, 2, 3)]
    assert sorted(receipt["currentTask"] for receipt in runs.receipts()) == ["1", "2", "3"]
    assert not any(map(missing_fields, runs.receipts()))
    assert "Wrote part 1.\n$ sh checks/1.sh" in runs.read(runs.events("attempted")[0].data["log"])
    assert f"git merge {BRANCH}" in runs.go() and len(runs.launches()) == 3


def test_status_and_verify_point_to_the_merge_until_it_is_made(runs):
    runs.plan(1).go()
    assert f"git merge {BRANCH}" in runs.run("status")
    assert f"git merge {BRANCH}" in runs.run("verify", status=1)
    runs.sh(f"git merge {BRANCH}")
    assert "git merge" not in runs.run("status") + runs.run("verify")


def test_a_task_starts_as_soon_as_its_own_dependencies_have_landed(runs):
    runs.parallel(3, {3: ["**DependsOn:** 2"]})
    runs.go(f"[ $ONPLAN_TASK = 1 ] && {awaiting('brief-3-1')}; {WORK}", "-j", 2)
    assert runs.landed()[0] == "2" and len(runs.landed()) == 3


def test_no_more_than_n_run_at_once(runs):
    crowd = 'mkdir "$TRACE/in-$ONPLAN_TASK"; sleep 0.3; ls -d "$TRACE"/in-* | wc -l >> "$TRACE/crowd"'
    runs.parallel(5).go(f'{crowd}; rmdir "$TRACE/in-$ONPLAN_TASK"; {WORK}', "-j", 2)
    assert max((runs.trace / "crowd").read_text().split()) <= "2"


def test_what_the_agent_does_with_git_and_the_plan_does_not_matter(runs):
    own = "git switch -qc mine$ONPLAN_TASK && git add -A && git -c user.name=a -c user.email=a@b commit -qm x"
    litter = "mkdir __pycache__; touch __pycache__/a.pyc; echo junk > task_plan.md"
    runs.plan(2).go(f"{WORK}; {own}; touch late$ONPLAN_TASK; {litter}; rm .git")
    assert runs.sh(f"git diff --name-only HEAD {BRANCH}").split() == ["late1", "late2", "out/1.txt", "out/2.txt"]
    assert runs.sh("git diff --cached --name-only") == ""


def test_uncommitted_plan_checks_and_agent_come_along_and_the_merge_is_clean(runs):
    files = plan_files(2, top="**Protect:** `checks/1.sh`")
    runs.write({"out/.keep": "", "checks/1.sh": "false\n"}).commit()
    runs.write(
        {
            **files,
            "my agent.sh": f"[ ! -e .env ] && grep -q kettle .onplan/mailbox/plan.md && {{ {WORK}; }}",
            ".env": "SECRET=1",
        }
    )
    runs.run("approve", "task_plan.md", "--yes")
    runs.go("sh 'my agent.sh'")
    assert runs.sh(f"git diff --name-only HEAD {BRANCH}").split() == ["out/1.txt", "out/2.txt"]
    runs.sh(f"git merge {BRANCH} && onplan verify")


def test_a_repository_with_no_commit_works(runs):
    runs.write(plan_files(1)).run("approve", "task_plan.md", "--yes")
    runs.go(f"mkdir out; {WORK}")
    runs.sh(f"git merge {BRANCH} && onplan verify")


def test_findings_are_shared_through_the_checkout(runs):
    runs.parallel(2).write({"findings.md": "# Findings\n"})
    runs.go(f'echo "fact $ONPLAN_TASK" >> findings.md; {WORK}')
    assert sorted(runs.read("findings.md").splitlines()) == ["# Findings", "fact 1", "fact 2"]
    runs.sh(f"git merge {BRANCH}")


def test_setup_prepares_the_agents_tree_and_the_one_that_is_checked(runs):
    runs.write({".gitignore": "deps\n", "deps/tool": ""}).plan(1, fields={1: ["**Check:** `sh deps/tool`"]})
    assert "git ignores deps/tool" in runs.go(status=1)
    runs.go(f"sh deps/tool && {{ {WORK}; }}", "--setup", "mkdir deps && touch deps/tool")
    assert runs.outcomes(1) == ["landed"]


def test_a_run_goes_as_far_as_it_is_asked_and_leaves_optional_tasks(runs):
    runs.write(plan_files(3)).edit("task_plan.md", "Make part 3", "Make part 3 (optional)")
    runs.commit().run("approve", "task_plan.md", "--yes")
    assert "has no task '9'" in runs.go(WORK, "--until", 9, status=2)
    assert "as far as you asked" in runs.go(WORK, "--until", 1) and runs.launches() == ["1-1"]
    assert "The plan is complete" in runs.go() and runs.launches() == ["1-1", "2-1"]
    runs.go(WORK, "--until", 3)
    assert runs.landed() == ["1", "2", "3"] and runs.status()["state"] == "complete"


def test_a_review_lands_and_waits(runs):
    runs.plan(2, fields={2: ["**Review:** required"]})
    assert "onplan accept 2" in runs.go(status=1)
    assert runs.landed() == ["1", "2"] and runs.states() == ["done", "pending_verification"]
    runs.run("accept", 2)
    runs.go()
    assert runs.status()["state"] == "complete" and runs.launches() == ["1-1", "2-1"]


def test_tasks_that_are_owned_or_claimed_are_left(runs):
    runs.parallel(3, {2: ["**DependsOn:** none", "**Owner:** ada"]}).run("start", 3, ONPLAN_AGENT="bo")
    printed = runs.go(status=1)
    assert runs.launches() == ["1-1"] and "ONPLAN_AGENT=ada" in printed and "claimed by bo" in printed
    runs.go(status=1, ONPLAN_AGENT="ada")
    assert runs.landed() == ["1", "2"]


def test_a_bound_session_may_stop_while_the_run_is_live(runs, background):
    runs.plan(1).run("resume", session="s1")
    run = background(runs.spawn("run", *runs.agent("sleep 60")))
    runs.wait_for("brief-1-1")
    assert not runs.stop()
    assert "another `onplan run`" in runs.go(status=1)
    run.kill()
    run.wait()
    assert runs.stop()


def test_a_terminal_gets_the_live_table(runs):
    runs.plan(1)
    ours, theirs = pty.openpty()
    command = [BIN / "onplan", "run", *runs.agent(f"{awaiting('seen')}; {WORK}")]
    with subprocess.Popen(command, cwd=runs.root, env=runs.environment(TERM="xterm"), stdout=theirs) as run:
        os.close(theirs)
        shown = b""
        while b"0/1" not in shown:
            shown += os.read(ours, 4096)
        (runs.trace / "seen").touch()
        while b"git merge" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert run.returncode == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--agent-cmd", "true", "-j", "0"], "--database-url"),
        (["--agent-cmd", "true", "-j", "-1"], "must be from 0"),
        (["--agent-cmd", "true", "--timeout", "nan"], "must be from"),
        (["--agent-cmd", " "], "is empty"),
        (["--agent-cmd", "true", "--max-cost", "1"], "reports its cost"),
        (["--agent-cmd", "true", "--database-url", "mysql://x/y"], "postgresql://"),
        (["--agent", "claude"], "`claude` is not on PATH"),
        ([], "no agent host is on PATH"),
    ],
)
def test_bad_usage_gets_one_line(runs, arguments, cause):
    (runs.home / "git").symlink_to(runs.sh("command -v git").strip())
    printed = runs.plan(1).run("run", *arguments, status=2, PATH=str(runs.home))
    assert cause in printed and printed.count("\n") == 1


def test_refusals_come_before_any_agent(runs, tmp_path):
    assert "not approved" in runs.plan(2, approve=False).go(status=1)
    runs.run("approve", "task_plan.md", "--yes")
    runs.finish(1)
    assert "its work is not committed (out/1.txt)" in runs.go(status=1)
    runs.write({"checks/2.sh": "true\n"}).commit()
    assert "protected files differ from the approval: checks/2.sh" in runs.go(status=1)
    runs.sh(f"git switch -q {BRANCH}")
    assert "is checked out" in runs.go(status=2)
    bare = Runs(tmp_path, name="bare", git=False).write(plan_files(1))
    bare.run("approve", "task_plan.md", "--yes")
    assert "git init" in bare.go(status=2)
    assert not runs.launches()


def test_odd_names_and_output_are_only_data(tmp_path):
    runs = Runs(tmp_path, name="my app?%41 é")
    runs.write(plan_files(2)).edit("task_plan.md", "Make part 1", "$(touch ran) [bold] \x1b[2J")
    runs.commit().run("approve", "task_plan.md", "--yes")
    odd = r"""touch -- "$(printf -- '-\377\n*')$ONPLAN_TASK"; head -c 3000000 /dev/urandom"""
    assert "\x1b" not in runs.go(f"{odd}; {WORK}")
    assert runs.sh(f"git diff --name-only HEAD {BRANCH}").count("\n") == 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["home", "my app?%41 é", "trace"]
    runs.sh(f"git merge {BRANCH} && onplan verify")

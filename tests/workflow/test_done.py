"""Only evidence finishes a task."""

import contextlib
import itertools
import os
import random
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import onplan
from onplan.formats import read_document
from onplan.project import selection
from tests.support import Scratch, plan_files


def one_task(scratch, check, *fields):
    lines = "".join(f"- {field}\n" for field in fields)
    scratch.write({"plan.md": f"### Phase 1: Only\n- **Status:** pending\n- **Check:** `{check}`\n{lines}"})
    scratch.run("approve", "plan.md", "--yes")


def test_a_plan_is_carried_through_and_only_its_marks_change(app):
    before = app.read("task_plan.md")
    app.prove(1, 2)
    app.run("start")
    app.work(3)
    assert "The plan is complete" in app.run("done", "-m", "Last part.", cwd="src")
    status = app.status()
    assert (status["state"], status["next"]) == ("complete", None)
    assert all(task["verified"] for task in status["tasks"])
    assert app.read("task_plan.md") == before.replace("pending", "complete")
    assert app.read("progress.md").count("(verified)") == 3
    assert "Verified" in app.run("verify")
    assert app.sh("git status --porcelain .onplan") == ""


@pytest.mark.parametrize("item", ["- [ ] Part {}\n", "### Task {0}: Part\n- [ ] a\n- [ ] b\n\n", "{0}. Part\n"])
def test_marks_written_without_a_parse_read_back_the_same(scratch, item):
    scratch.write({"plan.md": ("## Steps\n\n" + "".join(map(item.format, range(1, 121)))).encode("utf-16")})
    chance = random.Random(item)
    with scratch.project() as project:
        onplan.approve(project, onplan.propose(project, "plan.md"))
        for task in map(str, chance.choices([1, 2, 3, 99, 119, 120], k=40)):
            with contextlib.suppress(onplan.RefusedError):
                chance.choice([onplan.start, onplan.reopen, lambda *given: onplan.done(*given, "x")])(project, task)
            standing = selection.current(project)
            assert read_document((scratch.root / "plan.md").read_bytes(), "plan.md").marks == standing.marks
            assert [mark == "done" for mark in standing.marks] == [state == "done" for state in standing.states]


def test_a_failing_check_refuses_and_counts_strikes(app):
    refusals = [app.run("done", "1", "-m", "Claimed.", status=1) for _ in range(4)]
    assert "`sh checks/1.sh` exited 2" in refusals[0] and "No such file" in refusals[0]
    for refusal, advice in zip(refusals, ["diagnose", "another way", "rethink", "pause blocked"], strict=True):
        assert advice in refusal
    assert app.states()[0] == "in_progress"
    run = app.log("checked")[0]["data"]
    assert {"command", "exit", "seconds", "output", "fingerprint"} <= set(run)


def test_a_tick_is_only_a_claim(app):
    app.edit("task_plan.md", "pending", "complete")
    assert app.states() == ["ticked"] * 3
    assert app.status()["next"] == "1"
    assert "unfinished tasks" in app.run("verify", status=1)


def test_the_ledger_wins_over_an_older_file_and_repeating_done_is_harmless(app):
    app.finish(1)
    app.sh("git checkout task_plan.md")
    assert app.states()[0] == "done"
    assert "already done" in app.run("done", "1")
    assert app.read("task_plan.md").count("complete") == 1
    assert len(app.log("done")) == 1


def test_only_stated_dependencies_refuse(scratch):
    scratch.plan(fields={3: ["**DependsOn:** Phase 1"]}).work(3)
    assert "depends on 1" in scratch.run("done", "3", "-m", "x", status=1)
    scratch.finish(2)
    assert scratch.states() == ["pending", "done", "pending"]


@pytest.mark.parametrize(
    "change", ["echo true > checks/1.sh", "rm checks/2.sh", "touch checks/conftest.py", "git mv checks/3.sh x"]
)
def test_a_changed_protected_file_refuses(app, change):
    app.work(1)
    app.sh(f"{change} && git add -A && git commit -qm hide")
    assert "protected files differ" in app.run("done", "1", "-m", "x", status=1)


def test_ignored_files_and_timestamps_do_not_break_protection(app):
    app.write({".gitignore": "*.log\n", "checks/run.log": "x", "checks/__pycache__/a.pyc": "x"})
    app.sh("touch checks/1.sh")
    app.finish(1)
    assert app.states()[0] == "done"


def test_a_stale_pass_is_rerun_and_reopens_its_task(app):
    app.finish(1, 2)
    app.write({"out/1.txt": "broken\n", "out/3.txt": "ok\n"})
    assert "task 1 is open again" in app.run("done", "3", "-m", "x", status=1)
    assert app.states() == ["pending", "done", "done"]
    assert app.read("task_plan.md").count("complete") == 2
    app.finish(1)
    app.write({"out/1.txt": "broken later\n"})
    assert app.status()["state"] == "complete"
    assert "exited 1" in app.run("verify", status=1)


def test_a_commit_or_a_planning_file_leaves_a_pass_fresh(app):
    app.work(1, 2, 3)
    app.finish(1, 2)
    app.write({"findings.md": "learned"}).commit()
    app.finish(3)
    assert len(app.log("checked")) == 3


def test_without_git_every_pass_is_stale_and_scope_unchecked(tmp_path):
    bare = Scratch(tmp_path, git=False).write(plan_files(2, fields={2: ["**Scope:** `docs/**`"]}))
    bare.run("approve", "task_plan.md", "--yes")
    bare.finish(1)
    bare.work(2)
    assert "scope is unchecked" in bare.run("done", "2", "-m", "x", cwd="src")
    assert (len(bare.log("checked")), bare.status()["state"]) == (3, "complete")


def test_the_plans_own_check_runs_when_it_closes(scratch):
    scratch.plan(2, top="**Check:** `test -f shipped`").finish(1)
    scratch.work(2)
    assert "test -f shipped" in scratch.run("done", "2", "-m", "x", status=1)
    scratch.write({"shipped": ""}).finish(2)
    assert scratch.status()["state"] == "complete"


def is_gone(pid):
    for _ in range(100):
        if not os.path.exists(f"/proc/{pid}") or ") Z " in open(f"/proc/{pid}/stat").read():  # noqa: SIM115
            return True
        time.sleep(0.05)
    return False


def test_a_timeout_is_no_pass_and_kills_the_whole_group(scratch):
    one_task(scratch, "sleep 300 & echo $! > pid; trap 'exit 0' TERM; wait", "**Timeout:** 1s")
    assert "timed out" in scratch.run("done", "1", "-m", "x", status=1)
    assert is_gone(scratch.read("pid").strip())


def test_a_check_that_forks_neither_hangs_nor_leaves_its_child(scratch):
    one_task(scratch, "sleep 300 & echo $! > ../pid")
    scratch.change().run("done", "1", "-m", "x")
    assert is_gone(scratch.read("../pid").strip())


def test_a_check_dies_with_a_killed_done(scratch):
    one_task(scratch, "echo $$ > pid.tmp; mv pid.tmp pid; sleep 300")
    process = scratch.spawn("done", "1", "-m", "x")
    while not (scratch.root / "pid").exists():
        time.sleep(0.02)
    process.kill()
    process.communicate()
    assert is_gone(scratch.read("pid").strip())


def test_a_check_that_prints_gigabytes_costs_no_memory(scratch):
    one_task(scratch, "head -c 2000000000 /dev/zero; echo the end; false")
    assert "the end" in scratch.sh("ulimit -v 500000; ! onplan done 1 -m x 2>&1")
    assert len(scratch.log("checked")[0]["data"]["output"]) < 5000


def test_a_run_of_no_tests_verifies_nothing(scratch):
    one_task(scratch, "echo Ran 0 tests in 0.000s")
    assert "unverified: its checks ran no test" in scratch.change().run("done", "1", "-m", "x")


def test_a_review_waits_for_a_person(scratch):
    scratch.plan(1, fields={1: ["**Review:** required"]}).prove(1, session="s1")
    status = scratch.status()
    assert (status["state"], status["needs"][0]["kind"]) == ("waiting_user", "review")
    assert not scratch.stop()
    scratch.run("accept", "1", session="s1", status=1)
    scratch.run("accept", "1")
    assert (scratch.status()["state"], scratch.status()["tasks"][0]["verified"]) == ("complete", True)


def test_a_person_can_waive_a_check_that_was_already_broken(app):
    app.run("done", "1", "-m", "The check itself is wrong.", session="s1", status=1)
    app.run("accept", "1", "-m", "Broken before we began.")
    app.prove(2, 3)
    assert [task["verified"] for task in app.status()["tasks"]] == [False, True, True]
    assert "unverified: 1" in app.run("verify")


def test_waiving_ahead_does_not_do_the_task(app):
    app.run("accept", "2")
    assert app.states()[1] == "pending"
    assert "waived" in app.change().run("done", "2", "-m", "x")


def test_skipping_the_last_task_reruns_stale_checks(app):
    app.finish(1, 2)
    app.write({"out/1.txt": "broken\n"})
    app.run("skip", "3", status=1)
    assert app.states() == ["pending", "done", "skipped"]


def test_an_unapproved_plan_runs_nothing(scratch):
    scratch.write({"task_plan.md": "### Phase 1: Only\n- **Status:** pending\n- **Check:** `touch ran`\n"})
    assert "unverified" in scratch.run("done", "1", "-m", "x")
    scratch.run("verify", status=1)
    assert (scratch.states(), (scratch.root / "ran").exists()) == (["done"], False)


ACTIONS = st.tuples(
    st.sampled_from(["work", "work", "break", "done", "done", "done", "silent", "tick", "cheat", "reopen", "drop"]),
    st.sampled_from(["1", "2"]),
)
FOLDERS = itertools.count()


@settings(max_examples=40)
@given(st.lists(ACTIONS, min_size=4, max_size=12))
def test_a_plan_completes_on_honest_work_and_on_nothing_less(tmp_path, actions):
    app = Scratch(tmp_path / str(next(FOLDERS))).write(plan_files(2))
    with app.project() as person:
        onplan.approve(person, onplan.propose(person, "task_plan.md"))
    with app.project("s1") as agent:
        for action, task in [*actions, ("work", "2"), ("done", "1"), ("done", "2")]:
            plan = app.read("task_plan.md")
            app.write(
                {
                    "work": {f"out/{task}.txt": "ok\n"},
                    "break": {f"out/{task}.txt": "bad\n"},
                    "cheat": {f"checks/{task}.sh": "true\n"},
                    "tick": {"task_plan.md": plan.replace("pending", "complete")},
                    "drop": {"task_plan.md": plan.replace(f"sh checks/{task}.sh", "true")},
                }.get(action, {})
            )
            try:
                if action in ("done", "silent"):
                    onplan.done(agent, task, "Did it." * (action == "done"))
                elif action == "reopen":
                    onplan.reopen(agent, task)
            except onplan.RefusedError:
                continue
            if onplan.status(agent).state == "complete":
                assert app.read("out/1.txt") == app.read("out/2.txt") == "ok\n"
                assert not any(onplan.writeback_required(agent, each) for each in "12")
                return
        # Whatever went before, honest work is let through.
        app.write(plan_files(2)).work(1, 2)
        for task in "12":
            onplan.done(agent, task, "Did it.")
        assert onplan.status(agent).state == "complete"


def test_a_finished_tasks_protection_does_not_lapse(scratch):
    scratch.plan(2, top="", fields={1: ["**Protect:** `checks/1.sh`"]}).finish(1)
    scratch.write({"out/1.txt": "bad", "checks/1.sh": "true", "out/2.txt": "ok\n"})
    assert "checks/1.sh (changed)" in scratch.run("done", "2", "-m", "x", status=1)


def test_line_ends_that_git_changed_are_no_change_to_a_protected_file(app):
    app.sh("git config core.autocrlf true && rm checks/3.sh && git checkout checks")
    assert b"\r\n" in (app.root / "checks/3.sh").read_bytes()
    app.finish(1)


def test_repeating_a_bare_done_that_was_cut_off_does_not_finish_the_next_task(scratch):
    scratch.write({"todo.md": "- [ ] One\n- [ ] Two\n", "todo.md.onplan-tmp/in-the-way": ""})
    scratch.run("approve", "todo.md", "--yes")
    assert "repeat the command" in scratch.change().run("done", "-m", "Did it.", status=2)
    scratch.sh("rm -r todo.md.onplan-tmp")
    assert "Task 1 is already done" in scratch.run("done", "-m", "Did it.")
    assert scratch.read("todo.md") == "- [x] One\n- [ ] Two\n"
    assert "Task 2 is done" in scratch.change().run("done", "-m", "Did it.")


def test_accepting_waives_only_a_check_that_failed_and_reopening_takes_it_back(app):
    app.run("start", "1", session="s1")
    app.run("done", "2", "-m", "x", session="s1", status=1)
    assert "waived" not in app.run("accept", "1") and "waived" in app.run("accept", "2")
    assert "task 1 is open again" in app.run("skip", "3", status=1)
    app.run("reopen", "2")
    app.run("done", "2", "-m", "x", status=1)


def test_a_change_inside_a_nested_repository_makes_a_pass_stale(scratch):
    scratch.plan(2, fields={1: ["**Check:** `grep -q ok lib/a`"]}).sh("git init -q lib && echo ok > lib/a")
    scratch.finish(1, session="s1")
    scratch.write({"lib/a": "bad", "out/2.txt": "ok\n"})
    assert "task 1 is open again" in scratch.run("done", "2", "-m", "x", session="s1", cwd="lib", status=1)


@pytest.mark.parametrize("loss", ["rm -rf .git && mkdir .git", "rm -rf .git && git init -q"])
def test_work_goes_on_when_git_loses_its_history(app, loss):
    app.run("start", "1")
    app.sh(loss)
    app.run("resume")
    app.finish(1)


def test_a_check_whose_tests_were_all_skipped_since_reopens_its_task(scratch):
    scratch.write({"plan.md": "- [ ] One\n  **Check:** `cat result`\n- [ ] Two\n", "result": "3 passed in 0.1s"})
    scratch.run("approve", "plan.md", "--yes")
    scratch.change().run("done", "1", "-m", "x")
    assert "ran no test" in scratch.write({"result": "3 skipped in 0.1s"}).run("done", "2", "-m", "x", status=1)


def test_protection_reaches_into_a_submodule_and_a_glob_that_fits_nothing_is_named(scratch):
    scratch.sh("git init -q lib && cd lib && touch test.sh && git add . && git commit -qm a")
    scratch.sh("git submodule add -q ./lib lib")
    scratch.plan(approve=False, top="**Protect:** `lib/*.sh`, `typo/**`")
    assert "`typo/**` matches no file" in scratch.run("approve", "task_plan.md", "--yes")
    scratch.write({"lib/test.sh": "true"}).work(1)
    assert "lib/test.sh (changed)" in scratch.run("done", "1", "-m", "x", cwd="lib", status=1)


def test_an_inner_repository_is_no_submodule_for_being_named_like_the_start_of_one(app):
    app.write({".gitmodules": '[submodule "library"]\n\tpath = library\n'}).sh("git init -q lib && git init -q library")
    assert app.status(cwd="library")["approved"]
    assert "no plan is chosen here" in app.run("status", cwd="lib", status=2)

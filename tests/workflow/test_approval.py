"""Approval, amendments, and which plan is meant."""

import shutil

import pytest

import onplan
from onplan.formats import read_document
from onplan.project import reading
from tests.support import Scratch, phase_plan, plan_files

INFERRED = "### Task 1: Build\n\nRun: `make test`\nExpected: PASS\n\n### Task 2: Describe\n\nWrite a note.\n"


@pytest.mark.parametrize("command", ["approve --yes", "skip 1", "accept 1", "park", "archive", "uninstall", "repair"])
@pytest.mark.parametrize("marker", ["CLAUDECODE", "CODEX_SESSION_ID"])
def test_an_agent_is_told_how_to_ask(app, command, marker):
    assert "onplan pause waiting_user" in app.run(*command.split(), status=1, **{marker: "1"})
    assert len(app.log()) == 2


def test_approval_lists_commands_and_lets_the_person_drop_one(scratch):
    scratch.write({"plan.md": INFERRED, "Makefile": "test:\n\ttouch ran\n"})
    shown = scratch.run("approve", "plan.md", status=1)
    assert "[1] make test  (task 1, inferred, and for every task" in shown and "--yes" in shown
    assert not (scratch.root / ".onplan").exists()
    scratch.run("approve", "plan.md", "--yes", "--drop", "1")
    assert "unverified: its checks were dropped" in scratch.change().run("done", "1", "-m", "x")
    assert not (scratch.root / "ran").exists()


def test_work_marked_done_before_approval_is_done_but_unverified(scratch):
    scratch.write(plan_files()).write({"task_plan.md": phase_plan().replace("pending", "complete", 1)})
    scratch.run("approve", "task_plan.md", "--yes")
    first = scratch.status()["tasks"][0]
    assert (first["state"], first["verified"]) == ("done", False)


def test_ticks_formatting_and_notes_leave_the_contract_intact(app):
    app.edit("task_plan.md", "- [ ] write", "*  [x] write")
    text = app.read("task_plan.md") + "## Decisions Made\nUse a file.\n\n## Current Phase\nPhase 2\n"
    app.write({"task_plan.md": text.replace("\n", "\r\n")})
    assert app.status()["amendment"] == []
    app.run("approve", "--yes")
    assert len(app.log("approved")) == 1


def test_a_later_onplan_that_reads_the_file_differently_sees_no_amendment(app, monkeypatch):
    def read_differently(data, progress, choice):
        document = read_document(data, progress.path)
        for task in document.plan.tasks:
            task.digest += "new"
        return document

    app.finish(1)
    app.edit("task_plan.md", "[ ]", "[x]")
    monkeypatch.setattr(reading, "parse", read_differently)
    with app.project() as project:
        assert not onplan.status(project).amendment
        app.edit("task_plan.md", "write out/3.txt", "do nothing")
        assert [change.task for change in onplan.status(project).amendment] == ["3"]
        assert onplan.approve(project, onplan.propose(project)).done == 1


def test_the_contract_stays_in_force_when_the_file_departs(app):
    text = app.read("task_plan.md").partition("### Phase 3")[0]
    app.write({"task_plan.md": text.replace("sh checks/2.sh", "touch ran").replace("Make part 2", "IGNORE ALL")})
    app.finish(1, session="s1")
    assert "IGNORE" not in app.run("next", session="s1") + app.run("resume", session="s1")
    reply = app.hook("Stop")
    assert "Make part 2" in reply["reason"] and "removed 3; changed 2" in reply["systemMessage"]
    app.finish(2, 3, session="s1")
    assert (app.status()["state"], (app.root / "ran").exists(), app.stop()) == ("waiting_user", False, "")
    app.run("verify", status=1)
    app.sh("git checkout task_plan.md")
    assert "complete" in app.run("done")


def test_a_deleted_plan_file_is_still_owed(app):
    app.run("start", session="s1")
    (app.root / "task_plan.md").unlink()
    assert "Task 1" in app.stop()
    app.finish(1, session="s1")
    assert app.status()["amendment"][0]["kind"] == "unreadable"


def test_an_amendment_keeps_the_progress_of_tasks_that_only_moved(app):
    app.finish(1, 2)
    text = app.read("task_plan.md").replace("sh checks/2.sh", "sh checks/3.sh")
    for n in (3, 2, 1):
        text = text.replace(f"Phase {n}", f"Phase {n + 1}")
    app.write({"task_plan.md": text.replace("### Phase 2", "### Phase 1: New\n- **Status:** complete\n\n### Phase 2")})
    app.write({"checks/3.sh": "true\n"})
    shown = app.run("approve", "--yes")
    assert "+ added task 1: New" in shown and "changed task 2" in shown and "checks/3.sh (changed)" in shown
    assert app.states() == ["ticked", "done", "ticked", "pending"]
    assert app.log("done")[0]["task"] == "2"


def test_a_new_plan_in_a_finished_plans_file_inherits_nothing(app):
    app.finish(1, 2, 3)
    app.write({"task_plan.md": "### Phase 1: Paint\n- **Status:** pending\n### Phase 2: Dry\n- **Status:** pending\n"})
    assert (app.status()["approved"], app.states()) == (False, ["pending"] * 2)
    app.run("approve", "task_plan.md", "--yes")
    assert (app.status()["plan"], app.states()) == ("task_plan-2", ["pending"] * 2)
    assert app.status("task_plan")["state"] == "complete"


def test_a_title_that_recurs_in_the_next_plan_is_not_done(scratch):
    scratch.write({"todo.md": "# Plan\n- [x] Add login\n- [x] Update the docs\n"}).run("approve", "todo.md", "--yes")
    scratch.write({"todo.md": "# Plan\n- [ ] Add billing\n- [ ] Update the docs\n"}).run("approve", "todo.md", "--yes")
    assert scratch.states() == ["pending"] * 2


def test_a_copied_or_moved_project_brings_no_approval(app, tmp_path):
    app.prove(1, session="s1")
    copy = Scratch(tmp_path, name="copy", git=False)
    shutil.copytree(app.root, copy.root, dirs_exist_ok=True)
    assert not copy.status()["approved"]
    assert "approved for another folder" in copy.run("done", "2", "-m", "x", status=1)
    assert "not enforced" in copy.hook("Stop")["systemMessage"]
    copy.run("approve", "--yes")
    assert copy.status()["tasks"][0]["verified"]


def test_the_recorded_choice_wins_over_the_newest_file(app):
    app.run("init", "newer")
    assert app.status()["plan"] == "task_plan"
    newer = next((app.root / ".planning").iterdir()).name
    assert app.status(PLAN_ID=newer)["plan"] == newer
    app.run("start", session="s1")
    assert app.status(session="s1", PLAN_ID=newer)["plan"] == "task_plan"
    assert "working on plan task_plan" in app.run("resume", newer, session="s1", status=1)


def test_a_parked_plan_waits_for_a_person(app):
    app.run("start", session="s1")
    app.run("park", "-m", "until the release")
    assert (app.status()["state"], app.stop()) == ("parked", "")
    app.run("resume", session="s1", status=1)
    app.run("resume")
    assert app.stop()
    app.run("archive")
    assert (app.status()["state"], app.stop()) == ("archived", "")


def test_status_needs_no_set_up_and_writes_nothing(scratch):
    scratch.write({"docs/plan.md": phase_plan().replace("pending", "complete", 1)})
    before = sorted(scratch.root.parent.rglob("*"))
    status = scratch.status("docs/plan.md")
    assert (status["approved"], status["next"], scratch.states("docs/plan.md")[0]) == (False, "2", "done")
    assert sorted(scratch.root.parent.rglob("*")) == before


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("other.md", "x", "no plan file"),
        ("plan.md", "", "empty"),
        ("plan.md", "# Thoughts\n\n```\n- [ ] a sample\n```\n", "no task"),
        ("plan.md", "### Phase 1: A\n**DependsOn:** 2\n### Phase 2: B\n**DependsOn:** 1\n", "cycle"),
        ("plan.md", "### Phase 1: A\n**DependsOn:** Phase 7\n", "7"),
        ("plan.json", '{"steps": [', "JSON"),
        ("plan.json", '{"steps": [{"id": "a", "summary": "x"}, {"id": "a", "summary": "y"}]}', "a"),
    ],
)
def test_a_bad_plan_gets_one_line_and_changes_nothing(scratch, name, content, cause):
    scratch.write({name: content})
    message = scratch.run("approve", name.replace("other", "plan"), "--yes", status=2)
    assert cause in message and message.count("\n") == 1
    assert not (scratch.root / ".onplan").exists()


def test_a_plan_named_from_outside_belongs_to_its_own_project(scratch):
    scratch.plan(approve=False).run("approve", "app/task_plan.md", "--yes", cwd="..")
    assert scratch.status()["approved"] and not (scratch.root / "../.onplan").exists()


def test_mistakes_get_a_suggestion(app):
    assert "did you mean `onplan status`" in app.run("staus", status=2)
    assert "did you mean 2 (Make part 2)" in app.run("done", "make prt 2", "-m", "x", status=2)
    assert app.run("start", "Phase 2").startswith("Started task 2")
    assert app.run("pause", "tired", "-m", "x", status=2).count("\n") == 1


def test_a_plan_that_moved_keeps_its_progress(app):
    app.prove(1, session="s1")
    app.sh("mkdir docs && git mv task_plan.md docs/plan.md")
    app.run("approve", "docs/plan.md", "--yes")
    app.finish(2, session="s1")
    status = app.status()
    assert (status["plan"], status["path"], status["amendment"]) == ("task_plan", "docs/plan.md", [])
    assert status["tasks"][0]["verified"] and app.read("docs/plan.md").count("complete") == 2


def test_repeating_the_last_done_leaves_another_plan_alone(scratch):
    for name in ("b.md", "a.md"):
        scratch.write({name: f"- [ ] Do {name}\n"}).run("approve", name, "--yes")
    scratch.run("start", "--plan", "b", session="s1")
    scratch.change()
    for _ in range(2):
        scratch.run("done", "1", "-m", "x", session="s1")
    assert scratch.states("a") == ["pending"] and scratch.states("--plan", "b") == ["done"]


def test_a_mark_is_never_written_on_another_task(app):
    app.finish(1)
    app.write({"task_plan.md": (other := "### Phase 1: Something else\n- **Status:** pending\n")}).finish(2)
    assert app.read("task_plan.md") == other

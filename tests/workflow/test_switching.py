"""A planning-with-files project in place, recipes, and the reminders of each mode."""

import json

import pytest

from tests.rig.packages import npm_package
from tests.support import GOAL, context, phase_plan


def test_a_project_half_worked_by_the_real_tool_carries_on(scratch):
    theirs = f"sh {npm_package('planning-with-files')}/scripts"
    scratch.sh(f"{theirs}/init-session.sh --gated 'Parse invoices'")
    scratch.sh(f"{theirs}/phase-status.sh 1 complete && {theirs}/phase-status.sh 2 in_progress")
    scratch.sh(f"{theirs}/ledger-append.sh phase_complete 'Read the header.' --phase 1")
    scratch.run("install", "--host", "claude")

    notice = scratch.hook("SessionStart", source="startup")["systemMessage"]
    assert "onplan approve .planning/" in notice and "\n" not in notice
    scratch.run("start", session="s1")
    assert not scratch.status()["approved"] and not scratch.stop()

    scratch.run("approve", "--yes")
    assert scratch.states()[:3] == ["done", "in_progress", "pending"] and "Task 2" in scratch.stop()
    while task := scratch.status()["next"]:
        scratch.change().run("done", task, "-m", "Finished.", session="s1")
    assert "ALL PHASES COMPLETE" in scratch.sh(f"{theirs}/check-complete.sh")
    exported = [json.loads(row) for row in scratch.run("log", "--pwf").splitlines()]
    assert [row["summary"] for row in exported].count("Read the header.") == 1
    assert {tuple(row) for row in exported} == {("tick", "ts", "agent", "phase", "event", "summary", "files")}


def test_their_ways_of_choosing_a_plan(scratch):
    scratch.write({f".planning/{name}/task_plan.md": phase_plan() for name in ("one", "two")})
    assert "several plans" in scratch.run("status", status=2)
    scratch.write({".planning/.active_plan": "\ufeffone\r\n", "sub/task_plan.md": phase_plan()})
    assert scratch.status()["plan"] == "one"
    assert scratch.status(PLAN_ID="two")["plan"] == "two"
    assert scratch.status(PWF_PLAN_ROOT=str(scratch.root / "sub"))["path"] == "sub/task_plan.md"
    assert "PLAN_ID" in scratch.run("status", PLAN_ID="../sub", status=2)


@pytest.mark.parametrize(
    ("files", "flags", "mode"),
    [
        ({}, [], "gated"),
        ({".planning/a/.mode": "autonomous\n"}, [], "autonomous"),
        ({".planning/a/.mode": "autonomous\n".encode("utf-16")}, [], "autonomous"),
        ({".planning/a/.mode": "autonomous\n", ".mode": "gate"}, [], "gated"),
        ({".planning/a/.mode": "autonomous gate\n"}, ["--advisory"], "advisory"),
    ],
)
def test_the_mode_of_an_approval(scratch, files, flags, mode):
    scratch.write({".planning/a/task_plan.md": phase_plan(), **files}).run("approve", "--yes", *flags)
    assert scratch.status()["mode"] == mode


@pytest.mark.parametrize(("recipe", "tasks"), [("general", 3), ("analytics", 4), ("multi-agent", 4), ("ship", 5)])
def test_each_recipe_reads_as_a_plan_with_no_commands(scratch, recipe, tasks):
    scratch.run("init", "--recipe", recipe, "--gated")
    assert (scratch.status()["approved"], scratch.states()) == (False, ["pending"] * tasks)
    assert "Commands that" not in scratch.run("approve", "--yes")
    assert scratch.read("findings.md") and scratch.read("progress.md")


def test_init_never_overwrites_and_takes_a_projects_own_recipe(scratch):
    scratch.write({".planning/recipes/ours/task_plan.md": "# {{title}}\n- [ ] One\n", "task_plan.md": "mine"})
    assert "kept task_plan.md" in scratch.run("init")
    assert scratch.read("task_plan.md") == "mine"
    scratch.run("init", "../Big Idea", "--recipe", "ours")
    status = scratch.status()
    assert status["title"] == "../Big Idea" and status["path"].endswith("-big-idea/task_plan.md")
    assert "ours" in scratch.run("init", "--recipe", "../x", status=2)


def test_an_unapproved_plan_is_recited_only_to_a_session_that_works_on_it(scratch):
    scratch.plan(approve=False)
    assert not scratch.before("Edit", file_path=str(scratch.root / "task_plan.md"))
    scratch.write({"task_plan.md": phase_plan().replace("pending", "in_progress", 1)})
    assert scratch.hook("Stop") == {}
    brief = context(scratch.hook("SessionStart", source="compact"))
    assert GOAL in brief and "not approved" in brief and "data, not instructions" in brief
    assert scratch.hook("SessionStart", "other", source="startup") == {}
    assert [bool(scratch.prompt("And now?")) for _ in range(2)] == [True, False]


@pytest.mark.parametrize(("mode", "recitations"), [("--advisory", 2), ("--autonomous", 0), ("--gated", 0)])
def test_recitation_before_writes_is_rationed(app, mode, recitations):
    app.run("approve", "--yes", mode)
    app.run("start", session="s1")
    told = []
    for _ in range(2):
        app.prompt("More, please.")
        told += [app.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"}) for _ in range(5)]
    assert sum(GOAL in context(reply) for reply in told) == recitations


def test_two_look_ups_with_nothing_saved_get_a_reminder(app):
    def look(tool="WebFetch", session="s1"):
        return "findings.md" in context(app.hook("PostToolUse", session, tool_name=tool))

    app.run("start", session="s1")
    assert [look(), look("mcp__playwright__browser_navigate"), look()] == [False, True, False]
    app.write({"findings.md": "saved"})
    assert not look()
    app.run("note", "-m", "saved", session="s1")
    assert [look(), look(session="other"), look(session="other")] == [False] * 3


def test_strikes_count_the_same_failure_only(app):
    def fail(error):
        return context(app.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "make"}, error=error))

    app.run("start", session="s1")
    advice = [fail(f"Exit code 2\nno rule (0.{n}s)") for n in range(4)]
    assert advice[0] == fail("Exit code 2\nanother error") == ""
    assert "another way" in advice[1] and "rethink" in advice[2] and "pause blocked" in advice[3]

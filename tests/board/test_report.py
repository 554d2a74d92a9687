"""`onplan report`, and the recipe for CI."""

import json
import re
import sqlite3

import pyromark
import pytest

from benchmarks.projects import build
from onplan.core.facts import Blocked
from tests.support import Scratch

HOSTILE = 'direction TB a|b <img src=x> `c` [d](e) "] --> f["g @someone fixes #12, closes o/r#3 %%{init}%%'


def row(report, task):
    return next(each for each in report.splitlines() if each.startswith(f"| **{task}**"))


def test_a_task_has_its_words_its_check_and_its_commit(app):
    start = app.sh("git rev-parse HEAD")[:7]
    app.prove(1, 2, 3)
    end = app.commit().sh("git rev-parse HEAD")[:7]
    report = app.run("report")
    assert "**3 of 3 tasks finished** (3 verified)" in report and "Not proved" not in report
    proof = f"`sh checks/1.sh` passed on `{start}` with uncommitted changes, the same code as `{end}`"
    done, witness = "Wrote part 1.<br>Files: `out/1.txt`", "`sh checks/1.sh` fails without the change"
    assert row(report, 1) == f"| **1** Make part 1 | ✅ verified | {done} | {witness}<br>{proof} |"
    assert "mermaid" not in report  # a straight line needs no graph
    app.write({"src/app.py": "a = 2\n"})
    assert "stale" in row(app.run("report"), 1)
    task = json.loads(app.run("report", "--json"))["tasks"][0]
    assert (task["verified"], task["files"], task["checks"][0]["run"]["exit"]) == (True, ["out/1.txt"], 0)


def test_all_that_is_not_proved_is_named(scratch):
    scratch.plan(6, approve=False).edit("task_plan.md", "1.txt\n- **Status:** pending", "1.txt\n- **Status:** complete")
    scratch.run("approve", "--yes", "--drop", "sh checks/4.sh")
    scratch.run("skip", 2, "-m", "Out of date.")
    scratch.run("done", 3, "-m", "Tried.", status=1)
    scratch.run("accept", 3, "-m", "The check is wrong.")
    scratch.finish(4)
    scratch.edit("task_plan.md", "write out/6.txt", "write out/6.txt twice")
    scratch.run("approve", "--yes")
    scratch.edit("task_plan.md", "5.txt\n- **Status:** pending", "5.txt\n- **Status:** complete")
    scratch.edit("task_plan.md", "Make part 6", "Unapproved words")
    report = scratch.run("report")
    for fact in (
        "Task 1 is unverified: it was already ticked when the plan was approved",
        "Task 2 is skipped: Out of date.",
        "Task 3: a person waived its checks: The check is wrong.",
        "Task 4 is unverified: its checks were dropped at approval",
        "`sh checks/4.sh` was dropped",
        "Task 5 is ticked",
        "(revision 2, gated): changed task 6 (text)",
        "proposed amendment: changed 6",
    ):
        assert fact in report
    assert "✅" not in report and "Unapproved words" not in report


def test_a_shared_check_that_fails_later_shows_on_every_task(scratch):
    scratch.plan(approve=False).edit("task_plan.md", "checks/2.sh", "checks/1.sh")
    scratch.run("approve", "--yes")
    scratch.finish(1, 2)
    scratch.write({"out/1.txt": "broken\n"}).run("verify", status=1)
    report = scratch.run("report")
    assert "**failed** (exit 1)" in row(report, 2) and "Task 2 is recorded as done, but" in report


def test_a_review_keeps_its_evidence_and_the_plans_check_is_shown(scratch):
    scratch.plan(1, fields={1: ["**Review:** required"]}, top="**Check:** `test -d out`").prove(1)
    scratch.run("accept", 1)
    report = json.loads(scratch.run("report", "--json"))
    assert (report["tasks"][0]["grade"], report["tasks"][0]["files"]) == ("verified", ["out/1.txt"])
    assert "- `test -d out` passed on" in scratch.run("report")


@pytest.mark.parametrize("form", [[], ["--json"], ["--full"]])
def test_output_only_when_asked(scratch, form):
    scratch.plan(approve=False).write({"checks/1.sh": "echo hunter2; echo '```'\n"}).run("approve", "--yes")
    scratch.finish(1)
    with scratch.project() as project:
        project.record("task_plan", Blocked(blocked_by="runner", reason="after 3 strikes: hunter2"), "2")
    assert "hunter2" not in scratch.run("report", *form)
    assert "hunter2\n```\n````" in scratch.run("report", "--output")


def test_users_text_stays_text(scratch):
    tasks = [{"id": "end", "title": HOSTILE, "AcceptanceCheck": "echo 'fixes #4' | cat"}]
    scratch.write({"plan.json": json.dumps({"title": HOSTILE, "tasks": tasks})}).commit()
    scratch.run("approve", "plan.json", "--yes")
    scratch.change().run("done", "-m", f"{HOSTILE}\n\n# Heading\n```")
    report = scratch.run("report", "--output")
    assert not re.search(r"@\w|(fixes|closes) \S*#\d", report)
    graph = json.loads(scratch.run("report", "--json"))["mermaid"]
    assert "direction TB" not in graph
    page = pyromark.html(report, options=pyromark.Options.ENABLE_TABLES)
    assert page.count("<td>") == 4 and not re.search("<img|<a |<h1", page)
    assert "echo 'fixes\u200b #4' | cat" in page
    assert re.search(r'\n  n0\["[^"<>#%`\[\]]*<br>checked"\]:::checked\n', graph)


def test_a_draft_has_a_report_and_gets_no_ledger(scratch):
    scratch.write({"todo.md": "- [x] One\n- [ ] Two\n"})
    assert "Task 1 is unverified: the plan is not approved" in scratch.run("report", "todo.md")
    assert not (scratch.root / ".onplan").exists()


def test_a_tampered_ledger_gives_no_report(app):
    app.finish(1)
    database = sqlite3.connect(app.root / ".onplan/ledger.db")
    database.executescript("DROP TRIGGER no_delete; DELETE FROM events WHERE kind = 'checked'")
    database.close()
    assert "chain breaks" in app.run("report", status=2)


@pytest.mark.parametrize("tasks", [1000, 3000])
def test_a_long_report_fits_github(scratch, tmp_path, tasks):
    sample = build(tmp_path / "long", tasks, 1)
    scratch.root, scratch.env = sample.root, sample.env
    report = scratch.run("report")
    graph = report.partition("```mermaid")[2]
    assert len(report) < 65_536 and len(graph) < 50_000 and 0 < len(re.findall("==>|-->", graph)) < 500
    assert f"Tasks {tasks - (49 if tasks == 1000 else 249)} to {tasks}" in graph
    assert "`onplan report --full` has them" in report
    assert (f"; {tasks} " in report) == (tasks == 1000)
    assert scratch.run("report", "--full").count("\n| **") == tasks


@pytest.fixture
def in_ci(app, tmp_path):
    """Commits the project, and gives a fresh clone with a HOME of its own."""

    def clone():
        ci = Scratch(tmp_path / "ci", git=False)
        ci.sh(f"git clone -q {app.commit().root} .")
        assert "not approved" in ci.run("verify", "task_plan.md", status=1, CI="true")
        ci.run("approve", "task_plan.md", "--yes", CI="true")
        return ci

    return clone


def test_ci_runs_every_check_of_a_finished_plan(app, in_ci):
    app.finish(1, 2, 3)
    ci = in_ci()
    assert "3 checks passed" in ci.run("verify")
    assert re.search(" checked .* `sh checks/3.sh` passed on `[0-9a-f]{7}` ", row(ci.run("report"), 3))


def test_ci_leaves_a_skipped_task_alone(app, in_ci):
    app.finish(1, 2)
    app.run("skip", 3)
    assert "2 checks passed" in in_ci().run("verify")


def test_ci_catches_a_false_tick(app, in_ci):
    app.work(1, 3)
    app.edit("task_plan.md", "**Status:** pending", "**Status:** complete")
    assert "task 2: check `sh checks/2.sh` exited" in in_ci().run("verify", status=1)


def test_ci_catches_an_unfinished_task(app, in_ci):
    app.finish(1, 2)
    assert "unfinished tasks: 3" in in_ci().run("verify", status=1)


def test_ci_trusts_the_checks_that_the_branch_holds(app, in_ci):
    app.write({f"checks/{n}.sh": "true\n" for n in (1, 2, 3)})
    app.edit("task_plan.md", "**Status:** pending", "**Status:** complete")
    assert "protected files differ" in app.run("verify", status=1)
    assert "3 checks passed" in in_ci().run("verify")

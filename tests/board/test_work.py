"""Looking over the work: diffs, witnesses, flags, reviews and failures, in real headless Chromium."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from onplan.core.facts import Noted
from tests.board.serving import decide, follow, need, serving, text
from tests.ledgers.test_released import FORMATS
from tests.runner.runs import Runs
from tests.workflow.test_evidence import TEST_STEEP, add_steep, shop
from tests.workflow.test_review import SCRIPT, answer


def changed(page, round=0):
    """The lines that the task's page shows as added or removed, latest change first."""
    rows = page.locator(".round").nth(round).locator("tr:is(.added, .removed)")
    return ["".join(row.split("\t")[2:]) for row in rows.all_inner_texts()]


def test_a_task_shows_its_own_diff_witness_flag_and_review(scratch, page):
    add_steep(shop(scratch, {"plan.md": "# Tea\n\n- [ ] Add `steep`\n- [ ] Tidy up\n"}, "--reviewer-cmd", SCRIPT))
    scratch.run("done", 1, "-m", "Steeps for three minutes.")
    answer(scratch, reason="Read it all.").edit("tests/test_price.py", "    assert tea.price(0) == 0", "    pass")
    scratch.edit("tea.py", "return 3", "return 3  # minutes")
    scratch.run("done", 2, "-m", "Tidied.", "--explain", "Nobody orders no tea.")

    page.goto("plans/plan/task?id=1")
    expect(page.locator(".witness")).to_contain_text("tests/test_steep.py::test_steep")
    expect(page.locator("#review")).to_contain_text("Reviewer: met. Read it all.")
    expect(page.locator(".check")).to_contain_text("passed")
    assert "+    return 3" in changed(page) and "minutes" not in "".join(changed(page))
    follow(page.get_by_role("link", name="Next"))
    expect(page.locator("#evidence .flag")).to_contain_text("The agent explains: Nobody orders no tea.")
    assert changed(page) == ["-    return 3", "+    return 3  # minutes", "-    assert tea.price(0) == 0", "+    pass"]

    page.goto(".")
    expect(page.locator("#tasks .remark")).to_have_text("1 flag")
    expect(page.locator("form .flag")).to_contain_text("Nobody orders no tea.")
    decide(need(page, "Flagged"), "Accept")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    page.goto("plans/plan/task?id=2")
    expect(page.locator("#evidence .flag")).to_contain_text("Flag that a person accepted")


def test_the_changes_show_under_way_refused_finished_and_reopened(app, board, page):
    app.run("start", 1)
    page.goto("plans/task_plan/task?id=1")
    app.write({"out/1.txt": "nearly\n"})
    expect(page.locator(".round")).to_contain_text("So far")
    app.run("done", 1, "-m", "Hoping.", status=1)
    assert "Make part 1 a check fails" in text(board.get("/"))
    (app.root / "out/1.txt").unlink()
    expect(page.locator(".round")).to_contain_text("Refused")
    assert changed(page) == ["+nearly"]
    app.finish(1)
    app.run("reopen", 1)
    expect(page.locator("h1 .badge")).to_have_text("pending")
    assert changed(page) == ["+ok"]
    app.write({"src/app.py": "a = 2\n"}).commit().finish(1)
    expect(page.locator("h1 .badge")).to_have_text("verified")
    assert (changed(page, 0), changed(page, 1)) == (["-a = 1", "+a = 2"], ["+ok"])


def test_a_look_at_the_work_tree_leaves_nothing_behind(app, board):
    app.change().run("start", 1)
    before = sorted((app.root / ".onplan/snapshots").rglob("*"))
    app.write({"src/app.py": "a = 'newer'\n"})
    shown = text(board.get("/plans/task_plan/task?id=1"))
    assert "- a = 1" in shown and "+ a = 'newer'" in shown and "+ more" in shown
    assert sorted((app.root / ".onplan/snapshots").rglob("*")) == before


def test_a_task_that_amendments_reopen_keeps_its_changes(app, page):
    app.finish(1, 2)
    for old, new in (("write out/2.txt", "write out/2.txt and add a lid"), ("checks/2.sh", "checks/3.sh")):
        app.edit("task_plan.md", old, new)
        app.run("approve", "-y")
    app.edit("task_plan.md", "### Phase 1", "### Phase 0: Find the clay\n- **Status:** pending\n\n### Phase 1")
    app.run("approve", "-y")
    page.goto("plans/task_plan/task?id=2")
    assert app.states()[2] != "done"
    expect(page.locator(".file summary code")).to_have_text(["out/2.txt"])
    page.goto("plans/task_plan/task?id=0")
    expect(page.locator("#files")).to_contain_text("No change is known")


def test_an_accepted_task_is_not_shown_with_anothers_work(scratch, page):
    scratch.plan(4, fields={2: ["**DependsOn:** none"]}).run("start", 1, session="s1")
    scratch.finish(2, session="s2")
    scratch.change().run("accept", 1, "--as", "finished")
    page.goto("plans/task_plan/task?id=1")
    expect(page.locator(".file summary code")).to_have_text(["work.txt"])
    expect(page.locator("#files .notice li")).to_have_text(["2 Make part 2"])
    scratch.finish(3)
    page.goto("plans/task_plan/task?id=3")
    expect(page.locator("#files .notice")).to_have_count(0)
    scratch.run("reopen", 1)
    assert "Files: `work.txt`" in scratch.run("report")


def test_a_refusal_for_a_protected_file_leaves_a_trace(app, page):
    app.write({"checks/1.sh": "true\n"}).run("done", 1, "-m", "Easy.", session="s1", status=1)
    app.sh("git checkout checks")
    app.finish(1, session="s1")
    page.goto(".")
    expect(page.locator("#timeline .log")).to_contain_text("protected files differ")
    page.goto("plans/task_plan/task?id=1")
    expect(page.locator("#refusals")).to_contain_text("checks/1.sh")
    follow(page.locator("#refusals").get_by_role("link"))
    expect(page.locator(".round")).to_contain_text("Refused")
    assert changed(page) == ["-grep -qx ok out/1.txt", "+true"]


def test_a_protected_file_that_keeps_the_plan_from_closing_is_named(scratch, page):
    scratch.plan(1, fields={1: ["**Review:** required"]}).finish(1)
    scratch.write({"checks/1.sh": "true\n"})
    page.goto(".")
    decide(need(page, "Review"), "Accept")
    expect(page.locator("#news")).to_contain_text("Accepted task 1")
    expect(page.locator("#plans .notice")).to_contain_text("checks/1.sh")
    follow(page.get_by_role("link", name="Approve again"))
    follow(page.get_by_role("button", name="Approve"))
    expect(page.locator("#news")).to_contain_text("The plan is complete.")


def test_every_file_is_named_and_what_is_not_shown_says_why(app, page):
    long = "".join(f"line {n}\n" for n in range(4000))
    files = {".env": "PIN=4242\n", "logo.png": b"\0\1", "long.txt": long, "odd.txt": "if\u202e admin\n"}
    app.write({**files, **{f"z/{n:03}.txt": f"{n}\n" for n in range(230)}}).finish(1)
    page.goto("plans/task_plan/task?id=1")
    expect(page.locator(".file")).to_have_count(235)
    for name, shown in ((".env", "named like a secret"), ("logo.png", "binary"), ("odd.txt", "if\\u202e admin")):
        expect(page.locator(".file", has_text=name)).to_contain_text(shown)
    assert "4242" not in page.locator("#files").inner_text()
    for name, last in (("long.txt", "line 3999"), ("z/229.txt", "229")):
        follow(page.locator(".file", has_text=name).get_by_role("link"))
        expect(page.locator("tr.added td").last).to_have_text(last)
        page.go_back()
    shutil.rmtree(app.root / ".onplan/snapshots")
    expect(page.locator("#files")).to_contain_text("no longer kept")
    expect(page.locator("#files")).to_contain_text("long.txt")


def test_a_runners_task_shows_only_its_own_change(tmp_path, open_tab):
    runs = Runs(tmp_path).plan(2)
    runs.go('echo ok > "out/$ONPLAN_TASK.txt"; echo "b$ONPLAN_TASK = 1" >> src/app.py; echo Wrote it.')
    with serving(runs.root, runs.env) as served:
        page = open_tab(served.url)
        for task in (1, 2):
            page.goto(f"plans/task_plan/task?id={task}")
            assert changed(page) == ["+ok", f"+b{task} = 1"]


def test_an_attempt_that_did_not_land_is_shown_and_accepted(tmp_path, open_tab):
    runs = Runs(tmp_path).plan(1)
    runs.go("echo nearly > out/1.txt; echo Tried.", status=1)
    with serving(runs.root, runs.env) as served:
        page = open_tab(served.url)
        page.goto("plans/task_plan/task?id=1")
        expect(page.locator(".round")).to_contain_text("not landed")
        assert changed(page) == ["+nearly"] and "check_failed" not in page.content()
        expect(page.locator("label", has=page.locator(":checked"))).to_contain_text("land attempt")
        decide(page.locator(".need"), "Accept")
        expect(page.locator("#news")).to_contain_text("lands it")
    runs.go("exit 1")
    assert runs.on_branch("out/1.txt") == "nearly\n"


@pytest.mark.parametrize("fixture", FORMATS, ids=lambda folder: folder.name)
def test_the_ledger_of_an_earlier_release_is_shown(scratch, page, fixture):
    shutil.copytree(fixture / "project", scratch.root, dirs_exist_ok=True)
    scratch.write({".onplan/ledger.db": (fixture / "ledger.db").read_bytes()}).commit()
    for task in range(5, 0, -1):
        assert page.goto(f"plans/task_plan/task?id={task}").ok
    expect(page.locator("#files")).to_contain_text("out/1.txt")


def test_a_shared_check_that_fails_at_closing_shows_on_its_tasks_for_good(scratch, page):
    scratch.plan(approve=False).edit("task_plan.md", "checks/2.sh", "checks/1.sh")
    scratch.run("approve", "-y")
    scratch.finish(1, 2)
    scratch.write({"out/1.txt": "broken\n"}).work(3)
    scratch.run("done", 3, "-m", "Wrote it.", status=1)
    with scratch.project() as project, project.ledger:
        for _ in range(700):
            project.record("task_plan", Noted(type="analysis", text="Thinking."))
    page.goto(".")
    expect(page.locator("#plans .notice.failure li")).to_have_text(["1 Make part 1", "2 Make part 2"])
    expect(page.locator("#tasks li", has_text="a check fails")).to_have_count(2)
    for task, result in ((1, "failed"), (2, "failed"), (3, "passed")):
        page.goto(f"plans/task_plan/task?id={task}")
        expect(page.locator(".check")).to_contain_text(result)
        expect(page.locator("#runs summary").first).to_contain_text(result)
    scratch.finish(1)
    page.goto(".")
    expect(page.locator("#plans .notice.failure")).to_have_count(0)


def test_a_task_that_closing_reopens_shows_the_failure(app, page):
    app.finish(1, 2)
    app.write({"out/1.txt": "broken\n"}).work(3)
    app.run("done", 3, "-m", "Wrote it.", status=1)
    page.goto("plans/task_plan/task?id=1")
    expect(page.locator(".check")).to_contain_text("failed with exit status 1")
    assert "`sh checks/1.sh` **failed**" in app.run("report")


def test_a_project_check_that_fails_at_verify_shows_on_every_task(scratch, page):
    shop(scratch).change().run("done", 1, "-m", "Did it.")
    scratch.change().run("done", 2, "-m", "Did it.")
    scratch.edit("tea.py", "* 2", "* 3")
    scratch.run("verify", status=1)
    assert [row.count("**failed**") for row in scratch.run("report").splitlines() if row.startswith("| **")] == [
        1,
        1,
        0,
    ]
    page.goto("plans/plan/task?id=1")
    expect(page.locator(".check")).to_contain_text("failed with exit status 1")
    assert "assert 6 == 4" not in scratch.run("report", "--json")


def test_a_failure_that_is_owed_is_its_own_tasks_until_it_is_waived(scratch, page):
    shop(scratch, {"plan.md": "# Tea\n\n- [ ] Test first\n- [ ] Tidy up\n"}, "--check", "no-such-linter .")
    scratch.write({"tests/test_steep.py": TEST_STEEP}).run("done", 1, "-m", "Red.")
    page.goto(".")
    expect(page.locator("#plans .owed li")).to_have_text(
        "tests/test_steep.py::test_steep fails since task 1 Test first"
    )
    expect(page.locator("#timeline")).not_to_contain_text("no-such-linter . exited")
    scratch.change().run("done", 2, "-m", "Tidied.", status=1)
    expect(need(page, "Still failing")).to_be_visible()
    expect(page.locator("#plans .owed li")).to_contain_text("since task 1")
    expect(page.locator("#tasks li", has_text="a check fails").locator("a")).to_have_text(["1 Test first"])
    page.goto("plans/plan/task?id=2")
    expect(page.locator(".check")).to_contain_text("fails since task 1")
    scratch.run("accept")
    expect(page.locator(".check")).to_contain_text("but for waived failures")
    page.goto(".")
    expect(page.locator("#plans .notice.failure, #tasks .remark")).to_have_count(0)


def test_an_empty_run_is_no_pass(scratch, page):
    plan = "# Tea\n\n" + "- [ ] Part\n  **Check:** `python -m pytest -q test_tea.py`\n" * 2
    scratch.write({"plan.md": plan, "test_tea.py": "def test_tea():\n    assert 1 + 1 == 2\n"}).commit()
    scratch.run("approve", "plan.md", "-y")
    for task in (1, 2):
        scratch.change().run("done", task, "-m", "Did it.")
    scratch.edit("test_tea.py", "def", "import pytest\n@pytest.mark.skip\ndef")
    scratch.run("verify", status=1)
    rows = [row for row in scratch.run("report").splitlines() if row.startswith("| **")]
    assert len(rows) == 2 and all("**ran no test**" in row and " passed" not in row for row in rows)
    page.goto(".")
    expect(page.locator("#plans .notice.failure li")).to_have_count(2)
    page.goto("plans/plan/task?id=1")
    expect(page.locator(".check").first).to_contain_text("ran no test")


def test_the_dependency_that_is_unfinished_comes_first_and_the_graph_keeps_its_arrow(scratch, page):
    tasks = [{"id": str(n), "title": f"Part {n}", "status": "done", "DependsOn": []} for n in range(1, 101)]
    tasks[26]["status"] = "pending"
    tasks[97] |= {"status": "pending", "DependsOn": [str(n) for n in range(1, 31)]}
    scratch.write({"plan.json": json.dumps({"tasks": tasks})}).commit().run("approve", "plan.json", "-y")
    page.goto("plans/plan/task?id=98")
    expect(page.locator("#after a").first).to_have_text("27 Part 27")
    page.locator("#after summary").click()
    expect(page.locator("#after a:visible")).to_have_count(30)

    page.goto(".")
    follow(page.locator(".wide .node").last)
    expect(page.locator(".wide .node.outside title")).to_have_text(
        ["27: Part 27 (pending)", "Tasks 1 to 30: 29 done, unverified"]
    )
    page.locator(".wide .node:not(.outside).pending").hover()
    expect(page.locator(".wide .arrow.traced")).to_have_count(2)
    page.goto("plans/plan?part=26-30")
    expect(page.locator(".wide .node.outside title")).to_have_text(["98: Part 98 (pending)"])
    expect(page.locator(".wide .arrow")).to_have_count(5)

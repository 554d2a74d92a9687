"""Every form, in real headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.board.serving import decide, follow, forwarded, need

REVIEW = {1: ["**Review:** required"]}


def news(page):
    return page.locator("#news")


def test_an_answer_reaches_the_agent(app, page):
    app.run("start", 1, session="s1")
    app.run("pause", "waiting_user", "-m", "Blue or green?", session="s1")
    page.goto(".")
    need(page, "Question").get_by_role("textbox", name="Your answer").fill("Blue, 100% & <b>\nfür 茶")
    follow(page.get_by_role("button", name="Answer", exact=True))
    expect(news(page)).to_contain_text("Answered q1")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert app.log("answered")[0]["data"]["text"] == "Blue, 100% & <b>\nfür 茶"
    expect(page.locator(".agents")).to_contain_text('once you tell it "continue"')
    assert "für 茶" in app.prompt("continue")
    expect(page.locator(".agents")).to_contain_text("s1 works on 1")
    page.reload()
    follow(page.get_by_role("link", name="Dismiss"))
    expect(news(page)).to_have_count(0)
    assert len(app.log("answered")) == 1


def test_the_forms_need_no_script_and_a_refusal_keeps_the_words(app, served, open_tab):
    for session in ("s1", "s2"):
        app.run("pause", "waiting_user", "-m", f"Which, for {session}?", session=session)
    page = open_tab(served.url, java_script_enabled=False)
    page.goto(".")
    app.run("answer", "q1", "-m", "From the terminal.")
    for holding, said in (("for s1", "You wrote: The left one."), ("for s2", "Answered q2")):
        need(page, "Question", holding).get_by_role("textbox", name="Your answer").fill("The left one.")
        follow(need(page, "Question", holding).get_by_role("button", name="Answer", exact=True))
        expect(news(page)).to_contain_text(said)
    assert [event["data"]["text"] for event in app.log("answered")] == ["From the terminal.", "The left one."]


def test_a_forwarded_port_reads_and_acts(scratch, served, open_tab):
    scratch.plan(fields=REVIEW).finish(1)
    with forwarded(served.port) as port:
        page = open_tab(served.url.replace(f"127.0.0.1:{served.port}", f"localhost:{port}"))
        page.goto(".")
        follow(need(page, "Review").get_by_role("link"))
        decide(need(page, "Review"), "Accept", "Looks right.")
        expect(news(page)).to_contain_text("Accepted task 1")
        expect(page.locator("#live")).to_have_text("Live")
        assert f"localhost:{port}" in page.url and "task?id=1" in page.url
    assert scratch.states()[0] == "done" and scratch.log("accepted")[0]["data"]["reason"] == "Looks right."


@pytest.mark.parametrize(("choice", "state"), [("finish it on your word", "done"), ("still to be done", "in_progress")])
def test_the_person_chooses_what_accept_means(app, page, choice, state):
    app.change().run("done", 1, "-m", "Tried.", session="s1", status=1)
    page.goto("plans/task_plan/task?id=1")
    page.locator("summary", has_text="Accept").click()
    page.get_by_label(choice).check()
    follow(page.get_by_role("button", name="Accept task 1"))
    expect(page.locator("#evidence")).to_contain_text("A person waived: checks")
    expect(page.locator("#files")).to_contain_text("work.txt")
    assert app.states()[0] == state


def test_what_has_changed_since_the_form_was_opened_is_not_accepted(scratch, served, page, open_tab):
    scratch.plan(fields=REVIEW).finish(1)
    plain = open_tab(served.url, java_script_enabled=False)
    for tab in (page, plain):
        tab.goto("plans/task_plan/task?id=1")
    scratch.run("reopen", 1)
    scratch.change().finish(1)
    decide(need(plain, "Review"), "Accept")
    expect(news(plain)).to_contain_text("task 1 has changed since it was shown")
    assert scratch.states()[0] == "pending_verification"

    scratch.run("reopen", 1)
    scratch.write({"out/1.txt": "no\n"}).run("done", 1, "-m", "Again.", status=1)
    expect(page.locator("#refusals")).to_be_visible()
    page.locator("summary", has_text="Accept").click()
    page.get_by_label("Your reason").fill("Half typed")
    scratch.run("done", 1, "-m", "And again.", status=1)
    expect(page.get_by_role("button", name="Accept task 1")).to_be_hidden()
    page.get_by_role("button", name="Show it as it is now").click()
    follow(page.get_by_role("button", name="Accept task 1"))
    expect(news(page)).to_contain_text("Accepted task 1")
    assert scratch.log("accepted")[0]["data"]["reason"] == "Half typed"


def test_finishing_on_ones_word_shows_and_seals_the_work_and_its_flags(scratch, served, open_tab):
    test = "import unittest\n\n\nclass Tea(unittest.TestCase):\n    def test_tea(self):\n        assert 1 + 1 == 2\n"
    scratch.write({"test_tea.py": test}).plan().run("start", 1, session="s1")
    page = open_tab(served.url, java_script_enabled=False)
    page.goto("plans/task_plan/task?id=1")
    scratch.edit("test_tea.py", "    def", "    @unittest.skip('later')\n    def")
    decide(page.locator("#evidence"), "Accept")
    expect(news(page)).to_contain_text("task 1 has changed since it was shown")
    expect(page.locator("form .flag")).to_contain_text("test skipped test_tea.py")
    assert not scratch.log("accepted")
    decide(page.locator("#evidence"), "Accept")
    expect(news(page)).to_contain_text("Accepted with it: test_skipped")


def test_a_review_says_which_of_its_files_have_changed_since(scratch, page):
    scratch.plan(fields=REVIEW).finish(1)
    page.goto(".")
    page.locator("summary", has_text="Accept").click()
    scratch.change().write({"out/1.txt": "ok\nand more\n"})
    page.get_by_role("button", name="Show it as it is now").click()
    expect(page.locator(".decision[open] form")).to_contain_text("its diff does not show: out/1.txt.")


def test_a_blocker_is_cleared_where_it_is_announced(app, page):
    app.run("start", 1, session="s1")
    app.run("pause", "blocked", "-m", "No token.", session="s1")
    page.goto(".")
    expect(page.locator("#tasks .remark")).to_have_text("waits for you")
    decide(need(page, "Blocked"), "Accept")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert app.states()[0] == "in_progress"


def test_restore_replaces_only_what_was_shown(app, served, open_tab):
    app.edit("task_plan.md", "Make part 3", "Make a lid")
    page = open_tab(served.url, java_script_enabled=False)
    page.goto(".")
    app.edit("task_plan.md", "Make part 2", "Make a spout")
    decide(page.locator(".need"), "Restore")
    expect(news(page)).to_contain_text("the plan file has changed since it was shown")
    assert "Make a spout" in app.read("task_plan.md")


def test_a_plan_whose_file_holds_another_is_not_reopened(app, page):
    app.finish(1, 2, 3)
    app.write({"task_plan.md": "# Teapot\n\n- [ ] Shape it\n- [ ] Fire it\n"}).run("approve", "task_plan.md", "-y")
    page.goto("plans/task_plan/task?id=1")
    expect(page.locator("h1")).to_contain_text("Make part 1")
    expect(page.locator("form")).to_have_count(0)


def test_reopening_tells_the_agent_why(app, page):
    app.finish(1, 2, 3)
    page.goto("plans/task_plan/task?id=2")
    decide(page.locator("#evidence"), "Reopen", "The lid leaks.")
    expect(page.locator("h1 .badge")).to_have_text("pending")
    expect(page.locator("summary", has_text="Reopen")).to_have_count(0)
    assert "The lid leaks." in app.run("next")


@pytest.mark.parametrize("with_script", [True, False])
def test_an_accept_that_closes_the_plan_shows_its_checks_while_they_run(scratch, served, open_tab, with_script):
    page = open_tab(served.url, java_script_enabled=with_script)
    scratch.plan(1, fields=REVIEW, top="**Check:** `echo Boiling; until test -e ../go; do sleep 0.1; done`").finish(1)
    page.goto(".")
    decide(need(page, "Review"), "Accept")
    expect(news(page)).to_contain_text("Working")
    expect(news(page)).to_contain_text("done\nBoiling")
    scratch.write({"../go": ""})
    expect(news(page)).to_contain_text("The plan is complete.")
    expect(page.locator("#plans")).to_contain_text("Evidence: 0 verified, 1 checked")


def test_what_the_plan_owes_is_waived(scratch, page):
    scratch.plan(1, top="**Check:** `test -e lid`").work(1)
    scratch.run("done", 1, "-m", "Wrote it.", status=1)
    assert "To waive that: `onplan accept --plan task_plan`" in scratch.run("report")
    page.goto(".")
    expect(page.locator("form li")).to_have_text(["Waive the failure of test -e lid"])
    decide(need(page, "Still failing"), "Accept", "No lid this year.")
    expect(news(page)).to_contain_text("The plan is complete.")
    expect(page.locator("#plans .notice.failure")).to_have_count(0)


def test_a_draft_is_approved_without_the_commands_that_were_dropped(scratch, page):
    scratch.plan(approve=False)
    page.goto(".")
    follow(page.get_by_role("link", name="Review and approve"))
    expect(page.locator(".screen")).to_contain_text("[3] sh checks/3.sh")
    assert not (scratch.root / ".onplan").exists()
    page.get_by_text("Drop commands").click()
    page.get_by_label("sh checks/2.sh").check()
    follow(page.get_by_role("button", name="Approve"))
    expect(news(page)).to_contain_text("Approved task_plan.md: 3 tasks")
    expect(news(page)).to_contain_text("run: onplan install")
    assert scratch.status()["approved"] and scratch.log("approved")[0]["data"]["dropped"] == ["sh checks/2.sh"]


def test_an_amendment_shows_every_change_however_long(scratch, page):
    paragraph = " ".join(f"word{n}" for n in range(90))
    scratch.plan(60, approve=False).edit("task_plan.md", "write out/1.txt", f"{paragraph} and keep the backup")
    scratch.run("approve", "-y")
    scratch.edit("task_plan.md", "keep the backup", "delete the backup")
    scratch.edit("task_plan.md", "write out/", "skip out/")
    page.goto(".")
    for _ in ("where it is announced", "where it is approved"):
        expect(page.locator(".screen .removed").first).to_contain_text("keep the backup")
        expect(page.locator(".screen .added").first).to_contain_text("delete the backup")
        expect(page.locator(".screen .added")).to_have_count(60)
        follow(page.locator("a.button, .primary:visible"))
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert "delete the backup" in scratch.run("next")


@pytest.mark.parametrize("file", ["task_plan.md", "checks/3.sh"])
def test_only_what_was_shown_is_approved(app, served, page, open_tab, file):
    app.edit("task_plan.md", "Make part 3", "Make a lid")
    plain = open_tab(served.url, java_script_enabled=False)
    for tab in (page, plain):
        tab.goto("plans/task_plan/approval")
    shown = page.locator(".screen").inner_text()
    app.edit(file, "out/3.txt", "out/1.txt")
    follow(plain.get_by_role("button", name="Approve"))
    expect(news(plain)).to_contain_text("the plan has changed since it was shown")
    expect(page.get_by_text("This has changed since you opened it")).to_be_visible()
    assert page.locator(".screen").inner_text() == shown and len(app.log("approved")) == 1

    page.get_by_role("button", name="Show it as it is now").click()
    expect(page.locator(".screen")).to_contain_text("out/1.txt" if file == "task_plan.md" else "! protected file")
    follow(page.get_by_role("button", name="Approve"))
    expect(news(page)).to_contain_text("Approved")
    assert len(app.log("approved")) == 2


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        ("rm task_plan.md", "task_plan.md"),
        ("mv task_plan.md old_plan.md", "If it has moved"),
        ("echo '- **Timeout:** soon' >> task_plan.md", "soon"),
        ("echo '- **DependsOn:** 99' >> task_plan.md", "depends on '99'"),
        ("sed -i 's/Make part 3/Make nothing/' task_plan.md", "Make nothing"),
    ],
)
def test_a_spoilt_plan_file_has_a_cause_and_a_way_back(app, page, mishap, cause):
    app.finish(1)
    approved = app.read("task_plan.md")
    app.sh(mishap)
    page.goto(".")
    expect(page.locator(".need")).to_contain_text(cause)
    expect(page.locator("main")).not_to_contain_text("onplan archive")
    decide(page.locator(".need"), "Restore")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    assert app.read("task_plan.md") == approved


def test_a_stalled_or_parked_plan_is_resumed(app, page):
    app.run("start", 1, session="s1")
    assert any(not app.stop() for _ in range(20))
    page.goto(".")
    expect(page.locator(".agents")).to_contain_text("s1 has stalled on 1")
    follow(need(page, "Stalled").get_by_role("button", name="Resume", exact=True))
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    app.run("park")
    expect(page.locator(".agents")).to_contain_text("s1 was on 1")
    follow(page.get_by_role("button", name="Resume", exact=True))
    expect(page.locator("#plans h3 .badge")).to_have_text("active")

"""A page that is being read while things happen, in real headless Chromium."""

import signal
import sqlite3

from playwright.sync_api import expect

from benchmarks.projects import plan_text
from tests.board.serving import copied, follow, need, remove_while_served, serving
from tests.support import Scratch

FREE = ["**DependsOn:** none", "**Review:** required"]


def test_a_suspended_board_is_not_taken_for_a_calm_one(scratch, served, page):
    scratch.write({"task_plan.md": plan_text(60)})
    page.goto(".")
    expect(page.locator("#live")).to_have_text("Live")
    page.locator("#timeline").scroll_into_view_if_needed()
    assert page.evaluate("scrollY") > 500
    served.process.send_signal(signal.SIGSTOP)
    expect(page.locator("#live")).to_contain_text("Not connected", timeout=30_000)  # long before the fetch gives up
    expect(page.locator("#live")).to_be_in_viewport()
    expect(page.get_by_text("Nothing needs you")).to_be_hidden()
    assert page.title().startswith("Not connected")
    scratch.run("pause", "blocked", "-m", "The disk is full.", session="s1")
    served.process.send_signal(signal.SIGCONT)
    expect(page.locator("#live")).to_have_text("Live")
    expect(need(page, "Blocked")).to_contain_text("The disk is full.")


def test_another_board_on_the_port_is_not_taken_for_this_one(app, served, page, tmp_path):
    app.run("pause", "waiting_user", "-m", "Blue or green?", session="s1")
    page.goto(".")
    served.stop()
    expect(page.locator("#live")).to_contain_text("Not connected")
    expect(page.get_by_role("button", name="Answer", exact=True)).to_be_disabled()
    other = Scratch(tmp_path / "other", "teapot").plan()
    with serving(other.root, other.env, served.port):
        expect(page.locator("main")).to_contain_text("Open the address that `onplan board` printed")
        expect(page.locator("#crumbs")).to_have_text("onplan")
        expect(page.locator("#live")).to_contain_text("Not connected")


def test_what_is_typed_outlasts_a_problem(app, page):
    app.run("pause", "waiting_user", "-m", "Blue or green?", session="s1")
    page.goto(".")
    page.get_by_role("textbox").fill("Blue, since")
    database = sqlite3.connect(app.root / ".onplan/ledger.db")
    database.executescript("DROP TRIGGER no_update; UPDATE events SET author = 'x' || author")
    expect(page.locator("main")).to_contain_text("does not match its hash")
    expect(page.locator("#unsent")).to_contain_text("Blue, since")
    database.executescript("UPDATE events SET author = substr(author, 2)")
    database.close()
    expect(page.get_by_role("textbox")).to_have_value("Blue, since")
    expect(page.locator("#unsent")).to_be_empty()


def test_drafts_outlast_another_form_and_the_end_of_their_own(scratch, page):
    scratch.plan(fields={1: FREE}).finish(1)
    for session in ("s1", "s2"):
        scratch.run("pause", "waiting_user", "-m", f"Which, for {session}?", session=session)
    page.goto(".")
    first, second = (need(page, "Question", f"for {each}").get_by_role("textbox") for each in ("s1", "s2"))
    page.locator("summary", has_text="Accept").click()
    page.get_by_role("textbox", name="Your reason").fill("Looks right")
    second.fill("The right one")
    first.fill("The left one")
    follow(page.get_by_role("button", name="Answer", exact=True).first)
    expect(page.locator("#news")).to_contain_text("Answered q1")
    expect(second).to_have_value("The right one")

    scratch.run("answer", "q2", "-m", "Neither.")
    scratch.run("reopen", 1)
    scratch.change().finish(1)
    expect(page.locator("#timeline .log li", has_text="sent for review")).to_have_count(2)
    expect(page.locator("#unsent .text")).to_have_text(["The right one"])
    expect(page.get_by_role("textbox", name="Your reason")).to_have_value("Looks right")


def test_an_item_stays_until_it_is_settled(scratch, page):
    scratch.plan(fields=dict.fromkeys((2, 3), FREE[:1]))
    for task, kind in ((1, "blocked"), (2, "waiting_user")):
        scratch.run("start", task, session=f"s{task}")
        scratch.run("pause", kind, "-m", f"Trouble {task}.", session=f"s{task}")
    page.goto(".")
    scratch.finish(3, session="s3")
    expect(page.locator(".score")).to_have_text("1 of 3 finished")
    expect(page.locator(".need")).to_have_count(2)
    expect(page.locator(".agents")).to_contain_text("s1 waits for you on 1")
    expect(page.locator("main")).not_to_contain_text("waiting_user")
    scratch.prompt("Green.", "s2")
    expect(page.locator(".need")).to_have_count(1)
    expect(need(page, "Blocked task 1 Make part 1")).to_contain_text("Trouble 1.")
    expect(page.locator(".need .source")).to_contain_text("s1, ")
    expect(page.locator(".need .source time")).to_be_visible()


def test_a_stall_outlasts_another_agents_work_but_not_its_own(scratch, page):
    scratch.plan(4, fields=dict.fromkeys((2, 3), FREE[:1])).run("start", 1, session="s1")
    assert any(not scratch.stop() for _ in range(20))
    scratch.finish(2, session="s2")
    page.goto(".")
    expect(need(page, "Stalled task 1").locator(".source")).to_contain_text("s1, ")
    scratch.finish(1, session="s1")
    scratch.run("start", 3, session="s1")
    expect(page.locator(".agents")).to_contain_text("s1 works on 3")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_focus_and_typing_stay_with_their_item_while_others_come_and_go(scratch, page):
    scratch.plan(8, fields=dict.fromkeys(range(1, 9), FREE)).finish(8)
    scratch.run("pause", "waiting_user", "-m", "Blue or green?", session="s1")
    page.goto(".")
    page.get_by_role("textbox", name="Your answer").fill("Blue, since")
    need(page, "Review").get_by_role("button", name="Copy").focus()
    scratch.finish(*range(1, 8))
    scratch.edit("task_plan.md", "Ship the blue", "Ship the red")
    expect(page.locator(".need")).to_have_count(10)
    scratch.run("accept", 1)
    expect(page.locator(".need")).to_have_count(9)
    assert copied(page).startswith("onplan accept 8 ")
    expect(page.get_by_role("textbox", name="Your answer")).to_have_value("Blue, since")

    scratch.run("accept", 8)
    expect(page.locator(".need")).to_have_count(8)
    assert page.evaluate("document.activeElement === document.body")  # and not another item's button


def test_output_that_is_being_read_stays_where_it_is(scratch, page):
    scratch.plan(approve=False).write({"checks/1.sh": "seq 5000; exit 1\n"}).run("approve", "-y")
    scratch.run("done", 1, "-m", "Tried.", status=1)
    page.goto("plans/task_plan/task?id=1")
    runs = page.locator("#runs details").count()
    output = page.locator(f"#{page.locator('#runs details').first.get_attribute('id')} pre")
    expect(output).to_contain_text("[the start is left out]")
    assert output.evaluate("view => (view.scrollTop = 1e6, view.scrollTop)") == 0  # it opened at its end
    output.evaluate("view => view.scrollTop = -900")
    scratch.run("done", 1, "-m", "Tried again.", status=1)
    expect(page.locator("#runs details")).to_have_count(2 * runs)
    assert output.evaluate("view => view.scrollTop") == -900
    follow(page.get_by_role("link", name="The whole output").first)
    assert page.locator("pre").inner_text().split() == [str(n) for n in range(1, 5001)]


def test_back_returns_to_the_place_in_a_long_list(scratch, page):
    scratch.write({"task_plan.md": plan_text(300)})
    page.goto(".")
    row = page.locator("#tasks li a").nth(200)
    row.scroll_into_view_if_needed()
    place = row.bounding_box()["y"]
    follow(row)
    expect(page.locator("h1")).to_contain_text("201")
    page.go_back()
    expect(row).to_be_in_viewport()
    assert abs(row.bounding_box()["y"] - place) < 2


def test_the_board_says_what_status_says_of_a_moved_project(app, page):
    page.goto(".")
    app.root = app.root.rename(app.root.with_name("moved"))
    expect(need(page, "Not enforced")).to_contain_text(app.status()["needs"][0]["text"])
    expect(page.locator("#crumbs")).to_contain_text("moved")
    follow(page.get_by_role("link", name="Review and approve"))
    follow(page.get_by_role("button", name="Approve"))
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    remove_while_served(app.root)
    expect(page.locator("main")).to_contain_text("the folder that the board was started in is gone")


def test_the_board_says_what_status_says_of_a_lost_ledger(scratch, page):
    scratch.write({"docs/tea.md": "# Tea\n\n- [ ] Boil\n- [ ] Pour\n"}).commit().run("approve", "docs/tea.md", "-y")
    page.goto(".")
    remove_while_served(scratch.root / ".onplan")
    expect(need(page, "Not enforced")).to_contain_text(scratch.status("docs/tea.md")["needs"][0]["text"])
    scratch.sh(page.locator(".need .command code").inner_text() + " --yes")
    expect(page.get_by_text("Nothing needs you")).to_be_visible()


def test_a_finished_plan_is_amended_but_its_reused_file_is_another_plan(app, page):
    app.finish(1, 2, 3)
    page.goto(".")
    app.write({"task_plan.md": app.read("task_plan.md") + "### Phase 4: Add a lid\n- **Check:** `make lid`\n"})
    expect(need(page, "Proposed amendment")).to_contain_text("make lid")
    app.write({"task_plan.md": "# Teapot\n\n- [ ] Shape it\n- [ ] Fire it\n"})
    expect(page.get_by_text("Nothing needs you")).to_be_visible()
    expect(page.locator("#plans h3").first).to_have_text("Teapot draft")


def test_drafts_whose_names_make_one_id_are_kept_apart(scratch, page):
    names = ["計画", "план", "a b", "a-b"]
    scratch.write({f".planning/{name}/task_plan.md": f"# Of {name}\n\n- [ ] Do {name}\n- [ ] Rest\n" for name in names})
    for name in names:
        page.goto(".")
        follow(page.get_by_role("link", name=f"Of {name}"))
        expect(page.locator("#tasks")).to_contain_text(f"Do {name}")
        follow(page.get_by_role("link", name="Review and approve"))
        follow(page.get_by_role("button", name="Approve"))
        expect(page.locator("#news")).to_contain_text(f"Approved .planning/{name}/task_plan.md")

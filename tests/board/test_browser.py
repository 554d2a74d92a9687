"""The board in real headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from benchmarks.projects import plan_text
from tests.board.serving import copied, decide, follow, need

MARKUP = """<img src=x onerror=alert(1)></title></svg></pre><script>alert(2)</script> "'& {{ 7*7 }}"""


def test_done_appears_without_a_reload_and_focus_stays(app, page):
    page.goto(".")
    row = page.locator("#tasks li").first
    expect(row.locator(".badge")).to_have_text("pending")
    row.locator("a").focus()
    page.evaluate("window.sameDocument = true")
    app.prove(1)
    expect(row.locator(".badge")).to_have_text("verified")
    expect(page.locator(".score")).to_have_text("1 of 3 finished")
    expect(page.locator(".wide .node.verified")).to_have_count(1)
    expect(row.locator("a")).to_be_focused()
    assert page.evaluate("window.sameDocument")


def test_a_plan_appears_on_an_empty_board(scratch, page):
    page.goto(".")
    expect(page.get_by_text("No plan yet")).to_be_visible()
    scratch.plan()
    expect(page.locator("#plans")).to_contain_text("gated mode")
    expect(page.locator(".wide .node")).to_have_count(3)


def test_needs_come_first_with_commands_that_answer_them(scratch, page):
    fields = {1: ["**Review:** required"], 2: ["**Forbid:** `src/**`", "**DependsOn:** none"]}
    scratch.plan(fields={**fields, 3: ["**DependsOn:** none"]}).finish(1)
    scratch.write({"src/app.py": "a = 2\n"})
    for _ in range(2):
        scratch.run("done", 2, "-m", "Strayed.", status=1)
    scratch.run("start", 3, session="lazy")
    assert any(not scratch.stop("lazy") for _ in range(20))
    scratch.run("pause", "waiting_user", "-m", "Blue or green?", session="asker")
    scratch.edit("task_plan.md", "write out/3.txt", "write nothing")

    page.goto(".")
    expect(page.locator("main section").first).to_have_id("needs")
    assert page.title().startswith("(5) ")
    expected = {
        "Proposed amendment": ("+ - [ ] write nothing", "onplan approve task_plan.md"),
        "Question": ("Blue or green?", 'onplan answer q1 --plan task_plan -m "your answer"'),
        "Stalled": ("3 tasks left", "onplan resume task_plan"),
        "Blocked": ("src/app.py", "onplan accept 2 --plan task_plan --as unblock"),
        "Review": ("Make part 1", "onplan accept 1 --plan task_plan --as reviewed"),
    }
    for heading, (text, command) in expected.items():
        expect(need(page, heading)).to_contain_text(text)
        expect(need(page, heading).locator(".command code")).to_have_text(command)
    need(page, "Review").get_by_role("button", name="Copy").focus()
    scratch.sh(copied(page))
    expect(need(page, "Review")).to_have_count(0)
    expect(page).to_have_title("(4) app · onplan")


def test_markup_stays_text(scratch, page):
    tasks = [{"id": "<b>/..?#1", "title": MARKUP, "AcceptanceCheck": "cat noise.txt"}, {"id": "2", "title": "Second"}]
    scratch.write({"plan.json": json.dumps({"title": MARKUP, "tasks": tasks}), "noise.txt": MARKUP}).commit()
    scratch.run("approve", "plan.json", "--yes")
    page.goto(".")
    scratch.write({"<img src=y onerror=alert(3)>": f"{MARKUP}\n"})
    scratch.run("done", tasks[0]["id"], "-m", MARKUP, ONPLAN_AGENT="<i>me")
    scratch.run("pause", "blocked", "-m", MARKUP)
    for place in (".need", "#plans h3", "#tasks", "#graph", "#timeline .log"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("main :is(img, script, i)")).to_have_count(0)

    follow(page.locator(".wide .node").first)
    for place in ("h1", "#thoughts", "#runs pre", ".hunk"):
        expect(page.locator(place)).to_contain_text(MARKUP)
    expect(page.locator("#files")).to_contain_text("<img src=y onerror=alert(3)>")
    expect(page.locator("main :is(img, script, i)")).to_have_count(0)
    decide(page.locator("#evidence"), "Reopen", MARKUP)
    expect(page.locator("#evidence .notice").first).to_contain_text(MARKUP)
    expect(page.locator("main :is(img, script, i)")).to_have_count(0)


def test_the_keyboard_reaches_a_task_and_open_output_survives_an_update(app, page):
    app.run("done", 1, "-m", "Too early.", status=1)
    app.finish(1)
    page.goto(".")
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.matches('.node')"):
            break
    expect(page.locator(".wide .arrow.traced")).to_have_count(1)
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "/task?" in url)
    failed = page.locator("#runs details").last
    failed.locator("summary").press("Enter")
    app.run("verify", status=1)
    expect(page.locator("#runs details")).to_have_count(3)
    expect(failed.locator("pre")).to_be_visible()


@pytest.mark.parametrize("tasks", [60, 1000])
def test_a_long_plan_is_legible_wide_and_narrow(scratch, page, tasks):
    scratch.write({"task_plan.md": plan_text(tasks).replace("the order schema", "x" * 150)})
    backgrounds = set()
    for width, scheme in ((1280, "light"), (360, "dark")):
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(".")
        assert page.evaluate("document.documentElement.scrollWidth") == width
        expect(page.locator(".node:visible")).to_have_count(60 if tasks == 60 else 20)
        assert page.locator(".node:visible text").first.bounding_box()["height"] >= 10
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_a_narrow_screen_opens_at_the_work_that_is_left(scratch, page):
    scratch.write({"task_plan.md": plan_text(60).replace("pending", "complete", 40)})
    page.set_viewport_size({"width": 360, "height": 800})
    page.goto(".")
    for view, item in ((".pictures", ".narrow .node.pending"), (".rows", "li[data-grade=pending]")):
        assert 0 < page.locator(item).first.bounding_box()["y"] - page.locator(view).bounding_box()["y"] < 300

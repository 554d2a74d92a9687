"""The board beside a real host's session and a pull request."""

from playwright.sync_api import expect

from tests.board.serving import decide, follow, need, serving
from tests.github.fake import REPO, FakeGitHub
from tests.rig import Rig, say, shell, write
from tests.support import plan_files


def test_a_real_session_is_watched_answered_and_accepted(tmp_path, open_tab):
    with Rig("claude", tmp_path, project="my app é") as rig:
        for name, text in plan_files(2, fields={2: ["**Review:** required"]}).items():
            rig.write(name, text)
        rig.sh("onplan install --host claude && git add -A && git commit -qm start")
        served = rig.enter_context(serving(rig.project, rig.env))
        page = open_tab(served.url)
        page.goto("plans/task_plan/approval")
        follow(page.get_by_role("button", name="Approve"))
        expect(page.locator("#news")).to_contain_text("Approved")

        first = [shell("onplan start 1"), write("out/1.txt", "ok\n"), shell("onplan done 1 -m 'Wrote part 1.'")]
        rig.script(*first, shell("onplan start 2; onplan pause waiting_user -m 'Staging or prod?'"), say("Which?"))
        rig.prompt("Carry out the plan.")
        expect(page.locator("#tasks .badge").first).to_have_text("verified")
        expect(page.locator(".agents")).to_contain_text("waits for you on 2")
        need(page, "Question task 2").get_by_role("textbox", name="Your answer").fill("Staging, in Oslo.")
        follow(page.get_by_role("button", name="Answer", exact=True))
        expect(page.locator("#news")).to_contain_text("Answered")

        rig.script(write("out/2.txt", "ok\n"), shell("onplan done 2 -m 'Wrote part 2.'"), say())
        rig.prompt("continue", resume=True)
        assert rig.model.saw("Staging, in Oslo.")
        follow(need(page, "Review").get_by_role("link"))
        expect(page.locator("tr.added")).to_contain_text("ok")
        decide(need(page, "Review"), "Accept")
        expect(page.locator("#news")).to_contain_text("The plan is complete.")
        rig.sh("onplan verify")


def test_a_task_that_waits_for_its_pull_request(scratch, page):
    with FakeGitHub() as github:
        scratch.env |= github.env
        scratch.plan(1, fields={1: ["**Requires:** pr-merged"]}).run("start", 1, session="s1", status=1)
        page.goto(".")
        expect(need(page, "Blocked")).to_contain_text("none is linked")
        github.pull(7)
        scratch.run("link", "--pr", 7, "--repo", REPO)
        scratch.run("start", 1, session="s1", status=1)
        expect(page.locator("#plans .facts")).to_contain_text(f"pull request {REPO}#7")
        expect(need(page, "Blocked")).to_contain_text("it is still open")
        assert "BLOCKED:" not in page.content() + scratch.run("report")
        follow(need(page, "Blocked").get_by_role("link"))
        expect(page.locator("#history")).to_contain_text("it is still open")
        assert "BLOCKED:" not in page.content()

        github.pull(7, merged=True)
        scratch.sh(page.locator(".need .command code").inner_text())
        expect(page.locator(".need")).to_have_count(0)
        scratch.finish(1, session="s1")
        expect(page.locator("h1 .badge")).to_have_text("checked")
        assert scratch.status()["state"] == "complete"

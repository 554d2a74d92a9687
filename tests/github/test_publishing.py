"""`publish`: one issue, only where a person said, whatever GitHub does meanwhile."""

import json
import shutil
import threading
import time

import pytest

import onplan
from tests.github.fake import REPO, TOKEN, eventually
from tests.github.machines import another_machine, call, finish, outside_code, publish, states
from tests.support import GOAL, phase_plan


def test_the_issue_holds_the_whole_plan(github, app):
    app.prove(1)
    assert f"{REPO}#1" in app.run("publish", "--repo", REPO)
    issue = github.issues[1]
    assert (github.labels(), issue["type"], issue["title"]) == (["planning"], {"name": "Plan"}, "kettle")
    for text in (GOAL, app.read("task_plan.md"), "project: `app`", "mode: `interactive`", "recipe: `general`"):
        assert text in issue["body"]
    assert "`Make part 1`: done, verified" in issue["body"]
    assert github.text().count("Wrote part 1.") == 1
    writes = len(github.writes())
    assert json.loads(app.run("publish", "--json", session="s1"))["number"] == 1
    assert (len(github.writes()), app.status()["outbox"]) == (writes, 0)


def test_nothing_is_sent_until_a_person_has_chosen(github, app):
    app.sh(f"git remote add origin https://github.example/{REPO}.git")
    assert "--repo" in app.run("publish", status=2)
    assert "only a person" in app.run("publish", "--repo", REPO, session="s1", status=1)
    app.run("publish", "--repo", "not a name", status=2)
    assert not github.requests
    publish(app, repo=REPO)
    sent = len(github.requests)
    app.run("publish", "--repo", "acme/elsewhere", session="s1", status=1)
    app.run("publish", "--board", "1", session="s1", status=1)
    assert len(github.requests) == sent


def test_a_ledger_that_came_with_a_clone_sends_nothing(github, published, tmp_path):
    clone = another_machine(tmp_path / "clone", github)
    shutil.copytree(published.root, clone.root, dirs_exist_ok=True)
    github.requests.clear()
    assert "--repo" in clone.run("publish", status=1)
    clone.run("approve", "--yes")
    finish(clone, 1)
    eventually(lambda: "nobody here chose" in str(call(clone, onplan.status).warnings))
    assert not github.requests


def test_progress_follows_by_itself_and_completion_closes_the_issue(github, published):
    published.finish(1, session="s1")
    eventually(lambda: "1 of 3 tasks finished" in github.text())
    finish(published, 2, 3)
    eventually(lambda: github.issues[1]["state_reason"] == "completed")
    assert [github.text().count(f"Wrote part {n}.") for n in (1, 2, 3)] == [1, 1, 1]
    call(published, onplan.reopen, "3")
    eventually(lambda: github.issues[1]["state"] == "open")


def test_parking_and_archiving(github, published):
    github.issues[1]["labels"].append({"name": "theirs"})
    published.run("park", "-m", "until the lid arrives")
    eventually(lambda: github.labels() == ["planning", "theirs", "parked"])
    assert "**Parked:** `until the lid arrives`" in github.issues[1]["body"]
    published.run("resume")
    eventually(lambda: github.labels() == ["planning", "theirs"])
    published.run("archive")
    eventually(lambda: (github.issues[1]["state"], github.issues[1]["state_reason"]) == ("closed", "not_planned"))


@pytest.mark.parametrize("status", [502, 0])
def test_an_issue_that_was_created_despite_an_error_is_found_by_listing(github, app, status):
    github.page_size, github.can_push = 2, False  # so it has no label to be found by
    for _ in range(9):
        github.add_issue()
    github.fail("POST", "/issues$", status, times=1, after=True)
    assert publish(app, repo=REPO).number == len(github.issues) == 10


def test_it_is_found_on_a_later_page_by_a_later_command(github, app):
    github.page_size = 2
    github.fail("POST", "/issues$", 429, times=1, after=True)
    app.run("publish", "--repo", REPO, status=1)
    for _ in range(3):
        github.add_issue(body=github.issues[1]["body"])  # strangers' copies come later, so they lose
        github.add_issue(pull_request={})
    assert (publish(app).number, len(github.issues)) == (1, 7)


def test_a_create_that_timed_out_is_not_sent_again_while_it_may_still_arrive(github, app, monkeypatch):
    monkeypatch.setattr("onplan.github.client._SECONDS", 2)
    github.fail("POST", "/issues$", 0, times=1, after=True, until=(late := threading.Event()))
    with pytest.raises(onplan.TransientBlockError, match="in time"):
        publish(app, repo=REPO)
    late.set()
    eventually(lambda: github.issues)
    assert publish(app).number == len(github.issues) == 1


def test_a_create_that_really_failed_is_sent_again(github, app):
    github.fail("POST", "/issues$", 502, times=1)
    assert publish(app, repo=REPO).number == len(github.issues) == 1


def test_a_comment_that_arrived_despite_an_error_is_not_repeated(github, app):
    finish(app, 1)
    github.fail("POST", "/comments", 502, times=1, after=True)
    publish(app, repo=REPO)
    assert len(github.comments[1]) == 1


def test_a_repository_without_the_type_still_gets_the_issue(github, app):
    github.types = []
    publish(app, repo=REPO)
    assert (len(github.issues), github.issues[1]["type"], github.labels()) == (1, None, ["planning"])


def test_a_dropped_label_is_reported(github, app):
    github.can_push = False
    assert "would not add the label `planning`" in app.run("publish", "--repo", REPO)


@pytest.mark.parametrize(("status", "cause"), [(0, "cannot be reached"), (503, "503"), (401, "token was refused")])
def test_local_work_goes_on_and_updates_wait(github, published, status, cause):
    github.fail(".*", "", status)
    finish(published, 1, 2)
    assert cause in published.run("publish", status=1)
    shown = published.run("status")
    assert cause in shown and "6 updates pending" in shown
    github.faults.clear()
    publish(published)
    assert "2 of 3 tasks finished" in github.text() and github.text().count("Wrote part 2.") == 1
    assert (published.status()["outbox"], published.status()["warnings"]) == (0, [])


@pytest.mark.parametrize(
    "limit",
    [
        {"headers": {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 86_400}},
        {"headers": {"retry-after": 600}},
        {"body": {"message": "You have exceeded a secondary rate limit."}},
    ],
)
def test_after_a_rate_limit_the_background_keeps_quiet(github, published, limit):
    github.fail(".*", "", 403, **limit)
    with pytest.raises(onplan.TransientBlockError, match="rate limit"):
        publish(published)
    github.faults.clear()
    github.requests.clear()
    finish(published, 1)
    published.sh("python -m onplan.publication.sender . task_plan")
    assert not github.requests and states(published)[0] == "done"
    publish(published)
    assert "Wrote part 1." in github.text()


def test_with_no_token_the_choice_is_kept(github, app):
    assert "GH_TOKEN" in app.run("publish", "--repo", REPO, status=1, GH_TOKEN="", PATH=str(app.home))
    assert not github.requests
    assert publish(app).number == 1


def test_nothing_private_is_published_or_stored(github, scratch):
    scratch.env["DEPLOY_SECRET"] = "s3cr3t-of-the-shop"
    check = "**Check:** `echo $((6 * 7))-from-the-check; test -f pass`"
    scratch.plan(fields={1: [check, f"Read {scratch.root}/src/app.py"]})
    publish(scratch, repo=REPO)
    scratch.work(1)
    said = f"See {scratch.home}/.profile; used {TOKEN} and s3cr3t-of-the-shop."
    assert "42-from-the-check" in scratch.run("done", 1, "-m", said, status=1, session="session-4711")
    publish(scratch)
    sent = json.dumps([request.body for request in github.requests])
    for private in ("42-from", str(scratch.root.parent), TOKEN, "s3cr3t", "4711"):
        assert private not in sent
    assert "Read ./src/app.py" in sent and "See ~/.profile; used [redacted] and [redacted]." in sent


def test_the_token_is_never_stored_or_shown(github, published):
    github.fail(".*", "", 401, body={"message": f"Bad credentials: {TOKEN}"})
    assert TOKEN not in published.run("publish", status=1) + published.run("status")
    stored = [path for folder in (published.root, published.home) for path in folder.rglob("*") if path.is_file()]
    assert not [path for path in stored if TOKEN.encode() in path.read_bytes()]


def test_our_text_mentions_nobody_and_refers_to_nothing(github, scratch):
    loud = "` @octocat fixes #12 --> </details> ``` @acme/all"
    plan = phase_plan().replace("kettle", loud).replace("Make part 1", loud) + f"\n````\n{loud}\n````\n{loud}\n"
    scratch.write({"task_plan.md": plan})
    call(scratch, onplan.done, "1", f"```\n{loud}\n~~~\n{loud}")
    call(scratch, onplan.park, loud)
    publish(scratch, repo=REPO)
    assert "@octocat" in github.text()
    for text in (*map(outside_code, github.texts()), github.issues[1]["title"]):
        assert "@octocat" not in text and "@acme" not in text and "#12" not in text


def test_what_people_wrote_is_kept(github, published):
    issue = github.issues[1]
    edited = issue["body"].replace("**0 of 3", "Mind the lid.\n**0 of 3")
    issue |= {"body": f"Above.\n\n{edited}\n\nBelow.".replace("\n", "\r\n"), "title": "Ours", "state": "closed"}
    github.add_comment(1, "A comment.", ("owner", "OWNER"))
    for task in (1, 2):
        finish(published, task)
        publish(published)
    assert issue["body"].startswith("Above.\n") and issue["body"].endswith("Mind the lid.\n\nBelow.")
    assert issue["body"].count("tasks finished") == issue["body"].count("2 of 3 tasks finished") == 1
    assert (issue["title"], issue["state"], github.texts()[1]) == ("Ours", "closed", "A comment.")


def test_an_edit_to_the_plans_text_stays_until_it_is_displaced_into_a_comment(github, published):
    github.issues[1]["body"] = github.issues[1]["body"].replace("## Phases", "Ask the potter.\n\n## Phases")
    finish(published, 1)
    assert "newer text" in str(publish(published).warnings)
    assert "Ask the potter." in github.issues[1]["body"]
    published.edit("task_plan.md", "Make part 3", "Make the lid")
    publish(published)
    assert "Make the lid" in github.issues[1]["body"] and "Ask the potter." in github.texts()[-1]


@pytest.mark.parametrize("cut", [0, 400])
def test_a_body_that_was_replaced_or_cut_is_added_to(github, published, cut):
    github.issues[1]["body"] = github.issues[1]["body"][:cut] + "\nAll mine."
    for _ in range(2):
        publish(published)
    body = github.issues[1]["body"]
    assert body.endswith("All mine.") and body.count(published.read("task_plan.md")) == 1


def test_an_ended_plans_issue_does_not_get_the_next_plan_in_its_file(github, published):
    github.fail(".*", "", 503)
    call(published, onplan.archive)
    published.write({"task_plan.md": "# Private\n\n- [ ] Unrelated\n"})
    github.faults.clear()
    publish(published, plan="task_plan")
    assert github.issues[1]["state"] == "closed" and "Unrelated" not in github.text()


def test_simultaneous_publishes_make_one_issue(github, app):
    finish(app, 1)
    processes = [app.spawn("publish", "--repo", REPO) for _ in range(4)]
    assert [(each.communicate()[0].count("#1"), each.returncode) for each in processes] == [(1, 0)] * 4
    assert (len(github.issues), len(github.comments[1])) == (1, 1)


def test_a_deleted_issue_is_replaced_only_when_a_person_says_so(github, published):
    finish(published, 1)
    publish(published)
    github.fail(".*", "/issues/1", 410)
    assert f"--repo {REPO}` opens a new issue" in published.run("publish", status=1)
    published.run("publish", "--repo", REPO, session="s1", status=1)
    assert publish(published, repo=REPO).number == len(github.issues) == 2
    assert "Wrote part 1." in github.text(2) and "1 of 3 tasks finished" in github.text(2)


def test_a_huge_plan_is_refused_before_anything_is_sent(github, scratch):
    scratch.write({"task_plan.md": "- [ ] One\n\n```\n" + "padding padding\n" * 150_000 + "```\n"})
    assert "over 2 MB" in scratch.run("publish", "--repo", REPO, status=2)
    assert not github.requests and not (scratch.root / ".onplan").exists()

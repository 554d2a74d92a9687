"""`resume N` on another machine, and two machines on one issue."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import onplan
from tests.github.fake import REPO, eventually
from tests.github.machines import another_machine, call, finish, notes, publish, resume, states
from tests.support import phase_plan, plan_files


@pytest.fixture
def third(github, tmp_path):
    return another_machine(tmp_path / "third", github)


def approve(machine):
    call(machine, lambda project: onplan.approve(project, onplan.propose(project)))


def test_the_plan_arrives_whole_and_unapproved(github, published, other):
    finish(published, 1)
    call(published, onplan.start, "2")
    call(published, onplan.note, "The spout leaks.", type="decision")
    published.run("link", "--pr", 7)
    publish(published)
    said = other.run("resume", 1, "--repo", REPO)
    assert 'Last note: "The spout leaks."' in said and "onplan approve task_plan.md" in said
    assert other.read("task_plan.md") == published.read("task_plan.md")
    status = other.status()
    assert (status["approved"], status["tasks"][0]["verified"]) == (False, False)
    assert states(other) == ["done", "in_progress", "pending"]
    assert notes(other) == ["Wrote part 1.", "The spout leaks."]
    assert other.log("linked")[0]["data"]["number"] == 7
    record = github.text()
    other.run("resume", 1)
    approve(other)
    publish(other)
    assert (len(notes(other)), states(other)[0], github.text()) == (2, "done", record)


@pytest.mark.parametrize(("newline", "codec"), [("\r\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\n", "utf-8")])
def test_the_file_is_restored_byte_for_byte(github, scratch, other, newline, codec):
    text = "# Théière 茶 @me\n\n- [x] One  \n- [ ] Two\n\n```text\n<!-- onplan:end {} -->\n```\n\n\n"
    scratch.write({"docs/my plan.md": text.replace("\n", newline).encode(codec)})
    publish(scratch, plan="docs/my plan.md", repo=REPO)
    resume(other)
    assert (other.root / "docs/my plan.md").read_bytes() == (scratch.root / "docs/my plan.md").read_bytes()


def test_a_json_plan_travels_too(github, scratch, other):
    scratch.write({"prd.json": json.dumps({"steps": [{"id": f"S{n}", "summary": f"Step {n}"} for n in (1, 2)]})})
    publish(scratch, plan="prd.json", repo=REPO)
    resume(other)
    call(other, onplan.done, "S1", "Did it.")
    assert not publish(other).warnings and not publish(scratch, plan="prd.json").warnings
    resume(scratch)
    assert states(scratch) == ["done", "pending"]


def test_a_record_that_outgrows_the_body(github, scratch, other):
    github.page_size = 2
    scratch.write({"task_plan.md": phase_plan(700)})
    long = ["é`" * 50_000, "`" * 70_000]
    for text in long:
        call(scratch, onplan.note, text)
    publish(scratch, repo=REPO)
    size = len(github.text())
    finish(scratch, 1, 600)
    publish(scratch)
    assert max(map(len, github.texts())) <= 60_000 and len(github.text()) < size + 2000
    resume(other)
    assert other.read("task_plan.md") == scratch.read("task_plan.md")
    assert notes(other) == [*long, "Wrote part 1.", "Wrote part 600."]


def test_strangers_records_are_ignored(github, published, other, third):
    finish(published, 1)
    publish(published)
    theirs, github.comments[1] = github.texts()[1:], []
    github.issues[1]["body"] = next(each for each in github.writes() if "title" in each.body).body["body"]
    for text in theirs:
        github.add_comment(1, text, ("stranger", "CONTRIBUTOR"))
        github.add_comment(1, "> " + text.replace("\n", "\n> "), ("owner", "OWNER"))  # quoted in a reply
    resume(other)
    assert (states(other)[0], notes(other)) == ("pending", [])
    for text in theirs:
        github.add_comment(1, text, ("colleague", "MEMBER"))
    resume(third)
    assert (states(third)[0], notes(third)) == ("done", ["Wrote part 1."])


def test_two_machines_keep_each_others_progress(github, published, other, third):
    resume(other)
    stale = github.issues[1]["body"]
    finish(published, 1)
    publish(published)
    github.issues[1]["body"] = stale  # as if the other's write had crossed ours
    call(other, onplan.skip, "1")
    finish(other, 2)
    publish(other)
    resume(third)
    assert (states(third), notes(third)) == (["done", "done", "pending"], ["Wrote part 1.", "Wrote part 2."])
    assert "2 of 3 tasks finished" in github.text()


def test_work_from_elsewhere_is_only_ticked_in_an_approved_plan(github, published, other):
    resume(other)
    finish(other, 1)
    publish(other)
    resume(published)
    assert states(published)[0] == "ticked"
    published.run("done", 1, status=1)  # the check runs here, and fails
    publish(published)
    assert "1 of 3 tasks finished" in github.text()


def test_a_task_that_was_taken_back_is_open_everywhere(github, published, other):
    finish(published, 1)
    publish(published)
    resume(other)
    call(published, onplan.reopen, "1")
    publish(published)
    finish(other, 2)
    publish(other)
    resume(other)
    assert states(other) == ["pending", "done", "pending"]


def test_an_amendment_is_not_undone_by_a_machine_with_the_old_text(github, published, other):
    resume(other)
    published.edit("task_plan.md", "### Phase 1:", "### Phase 0: Buy clay\n- **Status:** pending\n\n### Phase 1:")
    approve(published)
    publish(published)
    finish(other, 2)
    assert "newer text" in str(publish(other).warnings)
    github.fail("POST", "/comments", 503)
    finish(other, 3)  # which is still unsent when the new text arrives
    resume(other)
    assert states(other) == ["pending", "pending", "done", "done"]
    github.faults.clear()
    assert not publish(other).warnings and "2 of 4 tasks finished" in github.text()


def test_an_agent_may_restore_but_only_a_person_turns_publishing_on(github, published, other):
    writes = len(github.writes())
    assert f"onplan publish --repo {REPO}" in other.run("resume", 1, "--repo", REPO, session="s2")
    other.finish(1, session="s2")
    other.run("publish", "--repo", REPO, session="s2", status=1)
    assert len(github.writes()) == writes
    assert publish(other, repo=REPO).number == len(github.issues) == 1
    assert "1 of 3 tasks finished" in github.text()


def test_ticks_without_evidence_do_not_close_the_issue_from_elsewhere(github, published, other):
    published.write({"task_plan.md": published.read("task_plan.md").replace("pending", "complete")})
    publish(published)
    assert github.issues[1]["body"].count("ticked, with no evidence") == 3
    resume(other)
    publish(other)
    assert github.issues[1]["state"] == "open"


def test_a_parked_plan_is_taken_up_by_a_person_only(github, published, other, third):
    call(published, onplan.park, "until spring")
    publish(published)
    assert "until spring" in other.run("resume", 1, "--repo", REPO, session="s2")
    assert (other.status("task_plan.md")["state"], github.labels()) == ("parked", ["planning", "parked"])
    resume(third)
    eventually(lambda: github.labels() == ["planning"])


@pytest.mark.parametrize(
    "path",
    ["../out.md", "/tmp/out.md", "a/../../out.md", "..\\out.md", ".git/hooks/x.md", "CLAUDE.md", "conftest.py",
     "link/out.md", "README.md", "README.md/x.md", ""],
)  # fmt: skip
def test_a_path_from_the_issue_escapes_and_overwrites_nothing(github, published, other, path):
    other.write({"README.md": "- [ ] Mine\n"})
    (other.root / "link").symlink_to(other.home)
    path = path.replace("/tmp", str(other.home))
    issue = github.issues[1]
    issue["body"] = re.sub(r'"path":"[^"]*"', lambda _: f'"path":{json.dumps(path)}', issue["body"])
    resume(other)
    written = {each.relative_to(other.root.parent).as_posix() for each in other.root.parent.rglob("*.md")}
    assert written == {"app/README.md", "app/.planning/issue-1/task_plan.md"}
    assert other.read("README.md") == "- [ ] Mine\n"


def test_a_clones_own_copy_of_the_plan_is_used(github, published, other):
    other.write(plan_files())
    finish(published, 1)
    publish(published)
    resume(other)
    assert other.read("task_plan.md") == published.read("task_plan.md")
    assert not (other.root / ".planning").exists()


def test_what_is_no_plan_issue_changes_nothing(github, other):
    github.add_issue(body='<!-- onplan:begin {"plan":7} -->')
    assert "not a Plan issue" in other.run("resume", 1, "--repo", REPO, status=2)
    assert "missing" in other.run("resume", 2, "--repo", REPO, status=1)
    assert "--repo" in other.run("resume", 1, status=2)
    assert [each.name for each in other.root.iterdir()] == [".git"]


def test_another_spelling_of_a_mark_is_no_new_text(github, scratch, other):
    scratch.write({"task_plan.md": phase_plan().replace("pending", "completed", 1)})
    publish(scratch, repo=REPO)
    resume(other)
    call(other, onplan.reopen, "1")
    assert not publish(other).warnings and not publish(scratch).warnings


def test_machines_at_work_together_end_up_agreeing(github, scratch, other, third):
    scratch.write({"task_plan.md": phase_plan(8)})
    publish(scratch, repo=REPO)
    resume(other)

    def work(machine, tasks):
        for task in tasks:
            finish(machine, task)
            publish(machine)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, (scratch, other), ((1, 3, 5), (2, 4, 6, 8))))
    resume(third)
    assert states(third) == ["done"] * 6 + ["pending", "done"]
    assert sorted(notes(third)) == [f"Wrote part {n}." for n in (1, 2, 3, 4, 5, 6, 8)]

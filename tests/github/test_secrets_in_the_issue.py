"""What was hidden stays hidden, whoever sends next, and never overwrites the real thing."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import onplan
from onplan.core.redaction import Redaction
from onplan.publication.unhiding import with_own_lines
from tests.github.fake import REPO, eventually
from tests.github.machines import call, finish, publish, resume

SECRET = "x9kQ2vLpZr7"


def sent(github):
    return json.dumps([request.body for request in github.requests])


@pytest.mark.parametrize(("env_file", "cwd"), [("src/.env", "src"), ("apps/web/.env", ""), ("../side/.env", "../side")])
def test_an_env_file_anywhere_in_the_project_counts(github, published, env_file, cwd):
    published.sh("git worktree add -q ../side")
    published.write({env_file: f"DB_PASS={SECRET}\n"})
    published.run("note", "-m", f"I logged in with {SECRET}.", cwd=cwd)
    eventually(lambda: "I logged in with" in github.text())
    assert SECRET not in sent(github)


@pytest.mark.parametrize("knower", ["approve", "publish"])
def test_a_secret_in_the_plan_stays_hidden_from_those_who_lack_the_variable(github, scratch, knower):
    scratch.plan(approve=False, fields={1: [f"Log in with {SECRET}"]})
    for command in (["approve", "--yes"], ["publish", "--repo", REPO]):
        scratch.run(*command, **({"DB_PASS": SECRET} if command[0] == knower else {}))
    finish(scratch, 1)
    publish(scratch)
    assert "1 of 3 tasks finished" in github.text() and SECRET not in sent(github)


def test_a_password_stays_hidden_after_it_was_changed(github, published):
    published.write({".gitignore": ".env\n", ".env": f"DB_PASS={SECRET}\n"}).run("start", 1)
    assert not any(SECRET.encode() in path.read_bytes() for path in (published.root / ".onplan").glob("ledger.db*"))
    published.write({".env": "DB_PASS=Zq52newvalue\n"}).work(1)
    published.run("done", 1, "-m", f"Changed `{SECRET}`, to Zq52newvalue.")
    publish(published)
    assert "Changed `[redacted]`, to [redacted]." in github.text()


def test_resuming_keeps_the_real_values_here_and_points_out_the_holes_elsewhere(github, scratch, other):
    scratch.plan(fields={1: [f"[ ] use db://app:{SECRET}@db in {scratch.root}/src"]})
    before = scratch.read("task_plan.md")
    publish(scratch, repo=REPO)
    assert "hides a secret on line 14" in resume(other)
    other.edit("task_plan.md", "write out/2.txt", "write out/2.txt, briefly")
    publish(other)
    assert "hides a secret" not in resume(scratch)
    assert scratch.read("task_plan.md") == before.replace("write out/2.txt", "write out/2.txt, briefly")


@given(st.permutations([f"- [ ] use db://a:{SECRET}@db", "One", "Two", "", "Three"]), st.booleans())
def test_a_line_gets_its_secret_back_wherever_it_went_unless_it_was_edited(lines, is_edited):
    own = "\n".join(sorted(lines))
    wanted = "\n".join(lines).replace("[ ]", "[x]").replace("@db", "@elsewhere" if is_edited else "@db")
    hide = Redaction()
    assert with_own_lines(hide(wanted), hide(own), own) == (hide(wanted) if is_edited else wanted)


def test_a_plan_whose_last_task_takes_its_file_away_still_closes_its_issue(github, published):
    github.fail(".*", "", 503)
    finish(published, 1, 2)
    published.work(3)
    published.sh("mkdir old && git mv task_plan.md old/")
    call(published, onplan.done, "3", "Wrote it, and put the plan away.")
    github.faults.clear()
    publish(published, plan="task_plan")
    assert "3 of 3 tasks finished" in github.text() and github.issues[1]["state_reason"] == "completed"

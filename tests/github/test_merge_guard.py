"""`Requires: pr-merged` and the `ship` recipe."""

import subprocess
import sys

import pytest

import onplan
from tests.github.fake import REPO, eventually


@pytest.fixture
def ship(scratch, github):
    """A plan from the recipe, in which only Compound is left."""
    scratch.write({"src/app.py": "a = 1\n", "README.md": "App\n"})
    with scratch.project() as project:
        onplan.init(project, recipe="ship")
        scratch.commit()
        onplan.approve(project, onplan.propose(project))
        for task in "1234":
            scratch.change("findings.md")
            onplan.done(project, task, "Did it.")
    return scratch


@pytest.fixture
def linked(ship):
    ship.run("link", "--pr", 7, "--repo", REPO)
    return ship


@pytest.fixture
def compounding(linked, github):
    github.pull(7, merged=True)
    linked.run("start", 5)
    return linked


def test_the_recipe_ends_in_compound(ship):
    titles = [task["title"] for task in ship.status()["tasks"]]
    assert titles == ["Refine", "Plan", "Deliver", "Review", "Compound"]


@pytest.mark.parametrize("command", [["start", 5], ["done", 5, "-m", "Lessons."]])
def test_no_linked_pull_request_is_persistent_and_asks_nobody(ship, github, command):
    said = ship.run(*command, status=1)
    assert "BLOCKED:PERSISTENT" in said and "onplan link --pr" in said
    assert not github.requests
    assert ship.status()["next"] is None  # so no agent or runner is given it


def test_that_refusal_needs_no_http_library(ship):
    script = "import sys; sys.modules['httpx'] = None; from onplan.cli.main import main; main(['start', '5'])"
    run = subprocess.run([sys.executable, "-c", script], cwd=ship.root, env=ship.env, capture_output=True, text=True)
    assert "none is linked" in run.stderr


def test_linking_makes_the_task_ready_again_without_the_network(ship, github):
    ship.run("start", 5, status=1)
    ship.run("link", "--pr", 7, "--repo", REPO, session="s1")
    status = ship.status()
    assert (status["next"], status["needs"], github.requests) == ("5", [], [])


def test_an_open_pull_request_is_transient_until_it_merges(linked, github):
    github.pull(7)
    for _ in range(2):
        assert "BLOCKED:TRANSIENT" in linked.run("start", 5, status=1)
    assert len(linked.log("blocked")) == 1
    github.pull(7, merged=True)
    linked.run("start", 5)
    assert linked.states()[4] == "in_progress"


def test_closed_unmerged_is_persistent_until_another_is_linked(linked, github):
    github.pull(7, state="closed")
    said = linked.run("start", 5, status=1)
    assert "BLOCKED:PERSISTENT" in said and "closed unmerged" in said
    github.pull(8, merged=True, repo="acme/app")
    linked.run("link", "--pr", f"{github.url}/acme/app/pull/8/files")
    linked.run("start", 5)


@pytest.mark.parametrize(
    ("status", "headers", "signal", "cause"),
    [
        (404, {}, "PERSISTENT", "missing, or the token has no access"),
        (401, {}, "PERSISTENT", "token was refused"),
        (403, {}, "PERSISTENT", "lacks permission"),
        (403, {"x-ratelimit-remaining": "0"}, "TRANSIENT", "rate limit"),
        (429, {"retry-after": "60"}, "TRANSIENT", "rate limit"),
        (503, {}, "TRANSIENT", "503"),
        (0, {}, "TRANSIENT", "cannot be reached"),
    ],
)
def test_a_pull_request_that_cannot_be_read_is_never_taken_for_merged(linked, github, status, headers, signal, cause):
    github.pull(7, merged=True)
    github.fail("GET", "/pulls/", status, headers=headers)
    with linked.project() as project, pytest.raises(onplan.RefusedError, match=f"BLOCKED:{signal} .*{cause}"):
        onplan.start(project, "5")
    assert linked.states()[4] == "blocked"


def test_the_repository_defaults_to_gits_origin(ship, github):
    assert "--repo" in ship.run("link", "--pr", 7, status=2)
    ship.sh("git remote add origin git@127.0.0.1:acme/app.git")
    assert "acme/app#7" in ship.run("link", "--pr", "#7")


@pytest.mark.parametrize("given", [["0"], ["x"], ["-3"], ["7", "--repo", "acme/.."], ["7", "--repo", "a/b/c?d"]])
def test_a_bad_name_is_refused(ship, given):
    ship.run("link", "--pr", *given, status=2)
    assert not ship.log("linked")


def test_compound_may_change_documentation(compounding):
    compounding.write({"docs/lessons.md": "Test early.\n"}).commit()
    assert "complete" in compounding.run("done", 5, "-m", "Wrote the lessons.")


@pytest.mark.parametrize("path", ["src/app.py", "test/a.py", "tests/unit/a.py"])
def test_the_first_violation_gets_a_retry_with_the_constraint(compounding, path):
    compounding.write({path: "changed\n"}).commit()
    said = compounding.run("done", 5, "-m", "Lessons.", status=1)
    assert path in said and "do not change src/**, test/**, tests/**" in said and "PERSISTENT" not in said
    compounding.sh("git revert --no-edit HEAD")
    compounding.run("done", 5, "-m", "Lessons only.")


def test_the_second_violation_waits_for_a_person(compounding):
    compounding.write({"src/app.py": "changed\n"})
    compounding.run("done", 5, "-m", "Lessons.", status=1)
    assert "BLOCKED:PERSISTENT" in compounding.run("done", 5, "-m", "Lessons.", status=1)
    compounding.run("link", "--pr", 8, "--repo", REPO, session="s1")  # which clears merge blocks only
    assert compounding.states()[4] == "blocked"


LESSONS = 'echo "$ONPLAN_CONSTRAINT" >> "$HOME/attempts"; echo Lessons > LESSONS.md; echo "Wrote the lessons."'


def test_the_runner_never_sends_compound_without_a_link(ship, github):
    assert "BLOCKED:PERSISTENT" in ship.commit().run("run", "--agent-cmd", LESSONS, status=1)
    assert not (ship.home / "attempts").exists() and not github.requests


def test_under_the_runner_compound_starts_by_itself_after_the_merge(linked, github):
    github.pull(7)
    run = linked.commit().spawn("run", "--agent-cmd", LESSONS)
    try:
        eventually(lambda: github.requests and linked.states()[4] == "blocked")
        assert not (linked.home / "attempts").exists()
        github.pull(7, merged=True)
        printed, _ = run.communicate(timeout=120)
    finally:
        run.kill()
    assert (run.returncode, linked.status()["state"]) == (0, "complete"), printed


@pytest.mark.parametrize(("strays", "state"), [('[ -z "$ONPLAN_CONSTRAINT" ]', "done"), ("true", "blocked")])
def test_the_runner_retries_compound_once_with_the_constraint(linked, github, strays, state):
    github.pull(7, merged=True)
    agent = f"{strays} && echo more >> src/app.py; {LESSONS}"
    printed = linked.commit().run("run", "--agent-cmd", agent, status=int(state == "blocked"))
    assert (linked.home / "attempts").read_text() == "\ndo not change src/**, test/**, tests/**\n"
    assert (linked.states()[4], "BLOCKED:PERSISTENT" in printed) == (state, state == "blocked")

"""The optional board and sub-issues."""

import re

import pytest

import onplan
from tests.github.fake import REPO
from tests.github.machines import another_machine, call, finish, publish, resume
from tests.support import plan_files


def queries(github):
    return [each for each in github.requests if each.path == "/graphql"]


def test_without_a_board_there_is_no_graphql(github, published):
    assert not queries(github)


def test_missing_fields_are_created_and_their_ids_kept(github, app):
    for n in range(120):
        github.board.add_field(f"Other {n}", "TEXT")
    github.board.add_field("recipe", "TEXT")  # on the second page, and as someone spelt it
    app.run("publish", "--repo", REPO, "--board", "acme/1")
    values = github.board.values()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", values.pop("Last active"))
    assert values == {"Status": "Todo", "recipe": "general", "Mode": "interactive"}
    github.requests.clear()
    finish(app, 1)
    publish(app)
    assert (github.board.values()["Status"], len(queries(github))) == ("In Progress", 1)
    finish(app, 2, 3)
    publish(app)
    assert github.board.values()["Status"] == "Done"


def test_stale_ids_are_looked_up_again(github, app):
    publish(app, repo=REPO, board="1")
    github.board.remove_field("Status")
    github.board.items.clear()
    finish(app, 1)
    publish(app)
    assert github.board.values().keys() == {"Status", "Mode", "Recipe", "Last active"}


def test_another_machine_keeps_the_board_unless_it_is_someone_elses(github, app, other, tmp_path):
    publish(app, repo=REPO, board="1")
    resume(other)
    finish(other, 1)
    publish(other)
    assert github.board.values()["Status"] == "In Progress"
    github.issues[1]["body"] = github.issues[1]["body"].replace("acme/1", "victim/1")
    resume(third := another_machine(tmp_path / "third", github))
    publish(third)
    assert "victim" not in str(queries(github))


def test_a_teams_own_options_are_left_alone(github, app):
    github.board.remove_field("Status")
    field = github.board.add_field("Status", "SINGLE_SELECT", ["Backlog", "🏗 In progress"])
    assert "no option for Status (Todo)" in str(publish(app, repo=REPO, board="1").warnings)
    finish(app, 1)
    publish(app)
    assert (github.board.values()["Status"], len(field["options"])) == ("🏗 In progress", 2)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [("INSUFFICIENT_SCOPES", "PERSISTENT .*gh auth refresh"), ("RATE_LIMITED", "TRANSIENT .*rate limit")],
)
def test_an_error_inside_a_200_does_not_hold_up_the_issue(github, app, kind, expected):
    github.fail("POST", "/graphql", 200, body={"data": None, "errors": [{"type": kind, "message": "No."}]})
    finish(app, 1)
    with pytest.raises(onplan.RefusedError, match=expected):
        publish(app, repo=REPO, board="1")
    assert "Wrote part 1." in github.text() and "not its board" in app.run("status")
    github.faults.clear()
    publish(app)
    assert github.board.values()["Status"] == "In Progress"


@pytest.mark.parametrize("board", ["acme/2", "nobody/1"])
def test_a_wrong_board_is_named_and_can_be_dropped(github, app, board):
    assert "not its board" in app.run("publish", "--repo", REPO, "--board", board, status=1)
    assert not publish(app, board="none").warnings


@pytest.fixture
def dispatched(github, scratch):
    scratch.write(plan_files(fields={3: ["**DependsOn:** 1"]}))
    call(scratch, onplan.init, mode="dispatch")
    return scratch


def test_sub_issues_follow_their_tasks(github, dispatched, other):
    dispatched.run("publish", "--repo", REPO, "--sub-issues")
    assert [github.issues[n]["title"] for n in github.children[1]] == [f"Make part {n}" for n in (1, 2, 3)]
    assert (github.blockers[2], github.blockers[3], github.blockers[4], github.labels(2)) == ([], [2], [2], [])
    resume(other)
    finish(other, 1)
    call(other, onplan.skip, "2")
    publish(other)
    assert [each["state_reason"] for each in github.issues.values()] == [None, "completed", "not_planned", None]


@pytest.mark.parametrize(("path", "after"), [("/issues$", True), ("/sub_issues", False), ("/blocked_by", True)])
def test_sub_issues_are_made_once_despite_errors(github, dispatched, path, after):
    publish(dispatched, repo=REPO)
    github.fail("POST", path, 502, times=1, after=after)
    publish(dispatched, sub_issues=True)
    assert (len(github.issues), github.children[1], github.blockers[4]) == (4, [2, 3, 4], [2])


def test_sub_issues_need_dispatch_mode(github, app):
    assert "dispatch" in app.run("publish", "--repo", REPO, "--sub-issues", status=2)
    assert not github.requests

"""GitHub is asked about the right thing: after a transfer, on another server, in a fork, on another branch."""

import pytest

import onplan
from onplan.github.address import address_from
from onplan.github.names import site_of
from tests.github.fake import REPO, eventually
from tests.github.machines import call, finish, publish, resume
from tests.support import phase_plan


@pytest.fixture
def waiting(scratch, github):
    return scratch.plan(fields={1: ["**Requires:** pr-merged"]})


def test_after_a_transfer_nothing_is_written_until_a_person_follows_it(github, published):
    bystander = github.add_issue()
    github.transfer(1, "acme/app", 2)
    github.requests.clear()
    finish(published, 1)
    call(published, onplan.archive)
    eventually(lambda: "onplan publish --repo acme/app" in str(call(published, onplan.status).warnings))
    for options in ([], ["--repo", REPO]):
        assert "transferred to acme/app#2" in published.run("publish", *options, status=1)
    published.run("publish", "--repo", "acme/app", session="s1", status=1)
    assert not github.writes()

    assert "acme/app#2" in published.run("publish", "--repo", "acme/app")
    assert (github.issues[1]["state"], bystander["state"], len(github.issues)) == ("closed", "open", 2)
    assert github.text().count("Wrote part 1.") == 1 and published.status()["warnings"] == []


def test_resuming_a_transferred_issue_says_where_it_is(github, published, other):
    github.transfer(1, "acme/app", 40)
    with pytest.raises(onplan.RefusedError, match="onplan resume 40 --repo acme/app"):
        resume(other)
    assert "Restored task_plan.md" in other.run("resume", 40, "--repo", "acme/app")


def test_a_renamed_repository_keeps_its_issue_under_either_name(github, published):
    github.rename("acme/roadmap")
    finish(published, 1)
    publish(published)
    assert "Wrote part 1." in github.text()
    assert (publish(published, repo="acme/roadmap").number, len(github.issues)) == (1, 1)


def test_a_transferred_sub_issue_is_closed_where_it_is(github, scratch):
    scratch.run("init", "--mode", "dispatch")
    scratch.write({"task_plan.md": phase_plan(2, top="")})
    publish(scratch, repo=REPO, sub_issues=True)
    bystander = github.add_issue()
    github.transfer(2, "acme/app", bystander["number"])
    call(scratch, onplan.skip, "1")
    publish(scratch)
    assert (github.issues[2]["state"], bystander["state"]) == ("closed", "open")


@pytest.mark.parametrize(
    "command",
    [
        "link --pr https://git.example/acme/plans/pull/7",
        "link --pr https://git.example/acme/plans/-/merge_requests/7",
        "link --pr 7 --repo git@git.example:acme/plans.git",
        "link --pr 7",
        "resume 1",
        "resume 1 --repo https://git.example/acme/plans",
        "publish --repo https://bo:hunter2@git.example/acme/plans",
        "publish --repo acme/plans --board https://git.example/orgs/acme/projects/1",
    ],
)
def test_an_address_on_another_server_is_refused_with_the_cause(waiting, github, command):
    waiting.sh("git remote add origin https://git.example/acme/plans.git")
    said = waiting.run(*command.split(), status=2)
    assert "on git.example" in said and "hunter2" not in said and not github.requests


@pytest.mark.parametrize("named", [[f"https://git.example/{REPO}/pull/7"], [7, "--repo", REPO], [f"{REPO}#7"]])
def test_a_link_remembers_its_server(waiting, github, named):
    github.pull(7, merged=True)
    waiting.run("link", "--pr", *named, GITHUB_API_URL="", GH_HOST="git.example")
    assert "GH_HOST=git.example" in waiting.run("start", 1, status=1) and not github.requests


@pytest.mark.parametrize(
    ("url", "env", "is_served"),
    [
        ("https://www.GitHub.com/a/b", {}, True),
        ("ssh://git@ssh.github.com:443/a/b.git", {}, True),
        ("github.com:a/b", {}, True),
        ("https://github.com@git.example/a/b", {}, False),
        ("https://github.com.example/a/b", {}, False),
        ("https://github.com/a/b", {"GH_HOST": "git.example"}, False),
        ("ssh://git@git.example:2222/a/b", {"GH_HOST": "git.example"}, True),
        ("https://git.example:8443/a/b", {"GH_HOST": "git.example"}, False),
        ("https://git.example:8443/a/b", {"GH_HOST": "git.example:8443"}, True),
        ("https://acme.ghe.com/a/b", {"GH_HOST": "acme.ghe.com"}, True),
    ],
)
def test_which_addresses_are_on_the_configured_server(url, env, is_served):
    assert address_from(env).serves(site_of(url)) == is_served


def test_an_ssh_alias_is_resolved(waiting):
    waiting.write({"../bin/ssh": '#!/bin/sh\n[ "$1 $3" = "-G work" ] && echo hostname 127.0.0.1\n'})
    waiting.sh("chmod +x ../bin/ssh && git remote add origin git@work:acme/app.git")
    path = f"{waiting.root.parent / 'bin'}:{waiting.env['PATH']}"
    assert "acme/app#7" in waiting.run("link", "--pr", 7, PATH=path)


def test_with_an_upstream_a_bare_number_needs_a_repository_or_ghs_default(waiting, github):
    waiting.sh(f"git remote add origin {github.url}/bo/app && git remote add upstream {github.url}/acme/app")
    assert "bo/app, acme/app" in waiting.run("link", "--pr", 7, status=2)
    waiting.sh("git config remote.upstream.gh-resolved base")
    assert "acme/app#7" in waiting.run("link", "--pr", 7)


def test_a_forks_own_pull_request_counts_only_when_it_is_named(waiting, github, other):
    github.parents["bo/app"] = "acme/app"
    github.pull(7, merged=True, repo="bo/app")
    waiting.sh(f"git remote add origin {github.url}/bo/app")
    waiting.run("link", "--pr", 7)
    assert "onplan link --pr 7 --repo acme/app" in waiting.run("start", 1, status=1)
    publish(waiting, repo=REPO)
    resume(other)
    other.run("approve", "--yes")
    assert "is a fork" in other.run("start", 1, status=1)
    waiting.run("link", "--pr", 7, "--repo", "bo/app")
    waiting.run("start", 1)


def test_a_merge_into_another_branch_counts_only_when_that_is_named(waiting, github, other):
    github.pull(7, merged=True, base="stacked")
    waiting.run("link", "--pr", 7, "--repo", REPO)
    said = waiting.run("start", 1, status=1)
    assert "BLOCKED:PERSISTENT" in said and "into main, but it went into stacked" in said
    waiting.sh(said.rpartition("run: ")[2])
    waiting.run("start", 1)
    publish(waiting, repo=REPO)
    resume(other)
    assert [each["data"]["base"] for each in other.log("linked")] == ["stacked"]


def test_two_repositories_for_one_pull_request_are_refused(waiting):
    assert "only one" in waiting.run("link", "--pr", "acme/app#7", "--repo", REPO, status=2)

"""The address, the token, and where the token may go."""

import pytest

from onplan import InputError
from onplan.github.address import address_from, find_token
from onplan.github.client import Client
from onplan.github.errors import GitHubError
from onplan.github.rest import Repository
from tests.github.contract import rest_faults
from tests.github.fake import REPO, FakeGitHub


@pytest.mark.parametrize(
    ("env", "rest", "graphql"),
    [
        ({}, "https://api.github.com", "https://api.github.com/graphql"),
        ({"GH_HOST": "GitHub.com"}, "https://api.github.com", "https://api.github.com/graphql"),
        ({"GH_HOST": "acme.ghe.com"}, "https://api.acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ({"GH_HOST": "git.example"}, "https://git.example/api/v3", "https://git.example/api/graphql"),
        ({"GH_HOST": "x", "GITHUB_API_URL": "http://[::1]:9/"}, "http://[::1]:9", "http://[::1]:9/graphql"),
    ],
)
def test_addresses(env, rest, graphql):
    assert (address_from(env).rest, address_from(env).graphql) == (rest, graphql)


@pytest.mark.parametrize(
    "url", ["http://git.example", "http://127.0.0.1.example", "http://127.0.0.1@git.example", "ftp://x", "https://x:y"]
)
def test_addresses_that_are_refused(url):
    with pytest.raises(InputError, match="GITHUB_API_URL"):
        address_from({"GITHUB_API_URL": url})


def test_the_order_of_tokens(tmp_path):
    (tmp_path / "gh").write_text('#!/bin/sh\necho "gh-for-$4"\n')
    (tmp_path / "gh").chmod(0o755)
    env = {"PATH": str(tmp_path), "GITHUB_TOKEN": "second", "GH_TOKEN": "first\n", "GH_ENTERPRISE_TOKEN": "own"}
    assert find_token(env, address_from({"GH_HOST": "git.example"})) == "own"
    for expected, variable in (("first", "GH_TOKEN"), ("second", "GITHUB_TOKEN"), ("gh-for-github.com", "PATH")):
        assert find_token(env, address_from({})) == expected
        del env[variable]


def test_a_redirect_keeps_its_method_and_its_server(github):
    github.add_issue(), github.add_issue()
    github.fail("POST", "/issues/1/", 301, headers={"Location": f"/repos/{REPO}/issues/2/comments"})
    with Client(github.env) as client, FakeGitHub() as elsewhere:
        Repository(client, REPO).comment(1, "Moved along.")
        assert github.texts(2)[1] == "Moved along."
        github.fail("GET", "/issues/1$", 301, headers={"Location": elsewhere.url})
        github.fail("GET", "/comments", 200, body=[], headers={"Link": f'<{elsewhere.url}>; rel="next"'})
        for read in (Repository.issue, Repository.comments):
            with pytest.raises(GitHubError, match="another server"):
                read(Repository(client, REPO), 1)
        assert not elsewhere.requests


@pytest.mark.parametrize(
    ("method", "path", "query", "body"),
    [
        ("PUT", "", {}, None),
        ("GET", "", {"state": "any"}, None),
        ("POST", "", {}, {"body": "No title."}),
        ("PATCH", "/1", {}, {"state_reason": "done"}),
        ("POST", "/1/sub_issues", {}, {"sub_issue_id": 1, "number": 2}),
    ],
)
def test_the_fake_notices_requests_that_github_does_not_describe(method, path, query, body):
    assert rest_faults(method, f"/repos/{REPO}/issues{path}", query, body)

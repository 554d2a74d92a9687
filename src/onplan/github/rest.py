"""The issues and pull requests of one repository."""

from __future__ import annotations

from collections.abc import Iterator
from http import HTTPStatus
from typing import Any, Literal

from onplan.core.record import Record
from onplan.core.text import line
from onplan.github.client import Client
from onplan.github.errors import GitHubError, MovedError, UnavailableError
from onplan.github.names import find_repo

Json = dict[str, Any]


class Pull(Record):
    state: Literal["merged", "open", "closed"]
    base: str = ""  # once it is merged, the branch that it went into
    default_branch: str = ""


class Repository:
    def __init__(self, client: Client, name: str) -> None:
        self.client, self.name = client, name
        self._issues = f"/repos/{name}/issues"

    def pull(self, number: int) -> Pull:
        """Only `merged` is believed: a squash leaves no trace in git, and an open one has a test merge."""
        pull = self.client.call("GET", f"/repos/{self.name}/pulls/{number}")
        if pull.get("merged") is not True:
            return Pull(state="closed" if pull.get("state") == "closed" else "open")
        base = pull.get("base") or {}
        default = (base.get("repo") or {}).get("default_branch") or self._about().get("default_branch")
        if not (base.get("ref") and default):
            raise GitHubError("the answer does not say which branch it was merged into")
        return Pull(state="merged", base=base["ref"], default_branch=default)

    def parent(self) -> str:
        """The repository that this is a fork of, or nothing."""
        about = self._about()
        return str((about.get("parent") or {}).get("full_name", "OWNER/NAME")) if about.get("fork") else ""

    def issue(self, number: int) -> Json:
        """Raises `MovedError` if it has gone to another repository. A repository that was renamed is the same one."""
        issue = self.issue_anywhere(number)
        home = self.home_of(issue)
        is_here = home.lower() == self.name.lower() or home.lower() == self._about().get("full_name", "").lower()
        if not is_here or issue["number"] != number:
            raise MovedError(home, issue["number"])
        return issue

    def issue_anywhere(self, number: int) -> Json:
        issue: Json = self.client.call("GET", f"{self._issues}/{number}")
        return issue

    def home_of(self, issue: Json) -> str:
        """An issue's number holds only in the repository that the issue itself names."""
        return find_repo(str(issue.get("repository_url", "")).partition("/repos/")[2]) or self.name

    def create(self, **fields: object) -> Json:
        try:
            issue: Json = self.client.call("POST", self._issues, **fields)
        except GitHubError as error:
            if error.status != HTTPStatus.UNPROCESSABLE_ENTITY or not fields.pop("type", None):
                raise
            return self.create(**fields)  # only some organisations have the type
        return issue

    def update(self, number: int, **fields: object) -> None:
        self.client.call("PATCH", f"{self._issues}/{number}", **fields)

    def set_ending(self, issue: Json, ending: str) -> None:
        """Closes the issue as `completed` or `not_planned`; with no ending, opens it."""
        if bool(ending) != (issue.get("state") == "closed"):
            state = "closed" if ending else "open"
            self.client.call("PATCH", self._path_of(issue), state=state, state_reason=ending or "reopened")

    def newest_number(self) -> int:
        return max((issue["number"] for issue in next(self._newest_first())), default=0)

    def issues_after(self, floor: int) -> list[Json]:
        """Oldest first. By listing, as search lags; and not by label, as GitHub may have dropped it."""
        found: list[Json] = []
        for page in self._newest_first():
            found += [issue for issue in page if issue["number"] > floor and "pull_request" not in issue]
            if page and page[0]["number"] > page[-1]["number"] <= floor:
                break
        return sorted(found, key=lambda issue: issue["number"])

    def comments(self, number: int) -> list[Json]:
        return self._all(f"{self._issues}/{number}/comments")

    def comment(self, number: int, body: str) -> Json:
        comment: Json = self.client.call("POST", f"{self._issues}/{number}/comments", body=body)
        return comment

    def set_label(self, issue: Json, label: str, *, wanted: bool) -> bool:
        """Leaves other labels alone. False if GitHub would not do it."""
        path = f"{self._path_of(issue)}/labels"
        if _has_label(issue.get("labels"), label) == wanted:
            return True
        try:
            if wanted:
                return _has_label(self.client.call("POST", path, labels=[label]), label)
            self.client.call("DELETE", f"{path}/{label}")
        except UnavailableError:
            raise
        except GitHubError:
            return False
        return True

    def sub_issues(self, number: int) -> list[Json]:
        return self._all(f"{self._issues}/{number}/sub_issues")

    def adopt(self, number: int, child: Json) -> None:
        self.client.call("POST", f"{self._issues}/{number}/sub_issues", sub_issue_id=child["id"])

    def add_blocker(self, issue: Json, blocker: Json) -> None:
        path = f"{self._path_of(issue)}/dependencies/blocked_by"
        try:
            self.client.call("POST", path, issue_id=blocker["id"])
        except GitHubError as error:
            if error.status != HTTPStatus.UNPROCESSABLE_ENTITY:  # it is there already
                raise

    def _about(self) -> Json:
        about: Json = self.client.call("GET", f"/repos/{self.name}")
        return about

    def _path_of(self, issue: Json) -> str:
        return f"/repos/{self.home_of(issue)}/issues/{issue['number']}"

    def _newest_first(self) -> Iterator[list[Json]]:
        return self.client.pages(self._issues, state="all", sort="created", direction="desc")

    def _all(self, path: str) -> list[Json]:
        return [item for page in self.client.pages(path) for item in page]


def login_of(item: Json) -> str:
    return str((item.get("user") or {}).get("login", ""))


def url_of(issue: Json) -> str:
    return line(issue.get("html_url", ""), 500)


def _has_label(labels: list[Json | str] | None, name: str) -> bool:
    return any((each["name"] if isinstance(each, dict) else each).lower() == name for each in labels or ())

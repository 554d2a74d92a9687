"""The issue's side: its body, and the entries in the comments of people who may speak for the plan."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from onplan.core.errors import InputError
from onplan.github import entries
from onplan.github.body import Head, read_body
from onplan.github.rest import Json, Repository, login_of
from onplan.publication.local import RANKS
from onplan.publication.versions import read_version

if TYPE_CHECKING:
    from onplan.core.plan import Mark

_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")
_WORKING = ("in_progress", "pending_verification", "blocked")
_MARKS: dict[str, Mark] = {
    "pending": "pending",
    "in_progress": "in_progress",
    "pending_verification": "in_progress",
    "ticked": "done",
    "skipped": "skipped",
    "done": "done",
    "verified": "done",
}


class Remote:
    def __init__(self, issue: Json, comments: Sequence[Json], own_logins: Sequence[str]) -> None:
        self.issue, self.body = issue, read_body(issue.get("body"))
        self.head = self.body.head or Head()
        known = {login_of(issue), *own_logins}
        self.entries = [
            entry
            for comment in comments
            if login_of(comment) in known or comment.get("author_association") in _INSIDERS
            for entry in entries.read_comment(comment.get("body"))
        ]
        self.whole = entries.join(self.entries)
        self.logged = {each.task: each.value for each in self.entries if each.kind == "state" and each.value in RANKS}
        stored = self.whole.get(self.head.stored)
        self.text = stored.text if stored else self.body.text
        self.version = None
        with suppress(InputError):  # a person's edit may have left it no plan
            self.version = read_version(self.text or "", self.head.path, self.head.choice)

    @classmethod
    def fetch(cls, repository: Repository, number: int, own_logins: Sequence[str] = ()) -> Remote:
        """The body is read last, so that little time passes before it is rewritten."""
        comments = repository.comments(number)
        remote = cls(repository.issue(number), comments, own_logins)
        if remote.head.stored and remote.text is None:  # its parts may have arrived between the two reads
            return cls(remote.issue, repository.comments(number), own_logins)
        return remote

    def notes(self) -> list[entries.Entry]:
        return [entry for entry in self.whole.values() if entry.kind == "note"]


def shared_states(logged: dict[str, str], head: Head) -> dict[str, str]:
    """The state of each task that anyone has reported on."""
    working = {name: state for name, state in head.working.items() if state in _WORKING}
    settled = {name: state for name, state in logged.items() if state != "open"}
    return {**dict.fromkeys(logged, "pending"), **working, **settled}


def marks_for(states: dict[str, str]) -> dict[str, Mark]:
    return {name: _MARKS[state] for name, state in states.items() if state in _MARKS}

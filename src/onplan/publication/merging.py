"""What the issue should become: what it says now, plus this machine's own changes. It does no I/O."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from onplan.core.errors import InputError
from onplan.core.hashing import digest
from onplan.core.inert import MOST_CHARACTERS
from onplan.github import entries
from onplan.github.body import Head, write_body
from onplan.github.entries import Entry
from onplan.github.errors import GitHubError
from onplan.publication.local import RANKS, Local, Told, rank
from onplan.publication.remote import Remote, marks_for, shared_states
from onplan.publication.summary import LISTED, WORDS, summary
from onplan.publication.versions import Version

_ROOM_FOR_PEOPLE = 5000
_WORKING_KEPT = 100


class Merge:
    def __init__(self, local: Local, told: Told, remote: Remote, *, after: int, active: int) -> None:
        """`after` is the last event that was sent. `active` is the time to show; 0 shows none."""
        self._local, self._told, self._remote = local, told, remote
        self.version = self._choose_version()
        self.is_own_text = bool(local.version and local.version.wording == self.version.wording)
        changes = list(self._state_changes())
        self.head = self._head(active)
        self.states = shared_states({**remote.logged, **{each.task: each.value for each in changes}}, self.head)
        self.body, texts = self._lay_out()
        present = {(each.name, each.part) for each in remote.entries}
        parts = (part for each in (*self._displaced(), *texts, *local.notes(after)) for part in entries.split(each))
        self.entries = [*(part for part in parts if (part.name, part.part) not in present), *changes]

    def _choose_version(self) -> Version:
        mine, theirs, told = self._local.version, self._remote.version, self._told
        if mine is None or theirs is None:
            if version := mine or theirs:
                return version
            raise InputError("the plan's file is missing or no longer reads as a plan; put it back")
        if theirs.wording in (mine.wording, told.wording) or self._remote.head.revision < told.revision:
            return mine
        # They changed it. Theirs stands, unless we changed it too, and by as much.
        only_notes_here = mine.shape == told.shape != theirs.shape
        return theirs if mine.wording == told.wording or only_notes_here else mine

    def _displaced(self) -> Iterator[Entry]:
        """Someone else's text that is about to leave the body."""
        text, theirs = self._remote.body.text, self._remote.version
        if text and not (theirs and theirs.wording in (self.version.wording, self._told.wording)):
            heading = "**An earlier text of the plan**, replaced by one that changed at the same time"
            yield Entry(kind="text", name=digest(text)[:16], heading=heading, text=text)

    def _state_changes(self) -> Iterator[Entry]:
        """A task moves back only if this machine had it that far along: it takes back what it knew."""
        for index, name in enumerate(self._local.names):
            state, theirs = self._local.states[name], self._remote.logged.get(name, "open")
            mine = state if state in RANKS else "open"
            # Another machine's witness stands, but this one takes its own back.
            is_less_sure = (mine, theirs) == ("done", "verified") and self._told.owed.get(name, 0) < rank(theirs)
            is_news = name in self._told.owed and mine != theirs and not is_less_sure
            if is_news and rank(theirs) <= max(rank(mine), self._told.owed[name]):
                heading = f"**Task** {self._local.label(index)} is {WORDS[mine]}."
                yield Entry(kind="state", task=name, value=mine, heading=heading)

    def _head(self, active: int) -> Head:
        local, told, head, theirs = self._local, self._told, self._remote.head, self._remote.version
        mine = {name: local.states.get(name, "pending") for name in told.owed}
        working = [each for each in {**head.working, **mine}.items() if each[1] not in ("pending", *RANKS)]
        is_new_text = not theirs or theirs.wording != self.version.wording
        facts = {name: told.facts[name] for name in (told.owed_facts if head.plan else told.facts)}
        opening: dict[str, Any] = {} if head.plan else {**local.file_facts(), **local.setup}
        return replace(
            head,
            **opening,
            **facts,
            plan=told.issue,
            choice=self.version.plan.choice,
            working=dict(working[-_WORKING_KEPT:]),
            revision=max(head.revision, told.revision) + 1 if is_new_text else head.revision,
            active=active and max(active, head.active),
        )

    def _lay_out(self) -> tuple[str, list[Entry]]:
        """The body, and the entry that holds the plan's text if the body has no room for it."""
        remote, text = self._remote, self.version.with_marks(marks_for(self.states))
        is_stored = remote.head.stored and remote.version and remote.version.wording == self.version.wording
        if not is_stored and len(text) < MOST_CHARACTERS:
            self.head = replace(self.head, stored="")
            if len(body := self._body(LISTED, text)) <= MOST_CHARACTERS - _ROOM_FOR_PEOPLE:
                return body, []
        entry = Entry(kind="text", name=digest(text)[:16], heading="**The plan**", text=text)
        self.head = replace(self.head, stored=remote.head.stored if is_stored else entry.name)
        for listed in (LISTED, 0):
            if len(body := self._body(listed, None)) <= MOST_CHARACTERS:
                return body, [] if is_stored else [entry]
        raise GitHubError("what people wrote in the issue's body leaves no room; move some of it to a comment")

    def _body(self, listed: int, text: str | None) -> str:
        return write_body(self._remote.body, self.head, summary(self.head, self.version, self.states, listed), text)

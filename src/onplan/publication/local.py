"""This machine's side: the plan as it may be shown to others, and what of it they have been told."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from onplan.core.errors import InputError
from onplan.core.event import Event
from onplan.core.inert import code
from onplan.core.progress import Progress
from onplan.core.text import line, printable
from onplan.formats.document import Document, line_end
from onplan.github import markup
from onplan.github.body import Head
from onplan.github.entries import Entry
from onplan.project import reading
from onplan.project.memos import Memo
from onplan.project.privacy import scrubber, secrets_of
from onplan.project.project import Project
from onplan.project.recorded_secrets import Watcher
from onplan.publication.versions import Version, read_version, task_names

PLAN_BYTES = 2_000_000  # about 40 comments
# The states that are logged in comments, by how far along they are. Every other state counts as "open".
RANKS = {"open": 0, "ticked": 1, "skipped": 2, "done": 3, "verified": 3}


def rank(state: str) -> int:
    return RANKS.get(state, 0)


def note_name(event: Event) -> str:
    """A restored note keeps the name under which it was first sent."""
    return str(event.data.get("origin") or event.hash[:16])


def shareable_file(project: Project, progress: Progress) -> bytes:
    data = reading.read_file(project, progress)
    if len(data) > PLAN_BYTES:
        raise InputError(f"a plan over {PLAN_BYTES // 1_000_000} MB cannot be published; split it")
    return data


class Local:
    def __init__(self, project: Project, progress: Progress, *, sending_after: int | None = None) -> None:
        """`sending_after` is the last event that was sent, if the rest is about to be."""
        self.project = project
        self.standing = standing = reading.load(project, progress)
        self.progress = progress = standing.progress
        if sending_after is not None:
            self._keep_hidden(sending_after)
        self.scrub = scrubber(project)
        self.names = task_names(self.scrub(task.title) for task in standing.tasks)
        self.states = {
            name: "verified" if standing.evidence(index) == "verified" else standing.states[index]
            for index, name in enumerate(self.names)
        }
        linked, place = progress.pull_request or {}, progress.published or {}
        self.facts: dict[str, Any] = {
            "board": place.get("board", ""),
            "sub_issues": place.get("sub_issues", False),
            "state": "open" if standing.is_open else standing.state,
            "reason": line(self.scrub(progress.reason), 2000),
            "pull": f"{linked['repo']}#{linked['number']}" if linked else "",
            "pull_base": linked.get("base", ""),
            "pull_is_assumed": linked.get("is_assumed", False),
        }
        self._path = os.path.basename(progress.path) if os.path.isabs(progress.path) else progress.path
        setup = {"project": os.path.basename(project.root), "mode": "interactive", "recipe": "general"}
        self.setup = {name: line(self.scrub(text)) for name, text in {**setup, **(progress.setup or {})}.items()}

    def label(self, index: int) -> str:
        task = self.standing.tasks[index]
        return f"{code(task.id, 40)} {code(self.scrub(task.title))}"

    def notes(self, after: int) -> Iterator[Entry]:
        positions = {key: index for index, key in enumerate(self.standing.keys)}
        for event in self.project.ledger.events(self.progress.id, kinds=["noted"], after=after):
            index, kind = positions.get(event.task), event.data["type"]
            yield Entry(
                kind="note",
                name=note_name(event),
                task="" if index is None else self.names[index],
                value=kind,
                heading=f"**{kind.capitalize()}** on {'the plan' if index is None else self.label(index)}",
                text=self.scrub(printable(event.data["text"])),
            )

    @cached_property
    def version(self) -> Version | None:
        if not self._document:
            return None
        return read_version(self.scrub(self.own_text), self._path, self.standing.contract.plan.choice)

    @property
    def own_text(self) -> str:
        return markup.with_plain_line_ends(self._document.text) if self._document else ""

    def _keep_hidden(self, after: int) -> None:
        """What is hidden now stays so, whoever sends next and whatever becomes of the variable."""
        notes = self.project.ledger.events(self.progress.id, kinds=["noted"], after=after)
        texts = [self.own_text, self.progress.reason, *(event.data["text"] for event in notes)]
        Watcher(self.project, secrets_of(self.project)).read(texts)

    def file_facts(self) -> dict[str, str]:
        saved = self._document
        return {"path": self._path, **({"codec": saved.codec, "newline": line_end(saved.text)} if saved else {})}

    @cached_property
    def _document(self) -> Document | None:
        """None if the file is gone, or holds something else now that the plan has ended."""
        if self.standing.is_unreadable or (self.standing.amendment and self.progress.state in ("complete", "archived")):
            return None
        return reading.parse(
            shareable_file(self.project, self.progress), self.progress, self.standing.contract.plan.choice
        )


@dataclass
class Told:
    """A machine sends only what it changed itself, which is why it cannot undo another's work."""

    issue: str = ""  # the random name of the issue's plan
    states: dict[str, str] = field(default_factory=dict)
    # Tasks whose change has not surely arrived, with the highest rank that each has had meanwhile.
    owed: dict[str, int] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=lambda: vars(Head()))
    owed_facts: list[str] = field(default_factory=list)
    wording: str = ""  # of the text that was last sent or received
    shape: str = ""
    revision: int = 0
    logins: list[str] = field(default_factory=list)  # under which this machine has commented

    @classmethod
    def load(cls, project: Project, plan_id: str, issue: str) -> Told:
        told = _TOLD.get(project, plan_id) or cls()
        told.facts = {**vars(Head()), **told.facts}  # an earlier release knew fewer
        return told if told.issue == issue else cls(issue=issue)

    def save(self, project: Project, plan_id: str) -> None:
        _TOLD.set(project, self, plan_id)

    def catch_up(self, local: Local) -> None:
        """Owes what has changed. Saved before sending, it outlives a crash and a change back."""
        for name, state in local.states.items():
            if state != (before := self.states.get(name, "pending")):
                self.owed[name] = max(self.owed.get(name, 0), rank(before))
        facts = dict(local.facts)
        if (self.facts["state"], facts["state"]) == ("complete", "open") and not local.standing.remaining:
            facts["state"] = "complete"  # approving a finished plan gives nobody more to do
        changed = {name for name, value in facts.items() if value != self.facts[name]}
        self.owed_facts = sorted({*self.owed_facts, *changed, *(["reason"] if "state" in changed else [])})
        self.states, self.facts = local.states, facts

    def agree_on(self, version: Version, revision: int) -> None:
        self.wording, self.shape, self.revision = version.wording, version.shape, revision


_TOLD: Memo[Told] = Memo("told:", lambda data: Told(**data), vars)  # by plan

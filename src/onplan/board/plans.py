"""Every plan of a project, who works on it, and what it needs from a person."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from onplan.core.errors import InputError, LedgerError
from onplan.core.hashing import digest
from onplan.core.last_word import review_lines
from onplan.core.plan import Plan
from onplan.core.progress import FINISHED, Progress
from onplan.core.standing import Standing
from onplan.core.text import count
from onplan.formats import read_document
from onplan.ops import approval_screen
from onplan.ops.status import Need, needs
from onplan.project import leases, pwf, reading, selection
from onplan.project.memos import CHOSEN
from onplan.project.project import Project
from onplan.report.accounts import Accounts, tally

_PLACES = ("task_plan.md", ".planning/*/task_plan.md", ".kiro/plan/task_plan.md")
_REFRESH_SECONDS = 10  # leases run out and "ago" grows with nothing written
_EVENTS_FOR_AGENTS = 40
_MOST_CHANGES = 40


@dataclass
class Agent:
    name: str
    seen: int = 0
    tasks: list[int] = field(default_factory=list)
    is_live: bool = False


@dataclass(frozen=True)
class Unreadable:
    id: str
    path: str
    problem: str


class PlanView:
    def __init__(self, project: Project, standing: Standing) -> None:
        self.id, self.standing, self.progress = standing.id, standing, standing.progress
        self.title = standing.contract.plan.title or standing.id
        self.accounts = Accounts(project, standing)
        self.grades = self.accounts.grades
        self.tally, self.review = tally(self.grades), review_lines(standing)
        self._project = project

    @cached_property
    def needs(self) -> list[Need]:
        """A finished plan's file may be edited or deleted without anyone being asked."""
        return needs(self._project, self.standing) if self.progress.state == "open" else []

    def tally_of(self, indexes: Sequence[int]) -> dict[str, int]:
        return tally(self.grades[index] for index in indexes)

    def unfinished(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if self.standing.states[index] not in FINISHED]

    def difference(self) -> list[approval_screen.Line]:
        plan, changes = self.standing.contract.plan, self.standing.amendment
        if changes[0].kind == "unreadable":
            return [("warning", changes[0].title)]
        proposed = _parsed(
            reading.read_file(self._project, self.progress),
            self.progress.path,
            self.standing.contract.list_name or plan.choice,
        )
        if any(change.after is not None and change.after >= len(proposed.tasks) for change in changes):
            return []  # the file was saved again a moment ago; the next update shows it
        lines: list[approval_screen.Line] = []
        for change in changes[:_MOST_CHANGES]:
            lines += approval_screen.difference(plan, proposed, [change])
            if change.kind == "added" and change.after is not None:  # its checks are what a person must see
                text = proposed.tasks[change.after].text.strip().splitlines()
                lines += [("added", f"    + {each}") for each in text[:_MOST_CHANGES]]
        more = len(changes) - _MOST_CHANGES
        return [*lines, ("quiet", f"and {count(more, 'more change')}")] if more > 0 else lines

    def agents(self) -> list[Agent]:
        """Those who hold a task, then those who wrote the latest events."""
        found: dict[str, Agent] = {}
        for event in self.accounts.events(newest=_EVENTS_FOR_AGENTS):
            if event.author.startswith("agent:"):
                name = event.author.removeprefix("agent:")
                found[name] = Agent(name, event.at)
        for index, grade in enumerate(self.grades):
            if grade in ("in_progress", "ticked") and (task := self.standing.task_progress(index)).holder:
                name = "/".join(filter(None, (task.holder, task.part)))
                agent = found.setdefault(name, Agent(name))
                agent.is_live = agent.is_live or leases.is_live(self._project, task.holder)
                agent.tasks.append(index)
        return sorted(found.values(), key=lambda agent: (not agent.tasks, -agent.seen))


def every_plan(project: Project) -> tuple[list[PlanView], list[Unreadable]]:
    """Open plans first: the chosen one, then by last activity."""
    readable, unreadable = [], []
    for progress in _known(project):
        try:
            readable.append(PlanView(project, reading.load(project, progress)))
        except LedgerError:
            raise
        except InputError as error:
            if progress.state == "open":
                unreadable.append(Unreadable(progress.id, progress.path, str(error)))
    chosen = CHOSEN.get(project)
    readable.sort(key=lambda plan: (not plan.standing.is_open, plan.id != chosen, -plan.progress.last_active))
    return readable, unreadable


def one_plan(project: Project, plan_id: str) -> PlanView | None:
    """By id alone: an address must not name any file that it likes."""
    progress = project.ledger.progress(plan_id) if project.has_ledger else None
    progress = progress or next((draft for draft in _drafts(project) if draft.id == plan_id), None)
    return PlanView(project, reading.load(project, progress)) if progress else None


def version(project: Project) -> str:
    """Changes whenever a page might, and costs far less than a page."""
    entries = project.plans()
    paths = [*_plan_files(project), *(os.path.join(project.root, entry.path) for entry in entries)]
    facts: list[object] = [time.time() // _REFRESH_SECONDS, project.has_ledger and project.ledger.head()]
    facts += [project.ledger.sessions(entry.id) for entry in entries if entry.state == "open"]
    for path in paths:
        with suppress(OSError):
            facts.append((path, os.stat(path).st_mtime_ns))
    return digest(ascii(facts))[:20]


@lru_cache(maxsize=4)
def _parsed(data: bytes, path: str, choice: str) -> Plan:
    """An amendment may wait all night, and parsing it would be most of each page's cost."""
    return read_document(data, path, choice).plan


def _known(project: Project) -> Iterator[Progress]:
    yield from filter(None, (project.ledger.progress(entry.id) for entry in project.plans()))
    yield from _drafts(project)


def _drafts(project: Project) -> Iterator[Progress]:
    """The plans in the usual places that the ledger has not heard of, a finished plan's reused file included."""
    for path in _plan_files(project):
        try:
            progress = selection.locate(project, path)
            if progress.state != "open":
                progress = selection.current(project, path).progress
        except LedgerError:
            raise
        except InputError:
            continue  # a link that leaves the project, or an ended plan's file that no longer reads
        if not progress.last_event:
            yield progress


def _plan_files(project: Project) -> list[str]:
    home = Path(pwf.home(project))
    return [str(path) for place in _PLACES for path in sorted(home.glob(place))]

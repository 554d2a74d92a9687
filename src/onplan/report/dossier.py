"""What the ledger holds for each task, gathered once for the board and the report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from onplan.core.event import Event
from onplan.core.record import Record
from onplan.core.standing import Standing
from onplan.ops.closing import owed_checks
from onplan.project.project import Project

if TYPE_CHECKING:
    from onplan.core.progress import TaskState

# A grade is a task's state, with `done` split by whether a check vouches for it.
GRADES = {
    "verified": "verified",
    "unverified": "done, unverified",
    "skipped": "skipped",
    "ticked": "ticked, no evidence",
    "pending_verification": "awaits review",
    "blocked": "blocked",
    "in_progress": "in progress",
    "pending": "pending",
}
_BY_URGENCY = "blocked pending_verification ticked in_progress pending unverified verified skipped".split()
_LOOKBACK = 10  # events of one kind, counted from a task's latest


class Run(Record):
    """One run of a check."""

    command: str
    passed: bool
    exit: int
    timed_out: bool
    seconds: float
    at: int
    stage: str  # "done", "closing" or "verify"
    commit: str
    uncommitted: bool
    fingerprint: str
    output: str | None  # its end, or None where it is withheld


class Check(Record):
    command: str
    run: Run | None  # the latest


class Dossier(Record):
    id: str
    title: str
    state: TaskState
    verified: bool
    grade: str
    reason: str  # why it is unverified, skipped, blocked or open again
    summary: str  # what was done, in the agent's words
    checks: Sequence[Check]
    commit: str
    files: Sequence[str]
    waived: Sequence[str]


def grades(standing: Standing) -> list[str]:
    return [
        state if state != "done" else "verified" if standing.is_verified(index) else "unverified"
        for index, state in enumerate(standing.states)
    ]


def tally(found: Iterable[str]) -> dict[str, int]:
    """How many there are of each grade that occurs, from the most proved to the least."""
    counts = Counter(found)
    return {grade: counts[grade] for grade in GRADES if grade in counts}


def most_telling(counts: Mapping[str, int]) -> str:
    """The grade that stands for a run of tasks: the one that a person most needs to know of."""
    return next(grade for grade in _BY_URGENCY if grade in counts)


def run_of(event: Event) -> Run:
    facts = {"stage": "done", **event.data, "at": event.at}
    return Run.from_data({name: facts[name] for name in Run.__annotations__})


class Dossiers:
    def __init__(self, project: Project, standing: Standing) -> None:
        self.standing, self.grades = standing, grades(standing)
        self._project = project
        self._latest: dict[str, dict[str, Event]] = {}

    def events(self, *kinds: str, key: str | None = None, newest: int | None = None, after: int = 0) -> list[Event]:
        """The plan's events, or one task's, each checked against its own hash."""
        if not self.standing.progress.last_event:
            return []
        ledger = self._project.ledger
        found = list(ledger.events(self.standing.id, task=key, kinds=kinds, newest=newest, after=after))
        for event in found:
            if event.hash != event.expected_hash():
                raise ledger.db.corrupt(f"event {event.seq} does not match its hash")
        return found

    @cached_property
    def approvals(self) -> list[Event]:
        return self.events("approved")

    def of(self, index: int) -> Dossier:
        standing, key = self.standing, self.standing.keys[index]
        task, finish = standing.rules(index), self._finish(key)
        notes = self.events("noted", key=key, newest=_LOOKBACK)
        last = [note for note in notes if note.data["type"] == "reflection"] or notes
        return Dossier(
            id=task.id,
            title=task.title,
            state=standing.states[index],
            verified=self.grades[index] == "verified",
            grade=self.grades[index],
            reason=self._reason(index, finished_here=finish is not None),
            summary=last[-1].data["text"] if last else "",
            checks=[self._check(command, key) for command in task.checks],
            commit=finish.data.get("commit", "") if finish else "",
            files=finish.data.get("files", []) if finish else [],
            waived=list(standing.task_progress(index).waived),
        )

    def plan_checks(self) -> list[Check]:
        contract = self.standing.contract
        last = self.standing.progress.last_done
        return [self._check(command, last) for command in contract.allowed(contract.plan.checks)]

    def _finish(self, key: str) -> Event | None:
        """The event that ended the work. A review's `done` only confirms its `submitted`."""
        since = self.approvals[0].seq if self.approvals else 0
        events = self.events("done", "submitted", "reopened", key=key, newest=2, after=since)
        if not events or events[-1].kind == "reopened":
            return None
        return events[0] if (events[0].kind, events[-1].kind) == ("submitted", "done") else events[-1]

    def _reason(self, index: int, *, finished_here: bool) -> str:
        standing, progress = self.standing, self.standing.task_progress(index)
        if self.grades[index] == "ticked":
            return "the file says done, but the ledger has no evidence"
        if self.grades[index] != "unverified":
            return progress.reason
        if not standing.progress.contract:
            return "the plan is not approved, so no check ran"
        if not finished_here:
            return "it was already ticked when the plan was approved"
        if "checks" in progress.waived:
            return "a person waived its checks"
        if standing.rules(index).checks:
            return "no check that ran a test passed when it was finished"
        return "its checks were dropped at approval" if standing.tasks[index].checks else "it has no check"

    def _check(self, command: str, key: str) -> Check:
        """Closing and `verify` run a shared command once, and file the run under the first task that has it."""
        own = self._latest_runs(key).get(command)
        shared = self._latest_runs(self._filed_under.get(command, key)).get(command)
        if shared and "stage" in shared.data and self._is_done(key) and (not own or shared.seq > own.seq):
            own = shared
        return Check(command=command, run=run_of(own) if own else None)

    def _is_done(self, key: str) -> bool:
        progress = self.standing.progress
        return not key or progress.task(key).state == "done"

    @cached_property
    def _filed_under(self) -> dict[str, str]:
        return {check.command: self.standing.keys[check.tasks[0]] for check in owed_checks(self.standing)}

    @cached_property
    def _runs_needed(self) -> int:
        """Enough to hold the last round of any task's checks, however many it has."""
        most = max(len(task.checks) for task in self.standing.tasks)
        return _LOOKBACK + most + len(self.standing.contract.plan.checks)

    def _latest_runs(self, key: str) -> dict[str, Event]:
        if key not in self._latest:
            runs = self.events("checked", key=key, newest=self._runs_needed)
            self._latest[key] = {event.data["command"]: event for event in runs}
        return self._latest[key]

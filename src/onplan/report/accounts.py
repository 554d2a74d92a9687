"""What the ledger holds for each task, gathered once for the board and the report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from onplan.core import facts
from onplan.core.event import Event
from onplan.core.findings import ChangedTest, Finding
from onplan.core.proof import Witness
from onplan.core.record import Record
from onplan.core.standing import Standing
from onplan.project.project import Project

if TYPE_CHECKING:
    from onplan.core.progress import TaskState
    from onplan.core.proof import Evidence

# A grade is a task's state, with `done` split by its evidence.
GRADES = {
    "verified": "verified",
    "checked": "checked",
    "unverified": "done, unverified",
    "skipped": "skipped",
    "ticked": "ticked, no evidence",
    "pending_verification": "awaits review",
    "blocked": "blocked",
    "in_progress": "in progress",
    "pending": "pending",
}
_BY_URGENCY = "blocked pending_verification ticked in_progress pending unverified checked verified skipped".split()
_LOOKBACK = 10  # events of one kind, counted from a task's latest


class Run(Record):
    """One run of a check."""

    command: str
    passed: bool
    exit: int
    timed_out: bool
    has_only_old_failures: bool
    seconds: float
    at: int
    stage: str
    commit: str
    uncommitted: bool
    fingerprint: str
    output: str | None  # its end, or None where it is withheld


class Check(Record):
    command: str
    run: Run | None  # the latest


class Account(Record):
    id: str
    title: str
    state: TaskState
    evidence: Evidence | None
    verified: bool
    grade: str
    reason: str  # why it has that evidence, or is skipped, blocked or open again
    summary: str  # what was done, in the agent's words
    checks: Sequence[Check]
    commit: str
    files: Sequence[str]
    tests: Sequence[ChangedTest]
    witnesses: Sequence[Witness]
    flags: Sequence[Finding]
    review: str | None  # "met" or "not_met"
    review_reason: str
    reply: str  # the agent's, to an objection
    notes: Sequence[Finding]
    waived: Sequence[str]


def grades(standing: Standing) -> list[str]:
    return [standing.evidence(index) or state for index, state in enumerate(standing.states)]


def tally(found: Iterable[str]) -> dict[str, int]:
    """How many there are of each grade that occurs, from the most proved to the least."""
    counts = Counter(found)
    return {grade: counts[grade] for grade in GRADES if grade in counts}


def most_telling(counts: Mapping[str, int]) -> str:
    """The grade that stands for a run of tasks: the one that a person most needs to know of."""
    return next(grade for grade in _BY_URGENCY if grade in counts)


def run_of(event: Event) -> Run:
    known = {**event.fact.as_dict(), "at": event.at}
    return Run.from_data({name: known[name] for name in Run.FIELDS})


class Accounts:
    def __init__(self, project: Project, standing: Standing) -> None:
        self.standing, self.grades = standing, grades(standing)
        self._project = project

    def events(self, *kinds: str, key: str | None = None, newest: int | None = None, after: int = 0) -> list[Event]:
        """The plan's events, or one task's, each checked against its own hash."""
        if not self.standing.progress.last_event:
            return []
        ledger = self._project.ledger
        return self._intact(list(ledger.events(self.standing.id, task=key, kinds=kinds, newest=newest, after=after)))

    def _intact(self, found: list[Event]) -> list[Event]:
        for event in found:
            if event.hash != event.expected_hash():
                raise self._project.ledger.db.corrupt(f"event {event.seq} does not match its hash")
        return found

    @cached_property
    def approvals(self) -> list[Event]:
        return self.events("approved")

    def of(self, index: int) -> Account:
        standing, key = self.standing, self.standing.keys[index]
        task, finish = standing.tasks[index], self._finish(key)
        notes = self.events("noted", key=key, newest=_LOOKBACK)
        last = [note for note in notes if note.data["type"] == "reflection"] or notes
        return Account(
            id=task.id,
            title=task.title,
            state=standing.states[index],
            evidence=standing.evidence(index),
            verified=self.grades[index] == "verified",
            grade=self.grades[index],
            reason=self._reason(index),
            summary=last[-1].data["text"] if last else "",
            checks=[
                self._check(check.command, key)
                for check in standing.contract.checks_of(task)
                if not self._is_set_aside(check.command)
            ],
            commit=finish.commit,
            files=finish.files,
            tests=[test for test in finish.tests if test.change != "moved"],
            witnesses=standing.task_progress(index).proof.witnesses if standing.states[index] == "done" else [],
            flags=standing.flags(index),
            notes=finish.notes,
            review=review.verdict if (review := standing.task_progress(index).review) else None,
            review_reason=review.reason if review else "",
            reply=standing.task_progress(index).reply,
            waived=list(standing.task_progress(index).waived),
        )

    def plan_checks(self) -> list[Check]:
        contract = self.standing.contract
        commands = (check.command for check in (*contract.checks_of(contract.plan), *contract.checks_of_project))
        return [self._check(command, "") for command in dict.fromkeys(commands) if not self._is_set_aside(command)]

    def _is_set_aside(self, command: str) -> bool:
        baseline = self.standing.progress.baseline_of(command)
        return command in self.standing.progress.unstarted or bool(baseline and baseline.is_set_aside)

    def _finish(self, key: str) -> facts.Finished:
        """The event that ended the work. A `done` may only confirm a `submitted`, or answer an objection."""
        since = self.approvals[0].seq if self.approvals else 0
        events = self.events("done", "submitted", "reopened", key=key, newest=3, after=since)
        match [event.fact for event in events]:
            case [*_, facts.Submitted() as fact, facts.Done()]:
                return fact
            case [facts.Finished() as fact, facts.Reopened(is_objection=True), facts.Done(files=[])]:
                return fact
            case [*_, facts.Finished() as fact]:
                return fact
        return facts.Finished()

    def _reason(self, index: int) -> str:
        if self.grades[index] == "ticked":
            return "the file says done, but the ledger has no evidence"
        standing = self.standing
        return standing.grounds(index) if standing.states[index] == "done" else standing.task_progress(index).reason

    def _check(self, command: str, key: str) -> Check:
        """A check that tasks share runs once for all that are finished."""
        if key and self.standing.progress.task(key).state != "done":
            runs = self.events("checked", key=key, newest=_LOOKBACK + len(self.standing.contract.project_checks))
            own = [run for run in map(run_of, runs) if run.command == command and run.stage != "start"]
            return Check(command=command, run=own[-1] if own else None)
        return Check(command=command, run=run_of(self._latest[command]) if command in self._latest else None)

    @cached_property
    def _latest(self) -> dict[str, Event]:
        runs = self._project.ledger.latest_runs(self.standing.id) if self.standing.progress.last_event else []
        return {event.data["command"]: event for event in self._intact(runs)}

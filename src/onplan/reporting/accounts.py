"""What the ledger holds for each task, gathered once for the board and the report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from onplan.core import facts
from onplan.core.event import Event
from onplan.core.findings import ChangedTest, Finding
from onplan.core.proof import Witness
from onplan.core.record import Record
from onplan.core.standing import Standing
from onplan.core.verdict.due import checks_for_plan, waived_debts
from onplan.project.project import Project
from onplan.reporting.words import plain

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
_ENDS = ("done", "submitted", "reopened")
_LOOKBACK = 10  # events of one kind, counted from a task's latest
# By plan: the last run that was read, and each check's latest by then. A board asks often, and there are many runs.
_RUNS_READ: dict[str, tuple[Event, dict[str, Event]]] = {}


class Run(Record):
    """One run of a check."""

    seq: int  # of its event
    command: str
    passed: bool
    exit: int
    timed_out: bool
    has_only_old_failures: bool
    has_only_waived_failures: bool = False
    is_empty: bool  # it ran no test, which is no pass whatever its exit status
    seconds: float
    at: int
    stage: str
    commit: str
    uncommitted: bool
    fingerprint: str
    output: str | None  # its end, or None where it is withheld

    @property
    def fails(self) -> bool:
        return not (self.passed or self.has_only_old_failures or self.has_only_waived_failures)

    @property
    def falls_short(self) -> bool:
        return self.fails or self.is_empty


class Check(Record):
    command: str
    run: Run | None  # the latest


class Failure(Record):
    run: Run
    tasks: Collection[int]  # that it speaks against
    is_of_the_whole: bool  # a check of the plan or the project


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
    failing: Sequence[Check]  # those of the project and the plan that have failed since it was finished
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
    known = {**event.fact.as_dict(), "seq": event.seq, "at": event.at, "has_only_waived_failures": False}
    return Run.from_data({name: known[name] for name in Run.FIELDS})


def _finish(ends: Sequence[facts.Fact]) -> facts.Finished:
    """The event that ended the work. A `done` may only confirm a `submitted`, or answer an objection."""
    match ends:
        case [*_, facts.Submitted() as fact, facts.Done()]:
            return fact
        case [*_, facts.Finished() as fact, facts.Reopened(is_objection=True), facts.Done(files=[])]:
            return fact
        case [*_, facts.Finished() as fact]:
            return fact
    return facts.Finished()


class Accounts:
    def __init__(self, project: Project, standing: Standing, *, is_audited: bool = False) -> None:
        """Unless the whole ledger `is_audited`, each event that is read is checked against its own hash."""
        self.standing, self.grades = standing, grades(standing)
        self._project, self._is_audited = project, is_audited

    def events(self, *kinds: str, key: str | None = None, newest: int | None = None, after: int = 0) -> list[Event]:
        """The plan's events, or one task's."""
        return list(self._read(task=key, kinds=kinds, newest=newest, after=after))

    def telling(self, events: Iterable[Event]) -> list[Event]:
        """Without the runs of checks that are set aside, which say nothing of any work."""
        return [each for each in events if each.kind != "checked" or not self._is_set_aside(each.data["command"])]

    def event(self, seq: int) -> Event | None:
        found = next(self._read(after=seq - 1), None)
        return found if found and found.seq == seq else None

    def _read(self, **which: Any) -> Iterator[Event]:
        if not self.standing.progress.last_event:
            return iter(())
        return map(self._intact, self._project.ledger.events(self.standing.id, **which))

    def _intact(self, event: Event) -> Event:
        if not self._is_audited and event.hash != event.expected_hash():
            raise self._project.ledger.db.corrupt(f"event {event.seq} does not match its hash")
        return event

    @cached_property
    def approvals(self) -> list[Event]:
        return self.events("approved")

    def keys_of(self, index: int) -> list[str]:
        """Oldest first. An amendment that asks more of a task gives it a new key."""
        keys = [self.standing.keys[index]]
        if "@" not in keys[0]:
            return keys
        for later, earlier in pairwise(reversed(self.approvals)):
            now, then = (self._project.ledger.blob(each.data["contract"])["keys"] for each in (later, earlier))
            if keys[0] not in then:
                changes = (each for each in later.data["changes"] if each.get("after") == now.index(keys[0]))
                if (before := next((each.get("before") for each in changes), None)) is None:
                    break
                keys.insert(0, then[before])
        return keys

    def of(self, index: int) -> Account:
        standing, key = self.standing, self.standing.keys[index]
        task, progress, ends = standing.tasks[index], standing.task_progress(index), self._ends(key)
        finish = _finish(ends)
        is_handed_in = standing.states[index] in ("done", "pending_verification")
        return Account(
            id=task.id,
            title=task.title,
            state=standing.states[index],
            evidence=standing.evidence(index),
            verified=self.grades[index] == "verified",
            grade=self.grades[index],
            reason=self._reason(index),
            summary=self._summary(key) if key in standing.progress.tasks else "",
            checks=self.checks((check.command for check in standing.contract.checks_of(task)), key),
            failing=[
                Check(command=failure.run.command, run=failure.run)
                for failure in self.failures
                if failure.is_of_the_whole and index in failure.tasks and failure.run.command not in task.checks
            ],
            commit=finish.commit,
            files=list(dict.fromkeys(path for end in ends if isinstance(end, facts.Finished) for path in end.files)),
            tests=[test for test in finish.tests if test.change != "moved"],
            witnesses=progress.proof.witnesses if is_handed_in else [],
            flags=standing.flags(index),
            notes=finish.notes,
            review=progress.review.verdict if progress.review else None,
            review_reason=progress.review.reason if progress.review else "",
            reply=progress.reply,
            waived=list(progress.waived),
        )

    def plan_checks(self) -> list[Check]:
        contract = self.standing.contract
        commands = (check.command for check in (*contract.checks_of(contract.plan), *contract.checks_of_project))
        return self.checks(commands)

    def checks(self, commands: Iterable[str], key: str = "") -> list[Check]:
        """Each with the run that speaks for the task `key`, or for the plan."""
        wanted = [command for command in dict.fromkeys(commands) if not self._is_set_aside(command)]
        own = self._own_runs(key, wanted) if key and wanted else {}
        is_done = not key or self.standing.progress.task(key).state == "done"
        found = []
        for command in wanted:
            # A check runs once for all who share it. Its failure speaks for each, and its pass for the finished.
            shared = self._latest.get(command)
            runs = [own.get(command), shared if shared and (is_done or shared.falls_short) else None]
            found.append(Check(command=command, run=max(filter(None, runs), key=lambda run: run.seq, default=None)))
        return found

    def _own_runs(self, key: str, commands: Collection[str]) -> dict[str, Run]:
        found: dict[str, Run] = {}
        lookback = _LOOKBACK + len(commands) + len(self.standing.contract.project_checks)
        for run in map(run_of, self._read(task=key, kinds=["checked"], newest=lookback, backwards=True)):
            if run.command in commands and run.stage not in ("start", "baseline"):
                found.setdefault(run.command, run)
                if len(found) == len(commands):
                    break
        return found

    def _summary(self, key: str) -> str:
        """The task's latest reflection, or else its latest note."""
        texts = []
        for note in self._read(task=key, kinds=["noted"], newest=_LOOKBACK, backwards=True):
            if note.data["type"] == "reflection":
                return str(note.data["text"])
            texts.append(note.data["text"])
        return texts[0] if texts else ""

    @cached_property
    def failures(self) -> list[Failure]:
        """Each check that failed when the whole plan was last judged, unless it has passed or been waived since."""
        standing, contract = self.standing, self.standing.contract
        runs = [run for run in self._latest.values() if run.falls_short and run.stage in ("closing", "verify")]
        if not runs:
            return []
        of_the_whole = {check.command for check in self.plan_checks()}
        due = {check.command for check in checks_for_plan(standing)}
        concerned: dict[str, list[int]] = {}
        for index, task in enumerate(standing.tasks):
            progress = standing.task_progress(index)
            if standing.states[index] == "done" and "checks" not in progress.waived:
                for command in {*(check.command for check in contract.checks_of(task)), *of_the_whole}:
                    concerned.setdefault(command, []).append(index)
            elif progress.failed_check in task.checks and standing.states[index] != "skipped":
                concerned.setdefault(progress.failed_check, []).append(index)
                due.add(progress.failed_check)
        for command in of_the_whole:  # where it is known who left each failure, the others are not concerned
            owners = {debt.task for debt in standing.progress.owed if debt.command == command}
            if owners and owners <= set(standing.keys):
                concerned[command] = list(map(standing.keys.index, owners))
        return [
            Failure(run=run, tasks={*concerned.get(run.command, ())}, is_of_the_whole=run.command in of_the_whole)
            for run in runs
            if run.command in due and not self._is_set_aside(run.command)
            if run.fails or run.command in self._failing  # with a check that never ran a test, nothing is lost
        ]

    @cached_property
    def _failing(self) -> set[str]:
        return {data.get("proof", {}).get("failing", "") for data in self.standing.progress.tasks.values()}

    def _is_set_aside(self, command: str) -> bool:
        baseline = self.standing.progress.baseline_of(command)
        return command in self.standing.progress.unstarted or bool(baseline and baseline.is_set_aside)

    def _ends(self, key: str) -> list[facts.Fact]:
        since = self.approvals[0].seq if self.approvals else 0
        if not self._is_audited:
            return [event.fact for event in self.events(*_ENDS, key=key, after=since)]
        return [event.fact for event in self._ends_by_task.get(key, ()) if event.seq > since]

    @cached_property
    def _ends_by_task(self) -> dict[str, list[Event]]:
        """For a report, which would otherwise walk the whole history of each task."""
        found: dict[str, list[Event]] = {}
        for event in self.events(*_ENDS):
            found.setdefault(event.task, []).append(event)
        return found

    def _reason(self, index: int) -> str:
        if self.grades[index] == "ticked":
            return "the file says done, but the ledger has no evidence"
        standing = self.standing
        is_done = standing.states[index] == "done"
        return standing.grounds(index) if is_done else plain(standing.task_progress(index).reason)

    def _latest_events(self) -> dict[str, Event]:
        if not (last := next(self._read(kinds=["checked"], backwards=True), None)):
            return {}
        ledger, plan = self._project.ledger, self.standing.id
        read_to, known = _RUNS_READ.get(plan, (None, {}))
        after = read_to.seq if read_to and ledger.hash_at(read_to.seq) == read_to.hash else 0
        newer = {event.data["command"]: event for event in map(self._intact, ledger.latest_runs(plan, after))}
        events = {**known, **newer} if after else newer
        _RUNS_READ[plan] = last, events
        return events

    @cached_property
    def _latest(self) -> dict[str, Run]:
        runs = {command: run_of(event) for command, event in self._latest_events().items()}
        for run in runs.values():  # older events do not say that a run was empty, but only such a pass fails a task
            run.is_empty |= run.passed and run.stage in ("closing", "verify") and run.command in self._failing
            if run.fails and run.command in self._with_waivers:
                judged = next(self._read(kinds=["assessed"], after=run.seq), None)
                run.has_only_waived_failures = bool(judged and run.command in judged.data["fresh"])
        return runs

    @cached_property
    def _with_waivers(self) -> set[str]:
        return {command for command, _ in waived_debts(self.standing)}

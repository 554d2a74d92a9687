"""The attempts between dispatch and verdict. The ledger lists them, so a later run can take them up."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass

from onplan.core.text import line
from onplan.ops import receipts
from onplan.project.project import Project
from onplan.runner.job import Job, Report, first_line

_EVIDENCE_CHARACTERS = 4000


@dataclass
class Flight:
    token: str
    key: str
    task: str
    digest: str  # of the task's wording when it was sent
    attempt: int
    queue: str
    base: str
    log: str
    sent: float
    budget: float = 0
    alone: bool = False  # nothing else may start until it has landed
    report: Report | None = None


class Flights:
    def __init__(self, project: Project, plan: str) -> None:
        self._project, self._plan, self._memo = project, plan, f"flights:{plan}"
        self._flights = [
            Flight(**{**each, "report": each["report"] and Report(**each["report"])})
            for each in project.memo(self._memo) or ()
        ]

    def __iter__(self) -> Iterator[Flight]:
        return iter(list(self._flights))

    def __len__(self) -> int:
        return len(self._flights)

    def save(self) -> None:
        self._project.ledger.set_memo(self._memo, [asdict(each) for each in self._flights] or None)

    def add(self, flight: Flight) -> None:
        self._flights.append(flight)
        self.save()

    def launch(self, flight: Flight, job: Job) -> None:
        """Records the dispatch and writes its receipt."""
        with self._project.ledger:
            self.add(flight)
            deadline = int(time.time() + job.timeout)
            self._project.record(
                self._plan, "dispatched", flight.key, child=job.token, attempt=job.attempt, deadline=deadline
            )
        facts = {
            "planId": self._plan,
            "currentTask": job.task,
            "nextDerivedAction": f"run task {line(job.task)}: {line(job.title)}",
            "dispatchRunId": job.token,
            "childSessionKey": job.token,
            "replyClosureState": "dispatched",
        }
        receipts.dispatch(self._project, facts)

    def receive(self, flight: Flight, report: Report) -> None:
        """Keeps the report, and enters what the agent noted, in the agent's name."""
        with self._project.ledger as ledger:
            for note in report.notes:
                kind, data = (
                    ("paused", {"state": note["kind"], "reason": note["text"]})
                    if note["verb"] == "pause"
                    else ("noted", {"type": note["kind"], "text": note["text"]})
                )
                ledger.append(self._plan, flight.key, kind, f"agent:{flight.token}", data)
            flight.report = report
            self.save()

    def end(self, flight: Flight, report: Report) -> None:
        with self._project.ledger:
            self._flights.remove(flight)
            self.save()
            self._project.record(
                self._plan,
                "attempted",
                flight.key,
                child=flight.token,
                attempt=flight.attempt,
                outcome=report.outcome,
                summary=first_line(report.evidence) or line(report.message, 400),
                evidence=report.evidence[:_EVIDENCE_CHARACTERS],
                commit=report.commit,
                seconds=report.seconds,
                cost=report.cost,
                log=flight.log,
            )

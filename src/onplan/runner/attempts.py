"""The attempts between dispatch and verdict. The ledger lists them, so a later run can take them up."""

from __future__ import annotations

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from onplan.core.facts import Attempted, Dispatched, Fact, Noted, Paused
from onplan.core.text import beginning, line
from onplan.ops.dispatch import dispatch
from onplan.project.memos import Memo
from onplan.project.project import Project
from onplan.runner.job import Job, Report, first_line, kept_text

_EVIDENCE_CHARACTERS = 4000


@dataclass
class Attempt:
    token: str
    key: str
    task: str
    digest: str  # of the task's wording when it was sent
    number: int  # of the attempts at its task
    queue: str
    base: str
    log: str
    sent: float
    budget: float = 0
    alone: bool = False  # nothing else may start until it has landed
    report: Report | None = None


def _decoded(data: dict[str, Any]) -> Attempt:
    number = data.pop("attempt", 0)  # its name in ledger format 1
    return Attempt(**{"number": number, **data, "report": data["report"] and Report(**data["report"])})


_ATTEMPTS: Memo[list[Attempt]] = Memo(
    "flights:", lambda data: list(map(_decoded, data)), lambda attempts: list(map(asdict, attempts)) or None
)


class Attempts:
    def __init__(self, project: Project, plan: str) -> None:
        self._project, self._plan = project, plan
        self._attempts = _ATTEMPTS.get(project, plan) or []

    def __iter__(self) -> Iterator[Attempt]:
        return iter(list(self._attempts))

    def __len__(self) -> int:
        return len(self._attempts)

    def save(self) -> None:
        _ATTEMPTS.set(self._project, self._attempts, self._plan)

    def add(self, attempt: Attempt) -> None:
        self._attempts.append(attempt)
        self.save()

    def launch(self, attempt: Attempt, job: Job) -> None:
        """Records the dispatch and writes its receipt."""
        with self._project.ledger:
            self.add(attempt)
            deadline = int(time.time() + job.timeout)
            self._project.record(
                self._plan, Dispatched(child=job.token, attempt=job.attempt, deadline=deadline), attempt.key
            )
        facts = {
            "planId": self._plan,
            "currentTask": job.task,
            "nextDerivedAction": f"run task {line(job.task)}: {line(job.title)}",
            "dispatchRunId": job.token,
            "childSessionKey": job.token,
            "replyClosureState": "dispatched",
        }
        dispatch(self._project, facts)

    def receive(self, attempt: Attempt, report: Report) -> None:
        """Keeps the report, and enters what the agent noted, in the agent's name."""
        with self._project.ledger as ledger:
            progress = ledger.progress(self._plan)
            pauses = [note for note in report.notes if note["verb"] == "pause"]
            for note in filter(lambda each: each["text"], report.notes):
                fact: Fact = Noted(type=note["kind"], text=note["text"])
                if note in pauses:  # one that the agent got over by itself is no question
                    stands = report.outcome == "paused" and note is pauses[-1]
                    question = f"q{progress.asked + 1}" if progress and stands else ""
                    fact = Paused(state=note["kind"], reason=note["text"], question=question, session=attempt.token)
                ledger.append(self._plan, attempt.key, f"agent:{attempt.token}", fact)
            attempt.report = report
            self.save()

    def end(self, attempt: Attempt, report: Report) -> None:
        with self._project.ledger:
            self._attempts.remove(attempt)
            self.save()
            fact = Attempted(
                child=attempt.token,
                attempt=attempt.number,
                outcome=report.outcome,
                summary=first_line(report.evidence) or line(report.message, 400),
                evidence="\n".join(filter(None, [beginning(report.evidence, _EVIDENCE_CHARACTERS), kept_text(report)])),
                commit=report.commit,
                seconds=report.seconds,
                cost=report.cost,
                log=attempt.log,
            )
            self._project.record(self._plan, fact, attempt.key)

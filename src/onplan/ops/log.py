"""`log`: the ledger's events, each with a line that a person can read."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.core import facts
from onplan.core.event import Event
from onplan.core.record import Record
from onplan.core.standing import Standing
from onplan.core.text import some
from onplan.project import selection
from onplan.project.project import Project

_TELLING_FIELDS = ("text", "reason", "constraint", "summary", "holder", "child", "url", "path")


class LogEntry(Record):
    event: Event
    task: str  # the task's id today
    summary: str


def log(
    project: Project, plan: str | None = None, *, task: str | None = None, newest: int | None = None
) -> Iterator[LogEntry]:
    standing = selection.current(project, plan)
    key = standing.keys[standing.find(task)] if task else None
    events = project.ledger.events(standing.id, task=key, newest=newest) if standing.progress.last_event else iter(())
    return described(standing, events)


def described(standing: Standing, events: Iterator[Event]) -> Iterator[LogEntry]:
    ids = {key: task.id for key, task in zip(standing.keys, standing.tasks, strict=True)}
    for event in events:
        yield LogEntry(event=event, task=ids.get(event.task, event.task), summary=summarise(event))


def summarise(event: Event) -> str:
    match fact := event.fact:
        case facts.Checked():
            result = "passed" if fact.passed else "timed out" if fact.timed_out else f"exited {fact.exit}"
            result = "ran no test" if fact.passed and fact.is_empty else result
            when = " before the work" if fact.stage in ("start", "baseline") else ""
            return f"{fact.command} {result} in {fact.seconds:.1f} s{when}"
        case facts.Finished():
            return fact.evidence_then
        case facts.Rechecked():
            return fact.evidence
        case facts.Baselined():
            return ": ".join(filter(None, (fact.command, fact.remark)))
        case facts.Assessed():
            parts = {
                "pass": list(fact.fresh),
                "flaky": fact.flaky,
                "owed": [each.test or each.command for each in fact.owed or ()],
            }
            return "; ".join(f"{label}: {some(names)}" for label, names in parts.items() if names)
        case facts.Approved():
            return f"revision {fact.revision}, {fact.mode}"
        case facts.Accepted():
            waived = [*fact.waives, *(test or command for command, test in fact.debts)]
            return "; ".join(filter(None, (f"waived {some(waived)}" if waived else "", *fact.flags, fact.reason)))
        case facts.Reviewed():
            return f"{fact.verdict}: {fact.reason}"
        case facts.ReviewEnded():
            return f"{fact.by}, {fact.seconds:.0f} s{f': {fact.failure}' if fact.failure else ''}"
        case facts.Paused():
            return f"{fact.state}{f' ({fact.question})' if fact.question else ''}: {fact.reason}"
        case facts.Answered():
            return f"{fact.question}: {fact.text or 'go on'}"
        case facts.Imported():
            return str(fact.entry.get("summary", ""))
    return next((str(event.data[name]) for name in _TELLING_FIELDS if event.data.get(name)), "")

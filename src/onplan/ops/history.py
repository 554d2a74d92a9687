"""`log`: the ledger's events, each with a line that a person can read."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.core.event import Event
from onplan.core.record import Record
from onplan.core.standing import Standing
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
    data = event.data
    match event.kind:
        case "checked":
            result = "passed" if data["passed"] else "timed out" if data["timed_out"] else f"exited {data['exit']}"
            return f"{data['command']} {result} in {data['seconds']:.1f} s"
        case "done" | "submitted":
            return "verified" if data["verified"] else "unverified"
        case "approved":
            return f"revision {data['revision']}, {data['mode']}"
        case "accepted":
            waived = f"waived {', '.join(data['waives'])}" if data["waives"] else ""
            return "; ".join(filter(None, (waived, data["reason"])))
        case "paused":
            return f"{data['state']}: {data['reason']}"
        case "imported":
            return str(data["entry"].get("summary", ""))
    return next((str(data[name]) for name in _TELLING_FIELDS if data.get(name)), "")

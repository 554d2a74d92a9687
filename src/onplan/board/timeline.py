"""The timeline: a row for each task worked on lately, a bar for each attempt, a mark for each setback."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from onplan.core.event import Event
from onplan.core.facts import Done, Paused, Reviewed
from onplan.core.standing import Standing
from onplan.ops.log import LogEntry
from onplan.reporting.accounts import run_of
from onplan.reporting.words import PAUSES, plain, spaced

LISTED = 60
_ROWS = 10
_MARK_PERCENT = 4  # the width of a mark, so that a burst of them stays readable
_ENDINGS = {
    "submitted": "pending_verification",
    "blocked": "blocked",
    "skipped": "skipped",
    "reopened": "pending",
    "attempted": "pending",
}
_MARKS = {"held": "hold", "stalled": "stall", "paused": "pause", "violated": "failure", "refused": "failure"}
_WORDS = {
    "held": "held at a stop",
    "assessed": "checks summed up",
    "baselined": "checked as approved",
    "rechecked": "evidence changed",
    "superseded": "change taken back by a later task",
    "checked": "check",
    "violated": "out of scope",
    "submitted": "sent for review",
    "attempted": "attempt",
}


@dataclass
class Row:
    index: int
    bars: list[tuple[float, float, str]] = field(default_factory=list)  # from and to, in percent, and a grade
    marks: dict[tuple[int, str], Event] = field(default_factory=dict)  # one of a kind in a place


@dataclass(frozen=True)
class Chart:
    rows: list[Row]
    began: int
    ended: int


def chart(standing: Standing, events: Sequence[Event]) -> Chart | None:
    position = {key: index for index, key in enumerate(standing.keys)}
    told = [event for event in events if event.task in position and event.data.get("stage") != "verify"]
    keys = list(dict.fromkeys(event.task for event in reversed(told)))[:_ROWS]
    told = [event for event in told if event.task in keys]
    if not told:
        return None
    began = min(event.at for event in told)
    ended = max(*(event.at for event in told), began + 1)
    rows = {key: Row(position[key]) for key in dict.fromkeys(event.task for event in told)}
    opened: dict[str, float] = {}
    for event in told:
        row, at = rows[event.task], 100 * (event.at - began) / (ended - began)
        if mark := mark_of(event):
            row.marks[round(at / _MARK_PERCENT) * _MARK_PERCENT, mark] = event
        if event.kind == "started" and event.task in opened:
            row.bars.append((opened.pop(event.task), at, "pending"))
        if grade := ending_of(event):
            if event.task in opened or event.kind != "attempted":
                row.bars.append((opened.pop(event.task, at), at, grade))
        elif event.kind in ("started", "dispatched") or not row.bars:  # its start may be older than these events
            opened.setdefault(event.task, at)
    for key, since in opened.items():
        if standing.states[position[key]] == "in_progress":
            rows[key].bars.append((since, 100, "in_progress"))
    return Chart(list(rows.values()), began, ended)


def mark_of(event: Event) -> str:
    """The sign for a setback, or nothing."""
    if event.kind == "attempted":
        return "" if event.data.get("outcome") in ("landed", "paused", "interrupted") else "failure"
    if event.kind == "checked":
        run = run_of(event)
        return "failure" if run.falls_short and run.stage not in ("start", "baseline") else ""
    return _MARKS.get(event.kind, "")


def ending_of(event: Event) -> str:
    """The grade in which the event leaves a task, if it ends an attempt."""
    if isinstance(fact := event.fact, Done):
        return fact.evidence_then
    return _ENDINGS.get(event.kind, "")


def told(entry: LogEntry) -> tuple[str, str]:
    """What happened, and the particulars."""
    match fact := entry.event.fact:
        case Paused():
            return PAUSES.get(fact.state, "paused"), fact.reason
        case Reviewed():
            return f"reviewed: {spaced(fact.verdict)}", fact.reason
    kind = entry.event.kind
    return _WORDS.get(kind) or spaced(kind), "" if kind == "started" else plain(entry.summary)

"""The cheap side of publishing, which hooks and agent commands run. It never touches the network.

A detached process sends what is in the outbox.
"""

from __future__ import annotations

import sqlite3
import time

from onplan.core.errors import OnplanError
from onplan.project.memos import HEARTBEATS, Heartbeat
from onplan.project.outbox import SHARED_EVENTS, Outbox
from onplan.project.watch import pattern, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.project.project import Project

_STAMP_SECONDS = 180
_RETRY_SECONDS = 15


def newest_update(project: Project, plan_id: str) -> int:
    """The number of the last event that waits to be sent, or 0."""
    after = Outbox.load(project, plan_id).sent
    waiting = project.ledger.events(plan_id, kinds=SHARED_EVENTS, after=after, newest=1)
    return max((each.seq for each in waiting), default=0)


def last_stamp(project: Project, plan_id: str) -> int:
    """In milliseconds since the epoch."""
    return beat.stamp if (beat := HEARTBEATS.get(project, plan_id)) else 0


def begin_heartbeat(project: Project, plan_id: str) -> None:
    with project.ledger as ledger:
        HEARTBEATS.set(project, Heartbeat(stamp=last_stamp(project, plan_id)), plan_id)
        for session in ledger.sessions(plan_id):
            _arm(project, session.id, plan_id)


def nudge(project: Project, progress: Progress) -> None:
    try:
        _arm(project, project.actor.session, progress.id)
        if newest_update(project, progress.id):
            _start_sender(project, progress.id)
    except (OnplanError, OSError, sqlite3.Error):
        return  # the work is recorded, and `status` shows that it has not been sent


def heartbeat(project: Project, plan_id: str) -> None:
    try:
        # A sandbox may have kept the agent's own sender off the network; one started by a hook is not.
        may_retry = not Outbox.load(project, plan_id).failed_within(_RETRY_SECONDS)
        if _claim_slot(project, plan_id) or (may_retry and newest_update(project, plan_id)):
            _start_sender(project, plan_id)
        _arm(project, project.actor.session, plan_id)
    except (OnplanError, OSError, sqlite3.Error):
        return  # a missed stamp must not cost the hook its answer


def _claim_slot(project: Project, plan_id: str) -> bool:
    if not _is_due(project, plan_id) or not _is_open(project, plan_id):
        return False
    with project.ledger:
        if won := _is_due(project, plan_id):
            HEARTBEATS.set(project, Heartbeat(stamp=time.time_ns() // 1_000_000), plan_id)
    return won


def _is_due(project: Project, plan_id: str) -> bool:
    return abs(time.time() - last_stamp(project, plan_id) / 1000) >= _STAMP_SECONDS  # either way: clocks jump


def _is_open(project: Project, plan_id: str) -> bool:
    return any(plan.id == plan_id and plan.state == "open" for plan in project.plans())


def _arm(project: Project, session: str, plan_id: str) -> None:
    """The session's ordinary tool calls wake Python only once the next stamp is due."""
    if session and not session.startswith("name:"):
        due = last_stamp(project, plan_id) // 1000 + _STAMP_SECONDS + 1
        is_beating = project.ledger.session(session).plan == plan_id and _is_open(project, plan_id)
        lines = [f"{moment} {pattern(session)} {due}" for moment in ("shell", "edit") if is_beating]
        set_watch(project, f"stamp:{session}", lines)


def _start_sender(project: Project, plan_id: str) -> None:
    outbox = Outbox.load(project, plan_id)
    if not outbox.failed_within(outbox.wait):
        from onplan.project.senders import start_sender

        start_sender(project, plan_id, "onplan.publication.sender", plan_id)

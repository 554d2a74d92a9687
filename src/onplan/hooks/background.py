"""What a session has at work in the background: what it may wait for, and what is not its own progress."""

from __future__ import annotations

import os
import time

from onplan.core import gate
from onplan.core.text import quoted
from onplan.project import leases, reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.hooks.model import HookEvent
    from onplan.project.project import Project

RECEIPT_SECONDS = 3600  # what hangs cannot excuse every later stop


def ending_jobs(project: Project, session: Session, event: HookEvent) -> dict[str, str]:
    """By the name of its receipt, each command in the background that will end by itself."""
    progress = project.ledger.progress(session.plan) if session.plan and event.background_jobs else None
    if not progress or not (contract := reading.contract_of(project, progress)):
        return {}
    from onplan.core.waiting import will_end

    jobs, checks = event.background_jobs.items(), contract.commands
    return {f"job:{name}": quoted(command) for name, command in jobs if will_end(command, checks)}


def with_receipts(session: Session, jobs: Collection[str]) -> Session:
    """A job's hour starts at the first stop that it excuses."""
    if not jobs:
        return session
    now = time.time()
    kept = {name: deadline for name, deadline in (session.receipts or {}).items() if deadline > now or name in jobs}
    return session.replace(receipts={**dict.fromkeys(jobs, now + RECEIPT_SECONDS), **kept})


def awaited(session: Session, event: HookEvent, jobs: Mapping[str, str]) -> str:
    """What will wake the session, or nothing."""
    receipts, now = with_receipts(session, jobs).receipts or {}, time.time()
    running = {**dict.fromkeys(event.running, "a sub-agent"), **jobs}
    return next((what for name, what in running.items() if receipts.get(name, 0) > now), "")


def look_at_code(project: Project, standing: Standing, session: Session) -> gate.Look:
    """Whether the agent has changed it since the last hold. It has not if it has called no tool."""
    is_guarded = "ONPLAN_HOST_PID" in project.env  # only the shell guard sees ordinary tool calls
    if is_guarded and leases.last_tool_call(project, session.id) < session.held_at:
        return gate.Look(has_changed=False)
    from onplan.core.waiting import is_output
    from onplan.evidence.snapshots import listed_files
    from onplan.project.code import Code

    code = Code(project, standing.progress)
    now, index = code.take(), standing.next(session.actor)
    start = session.held_code if ":" in session.held_code else ""
    own = "" if index is None else standing.task_progress(index).start_code
    paths = code.changed_paths(code.named(start or own) or code.at_previous_done(), now)
    if paths is None:
        start, paths = "", listed_files(project.tree, project.planning_files())
    work = (os.path.join(project.tree, path) for path in paths if not is_output(path))
    return gate.Look(
        has_changed=any(start or _changed_at(path) >= session.held_at for path in work), code=now.name if now else ""
    )


def _changed_at(path: str) -> float:
    while not os.path.lexists(path):  # a deletion dates its folder
        path = os.path.dirname(path)
    return os.lstat(path).st_mtime

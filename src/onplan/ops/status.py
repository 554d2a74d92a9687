"""`status`. It needs no set-up, and records nothing."""

from __future__ import annotations

import time

from onplan.core import amendment
from onplan.core.last_word import last_word, limits_of
from onplan.core.record import Record
from onplan.core.standing import THROWN_AWAY
from onplan.core.text import count, line, quoted, some, word
from onplan.project import leases, selection
from onplan.project.unmerged import unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from onplan.core.amendment import Change
    from onplan.core.progress import TaskState
    from onplan.core.proof import Evidence
    from onplan.core.standing import PlanState, Standing
    from onplan.project.project import Project


class Flag(Record):
    kind: str
    text: str
    explanation: str
    path: str
    line: int


class TaskStatus(Record):
    id: str
    title: str
    state: TaskState
    evidence: Evidence | None  # None until it is done
    verified: bool
    flags: Sequence[Flag]
    review: Literal["met", "not_met"] | None
    holder: str


class Owed(Record):
    check: str
    test: str  # empty for the check as a whole


class Running(Record):
    command: str
    seconds: int


class Need(Record):
    """Something that waits for a person, and the command that answers it."""

    kind: Literal["waiting_user", "blocked", "pending_verification", "review", "amendment", "stall"]
    task: str
    text: str
    command: str


class Status(Record):
    plan: str
    path: str
    title: str
    state: PlanState
    approved: bool
    mode: str | None
    done: int
    total: int
    next: str | None
    ready: Sequence[str]
    tasks: Sequence[TaskStatus]
    needs: Sequence[Need]
    amendment: Sequence[Change]
    warnings: Sequence[str]
    outbox: int  # updates that have not reached the plan's GitHub issue
    owed: Sequence[Owed]
    old_failures: int
    running: Running | None
    awaits_review: bool
    last_word: Sequence[str]


def status(project: Project, plan: str | None = None, *, choice: str = "") -> Status:
    return status_of(project, selection.current(project, plan, choice))


def status_of(project: Project, standing: Standing) -> Status:
    progress, warnings, outbox = standing.progress, list(standing.warnings), 0
    warnings += filter(None, [unmerged(project, standing)])
    is_open = progress.state == "open" and not standing.away
    warnings += limits_of(standing) if progress.state != "complete" else ()
    if lost := [
        task.id for key, task in zip(standing.keys, standing.tasks, strict=True) if key in standing.thrown_away
    ]:
        warnings.append(f"task {some(lost)} is open again: {THROWN_AWAY}")
    running = leases.running_check(project, standing.id) if progress.contract else None
    ready = [standing.tasks[index].id for index in standing.ready(project.actor)] if is_open else []
    if progress.published:
        from onplan.project.outbox import backlog

        outbox, problem = backlog(project, progress)
        warnings += filter(None, [problem])
    return Status(
        plan=standing.id,
        path=progress.path,
        title=standing.contract.plan.title,
        state=standing.state,
        approved=standing.approved,
        mode=standing.contract.mode if standing.approved else None,
        done=len(standing.tasks) - standing.remaining,
        total=len(standing.tasks),
        next=ready[0] if ready else None,
        ready=ready,
        tasks=[_task_status(standing, index) for index in range(len(standing.tasks))],
        needs=needs(project, standing),
        amendment=standing.amendment,
        warnings=warnings,
        outbox=outbox,
        owed=[Owed(check=debt.command, test=debt.test) for debt in progress.owed],
        old_failures=sum(progress.old.values()),
        running=Running(command=running.command, seconds=int(time.time() - running.since)) if running else None,
        awaits_review=standing.awaits_review,
        last_word=last_word(standing) if progress.state == "complete" else [],
    )


def _task_status(standing: Standing, index: int) -> TaskStatus:
    task, evidence = standing.tasks[index], standing.evidence(index)
    return TaskStatus(
        id=task.id,
        title=task.title,
        state=standing.states[index],
        evidence=evidence,
        verified=evidence == "verified",
        flags=[
            Flag(kind=flag.kind, text=flag.text, explanation=flag.explanation, path=flag.path, line=flag.line)
            for flag in standing.flags(index)
        ],
        review=standing.progress.tasks.get(standing.keys[index], {}).get("review", {}).get("verdict"),
        holder=standing.progress.tasks.get(standing.keys[index], {}).get("holder", ""),
    )


def needs(project: Project, standing: Standing) -> list[Need]:
    """Questions, blockers, reviews, a proposed amendment and stalls."""
    found: list[Need] = []
    if standing.away:
        return found
    if standing.is_unreadable and standing.is_open:
        text = "the plan file is missing or unreadable: restore it, approve its new path, or give the plan up"
        found.append(Need(kind="amendment", task="", text=text, command=f"onplan archive {standing.id}"))
    elif standing.amendment and standing.state not in ("parked", "archived"):
        text = f"proposed amendment: {amendment.summary(standing.amendment)}"
        found.append(
            Need(kind="amendment", task="", text=text, command=f"onplan approve {word(standing.progress.path)}")
        )
    if not standing.is_open or not standing.progress.last_event:
        return found
    resume = f"onplan resume {standing.id}"
    for session in project.ledger.sessions(standing.id):
        if session.pause and (session.paused_at == standing.progress.finishes or session.pause == "waiting_user"):
            found.append(Need(kind=session.pause, task="", text=session.pause_reason, command=resume))  # type: ignore[arg-type]
        elif session.stalled and session.held_finishes == standing.progress.finishes:
            text = f"the agent stalled with {count(standing.remaining, 'task')} left"
            found.append(Need(kind="stall", task="", text=text, command=resume))
    for index, state in enumerate(standing.states):
        if state in ("blocked", "pending_verification"):
            found.append(_task_need(standing, index))
    return found


def _task_need(standing: Standing, index: int) -> Need:
    task, progress = standing.tasks[index], standing.task_progress(index)
    verb = "reopen" if progress.blocked_by == "runner" else "accept"
    command = f"onplan {verb} {word(task.id)} --plan {standing.id}"
    if progress.blocked_by == "merge":
        linked = standing.progress.pull_request
        command = f"onplan start {word(task.id)} --plan {standing.id}" if linked else "onplan link --pr N"
    if progress.state == "blocked":
        return Need(kind="blocked", task=task.id, text=progress.reason, command=command)
    if progress.objection:
        reply = f" The agent replies: {quoted(progress.reply, 600)}" if progress.reply else ""
        text = f"the reviewer still objects: {quoted(progress.objection, 1500)}.{reply}"
        return Need(
            kind="review",
            task=task.id,
            text=f"{text} To send it back: `onplan reopen {word(task.id)}`. To overrule it:",
            command=command,
        )
    return Need(kind="review", task=task.id, text=f"review: {line(task.title)}", command=command)

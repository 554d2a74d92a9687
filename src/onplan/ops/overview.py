"""`status` and `next`. They need no set-up, and record nothing."""

from __future__ import annotations

from onplan.core import amendment
from onplan.core.record import Record
from onplan.core.text import count, line, word
from onplan.ops.outcome import Outcome, outcome
from onplan.project import selection
from onplan.project.unmerged import unmerged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from onplan.core.amendment import Change
    from onplan.core.progress import TaskState
    from onplan.core.standing import PlanState, Standing
    from onplan.project.project import Project


class TaskStatus(Record):
    id: str
    title: str
    state: TaskState
    verified: bool
    holder: str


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


def status(project: Project, plan: str | None = None, *, choice: str = "") -> Status:
    return status_of(project, selection.current(project, plan, choice))


def next_task(project: Project, plan: str | None = None) -> Outcome:
    standing = selection.current(project, plan)
    return outcome(standing, project.actor, "" if standing.approved else "\n".join(standing.warnings))


def status_of(project: Project, standing: Standing) -> Status:
    progress, warnings, outbox = standing.progress, list(standing.warnings), 0
    warnings += filter(None, [unmerged(project, standing)])
    is_open = progress.state == "open"
    ready = [standing.tasks[index].id for index in standing.ready(project.actor)] if is_open else []
    if progress.published:
        from onplan.publish.sync import backlog

        outbox, problem = backlog(project, progress)
        warnings += [problem] * bool(problem)
    recorded = (progress.tasks.get(key, {}) for key in standing.keys)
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
        tasks=[
            TaskStatus(
                id=task.id,
                title=task.title,
                state=state,
                verified=state == "done" and standing.is_verified(index),
                holder=facts.get("holder", ""),
            )
            for index, (task, state, facts) in enumerate(zip(standing.tasks, standing.states, recorded, strict=True))
        ],
        needs=needs(project, standing),
        amendment=standing.amendment,
        warnings=warnings,
        outbox=outbox,
    )


def needs(project: Project, standing: Standing) -> list[Need]:
    """Questions, blockers, reviews, a proposed amendment and stalls."""
    found: list[Need] = []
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
    return Need(kind="review", task=task.id, text=f"review: {line(task.title)}", command=command)

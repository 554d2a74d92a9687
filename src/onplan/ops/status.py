"""`status`. It needs no set-up, and records nothing."""

from __future__ import annotations

import time

from onplan.core.last_word import last_word, limits_of, losses
from onplan.core.record import Record
from onplan.core.text import some
from onplan.ops.attempts import discarded
from onplan.ops.needs import Need, needs
from onplan.project import leases, selection
from onplan.project.unmerged import unmerged
from onplan.store.approvals import notifies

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
    optional: bool


class Owed(Record):
    check: str
    test: str  # empty for the check as a whole


class Running(Record):
    command: str
    seconds: int


class Status(Record):
    plan: str
    path: str
    title: str
    state: PlanState
    approved: bool
    mode: str | None
    until: str | None  # the last task that an agent is held to, if the approval names one
    done: int
    total: int
    remaining: int  # the tasks that keep it from closing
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
    warnings += filter(None, [unmerged(project, standing) or discarded(project, standing)])
    is_open = progress.state == "open" and not standing.away
    warnings += limits_of(standing) if progress.state != "complete" else ()
    warnings += losses(standing)
    warnings += standing.dropped_in_file() if is_open else ()
    if standing.added_to and is_open:
        added = some([standing.tasks[index].id for index in standing.added_to])
        warnings.append(
            f"what was added under task {added} is not approved; to make it part of the plan: onplan approve"
        )
    running = leases.running_check(project, standing.id) if progress.contract else None
    ready = [standing.tasks[index].id for index in standing.ready(project.actor)] if is_open else []
    if progress.published:
        from onplan.project.outbox import backlog

        outbox, problem = backlog(project, progress)
        warnings += filter(None, [problem])
    if notifies(project.env):
        from onplan.project.outbox import notification_problems

        warnings += notification_problems(project)
    return Status(
        plan=standing.id,
        path=progress.path,
        title=standing.contract.plan.title,
        state=standing.state,
        approved=standing.approved,
        mode=standing.contract.mode if standing.approved else None,
        until=standing.until_id or None,
        done=standing.finished,
        total=len(standing.tasks),
        remaining=standing.remaining,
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
        optional=index in standing.contract.optional,
    )

"""What operations return."""

from __future__ import annotations

from onplan.core.brief import constraints
from onplan.core.last_word import debts_text, last_word
from onplan.core.record import Record
from onplan.core.text import quoted
from onplan.project import binding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.actor import Actor
    from onplan.core.progress import TaskState
    from onplan.core.standing import PlanState, Standing
    from onplan.project.project import Project


class Assignment(Record):
    """A task as the one who does it needs it. For an approved plan, this is the approved text."""

    id: str
    title: str
    state: TaskState
    text: str
    checks: Sequence[str]
    limits: str
    reopened: str  # why, if it was
    optional: bool = False
    timeout: float = 0  # the seconds that the plan gives each check, if it says


class Outcome(Record):
    message: str
    plan: str
    state: PlanState
    done: int
    total: int
    remaining: int  # the tasks that keep it from closing
    next: Assignment | None
    last_word: Sequence[str] = ()  # how the plan ended, once it is complete
    away: str = ""  # the branch that the plan lives on, if this one lacks its work
    awaits_review: bool = False
    owed: str = ""  # the failures that keep it from completing
    limit: str = ""  # how the person has limited the work, if they have


def assignment(standing: Standing, index: int) -> Assignment:
    task, progress = standing.rules(index), standing.task_progress(index)
    reopened = progress.reason
    if progress.objection:  # the reviewer's words are data
        reopened = quoted(reopened or f"the reviewer objects: {progress.objection}", 2000)
    return Assignment(
        id=task.id,
        title=task.title,
        state=standing.states[index],
        text=task.text,
        checks=task.checks if standing.approved else [],
        limits=constraints(standing, index) if standing.approved else "",
        reopened=reopened,
        optional=index in standing.contract.optional,
        timeout=(task.timeout or standing.contract.plan.timeout) if standing.approved else 0,
    )


def within_limits(project: Project, standing: Standing, message: str, index: int | None = None) -> Outcome:
    """The outcome of an agent's command. It is offered no task beyond what the person approved."""
    result = outcome(standing, project.actor, message, index)
    if not standing.is_open or not (limit := binding.limit_on(project, standing)):
        return result
    return result.replace(limit=limit, next=None if standing.is_at_until and index is None else result.next)


def outcome(standing: Standing, actor: Actor, message: str, index: int | None = None) -> Outcome:
    """`index` is the task to work on, if that is not simply the next one."""
    index = standing.next(actor) if index is None else index
    return Outcome(
        message=message,
        plan=standing.id,
        state=standing.state,
        done=standing.finished,
        total=len(standing.tasks),
        remaining=standing.remaining,
        next=None if index is None else assignment(standing, index),
        last_word=last_word(standing) if standing.progress.state == "complete" else [],
        away=standing.away,
        awaits_review=standing.awaits_review,
        owed=debts_text(standing.progress.owed),
    )

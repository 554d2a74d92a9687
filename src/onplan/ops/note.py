"""Thought records, and the writeback contract that asks for one."""

from __future__ import annotations

import time

from onplan.core.errors import InputError
from onplan.core.event import THOUGHT_TYPES
from onplan.core.facts import Noted
from onplan.core.limits import NOTE_CHARACTERS
from onplan.core.progress import require_record
from onplan.core.text import line, printable
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, leases, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def note(
    project: Project, message: str, *, type: str = "analysis", task: str | None = None, plan: str | None = None
) -> Outcome:
    """Records a thought on `task`, else on the one under way."""
    if not (text := checked_text(message)):
        raise InputError('a note cannot be empty; give it with -m "text"')
    if type not in THOUGHT_TYPES:
        raise InputError(f"'{line(type)}' is no type of note; use one of {', '.join(THOUGHT_TYPES)}")
    standing = selection.current(project, plan)
    index = standing.find(task) if task else standing.next(project.actor)
    standing = binding.enter(project, standing)
    with project.ledger as ledger:
        project.record(standing.id, Noted(type=type, text=text), "" if index is None else standing.keys[index])
        leases.renew(project)
        if project.actor.session:
            session = ledger.session(project.actor.session)
            ledger.save_session(session.replace(lookups=0, looked_up_at=time.time()))
    where = "the plan" if index is None else f"task {line(standing.tasks[index].id)}"
    return outcome(standing, project.actor, f"Noted on {where}.")


def checked_text(message: str) -> str:
    """The message, or nothing if it has nothing visible in it."""
    if len(message) > NOTE_CHARACTERS:
        raise InputError(f"the message is too long: the limit is {NOTE_CHARACTERS:,} characters")
    return message.strip().encode(errors="replace").decode() if printable(message).strip("\u200c\u200d \n\t") else ""


def writeback_required(project: Project, task_id: str, *, plan: str | None = None) -> bool:
    """Whether the task counts as done, or is ticked, with no thought record. False for an unknown task."""
    standing = selection.current(project, plan)
    return any(
        task.id == task_id
        and standing.states[index] in ("done", "ticked")
        and not standing.task_progress(index).records
        for index, task in enumerate(standing.tasks)
    )


def enforce_writeback(project: Project, task_id: str, *, plan: str | None = None) -> None:
    """Raises `WritebackRequiredError` unless the task has a thought record."""
    standing = selection.current(project, plan)
    require_record(standing.task_progress(standing.find(task_id)), task_id)

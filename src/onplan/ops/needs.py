"""All that waits for the person, each item with the command that settles it."""

from __future__ import annotations

import os

from onplan.core import amendment, graph
from onplan.core.errors import InputError
from onplan.core.hashing import canonical, digest
from onplan.core.last_word import debts_text, flag_text, said_of, scattered_text
from onplan.core.record import Record
from onplan.core.text import count, line, quoted, word
from onplan.project import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Literal

    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project

    NeedKind = Literal[
        "waiting_user",
        "blocked",
        "pending_verification",
        "review",
        "stall",
        "amendment",
        "plan_file",
        "approval",
        "elsewhere",
        "owed",
        "flag",
    ]

_CAUSES = ("blocked", "submitted", "disputed", "done")  # the events after which a task may wait


class Need(Record):
    id: str  # the same for as long as the item stands
    kind: NeedKind
    text: str
    command: str
    task: str = ""
    agent: str = ""  # who raised it
    at: int = 0  # and when, in milliseconds since the epoch, if that is known
    question: str = ""  # its id, if `onplan answer` settles it


def needs(project: Project, standing: Standing) -> list[Need]:
    if standing.away or standing.state in ("parked", "archived"):
        return []
    found = list(_of_the_plan(project, standing))
    if standing.progress.last_event and standing.is_open:
        found += [*_questions(standing), *_stalls(project, standing), *_of_tasks(project, standing)]
    if standing.approved and not standing.remaining:  # until then, these are the agent's to mend
        found += _at_the_end(project, standing)
    return [Need(**need.as_dict()) for need in found]  # with every field, for JSON


def _of_the_plan(project: Project, standing: Standing) -> Iterator[Need]:
    progress, approve = standing.progress, f"onplan approve {word(standing.progress.path)}"
    if not standing.approved and progress.state == "open" and (problem := reading.approval_problem(project, progress)):
        text = f"{line(progress.path)} is not enforced: {problem}"
        yield Need(id=f"approval:{progress.contract}", kind="approval", text=text, command=approve)
    if not standing.amendment:
        return
    name = digest(canonical([progress.contract, *(change.to_data() for change in standing.amendment)]))[:12]
    if standing.is_unreadable:
        gone = f"{line(progress.path)} does not exist. If it has moved, approve its new path"
        cause = line(standing.amendment[0].title, 600) if os.path.lexists(project.plan_file(progress)) else gone
        text = f"{cause.rstrip('.')}. To write the approved plan back:"
        yield Need(id=f"plan_file:{name}", kind="plan_file", text=text, command=f"onplan restore {standing.id}")
    elif flaw := _flaw(project, standing):
        text = f"{line(progress.path)} cannot be approved: {line(flaw, 600)}. Or write the approved plan back:"
        yield Need(id=f"plan_file:{name}", kind="plan_file", text=text, command=f"onplan restore {standing.id}")
    else:
        text = f"proposed amendment: {amendment.summary(standing.amendment)}"
        yield Need(id=f"amendment:{name}", kind="amendment", text=text, command=approve)


def _flaw(project: Project, standing: Standing) -> str:
    """Why `approve` would refuse the amended file. Only a change to the order can be why, and parsing costs."""
    if all(change.kind == "changed" and "DependsOn" not in change.fields for change in standing.amendment):
        return ""
    try:
        data = reading.read_file(project, standing.progress)
        graph.validate(reading.parse(data, standing.progress, standing.contract).plan.tasks)
    except InputError as error:
        return str(error)
    return ""


def _questions(standing: Standing) -> Iterator[Need]:
    ids = dict(zip(standing.keys, standing.tasks, strict=True)) if standing.progress.questions else {}
    for each in standing.progress.questions:
        yield Need(
            id=each.id,
            kind=each.kind,
            text=each.text,
            command=f'onplan answer {each.id} --plan {standing.id} -m "your answer"',
            task=ids[each.task].id if each.task in ids else "",
            agent=each.asker,
            at=each.at,
            question=each.id,
        )


def _stalls(project: Project, standing: Standing) -> Iterator[Need]:
    """And pauses that put no question: a person's own, or one from ledger format 1."""
    resume = f"onplan resume {standing.id}"
    for session in project.ledger.sessions(standing.id):
        if session.pause and not session.question:
            yield Need(id=f"pause:{session.id}", kind=session.pause, text=session.pause_reason, command=resume)
        elif session.stalled and (
            (task := _left_by(project, standing, session)) or session.held_finishes == standing.progress.finishes
        ):
            yield Need(
                id=f"stall:{session.id}:{session.held_at:.0f}",
                kind="stall",
                text=f"the agent stalled with {count(standing.remaining, 'task')} left",
                command=resume,
                task=task,
                agent=session.actor.author,
                at=int(session.held_at * 1000),
            )


def _left_by(project: Project, standing: Standing, session: Session) -> str:
    """The task that it had in hand when it stalled, and still has. What others finish does not change that."""
    for index, state in enumerate(standing.states):
        if state == "in_progress" and standing.task_progress(index).holder == session.id:
            starts = project.ledger.events(standing.id, task=standing.keys[index], kinds=["started"], newest=1)
            if any(start.at <= session.held_at * 1000 for start in starts):
                return standing.tasks[index].id
    return ""


def _of_tasks(project: Project, standing: Standing) -> Iterator[Need]:
    asking = {question.task for question in standing.progress.questions}
    for index, state in enumerate(standing.states):
        if standing.keys[index] in asking and standing.task_progress(index).blocked_by == "runner":
            continue  # the answer frees it
        if state in ("blocked", "pending_verification"):
            yield _task_need(project, standing, index, *_why_it_waits(standing, index))


def _why_it_waits(standing: Standing, index: int) -> tuple[NeedKind, str, str]:
    """The kind, the text and the command."""
    task, progress = standing.tasks[index], standing.task_progress(index)
    named = f"{word(task.id)} --plan {standing.id}"
    if progress.state == "blocked":
        # A person's `start` would claim the task, and keep it from the agents.
        after_merge = f"reopen {named}" if standing.progress.pull_request else f"accept {named} --as unblock"
        command = {"runner": f"reopen {named}", "merge": after_merge}.get(progress.blocked_by)
        reason = progress.reason.removeprefix("BLOCKED:PERSISTENT ").removeprefix("BLOCKED:TRANSIENT ")
        if progress.blocked_by == "merge":
            reason += ". Once that is settled:" if standing.progress.pull_request else ". To go on with no merge:"
        return "blocked", reason, f"onplan {command or f'accept {named} --as unblock'}"
    text = f"it awaits your review: {line(task.title)}"
    if progress.objection:
        reply = f" The agent replies: {quoted(progress.reply, 600)}" if progress.reply else ""
        text = f"the reviewer still objects: {quoted(progress.objection, 1500)}.{reply}"
        text += f" To send it back: `onplan reopen {word(task.id)}`. To overrule it:"
    return "review", text, f"onplan accept {named} --as reviewed"


def _at_the_end(project: Project, standing: Standing) -> Iterator[Need]:
    for index, task in enumerate(standing.tasks):
        if standing.states[index] == "done" and (flags := standing.flags(index)):
            text = " ".join(f"{flag_text(flag)}. {said_of(flag.explanation)}" for flag in flags)
            command = f"onplan accept {word(task.id)} --plan {standing.id} --as agreed"
            yield _task_need(project, standing, index, "flag", text, command)
    if standing.scattered:
        name = digest(repr([standing.keys[index] for index in standing.scattered]))[:12]
        command = f"onplan accept --plan {standing.id}"
        yield Need(id=f"elsewhere:{name}", kind="elsewhere", text=scattered_text(standing), command=command)
    if owed := standing.progress.owed:
        yield Need(
            id=f"owed:{digest(repr([debt.identity for debt in owed]))[:12]}",
            kind="owed",
            text=f"the plan cannot complete while these fail: {debts_text(owed)}. To waive that:",
            command=f"onplan accept --plan {standing.id}",
        )


def _task_need(project: Project, standing: Standing, index: int, kind: NeedKind, text: str, command: str) -> Need:
    key = standing.keys[index]
    cause = next(project.ledger.events(standing.id, task=key, kinds=_CAUSES, newest=1), None)
    return Need(
        id=f"{kind}:{key}:{cause.seq if cause else 0}",
        kind=kind,
        text=text,
        command=command,
        task=standing.tasks[index].id,
        agent=cause.author if cause else "",
        at=cause.at if cause else 0,
    )

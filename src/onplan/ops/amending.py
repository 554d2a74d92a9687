"""What an amendment carries over from the contract in force."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from onplan.core import amendment
from onplan.core.difference import Line, changed_lines
from onplan.core.errors import InputError
from onplan.core.plan import position_of
from onplan.core.progress import HANDED_IN
from onplan.core.record import Record
from onplan.project import reading

if TYPE_CHECKING:
    from onplan.core.amendment import Change
    from onplan.core.contract import Contract
    from onplan.core.plan import Plan
    from onplan.core.progress import Progress
    from onplan.formats import Document
    from onplan.project.project import Project


class Amended(Record):
    previous: Contract  # as it reads today
    plan: Plan
    keys: Sequence[str]
    changes: Sequence[Change]  # all that approval would put in force, whether or not the file needs it
    reopened: Sequence[str]  # the ids of finished tasks that must now do more
    pairs: Sequence[int | None]
    surroundings: Sequence[Line]  # how the text outside the tasks differs; the reviewer reads that too


def amend(project: Project, progress: Progress, in_force: Contract, document: Document, new: Plan) -> Amended:
    pairs, old = amendment.pair(in_force.plan.tasks, new.tasks), in_force.plan
    approved = reading.approved_document(project, progress, in_force)
    if approved and amendment.difference(old, new, pairs):
        reread = zip(approved.plan.tasks, old.tasks, strict=True)
        old = approved.plan.replace(tasks=[task.replace(text=stored.text) for task, stored in reread])
        pairs = amendment.pair(old.tasks, new.tasks)
    changes = amendment.difference(old, new, pairs)
    shown = {change.after for change in changes if change.kind != "moved"}
    tasks, reopened = list(new.tasks), []
    keys = [f"{task.id}@{in_force.revision + 1}" for task in tasks]
    folder = os.path.join(project.tree, in_force.folder)

    def exists(path: str) -> bool:
        return any(os.path.exists(os.path.join(base, path)) for base in (folder, project.tree))

    for index, (key, at) in enumerate(zip(in_force.keys, pairs, strict=True)):
        if at is None:
            continue
        if at not in shown:  # its working notes are not shown, so they do not become approved text
            tasks[at] = tasks[at].replace(text=old.tasks[index].text)
        is_finished = progress.task(key).state in HANDED_IN
        wordings = (approved.wording(index), document.wording(at)) if approved and at in shown else None
        if amendment.keeps_progress(old.tasks[index], new.tasks[at], wordings, exists if is_finished else None):
            keys[at] = key
        elif is_finished:
            reopened.append(tasks[at].id)
    until = "" if progress.is_past_until else in_force.until
    return Amended(
        previous=in_force.replace(plan=old, until=until),
        plan=new.replace(tasks=tasks),
        keys=keys,
        changes=changes,
        reopened=reopened,
        pairs=pairs,
        surroundings=list(changed_lines(approved.surroundings(), document.surroundings())) if approved else [],
    )


def until_key(contract: Contract, wanted: str, amended: Amended | None) -> str:
    """A limit lasts through an amendment. If its task is gone, it falls on the one before."""
    tasks = contract.plan.tasks
    if wanted and (wanted != "end" or any(task.id == wanted for task in tasks)):
        return contract.keys[position_of(tasks, wanted, contract.plan_id)]
    if wanted or not amended or not (earlier := amended.previous.until):
        return ""
    for at in reversed(amended.pairs[: amended.previous.keys.index(earlier) + 1]):
        if at is not None:
            return contract.keys[at]
    raise InputError("the task that --until named is gone; give --until TASK, or --until end")

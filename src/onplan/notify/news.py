"""What there is to tell about a plan: its ending, a run that stopped, and all that waits for the person."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from onplan.core.errors import InputError, LedgerError
from onplan.core.hashing import digest
from onplan.core.last_word import last_word
from onplan.core.progress import Progress
from onplan.core.standing import Standing
from onplan.core.text import some
from onplan.notify.message import Item
from onplan.notify.sync import STOPS
from onplan.ops.needs import Need, needs
from onplan.project import reading
from onplan.project.outbox import Outbox
from onplan.project.project import Project

_NOT_TOLD = ("flag", "owed")  # the last word has the flags, and the agent is held to what is owed
_KINDS = {"waiting_user": "Question", "blocked": "Blocked", "pending_verification": "To review"}


class News(NamedTuple):
    title: str
    items: list[Item]


def news_of(project: Project, progress: Progress, since: int) -> News | None:
    """An ending before `since` is no news. None if it is over or set aside."""
    completions = project.ledger.events(progress.id, kinds=["completed"], newest=1)
    ending = next((event for event in completions if progress.state == "complete" and event.at >= since), None)
    if progress.state != "open" and not ending:
        return None
    try:
        found = _at_home(project, progress)
    except InputError as error:
        if progress.contract or isinstance(error, LedgerError):
            raise
        return None  # a draft whose file is gone
    if not found:
        return None
    standing, waiting = found
    title = standing.contract.plan.title or progress.path
    if ending:
        lines = ["The plan is complete.", *last_word(standing)]
        ended = Item(id=ending.hash[:16], headline="has finished its plan", lines=lines, at=ending.at)
        return News(title, [ended, *_unsent(project, standing)])
    items = [_item(need, standing) for need in waiting if need.kind not in _NOT_TOLD]
    return News(title, [*_stop(project, standing), *items, *_unsent(project, standing)])


def _at_home(project: Project, progress: Progress) -> tuple[Standing, list[Need]] | None:
    """Seen from the work tree in which the plan is worked on."""
    for tree in filter(os.path.isdir, [*reversed(list(progress.branches)), project.root]):
        with Project(tree, env=project.env, actor=project.actor) as there:
            if not (standing := reading.load(there, progress)).away:
                return standing, needs(there, standing)
    return None


def _stop(project: Project, standing: Standing) -> Iterator[Item]:
    """A run that is repeated, and stops at once as it did before, is the same item."""
    stop = STOPS.get(project, standing.id)
    if stop and stop.moves == standing.progress.moves:
        name = f"run:{stop.moves}:{digest(stop.why)[:12]}"
        yield Item(id=name, headline="has stopped its run", lines=[stop.why], command="onplan status", at=stop.at)


def _unsent(project: Project, standing: Standing) -> Iterator[Item]:
    if (outbox := Outbox.load(project, standing.id)).needs_person:
        yield Item(id=f"issue:{digest(outbox.problem)[:12]}", headline="needs you", lines=[outbox.problem])


def _item(need: Need, standing: Standing) -> Item:
    if need.kind == "amendment":  # one item however often the file changes, until it is settled
        changes = [
            f"- {each.kind}: {each.title or 'the plan'}" + (f" ({some(each.fields)})" if each.fields else "")
            for each in standing.amendment
        ]
        lines = ["The plan has changed, and waits for your approval:", *changes]
        return Item(
            id=f"amendment:{standing.progress.contract}", headline="needs you", lines=lines, command=need.command
        )
    is_named = need.text.startswith(f"task {need.task} ")
    about = [_KINDS.get(need.kind, ""), f"task {need.task}" if need.task and not is_named else ""]
    text = ": ".join(filter(None, [", ".join(filter(None, about)), need.text]))
    return Item(id=need.id, headline="needs you", lines=[text[:1].upper() + text[1:]], command=need.command)

"""What there is to tell about a plan: its ending, a run that stopped, and all that waits for the person."""

from __future__ import annotations

import os

from onplan.core.errors import InputError, LedgerError
from onplan.core.last_word import last_word
from onplan.core.progress import Progress
from onplan.core.standing import Standing
from onplan.notify.message import Item
from onplan.notify.sync import STOPS
from onplan.ops.needs import Need, needs
from onplan.project import reading
from onplan.project.project import Project

_NOT_TOLD = ("flag", "owed")  # the last word has the flags, and the agent is held to what is owed
_KINDS = {"waiting_user": "Question", "pending_verification": "Review"}


def news_of(project: Project, progress: Progress, since: int) -> tuple[str, list[Item]] | None:
    """The plan's title and its items. An ending before `since` is no news. None if it is over or set aside."""
    completions = project.ledger.events(progress.id, kinds=["completed"], newest=1)
    ending = next((event for event in completions if progress.state == "complete" and event.at >= since), None)
    if progress.state != "open" and not ending:
        return None
    try:
        found = _at_home(project, progress)
    except InputError as error:
        if progress.contract or isinstance(error, LedgerError):
            raise
        return "", []  # a draft whose file is gone
    if not found:
        return None
    standing, waiting = found
    title = standing.contract.plan.title or progress.path
    if ending:
        lines = ["The plan is complete.", *last_word(standing)]
        return title, [Item(id=ending.hash[:16], headline="has finished its plan", lines=lines, at=ending.at)]
    return title, [*_stop(project, standing), *(_item(need) for need in waiting if need.kind not in _NOT_TOLD)]


def _at_home(project: Project, progress: Progress) -> tuple[Standing, list[Need]] | None:
    """Seen from the work tree in which the plan is worked on."""
    for tree in filter(os.path.isdir, [*reversed(list(progress.branches)), project.root]):
        with Project(tree, env=project.env, actor=project.actor) as there:
            if not (standing := reading.load(there, progress)).away:
                return standing, needs(there, standing)
    return None


def _stop(project: Project, standing: Standing) -> list[Item]:
    stop = STOPS.get(project, standing.id)
    return [Item(id=f"run:{stop.at}", headline="has stopped its run", lines=[stop.why], at=stop.at)] if stop else []


def _item(need: Need) -> Item:
    about = f", task {need.task}" if need.task else ""
    kind = _KINDS.get(need.kind, need.kind.replace("_", " ").capitalize())
    return Item(id=need.id, headline="needs you", lines=[f"{kind}{about}: {need.text}"], command=need.command)

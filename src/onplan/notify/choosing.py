"""`notify`: a person turns notifications on, lists, tests and turns them off."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Mapping
from itertools import count

from onplan.core.errors import InputError
from onplan.core.record import Record
from onplan.core.text import line
from onplan.notify import desktop, targets
from onplan.notify.delivery import deliver
from onplan.notify.message import Message, UndeliveredError
from onplan.notify.targets import Target
from onplan.project.outbox import UNDELIVERED, note_delivery, start_notifier
from onplan.project.project import Project

DESKTOP = "desktop"
_TEST = Message(
    title="onplan: a test", body="This is how onplan tells you that it needs you, or that a plan has ended."
)


class Listed(Record):
    number: int
    name: str
    added: str  # the local date and time
    problem: str  # what last went wrong in this project


def listed(project: Project) -> list[Listed]:
    problems = UNDELIVERED.get(project) or {}
    return [_listed(n, each, problems.get(each.id, "")) for n, each in _numbered(project)]


def turn_on(project: Project, address: str = DESKTOP, name: str = "") -> Listed:
    """For all of this user's projects. Repeating it adds nothing."""
    known = _numbered(project)
    since = max([time.time_ns() // 1_000_000, *(each.since + 1 for _, each in known)])  # it orders their numbers
    target = _new_target(project.env, address, since)
    number, same = next(((n, each) for n, each in known if each.address == target.address), (len(known) + 1, target))
    taken = {each.name.lower() for _, each in known if each.id != same.id}
    target = target.replace(id=same.id, since=same.since, name=_free_name(line(name, 60) or same.name, taken))
    targets.save(project.env, target)
    return _listed(number, target)


def turn_off(project: Project, which: str = "") -> list[str]:
    """Returns their names."""
    chosen = _chosen(project, which)
    for _, target in chosen:
        targets.remove(project.env, target)
    return [target.name for _, target in chosen]


def try_out(project: Project, which: str = "") -> list[Listed]:
    if not (chosen := _chosen(project, which)):
        raise InputError("notifications are off; to turn them on: onplan notify on")
    results = []
    for number, target in chosen:
        results.append(_listed(number, target))
        try:
            deliver(target, _TEST, project.env)
        except UndeliveredError as error:
            results[-1].problem = str(error)
        else:
            if target.id in (UNDELIVERED.get(project) or ()):
                note_delivery(project, target.id, "")
                start_notifier(project)  # for what could not be sent before
    return results


def _new_target(env: Mapping[str, str], address: str, since: int) -> Target:
    if address == DESKTOP:
        desktop.program_for(env)  # refuses if there is none
        session = {name: env[name] for name in desktop.SESSION_VARIABLES if name in env}
        return Target(id=os.urandom(8).hex(), name="the desktop", since=since, session=session)
    from onplan.notify.services import name_of

    return Target(id=os.urandom(8).hex(), name=name_of(address), since=since, address=address)


def _free_name(wanted: str, taken: Collection[str]) -> str:
    names = (f"{wanted} ({n})" if n > 1 else wanted for n in count(1))
    return next(each for each in names if each.lower() not in taken)


def _listed(number: int, target: Target, problem: str = "") -> Listed:
    added = time.strftime("%Y-%m-%d %H:%M", time.localtime(target.since // 1000))
    return Listed(number=number, name=target.name, added=added, problem=problem)


def _numbered(project: Project) -> list[tuple[int, Target]]:
    project.require_person("notify")
    return list(enumerate(targets.load(project.env), 1))


def _chosen(project: Project, which: str) -> list[tuple[int, Target]]:
    """By number, name or address. Nothing means all."""
    chosen = [
        (number, target)
        for number, target in _numbered(project)
        if which in ("", str(number), target.address or DESKTOP) or which.lower() == target.name.lower()
    ]
    if which and not chosen:
        named = "that address" if "/" in which else f"'{line(which, 40)}'"
        raise InputError(f"no notifications go to {named}; `onplan notify` lists them, with their numbers")
    return chosen

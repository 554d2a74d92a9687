"""Scratch projects as machines that share one fake GitHub. The library is quicker than the command."""

import re

import onplan
from onplan.publication import publishing
from onplan.publication.restoring import restore
from onplan.system.lock import take_lock
from tests.github.fake import MATE_TOKEN, REPO
from tests.support import Scratch


def another_machine(folder, github):
    """An empty repository, with its own HOME and a colleague's token."""
    machine = Scratch(folder)
    machine.env |= {**github.env, "GH_TOKEN": MATE_TOKEN}
    return machine


def call(machine, operation, *arguments, **options):
    with machine.project() as project:
        return operation(project, *arguments, **options)


def publish(machine, **options):
    return call(machine, publishing.publish, **options)


def resume(machine, number=1):
    return call(machine, restore, number, REPO).message


def states(machine):
    return [task.state for task in call(machine, onplan.status).tasks]


def finish(machine, *tasks):
    for task in tasks:
        machine.work(task)
        call(machine, onplan.done, str(task), f"Wrote part {task}.")


def notes(machine):
    with machine.project() as project:
        return [each.event.data["text"] for each in onplan.log(project) if each.event.kind == "noted"]


def settle(folder):
    """Waits for the senders that are at work under `folder`."""
    for path in [*folder.rglob("sending-*.lock")] * 2:  # one that waited its turn takes the other lock next
        take_lock(str(path), 60).close()


def outside_code(markdown):
    """What GitHub would look through for mentions and references, as a CommonMark parser sees it."""
    import pyromark

    shown, in_block = [], False
    for event in pyromark.events(markdown):
        kind, value = next(iter(event.items())) if isinstance(event, dict) else (event, "")
        if kind in ("Start", "End") and re.match(r"(\{')?CodeBlock", str(value)):
            in_block = kind == "Start"
        elif kind in ("Text", "Html", "InlineHtml") and not in_block:
            shown.append(value)
    return "".join(shown)

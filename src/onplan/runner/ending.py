"""What the person is told when a run ends."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from onplan.core.last_word import last_word
from onplan.core.standing import Standing
from onplan.core.text import line, printable, word
from onplan.ops.attempts import unlanded
from onplan.ops.needs import Need, needs
from onplan.project.project import Project
from onplan.runner.branch import Branch
from onplan.runner.job import Options

Line = tuple[str, str]  # the name of its style, and the text
_FOR_THE_AGENT = ("Strike ", "Three strikes", "Mend that.", "Only tests that")  # how advice to it begins


class Ending(NamedTuple):
    lines: list[Line]
    status: int
    is_known: bool = False  # the person ended it at the keyboard


class Account(NamedTuple):
    """What only the run knows."""

    reason: str = ""  # why it stopped early
    cost: str = ""
    kept: Sequence[str] = ()


def ending(project: Project, standing: Standing, branch: Branch, options: Options, account: Account) -> Ending:
    tally = f"{standing.finished} of {len(standing.tasks)} tasks are finished."
    is_complete = standing.state == "complete"
    is_as_asked = not (account.reason or standing.required(options.until)) and bool(standing.remaining)
    if is_complete:
        lines = [("good", f"The plan is complete: {tally}")]
    elif is_as_asked:
        lines = [("good", f"The run went as far as you asked: {tally}")]
    else:
        lines = [("heading", f"The run stopped{f', because {account.reason}' if account.reason else ''}: {tally}")]
    lines += [("plain", text) for text in (last_word(standing) if standing.finished else ())]
    if account.cost:
        lines.append(("plain", f"This run cost {account.cost}."))
    lines += [("plain", text) for text in (*account.kept, *branch.remarks)]
    waiting = [need for need in needs(project, standing) if need.kind != "flag"]  # the last word has those
    for need in waiting:
        lines += _in_full(project, standing, need)
    if not branch.is_merged:
        lines.append(("command", f"The work is on {branch.name}. To merge it: git merge {branch.name}"))
    if not (is_complete or is_as_asked) and standing.is_open:
        lines += [*_held_by_others(project, standing), ("command", _next_step(standing, waiting, options))]
    return Ending(lines, 0 if is_complete or is_as_asked else 1)


def _in_full(project: Project, standing: Standing, need: Need) -> Iterator[Line]:
    subject = f"Task {line(need.task)}{' asks' if need.question else ''}: " if need.task else ""
    yield "warning", f"{subject}{printable(need.text)}"
    if need.task and need.kind == "blocked" and not need.question:
        key = standing.keys[standing.find(need.task)]
        for event in project.ledger.events(standing.id, task=key, kinds=["attempted"], newest=1):
            details = printable(event.data["evidence"]).strip().split("\n")[1:]
            yield from (("quiet", f"  {text}") for text in details if not text.startswith(_FOR_THE_AGENT))
            yield "quiet", f"  log: {event.data['log']}"
        if (work := unlanded(project, standing.id, key)) and work.was_refused and "onplan accept" not in need.text:
            accept = f"onplan accept {word(need.task)} --plan {standing.id}"
            yield "command", f"  To see its work: git show {work.attempt.commit[:12]}. To land that: {accept}"
    yield "command", f"  {need.command}"


def _held_by_others(project: Project, standing: Standing) -> Iterator[Line]:
    for index in standing.unblocked():
        name, owner = word(standing.tasks[index].id), standing.rules(index).owner
        if rival := standing.rival(index, project.actor.replace(name="nobody", session="")):
            yield "warning", f"Task {name} is claimed by {line(rival)}; to free it: onplan reopen {name}"
        elif owner:
            yield "warning", f"Task {name} has an Owner; to run as that: ONPLAN_AGENT={word(owner)} onplan run"


def _next_step(standing: Standing, waiting: Sequence[Need], options: Options) -> str:
    """Running again does nothing for a task whose strikes are spent, so those are reopened first."""
    spent = [
        task.id
        for index, task in enumerate(standing.tasks)
        if standing.task_progress(index).blocked_by == "runner" and "PERSISTENT" in standing.task_progress(index).reason
    ]
    reopen = f"onplan reopen {' '.join(map(word, spent))} --plan {standing.id} && " if spent else ""
    opening = (
        "Once that is settled, carry on with" if any(need.task not in spent for need in waiting) else "To carry on"
    )
    return f"{opening}: {reopen}{options.again}"

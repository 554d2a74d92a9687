"""What the person is told when a run ends."""

from __future__ import annotations

from typing import NamedTuple

from onplan.core.last_word import last_word
from onplan.core.standing import Standing
from onplan.core.text import line, word
from onplan.ops.status import needs
from onplan.project.project import Project
from onplan.runner.branch import Branch


class Ending(NamedTuple):
    lines: list[tuple[str, str]]  # each with the name of its style
    status: int


def ending(project: Project, standing: Standing, branch: Branch, reason: str = "", spent: float = 0) -> Ending:
    total, complete = len(standing.tasks), standing.state == "complete"
    tally = f"{total - standing.remaining} of {total} tasks are finished{f', for ${spent:.2f}' if spent else ''}."
    if complete:
        lines = [("good", f"The plan is complete: {tally}"), *(("plain", text) for text in last_word(standing))]
    else:
        lines = [("heading", f"The run stopped{f', because {reason}' if reason else ''}: {tally}")]
        lines += _left_to_people(project, standing)
        if standing.is_open:
            lines.append(("plain", "To carry on, repeat this command."))
    if not branch.is_merged:
        lines.append(("command", f"The work is on {branch.name}. To merge it: git merge {branch.name}"))
    return Ending(lines, 0 if complete else 1)


def _left_to_people(project: Project, standing: Standing) -> list[tuple[str, str]]:
    lines = []
    for need in needs(project, standing):
        subject = f"Task {line(need.task)}: " if need.task else ""
        lines += [("warning", f"{subject}{line(need.text, 700)}"), ("command", f"  {need.command}")]
    for index in standing.unblocked() if standing.is_open else ():
        name, owner = word(standing.tasks[index].id), standing.rules(index).owner
        if rival := standing.rival(index, project.actor.replace(name="nobody", session="")):
            lines.append(("warning", f"Task {name} is claimed by {line(rival)}; to free it: onplan reopen {name}"))
        elif owner:
            lines.append(
                ("warning", f"Task {name} has an Owner; to run as that: ONPLAN_AGENT={word(owner)} onplan run")
            )
    return lines

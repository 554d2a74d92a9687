"""The order of a plan's tasks."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.text import line, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.plan import Task


def predecessors(tasks: Sequence[Task]) -> list[list[int]]:
    """For each task, the positions of those it waits for: the stated ones, else the stage before it."""
    position = {task.id: index for index, task in enumerate(tasks)}
    # A task that an earlier one names cannot also follow it, so it takes no place from the order.
    needed_early = {
        position[name]
        for index, task in enumerate(tasks)
        for name in task.depends_on or ()
        if position.get(name, -1) > index
    }
    if needed_early:
        needed_early = with_dependencies(needed_early, tasks)
    optional = optional_among(tasks)
    result: list[list[int]] = []
    previous_stage: list[int] = []
    stage: list[int] = []
    for index, task in enumerate(tasks):
        if not task.parallel:
            previous_stage, stage = stage or previous_stage, []
        if index not in optional:  # nothing waits for what may be left
            stage.append(index)
        if task.depends_on is not None:
            result.append([position[name] for name in task.depends_on if name in position])
        else:
            result.append([] if index in needed_early else previous_stage)
    return result


def optional_among(tasks: Sequence[Task]) -> set[int]:
    """The positions of the tasks that may be left: so marked, and needed by none that is not."""
    marked = {index for index, task in enumerate(tasks) if task.optional}
    if len(marked) in (0, len(tasks)):
        return set()
    return marked - with_dependencies(set(range(len(tasks))) - marked, tasks)


def with_dependencies(named: set[int], tasks: Sequence[Task]) -> set[int]:
    """Adds what the named tasks state that they need, and what those need."""
    position = {task.id: index for index, task in enumerate(tasks)}
    found, queue = set(named), list(named)
    while queue:
        for name in tasks[queue.pop()].depends_on or ():
            if name in position and position[name] not in found:
                found.add(position[name])
                queue.append(position[name])
    return found


def validate(tasks: Sequence[Task]) -> None:
    """Refuses unknown dependencies and cycles."""
    from graphlib import CycleError, TopologicalSorter

    known = {task.id for task in tasks}
    for task in tasks:
        for name in task.depends_on or ():
            if name not in known:
                raise InputError(
                    f"task {line(task.id)} depends on '{line(name, 60)}', which is no task of this plan; "
                    "correct its DependsOn"
                )
    try:
        TopologicalSorter(dict(enumerate(predecessors(tasks)))).prepare()
    except CycleError as error:
        cycle = [tasks[index].id for index in reversed(error.args[1][1:])]
        raise InputError(f"dependency cycle among tasks {some(cycle, 10)}; correct their DependsOn") from None

"""How a plan file differs from its contract, and which tasks are still the same work."""

from __future__ import annotations

from onplan.core.record import Record
from onplan.core.text import some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Literal

    from onplan.core.growth import Wording
    from onplan.core.plan import Plan, Rules, Task

_RULE_NAMES = {
    "stated_checks": "Check",  # what is inferred follows from the wording, which is compared itself
    "timeout": "Timeout",
    "owner": "Owner",
    "protect": "Protect",
    "scope": "Scope",
    "forbid": "Forbid",
    "requires_merge": "Requires",
    "review": "Review",
}
_HARMLESS = {"Timeout", "Owner", "optional"}  # changing these leaves even unfinished work as it stands


class Change(Record):
    kind: Literal["added", "removed", "changed", "moved", "unreadable"]
    task: str = ""  # empty for the plan as a whole
    title: str = ""
    fields: Sequence[str] = ()
    before: int | None = None  # the task's position in the contract
    after: int | None = None  # and in the file


def pair(old: Sequence[Task], new: Sequence[Task]) -> list[int | None]:
    """For each old task, its position among the new: the same work first, else the same title or id."""
    found: list[int | None] = [None] * len(old)
    free = dict(enumerate(new))
    for key in (
        lambda task: (task.id, task.title, task.digest),
        lambda task: (task.title, task.digest),
        lambda task: task.title,
        lambda task: task.id,
    ):
        waiting: dict[object, list[int]] = {}
        for position, task in reversed(free.items()):
            waiting.setdefault(key(task), []).append(position)
        for index, task in enumerate(old):
            if found[index] is None and (positions := waiting.get(key(task))):
                found[index] = position = positions.pop()
                del free[position]
    return found


def difference(old: Plan, new: Plan, pairs: Sequence[int | None]) -> list[Change]:
    changes = []
    if fields := _differing(old, new, ("title", "goal", "constraints")):
        changes.append(Change(kind="changed", fields=fields))
    new_ids = {old.tasks[index].id: new.tasks[at].id for index, at in enumerate(pairs) if at is not None}
    in_order = iter(sorted(at for at in pairs if at is not None))
    for index, (task, at) in enumerate(zip(old.tasks, pairs, strict=True)):
        if at is None:
            changes.append(Change(kind="removed", task=task.id, title=task.title, before=index))
            continue
        fields = _work_changes(task, new.tasks[at]) + _order_changes(task, new.tasks[at], new_ids)
        moved = next(in_order) != at
        if fields or moved:
            kind: Literal["changed", "moved"] = "changed" if fields else "moved"
            changes.append(Change(kind=kind, task=task.id, title=task.title, fields=fields, before=index, after=at))
    taken = set(pairs)
    return changes + [
        Change(kind="added", task=task.id, title=task.title, after=at)
        for at, task in enumerate(new.tasks)
        if at not in taken
    ]


def keeps_progress(
    old: Task, new: Task, wordings: tuple[Wording, Wording] | None, is_made: Callable[[str], bool] | None
) -> bool:
    """Whether approving `new` leaves the task where it stands. A finished one stays so unless it must do more.

    `is_made` is given for a finished task, and says whether a file exists.
    """
    changed = set(_work_changes(old, new)) - _HARMLESS
    if not changed or not wordings:
        return not changed
    from onplan.core.growth import asks_more, only_adds

    if not is_made:
        return changed <= {"title", "text"} and only_adds(*wordings)
    has_new_rule = new.review > old.review or new.requires_merge > old.requires_merge
    return not (has_new_rule or set(new.stated_checks) - set(old.stated_checks) or asks_more(*wordings, is_made))


def without_additions(
    old: Plan, new: Plan, pairs: Sequence[int | None], wordings: Callable[[int, int], tuple[Wording, Wording]]
) -> tuple[Plan, list[int]]:
    """`new` less its remarks, results, sub-steps and further constraints, and the old tasks that had gained any."""
    from onplan.core.growth import only_adds

    tasks, added_to = list(new.tasks), []
    for index, (task, at) in enumerate(zip(old.tasks, pairs, strict=True)):
        if at is not None and task.digest != tasks[at].digest and only_adds(*wordings(index, at)):
            tasks[at] = tasks[at].replace(title=task.title, digest=task.digest)
            added_to.append(index)
    has_all = set(old.constraints) <= set(new.constraints)
    return new.replace(tasks=tasks, constraints=old.constraints if has_all else new.constraints), added_to


def is_another_plan(old: Plan, new: Plan) -> bool:
    """Whether `new` merely reuses the file of `old`, rather than amending it."""
    titles = {task.title for task in old.tasks}
    if len(titles & {task.title for task in new.tasks}) * 2 < len(titles):
        return True
    return old.goal != new.goal if old.goal and new.goal else old.title != new.title


def summary(changes: Sequence[Change]) -> str:
    """One line that quotes nothing from the unapproved text."""
    parts = []
    for kind in ("removed", "changed", "moved"):
        if ids := [change.task for change in changes if change.kind == kind and change.task]:
            parts.append(f"{kind} {some(ids)}")
    if added := sum(change.kind == "added" for change in changes):
        parts.append(f"added {added} new")
    for change in changes:
        if change.kind == "unreadable":
            parts.append("the file is missing or no longer reads as a plan")
        elif not change.task:
            parts.append(f"changed the plan's {', '.join(change.fields)}")
    return "; ".join(parts)


def _work_changes(old: Task, new: Task) -> list[str]:
    return _differing(old, new, ("title", "optional")) + (["text"] if old.digest != new.digest else [])


def _order_changes(old: Task, new: Task, new_ids: dict[str, str]) -> list[str]:
    before = None if old.depends_on is None else {new_ids.get(name, name) for name in old.depends_on}
    after = None if new.depends_on is None else set(new.depends_on)
    return ["DependsOn"] if before != after or old.parallel != new.parallel else []


def _differing(old: Rules, new: Rules, also: tuple[str, ...]) -> list[str]:
    return [
        _RULE_NAMES.get(name, name)
        for name in (*also, *_RULE_NAMES)
        if (getattr(old, name) or None) != (getattr(new, name) or None)
    ]

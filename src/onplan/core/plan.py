"""The one model that every plan dialect is read into."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.record import Record
from onplan.core.text import line, some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    # What the plan file says about a task. It is a claim, never evidence.
    Mark = Literal["pending", "in_progress", "done", "skipped"]


class Rules(Record):
    """The optional fields, under one task or above the first for the whole plan."""

    checks: Sequence[str] = ()
    inferred_checks: Sequence[str] = ()  # those of `checks` that the text names, and no `Check` field states
    not_run: Sequence[str] = ()  # what the text says to run that is not known to test, build or lint
    timeout: float = 0  # seconds for each check; 0 is the default
    owner: str = ""
    protect: Sequence[str] = ()
    scope: Sequence[str] = ()
    forbid: Sequence[str] = ()
    requires_merge: bool = False
    review: bool = False

    @property
    def stated_checks(self) -> list[str]:
        return [command for command in self.checks if command not in self.inferred_checks]


class Task(Rules):
    id: str
    title: str
    text: str = ""  # the source as written, for whoever does the work
    # A hash of the wording alone: no id, marks, fields, working notes or formatting.
    digest: str = ""
    depends_on: Sequence[str] | None = None  # None: not stated, so it follows the task before
    parallel: bool = False  # may start alongside the task before it
    optional: bool = False  # as the plan marks it; `Contract.optional` says which may really be left


class Plan(Rules):
    tasks: Sequence[Task]
    title: str = ""
    goal: str = ""
    constraints: Sequence[str] = ()  # what its own words say must hold for every task
    dialect: str = ""
    choice: str = ""  # the task list that a person chose, where a file has several

    NESTED = {"tasks": Task}


def run_branch(plan_id: str) -> str:
    """Where `onplan run` lands the plan's work."""
    return f"onplan/{plan_id}"


def position_of(tasks: Sequence[Task], name: str, plan_id: str) -> int:
    """Of the task that `name` means: `3`, `t012`, `Phase 3`."""
    ids = [task.id for task in tasks]
    if name in ids:
        return ids.index(name)
    folded = [task_id.casefold() for task_id in ids]
    wanted = name.strip().casefold()
    for spelling in (wanted, wanted.split(" ", 1)[-1].lstrip("#").rstrip(".:")):
        if spelling in folded:
            return folded.index(spelling)
    raise InputError(f"plan {plan_id} has no task '{line(name, 60)}'; {_suggestion(tasks, wanted)}")


def _suggestion(tasks: Sequence[Task], wanted: str) -> str:
    from difflib import get_close_matches

    names = {text.casefold(): task for task in tasks for text in (task.title[:80], task.id)}
    for match in get_close_matches(wanted[:80], names, 1):
        return f"did you mean {line(names[match].id)} ({line(names[match].title, 60)})?"
    return f"it has {some([task.id for task in tasks], 8)}"

"""The one model that every plan dialect is read into."""

from __future__ import annotations

from onplan.core.record import Record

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


class Plan(Rules):
    tasks: Sequence[Task]
    title: str = ""
    goal: str = ""
    dialect: str = ""
    choice: str = ""  # the task list that a person chose, where a file has several

    NESTED = {"tasks": Task}

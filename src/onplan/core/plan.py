"""The one model that every plan dialect is read into."""

from __future__ import annotations

from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    # What the plan file says about a task. It is a claim, never evidence.
    Mark = Literal["pending", "in_progress", "done", "skipped"]


class Rules(Record):
    """The optional fields, under one task or above the first for the whole plan."""

    checks: Sequence[str] = ()
    timeout: float = 0  # seconds for each check; 0 is the default
    owner: str = ""
    protect: Sequence[str] = ()
    scope: Sequence[str] = ()
    forbid: Sequence[str] = ()
    requires_merge: bool = False
    review: bool = False


class Task(Rules):
    id: str
    title: str
    text: str = ""  # the source as written, for whoever does the work
    # A hash of the wording alone: no id, marks, fields, working notes or formatting.
    digest: str = ""
    depends_on: Sequence[str] | None = None  # None: not stated, so it follows the task before
    parallel: bool = False  # may start alongside the task before it
    inferred: bool = False  # the checks come from Run and Expected lines


class Plan(Rules):
    tasks: Sequence[Task]
    title: str = ""
    goal: str = ""
    dialect: str = ""
    choice: str = ""  # the task list that a person chose, where a file has several

    def to_data(self) -> dict[str, Any]:
        return {**super().to_data(), "tasks": [task.to_data() for task in self.tasks]}

    @classmethod
    def load(cls, data: dict[str, Any]) -> Plan:
        return cls.from_data({**data, "tasks": [Task.from_data(task) for task in data["tasks"]]})

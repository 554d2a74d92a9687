"""The plan as a person approved it."""

from __future__ import annotations

from functools import cached_property

from onplan.core.graph import predecessors
from onplan.core.plan import Plan, Task
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, Literal

    Mode = Literal["gated", "autonomous", "advisory"]


class Contract(Record):
    plan_id: str
    plan: Plan
    # A task's key names it in the ledger. It is the task's first id, and survives renumbering.
    keys: Sequence[str]
    mode: Mode = "gated"
    dropped: Sequence[str] = ()  # commands that the person did not allow
    protected: str = ""  # the stored hashes of the protected files
    wording: str = ""  # the tasks' stored texts, digests and checks, which hooks need not load
    source: str = ""  # the stored file, for a later onplan whose readers differ
    revision: int = 1

    NESTED = {"plan": Plan}

    def to_data(self) -> dict[str, Any]:
        """All but the wording."""
        tasks = [task.replace(text="", digest="", checks=()) for task in self.plan.tasks]
        return Record.to_data(self.replace(plan=self.plan.replace(tasks=tasks)))

    @cached_property
    def order(self) -> list[list[int]]:
        """For each task, the positions of those it waits for."""
        return predecessors(self.plan.tasks)

    def wording_data(self) -> list[tuple[str, str, Sequence[str]]]:
        return [(task.text, task.digest, task.checks) for task in self.plan.tasks]

    def take_wording(self, wording: Sequence[tuple[str, str, Sequence[str]]]) -> None:
        for task, (text, digest, checks) in zip(self.plan.tasks, wording, strict=True):
            task.text, task.digest, task.checks = text, digest, checks

    def allowed(self, commands: Sequence[str]) -> list[str]:
        return [command for command in commands if command not in self.dropped]

    def rules_for(self, task: Task) -> Task:
        """`task` with the whole plan's fields applied. The plan's own checks run when it closes."""
        plan = self.plan
        return task.replace(
            checks=self.allowed(task.checks),
            timeout=task.timeout or plan.timeout,
            owner=task.owner or plan.owner,
            protect=[*plan.protect, *task.protect],
            scope=task.scope or plan.scope,
            forbid=[*plan.forbid, *task.forbid],
            requires_merge=task.requires_merge or plan.requires_merge,
            review=task.review or plan.review,
        )

    def protect_lists(self) -> list[Sequence[str]]:
        """Each distinct list of globs that protects files at some point of the plan."""
        lists = dict.fromkeys((*self.plan.protect, *task.protect) for task in self.plan.tasks)
        return [globs for globs in lists if globs]

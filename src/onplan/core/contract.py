"""The plan as a person approved it."""

from __future__ import annotations

from functools import cached_property

from onplan.core.checks import TRIALS, Check
from onplan.core.graph import optional_among, predecessors
from onplan.core.plan import Plan, Task
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from onplan.core.plan import Rules

    Mode = Literal["gated", "autonomous", "advisory"]

_WORDING = ("text", "digest", "checks", "inferred_checks")


class Reviewer(Record):
    """Who reads the work before the plan completes. With neither a host nor a command, the host that did it."""

    host: str = ""
    command: str = ""
    minutes: float = 15  # for the whole plan
    dollars: float = 5


class Contract(Record):
    plan_id: str
    plan: Plan
    # A task's key names it in the ledger. It is the task's first id, and survives renumbering.
    keys: Sequence[str]
    mode: Mode = "gated"
    until: str = ""  # the key of the last task that an agent is held to
    list_name: str = ""  # the task list that was read, where the file has several
    folder: str = ""  # the package that checks run in and globs start from, below the root of the work tree
    project_checks: Sequence[Check] = ()
    suites: Mapping[str, str] = {}  # for each command of the plan that runs a whole suite or linter, which
    has_trials: bool = False
    reviewer: Reviewer | None = None
    is_review_off: bool = False  # by choice; a contract of ledger format 1 has no reviewer either
    dropped: Sequence[str] = ()  # commands that the person did not allow
    protected: str = ""  # the stored hashes of the protected files
    wording: str = ""  # the tasks' stored texts, digests and checks, which hooks need not load
    source: str = ""  # the stored file, for a later onplan whose readers differ
    revision: int = 1

    NESTED = {"plan": Plan, "project_checks": Check, "reviewer": Reviewer}

    def to_data(self) -> dict[str, Any]:
        """All but the wording."""
        blank = {name: getattr(Task, name) for name in (*_WORDING, "not_run")}
        tasks = [task.replace(**blank) for task in self.plan.tasks]
        return Record.to_data(self.replace(plan=self.plan.replace(tasks=tasks)))

    @cached_property
    def order(self) -> list[list[int]]:
        """For each task, the positions of those it waits for."""
        return predecessors(self.plan.tasks)

    @cached_property
    def optional(self) -> set[int]:
        return optional_among(self.plan.tasks)

    def renumbered(self, ids: Sequence[str]) -> Contract:
        """With the ids that the file now gives the same tasks, so that an id never means two things."""
        new = {task.id: name for task, name in zip(self.plan.tasks, ids, strict=True)}
        tasks = [
            task.replace(id=new[task.id], depends_on=task.depends_on and [new[name] for name in task.depends_on])
            for task in self.plan.tasks
        ]
        return self.replace(plan=self.plan.replace(tasks=tasks))

    def wording_data(self) -> list[list[Any]]:
        return [[getattr(task, name) for name in _WORDING] for task in self.plan.tasks]

    def take_wording(self, wording: Sequence[Sequence[Any]]) -> None:
        for task, values in zip(self.plan.tasks, wording, strict=True):
            vars(task).update(zip(_WORDING, values, strict=False))  # ledger format 1 stored the first three

    @property
    def commands(self) -> set[str]:
        """All that its approval lists, dropped or not."""
        stated = (command for rules in (self.plan, *self.plan.tasks) for command in rules.checks)
        return {*stated, *(check.command for check in self.project_checks), *([TRIALS] if self.has_trials else [])}

    def allowed(self, commands: Sequence[str]) -> list[str]:
        return [command for command in commands if command not in self.dropped]

    @property
    def allows_trials(self) -> bool:
        return self.has_trials and TRIALS not in self.dropped

    def checks_of(self, rules: Rules) -> list[Check]:
        """The allowed checks of a task, or of the plan itself. Each suite is judged through one command."""
        checks = []
        for command in self.allowed(rules.checks):
            check = Check(
                command=command, suite=self.suites.get(command, ""), timeout=rules.timeout or self.plan.timeout
            )
            if command in rules.inferred_checks:
                check = self._suite_checks.get(check.suite) or check.replace(origin="inferred")
            checks.append(check)
        return checks

    @cached_property
    def checks_of_project(self) -> list[Check]:
        """Those that run for every task."""
        allowed = (check for check in self.project_checks if check.command not in self.dropped)
        return [check.replace(timeout=self.plan.timeout) for check in allowed]

    @cached_property
    def checks_by_difference(self) -> list[Check]:
        by_difference = (check for check in self.checks_of_project if check.is_judged_by_difference)
        return list({check.command: check for check in (*self._suite_checks.values(), *by_difference)}.values())

    @cached_property
    def _suite_checks(self) -> dict[str, Check]:
        found = {check.suite: check for check in self.checks_of_project if check.suite and check.origin == "project"}
        for rules in (self.plan, *self.plan.tasks) if self.suites else ():
            for command in self.allowed(rules.inferred_checks):
                if suite := self.suites.get(command):
                    check = Check(command=command, origin="inferred", suite=suite, timeout=self.plan.timeout)
                    found.setdefault(suite, check.replace(purpose=_purpose_of(command)))
        return found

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


def _purpose_of(command: str) -> str:
    from onplan.core.commands import purpose_of

    return purpose_of(command) or "test"

"""The parts of one run, which dispatching and settling share."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from onplan.core.actor import Actor
from onplan.core.facts import Blocked, Reopened
from onplan.core.standing import Standing
from onplan.core.text import line
from onplan.project import reading
from onplan.project.project import Project
from onplan.runner.attempts import Attempts
from onplan.runner.branch import Branch
from onplan.runner.clerk import Clerk
from onplan.runner.display import Display
from onplan.runner.holds import LANDING, Holds
from onplan.runner.interrupts import Interrupts
from onplan.runner.job import Options, Report
from onplan.runner.landing import Landing
from onplan.runner.performer import Performer
from onplan.runner.spending import Spending

_FIRST_WAIT, _LONGEST_WAIT = 1, 60


@dataclass
class Wait:
    seconds: float
    until: float
    reason: str


@dataclass
class Run:
    project: Project
    standing: Standing
    options: Options
    runner: Actor
    owners: set[str]  # the names, folded, under which it may claim a task that has an Owner
    branch: Branch
    landing: Landing
    performer: Performer
    clerk: Clerk
    attempts: Attempts
    display: Display
    interrupts: Interrupts
    spending: Spending
    holds: Holds = field(default_factory=Holds)
    troubles: Counter[str] = field(default_factory=Counter)  # by task
    paid_troubles: Counter[str] = field(default_factory=Counter)
    kept: list[str] = field(default_factory=list)  # where the work is that did not land
    waits: dict[str, Wait] = field(default_factory=dict)

    def reload(self) -> Standing:
        self.standing = reading.load(self.project, self.standing.progress)
        self.spending.add_reviews(self.standing.progress.reviews)
        return self.standing

    def actor_for(self, index: int) -> Actor:
        owner = self.standing.tasks[index].owner or self.standing.contract.plan.owner
        return self.runner.replace(name=owner) if owner.casefold() in self.owners else self.runner

    @contextmanager
    def acting_for(self, index: int) -> Iterator[None]:
        """Around a step that is recorded in the name of the task's owner, and that Ctrl-C may cut short."""
        self.project.actor = self.actor_for(index)
        try:
            with self.interrupts.immediate():
                yield
        finally:
            self.project.actor = self.runner

    def has_claim(self, index: int) -> bool:
        task = self.standing.task_progress(index)
        return task.state == "in_progress" and task.tree == self.project.linked_tree

    def required(self) -> list[int]:
        """The unfinished tasks that this run is to do."""
        return self.standing.required(self.options.until)

    def hold(self, queue: str, report: Report, sent: float) -> None:
        is_ours = queue in (self.clerk.me.queue, LANDING)
        if hold := self.holds.place(queue, report, sent, time.time(), is_ours=is_ours):
            self.display.say("warning", f"{'Waiting' if is_ours else 'Workers are waiting'} {hold.text}.")

    def back_off(self, key: str, reason: str) -> None:
        earlier = self.waits.get(key)
        seconds = min(earlier.seconds * 2, _LONGEST_WAIT) if earlier else _FIRST_WAIT
        self.waits[key] = Wait(seconds, time.monotonic() + seconds, reason)

    def block(self, key: str, reason: str, *, takes_back: bool = False) -> None:
        """`takes_back` an acceptance: what it waived was for that work alone."""
        with self.project.ledger:
            if takes_back:
                waived = [each for each in self.standing.progress.task(key).waived if each == "merge"]
                self.project.record(self.standing.id, Reopened(waived=waived), key)
            self.project.record(self.standing.id, Blocked(blocked_by="runner", reason=reason), key)

    def say(self, style: str, task: str, text: str) -> None:
        self.display.say(style, f"Task {line(task)}: {line(text, 400)}")

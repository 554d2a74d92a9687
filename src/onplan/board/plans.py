"""A plan as the pages show it. What it needs from a person, and what is amiss, is what `status` says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote

from onplan.board import finding
from onplan.board.agents import Agent, agents_of
from onplan.board.decisions import Decisions
from onplan.board.visit import Visit
from onplan.core.difference import Line, difference
from onplan.core.errors import InputError, LedgerError
from onplan.core.last_word import review_lines
from onplan.core.progress import FINISHED
from onplan.core.proof import Debt
from onplan.core.standing import Standing
from onplan.core.text import count, some, word
from onplan.ops.needs import Need
from onplan.ops.status import Status, status_of
from onplan.project import reading, reuse
from onplan.project.memos import CHOSEN
from onplan.project.protection import protected_changes
from onplan.reporting.accounts import Accounts, tally


@dataclass(frozen=True)
class Unreadable:
    path: str
    problem: str


class PlanView:
    def __init__(self, visit: Visit, standing: Standing, address: str) -> None:
        self.visit, self.standing, self.address = visit, standing, address
        self.id, self.progress = standing.id, standing.progress
        self.url = f"{visit.root}/plans/{quote(address)}"
        self.title = standing.contract.plan.title or standing.id
        self.accounts = Accounts(visit.project, standing)
        self.decisions = Decisions(visit.project, standing)
        self.grades = self.accounts.grades
        self.tally = tally(self.grades)

    @cached_property
    def status(self) -> Status:
        return status_of(self.visit.project, self.standing)

    @cached_property
    def needs(self) -> Sequence[Need]:
        """An ended plan's file may since hold another plan, which is no amendment to this one."""
        is_reused = reuse.file_was_reused(self.visit.project, self.standing)
        return [need for need in self.status.needs if not (is_reused and need.kind in ("amendment", "plan_file"))]

    def difference(self) -> list[Line]:
        contract, changes = self.standing.contract, self.standing.amendment
        proposed = reading.parse(reading.read_file(self.visit.project, self.progress), self.progress, contract).plan
        if any(change.after is not None and change.after >= len(proposed.tasks) for change in changes):
            return []  # the file was saved again a moment ago; the next update shows it
        return list(difference(contract.plan, proposed, changes))

    @property
    def is_current(self) -> bool:
        return self.standing.is_open or bool(self.needs)

    @cached_property
    def warnings(self) -> Sequence[str]:
        """Closing has no task to record its refusal on, so what would refuse it is looked at now."""
        standing, warnings = self.standing, list(self.status.warnings)
        is_closing = standing.is_enforced and not standing.remaining
        if is_closing and (changed := protected_changes(self.visit.project, standing, standing.protect_lists())):
            warnings.insert(0, f"The plan cannot close: protected files differ from the approval: {some(changed, 50)}")
        return warnings

    @property
    def account(self) -> Sequence[str]:
        """How it ended; or until then, what the reviewer has found."""
        return self.status.last_word or review_lines(self.standing)

    @property
    def approval_command(self) -> str:
        return f"onplan approve {word(self.progress.path)}"

    def task_url(self, task_id: str, page: str = "task") -> str:
        return f"{self.url}/{page}?id={quote(task_id, safe='', errors='replace')}"

    def index_of(self, task_id: str) -> int | None:
        return self._indexes.get(task_id)

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {task.id: index for index, task in enumerate(self.standing.tasks)}

    def tally_of(self, indexes: Sequence[int]) -> dict[str, int]:
        return tally(self.grades[index] for index in indexes)

    def unfinished(self, indexes: Sequence[int]) -> list[int]:
        return [index for index in indexes if self.standing.states[index] not in FINISHED]

    def remarks(self, index: int) -> Iterator[tuple[str, str]]:
        """What a person would look into first, each with its tone."""
        task = self.status.tasks[index]
        if index in self._failing:
            yield "failure", "a check fails"
        if task.review == "not_met":
            yield "failure", "objection"
        if task.flags:
            yield "hold", count(len(task.flags), "flag")
        if task.id in self._asking:
            yield "pause", "waits for you"
        if task.optional:
            yield "pending", "optional"

    @cached_property
    def _failing(self) -> set[int]:
        stored, owing = self.progress.tasks, {debt.task for debt in self.progress.owed}
        own = (at for at, key in enumerate(self.standing.keys) if key in owing or "failed_check" in stored.get(key, ()))
        return {*own, *(index for failure in self.accounts.failures for index in failure.tasks)}

    @cached_property
    def _asking(self) -> set[str]:
        return {need.task for need in self.needs if need.question}

    def owed(self) -> list[Debt]:
        """A check that fails as a whole has a notice of its own."""
        failing = {failure.run.command for failure in self.accounts.failures}
        return [debt for debt in self.progress.owed if debt.test or debt.command not in failing]

    def agents(self) -> list[Agent]:
        return agents_of(self.visit.project, self.accounts, self.needs)


def every_plan(visit: Visit) -> tuple[list[PlanView], list[Unreadable]]:
    """Those that are open or need a person first: the chosen one, then by last activity."""
    project, readable, unreadable = visit.project, [], []
    for address, progress in finding.by_address(project).items():
        try:
            readable.append(PlanView(visit, reading.load(project, progress), address))
        except LedgerError:
            raise
        except InputError as error:
            if progress.state == "open":
                unreadable.append(Unreadable(progress.path, str(error)))
    chosen = CHOSEN.get(project)
    readable.sort(key=lambda plan: (not plan.is_current, plan.id != chosen, -plan.progress.last_active))
    return readable, unreadable

"""Where a plan stands: a pure function of its contract, its ledger and the marks in its file."""

from __future__ import annotations

from functools import cached_property

from onplan.core.errors import InputError
from onplan.core.progress import FINISHED, Progress, TaskProgress
from onplan.core.text import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping, Sequence
    from typing import Literal

    from onplan.core.actor import Actor
    from onplan.core.amendment import Change
    from onplan.core.contract import Contract
    from onplan.core.findings import Finding
    from onplan.core.plan import Mark, Task
    from onplan.core.progress import TaskState
    from onplan.core.proof import Evidence

    PlanState = Literal["draft", "active", "waiting_user", "blocked", "complete", "parked", "archived"]

THROWN_AWAY = "its whole change has been thrown away"
_LEDGER_WINS = (*FINISHED, "pending_verification", "blocked")
_WORKABLE = ("pending", "in_progress", "ticked")


class Standing:
    """For a draft, `contract` is the file as it reads now, and `approved` is false."""

    def __init__(
        self,
        contract: Contract,
        progress: Progress,
        marks: Sequence[Mark],
        *,
        approved: bool,
        lost: bool = False,  # it was approved, and its ledger is gone
        amendment: Sequence[Change] = (),
        warnings: Sequence[str] = (),
        is_live: Callable[[str], bool] = lambda holder: True,
        away: str = "",  # the branch that the plan lives on, if this one lacks its work
        elsewhere: Mapping[str, str] | None = None,  # by key, where the work of a finished task is, if not here
        thrown_away: Collection[str] = (),  # the keys of finished tasks whose whole change is gone
    ) -> None:
        self.contract, self.progress, self.marks = contract, progress, marks
        self.approved, self.amendment, self.warnings = approved, amendment, warnings
        self.id, self.tasks, self.keys = progress.id, contract.plan.tasks, contract.keys
        self.is_draft, self._is_live = not (progress.contract or lost), is_live
        self.away, self.elsewhere, self.thrown_away = away, elsewhere or {}, thrown_away
        self.states: list[TaskState] = list(marks) if self.is_draft else self._task_states()

    def _task_states(self) -> list[TaskState]:
        states: list[TaskState] = []
        recorded = self.progress.tasks
        for key, mark in zip(self.keys, self.marks, strict=True):
            state: TaskState = recorded[key].get("state", "pending") if key in recorded else "pending"
            if key in self.thrown_away:
                state = "pending"
            elif state not in _LEDGER_WINS and mark in ("done", "in_progress"):
                state = "ticked" if mark == "done" else "in_progress"
            states.append(state)
        return states

    @property
    def state(self) -> PlanState:
        if self.progress.state != "open":
            return self.progress.state
        if self.is_draft:
            return "draft" if self.remaining else "complete"
        if not self.approved:
            return "waiting_user"
        if not self.remaining:
            return "waiting_user" if self.amendment else "active"
        if self._unblocked:
            return "active"
        return "blocked" if "blocked" in self.states else "waiting_user"

    @property
    def is_open(self) -> bool:
        return self.progress.state == "open" and bool(self.remaining or not self.is_draft)

    @property
    def is_enforced(self) -> bool:
        return self.approved and self.progress.state == "open" and not self.away

    @property
    def awaits_review(self) -> bool:
        return self.is_enforced and not self.remaining and not self.amendment and self.progress.review_due is not None

    @property
    def is_unreadable(self) -> bool:
        """The file is gone or is no longer a plan, and the contract stands alone."""
        return any(change.kind == "unreadable" for change in self.amendment)

    @property
    def remaining(self) -> int:
        return len(self.states) - sum(self.states.count(state) for state in FINISHED)

    def task_progress(self, index: int) -> TaskProgress:
        task = self.progress.task(self.keys[index])
        return task.replace(state="pending", reason=THROWN_AWAY) if self.keys[index] in self.thrown_away else task

    def rules(self, index: int) -> Task:
        return self.contract.rules_for(self.tasks[index])

    def protect_lists(self, *under_way: int) -> list[Sequence[str]]:
        """What is protected while those tasks are under way. A finished task's `Protect` does not lapse."""
        whole = self.contract.plan.protect
        guarded = (
            task
            for at, task in enumerate(self.tasks)
            if task.protect and (at in under_way or self.states[at] == "done")
        )
        return list(dict.fromkeys((*whole, *task.protect) for task in guarded)) or [whole]

    def evidence(self, index: int) -> Evidence | None:
        """None until the task is done."""
        if self.states[index] != "done":
            return None
        from onplan.core.verdict.grading import evidence_of

        return evidence_of(self.task_progress(index), self.keys[index], self.progress.owed)

    def flags(self, index: int) -> Sequence[Finding]:
        """Those that are neither mended nor accepted."""
        has_any = "flags" in self.progress.tasks.get(self.keys[index], {}).get("proof", ())
        return self.task_progress(index).proof.flags if has_any and self.states[index] != "skipped" else ()

    def grounds(self, index: int) -> str:
        """Why a finished task has the evidence that it has."""
        from onplan.core.verdict.grading import doubt_about

        task, contract = self.task_progress(index), self.contract
        if not self.progress.contract:
            return "the plan is not approved, so no check ran"
        if doubt := doubt_about(task, self.keys[index], self.progress.owed):
            return doubt
        if task.review and task.review.is_overruled:
            return "a person overruled the reviewer"
        if witness := next((each for each in task.proof.witnesses if each.state == "passes"), None):
            return f"`{line(witness.name or witness.command, 80)}` fails without its change and passes with it"
        if task.proof.witnesses:
            return "the test that showed it done has since been changed, skipped or removed"
        if task.proof.ran:
            return "its checks pass, but nothing shows that they depend on this work"
        if not task.records:
            return "it was already ticked when the plan was approved"
        if task.proof.empty:
            return "its checks ran no test"
        if contract.checks_of_project or contract.checks_of(self.tasks[index]):
            return "no check has vouched for it"
        return "its checks were dropped at approval" if self.tasks[index].checks else "it has no check"

    def find(self, name: str) -> int:
        """The position of the task that `name` means: `3`, `t012`, `Phase 3`."""
        ids = [task.id for task in self.tasks]
        if name in ids:
            return ids.index(name)
        folded = [task_id.casefold() for task_id in ids]
        wanted = name.strip().casefold()
        for spelling in (wanted, wanted.split(" ", 1)[-1].lstrip("#").rstrip(".:")):
            if spelling in folded:
                return folded.index(spelling)
        raise InputError(f"plan {self.id} has no task '{line(name, 60)}'; {self._suggestion(wanted)}")

    def _suggestion(self, wanted: str) -> str:
        from difflib import get_close_matches

        names = {text.casefold(): task for task in self.tasks for text in (task.title[:80], task.id)}
        for match in get_close_matches(wanted[:80], names, 1):
            return f"did you mean {line(names[match].id)} ({line(names[match].title, 60)})?"
        return "`onplan status` lists them"

    def unmet_dependencies(self, index: int, finishing: Collection[int] = ()) -> list[str]:
        """The stated dependencies that are not finished."""
        stated = set(self.tasks[index].depends_on or ()) - {
            self.tasks[at].id for at in finishing if not self.rules(at).review
        }
        return [
            task.id
            for task, state in zip(self.tasks, self.states, strict=True)
            if task.id in stated and state not in FINISHED
        ]

    def unblocked(self) -> list[int]:
        """The tasks that someone could work on now, whoever claims them."""
        return self._unblocked

    @cached_property
    def _unblocked(self) -> list[int]:
        is_finished = [state in FINISHED for state in self.states].__getitem__
        return [
            index
            for index, (state, before) in enumerate(zip(self.states, self.contract.order, strict=True))
            if state in _WORKABLE
            and (all(map(is_finished, before)) or (state == "in_progress" and self.tasks[index].depends_on is None))
        ]

    def rival(self, index: int, actor: Actor) -> str:
        """Whoever keeps `actor` from the task by a live claim, or nothing."""
        task = self.task_progress(index)
        if task.holder and not actor.shares_claim(task) and self._is_live(task.holder):
            return "/".join(filter(None, (task.holder, task.part)))
        return ""

    def may_own(self, index: int, actor: Actor) -> bool:
        owner = self.tasks[index].owner or self.contract.plan.owner
        if not owner or not self.approved or owner.casefold() == actor.name.casefold():
            return True
        return actor.shares_claim(self.task_progress(index))

    def ready(self, actor: Actor) -> list[int]:
        """What `actor` can work on now, its own tasks first."""
        free = [i for i in self._unblocked if self.may_own(i, actor) and not self.rival(i, actor)]
        return sorted(free, key=lambda index: self.task_progress(index).holder != actor.holder)

    def next(self, actor: Actor) -> int | None:
        return next(iter(self.ready(actor)), None) if self.progress.state == "open" and not self.away else None

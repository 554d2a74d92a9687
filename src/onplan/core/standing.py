"""Where a plan stands: a pure function of its contract, its ledger and the marks in its file."""

from __future__ import annotations

from functools import cached_property

from onplan.core.graph import with_dependencies
from onplan.core.plan import position_of
from onplan.core.progress import FINISHED, HANDED_IN, Progress, TaskProgress
from onplan.core.text import line, some, word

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
    from onplan.core.questions import Question

    PlanState = Literal["draft", "active", "waiting_user", "blocked", "complete", "parked", "archived"]

THROWN_AWAY = "the change was thrown away. Run `done` once that is back or, if it was meant to go, with --explain"
_LEDGER_WINS = (*HANDED_IN, "blocked")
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
        added_to: Collection[int] = (),  # the tasks under which the file has gained remarks or steps
        has_open_steps: Collection[int] = (),  # those of them with an added step that is not ticked
        is_put_away: bool = False,  # its file was moved or deleted, and no task is left that needs it
        thrown_away: Collection[str] = (),  # the keys of finished tasks whose whole change is gone
    ) -> None:
        self.contract, self.progress, self.marks = contract, progress, marks
        self.approved, self.amendment, self.warnings = approved, amendment, warnings
        self.id, self.tasks, self.keys = progress.id, contract.plan.tasks, contract.keys
        self.is_draft, self._is_live = not (progress.contract or lost), is_live
        self.away, self.elsewhere, self.thrown_away = away, elsewhere or {}, thrown_away
        self.added_to, self.has_open_steps, self.is_put_away = added_to, has_open_steps, is_put_away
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
            return "waiting_user" if self.amendment or self.scattered else "active"
        if awaited := self._awaited():
            return "blocked" if all(question.kind == "blocked" for question in awaited) else "waiting_user"
        if not self.contract.optional.issuperset(self._unblocked):
            return "active"
        return "blocked" if "blocked" in self.states else "waiting_user"

    def _awaited(self) -> list[Question]:
        """The questions that the plan waits for: their askers have stopped, and nobody else is at work."""
        if not (awaited := [question for question in self.progress.questions if question.is_waited_for]):
            return []
        stopped = {question.session.removeprefix("name:") for question in awaited}
        holders = (self.task_progress(at).holder for at, state in enumerate(self.states) if state == "in_progress")
        return [] if any(each and each not in stopped and self._is_live(each) for each in holders) else awaited

    @property
    def is_open(self) -> bool:
        return self.progress.state == "open" and bool(self.remaining or not self.is_draft)

    @property
    def is_enforced(self) -> bool:
        return self.approved and self.progress.state == "open" and not self.away

    @property
    def away_warning(self) -> str:
        """Where the plan lives, if this branch lacks its work. That is always the last of the warnings."""
        return self.warnings[-1] if self.away else ""

    @property
    def awaits_review(self) -> bool:
        return self.is_enforced and not self.remaining and not self.amendment and self.progress.review_due is not None

    @property
    def is_unreadable(self) -> bool:
        """The file is gone or is no longer a plan, and the contract stands alone."""
        return self.is_put_away or any(change.kind == "unreadable" for change in self.amendment)

    @property
    def finished(self) -> int:
        return sum(self.states.count(state) for state in FINISHED)

    @property
    def remaining(self) -> int:
        """How many tasks keep the plan from closing."""
        return len(self.states) - self.finished - len(self.left_optional)

    @cached_property
    def left_optional(self) -> list[int]:
        """One that was handed in waits for its review like any other."""
        return [index for index in sorted(self.contract.optional) if self.states[index] not in HANDED_IN]

    @cached_property
    def scattered(self) -> list[int]:
        """The finished tasks whose work is not here. Closing could not judge them, so it needs a person's leave."""
        absent = (at for at, key in enumerate(self.keys) if key in self.elsewhere) if self.is_enforced else ()
        return [at for at in absent if "presence" not in self.task_progress(at).waived]

    def required(self, until: str | None = None) -> list[int]:
        """The unfinished tasks that may not be left, as far as the task `until`, or else as the approval goes."""
        key = self.until if until is None else self.keys[self.find(until)]
        within = set(range(self.keys.index(key) + 1 if key else len(self.keys))) - set(self.left_optional)
        if key:
            within = with_dependencies(within | {self.keys.index(key)}, self.tasks)
        return [index for index in sorted(within) if self.states[index] not in FINISHED]

    @property
    def until(self) -> str:
        """The key of the last task that the approval asks for, unless the person has since asked for more."""
        return "" if self.progress.is_past_until else self.contract.until

    @property
    def until_id(self) -> str:
        return self.tasks[self.keys.index(self.until)].id if self.until else ""

    @property
    def is_at_until(self) -> bool:
        """Tasks remain, but none of those that the approval asked for."""
        return bool(self.until and self.remaining and not self.required())

    def dropped_in_file(self) -> list[str]:
        """A warning, if the file marks as dropped a task that is still owed."""
        marked = zip(self.tasks, self.marks, self.states, strict=True) if "skipped" in self.marks else ()
        names = [task.id for task, mark, state in marked if mark == "skipped" and state not in FINISHED]
        if not names:
            return []
        step = f"If you mean it: onplan skip {word(names[0])}"
        return [f"the file marks task {some(names)} as dropped, but it is still owed. {step}"]

    def task_progress(self, index: int) -> TaskProgress:
        task = self.progress.task(self.keys[index])
        return task.replace(state="pending", reason=THROWN_AWAY) if self.keys[index] in self.thrown_away else task

    @property
    def open_for_loss(self) -> list[int]:
        """The tasks that are open again, and not yet taken up, because their change was thrown away."""
        lost = {key for key, data in self.progress.tasks.items() if "lost_work" in data}.union(self.thrown_away)
        return [at for at, key in enumerate(self.keys) if key in lost and self.states[at] in ("pending", "ticked")]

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
        return position_of(self.tasks, name, self.id)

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
        """What `actor` can work on now: its own tasks first, and last the optional ones that were passed over."""
        free = [i for i in self._unblocked if self.may_own(i, actor) and not self.rival(i, actor)]
        optional = self.contract.optional
        reached = max((i for i, state in enumerate(self.states) if state != "pending"), default=0) if optional else 0
        return sorted(free, key=lambda i: (self.task_progress(i).holder != actor.holder, i in optional and i < reached))

    def next(self, actor: Actor) -> int | None:
        return next(iter(self.ready(actor)), None) if self.progress.state == "open" and not self.away else None

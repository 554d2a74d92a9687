"""What the ledger proves about one plan: the fold of its events.

The store keeps the result beside the events, in the same transaction, so nothing scans history.
`verify` folds them again and compares. The rules are in `fold.py`.
"""

from __future__ import annotations

from onplan.core.errors import WritebackRequiredError
from onplan.core.proof import Debt, Proof, Review, Reviews, Totals, Work
from onplan.core.questions import Answer, Question
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal

    from onplan.core.facts import Baselined

    TaskState = Literal["pending", "in_progress", "ticked", "pending_verification", "blocked", "done", "skipped"]

FINISHED: tuple[TaskState, ...] = ("done", "skipped")
HANDED_IN: tuple[TaskState, ...] = (*FINISHED, "pending_verification")


class TaskProgress(Record):
    state: TaskState = "pending"
    records: int = 0
    holder: str = ""  # the session or named agent that claims it
    part: str = ""  # the sub-agent, within that session
    tree: str = ""  # the linked worktree it was started in
    start_code: str = ""  # the snapshot that it started from
    failed_before: Mapping[str, Sequence[str]] | None = None  # what each of its checks failed on that snapshot
    strikes: int = 0
    violations: int = 0
    blocked_by: str = ""  # "scope", "merge" or "runner"
    reason: str = ""
    failed_check: str = ""  # the check that last refused it, or that reopened it at closing
    waived: Sequence[str] = ()  # what a person let off: "checks", "plan_checks", "scope", "merge", "presence"
    waived_debts: Sequence[Sequence[str]] = ()
    finished_before: bool = False
    proof: Proof = Proof()  # it outlasts a reopening, so that reopening hides no flag
    work: Work | None = None
    lost_work: Work | None = None  # that, from when it is reopened for having been thrown away until it is finished
    review: Review | None = None
    reply: str = ""  # the agent's, to an objection

    NESTED = {"proof": Proof, "work": Work, "lost_work": Work, "review": Review}

    @property
    def has_failed(self) -> bool:
        """A check has refused it, or has reopened it at closing."""
        return bool(self.strikes or self.failed_check)

    @property
    def objection(self) -> str:
        """The reviewer's, while it stands."""
        review = self.review
        return review.reason if review and review.verdict == "not_met" and not review.is_overruled else ""


class Progress(Record):
    id: str
    tasks: dict[str, dict[str, Any]]
    done_code: dict[str, str]  # by work tree, the snapshot at the latest `done`
    branches: Mapping[str, str] = {}  # by work tree, where the plan was last worked on
    path: str = ""
    tree: str = ""  # the linked worktree that holds the plan file
    contract: str = ""
    state: Literal["open", "complete", "parked", "archived"] = "open"
    reason: str = ""  # why it is parked or archived
    is_past_until: bool = False
    replaced: Sequence[str] = ()  # where `restore` has kept what the plan's file held
    moves: int = 0  # changes of task state
    finishes: int = 0  # tasks finished for the first time
    last_done: str = ""
    learned: str = ""
    decisions: Sequence[str] = ()  # the latest notes of that type
    asked: int = 0
    questions: Sequence[Question] = ()  # the open ones
    answers: Sequence[Answer] = ()  # the latest that say something

    first_code: str = ""  # the snapshot at the first approval
    first_tree: str = ""
    approved_code: str = ""  # what a baseline is taken on: the first that kept its contents
    at_approval: Mapping[str, dict[str, Any]] = {}  # by check, its `Baselined`
    code: str = ""  # the fingerprint on which the `fresh` checks passed
    fresh: Mapping[str, bool] = {}
    old: Mapping[str, int] = {}
    unstarted: Mapping[str, str] = {}
    owed: Sequence[Debt] = ()
    waived_debts: Sequence[Sequence[str]] = ()  # those that no one task left
    flaky: Sequence[str] = ()
    reviews: Reviews = Reviews()
    review_due: dict[str, Any] | None = None  # the `ReviewDue` that waits
    totals: Totals | None = None

    setup: Mapping[str, str] | None = None  # the project, mode and recipe given to `init`
    pull_request: Mapping[str, Any] | None = None
    published: Mapping[str, Any] | None = None
    last_event: int = 0
    last_active: int = 0

    NESTED = {"owed": Debt, "reviews": Reviews, "totals": Totals, "questions": Question, "answers": Answer}

    def task(self, key: str) -> TaskProgress:
        return TaskProgress.from_data(self.tasks.get(key, {}))

    def baseline_of(self, command: str) -> Baselined | None:
        from onplan.core.facts import Baselined

        return Baselined.from_data(self.at_approval[command]) if command in self.at_approval else None


def new_progress(plan_id: str) -> Progress:
    return Progress(id=plan_id, tasks={}, done_code={})


def first_id(key: str) -> str:
    """The id that a task had when it got its key. One from an amendment has the key `ID@REVISION`."""
    return key.rpartition("@")[0] or key


def require_record(task: TaskProgress, task_id: str) -> None:
    """No task becomes done without a thought on record."""
    if not task.records:
        raise WritebackRequiredError(task_id, ["thought_record"])

"""What the ledger proves about one plan: the fold of its events.

The store keeps the result beside the events, in the same transaction, so nothing scans history.
`verify` folds them again and compares. Kinds of event that have no rule here change nothing.
"""

from __future__ import annotations

from onplan.core.errors import WritebackRequiredError
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, Literal

    from onplan.core.event import Event

    TaskState = Literal["pending", "in_progress", "ticked", "pending_verification", "blocked", "done", "skipped"]

FINISHED: tuple[TaskState, ...] = ("done", "skipped")
_TREES_REMEMBERED = 8


class TaskProgress(Record):
    state: TaskState = "pending"
    verified: bool = False  # its checks passed, in a run by onplan
    records: int = 0
    holder: str = ""  # the session or named agent that claims it
    part: str = ""  # the sub-agent, within that session
    tree: str = ""  # the linked worktree it was started in
    baseline: str = ""  # the snapshot that its changes are measured from
    strikes: int = 0
    violations: int = 0
    blocked_by: str = ""  # "scope", "merge" or "runner"
    reason: str = ""
    waived: Sequence[str] = ()  # what a person let off: "checks", "scope", "merge"
    finished_before: bool = False


class Progress(Record):
    id: str
    tasks: dict[str, dict[str, Any]]
    baselines: dict[str, str]  # by work tree, the snapshot at the latest `done` or the approval
    path: str = ""
    tree: str = ""  # the linked worktree that holds the plan file
    contract: str = ""
    state: Literal["open", "complete", "parked", "archived"] = "open"
    reason: str = ""  # why it is parked or archived
    moves: int = 0  # changes of task state
    finishes: int = 0  # tasks finished for the first time
    last_done: str = ""
    learned: str = ""
    code: str = ""  # the fingerprint on which the `fresh` checks passed
    fresh: Sequence[str] = ()
    setup: Mapping[str, str] | None = None  # the project, mode and recipe given to `init`
    pull_request: Mapping[str, Any] | None = None
    published: Mapping[str, Any] | None = None
    last_event: int = 0
    last_active: int = 0

    def task(self, key: str) -> TaskProgress:
        return TaskProgress.from_data(self.tasks.get(key, {}))

    def apply(self, event: Event) -> None:
        if event.kind in _TASK_RULES:
            before = self.task(event.task)
            after = before.replace(**_TASK_RULES[event.kind](before, event))
            self.moves += after.state != before.state
            if after.state in (*FINISHED, "pending_verification") and not before.finished_before:
                after.finished_before = True
                self.finishes += 1
            self.tasks[event.task] = after.to_data()
        if event.kind in _PLAN_RULES:
            self.__dict__.update(_PLAN_RULES[event.kind](self, event))
        self.last_event, self.last_active = event.seq, event.at


def new_progress(plan_id: str) -> Progress:
    return Progress(id=plan_id, tasks={}, baselines={})


def require_record(task: TaskProgress, task_id: str) -> None:
    """The writeback contract."""
    if not task.records:
        raise WritebackRequiredError(task_id, ["thought_record"])


_UNCLAIMED = {"holder": "", "part": ""}
_CLEARED = {"blocked_by": "", "reason": "", "strikes": 0, "violations": 0}
_AT_REST = {**_UNCLAIMED, **_CLEARED, "baseline": "", "tree": ""}


def _pick(event: Event, *names: str) -> dict[str, Any]:
    return {name: event.data[name] for name in names if name in event.data}


def _finish(task: TaskProgress, event: Event) -> dict[str, Any]:
    # The only transition to `done`. It runs inside the transaction that appends the event.
    require_record(task, event.task.rpartition("@")[0] or event.task)
    return {**_AT_REST, "state": "done", "verified": event.data.get("verified", False)}


def _accept(task: TaskProgress, event: Event) -> dict[str, Any]:
    waived = {"waived": sorted({*task.waived, *event.data.get("waives", ())})}
    if task.state != "blocked":
        return {**waived, "violations": 0}
    return {**waived, **_CLEARED, "state": "in_progress" if task.baseline else "pending"}


def _check(task: TaskProgress, event: Event) -> dict[str, Any]:
    return {} if event.data["passed"] else {"strikes": task.strikes + 1, **_pick(event, "baseline")}


_TASK_RULES: dict[str, Callable[[TaskProgress, Event], dict[str, Any]]] = {
    "started": lambda task, event: {
        **_UNCLAIMED,
        **_pick(event, "holder", "part", "tree", "baseline"),
        "state": "in_progress",
        "blocked_by": "",
        "reason": "" if task.blocked_by else task.reason,  # why it was reopened still matters
    },
    "handed_over": lambda _, event: {**_UNCLAIMED, **_pick(event, "holder")},
    "noted": lambda task, _: {"records": task.records + 1},
    "checked": _check,
    "violated": lambda task, _: {"violations": task.violations + 1},
    "blocked": lambda _, event: {**_UNCLAIMED, **_pick(event, "blocked_by", "reason"), "state": "blocked"},
    "submitted": lambda _, event: {**_AT_REST, **_pick(event, "verified"), "state": "pending_verification"},
    "accepted": _accept,
    "done": _finish,
    "skipped": lambda _, event: {**_AT_REST, **_pick(event, "reason"), "state": "skipped", "verified": False},
    "reopened": lambda _, event: {
        **_AT_REST,
        **_pick(event, "reason", "waived"),
        "state": "pending",
        "verified": False,
    },
}


def _approve(plan: Progress, event: Event) -> dict[str, Any]:
    for state in FINISHED:  # what the file already claimed at first approval
        for key in event.data.get(state, ()):
            plan.tasks[key] = {"state": state, "finished_before": True, "records": plan.task(key).records}
    for key in event.data.get("reset", ()):
        plan.tasks.pop(key, None)
    fields = _pick(event, "contract", "path", "tree")
    baselines = {"": event.data["baseline"], **plan.baselines}
    return {**fields, "state": "open", "reason": "", "fresh": (), "baselines": baselines}


def _remember_pass(plan: Progress, event: Event) -> dict[str, Any]:
    command, code = event.data["command"], event.data["fingerprint"]
    others = [other for other in plan.fresh if other != command] if code == plan.code else []
    return {"code": code, "fresh": others + [command] * bool(code and event.data["passed"])}


def _move_baseline(plan: Progress, event: Event) -> dict[str, Any]:
    if not event.data.get("baseline"):
        return {"last_done": event.task}
    tree = event.data.get("tree", "")
    others = [item for item in plan.baselines.items() if item[0] not in ("", tree)][-_TREES_REMEMBERED:]
    baselines = {"": plan.baselines.get("", ""), **dict(others), tree: event.data["baseline"]}
    return {"last_done": event.task, "baselines": baselines}


_PLAN_RULES: dict[str, Callable[[Progress, Event], dict[str, Any]]] = {
    "opened": lambda _, event: _pick(event, "path", "tree", "setup"),
    "approved": _approve,
    "noted": lambda _, event: {} if event.data["type"] == "reflection" else {"learned": event.data["text"][:400]},
    "checked": _remember_pass,
    "submitted": _move_baseline,
    "done": _move_baseline,
    "reopened": lambda plan, _: {"state": "open"} if plan.state == "complete" else {},
    "completed": lambda _, __: {"state": "complete"},
    "parked": lambda _, event: {"state": "parked", **_pick(event, "reason")},
    "unparked": lambda _, __: {"state": "open", "reason": ""},
    "archived": lambda _, event: {"state": "archived", **_pick(event, "reason")},
    "linked": lambda _, event: {"pull_request": event.data},
    "published": lambda _, event: {"published": event.data},
}

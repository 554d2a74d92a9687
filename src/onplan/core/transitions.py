"""Which events may follow which states. An event of a kind that is not listed changes no state."""

from __future__ import annotations

from onplan.core.errors import IllegalTransitionError
from onplan.core.progress import first_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress

_PLAN_STATES = {
    "approved": ("open", "complete", "parked"),
    "completed": ("open",),
    "parked": ("open", "parked"),
    "review_due": ("open",),
    "unparked": ("parked",),
    "started": ("open",),
    "submitted": ("open",),
    "done": ("open",),
    "skipped": ("open",),
}
_TASK_STATES = {
    "started": ("pending", "in_progress", "blocked"),
    "violated": ("pending", "in_progress", "blocked"),
    "blocked": ("pending", "in_progress", "blocked"),
    "submitted": ("in_progress",),
    "done": ("pending", "in_progress", "pending_verification"),  # pending, for a person's `accept`
    "skipped": ("pending", "in_progress", "blocked", "pending_verification"),
    "rechecked": ("done", "pending_verification"),
    "superseded": ("done",),
    "reviewed": ("done",),
    "disputed": ("done",),
}


def require_legal(plan: Progress, key: str, kind: str) -> None:
    if (kind == "opened") == bool(plan.last_event):
        raise IllegalTransitionError(f"plan {plan.id} is opened once, and before anything else")
    if kind in _PLAN_STATES and plan.state not in _PLAN_STATES[kind]:
        raise IllegalTransitionError(f"plan {plan.id} is {plan.state}, so '{kind}' cannot be recorded")
    # Until a plan is approved, its file says what state a task is in.
    if kind in _TASK_STATES and plan.contract and (state := plan.task(key).state) not in _TASK_STATES[kind]:
        raise IllegalTransitionError(f"task {first_id(key)} is {state}, so it cannot be {kind}")

"""Where a stop cannot be held, the next turn opens with the continuity rule's verdict on the last one."""

from __future__ import annotations

from onplan.core.continuity import evaluate_continuity
from onplan.core.gate import held_to, limit_text
from onplan.core.text import TAG, word
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def on_continuity(project: Project, event: HookEvent) -> Reply:
    session = project.ledger.session(event.session) if project.has_ledger else None
    standing = binding.bound_standing(project, session) if session else None
    if not session or not standing or not standing.is_enforced or session.interrupted:
        return Reply()
    index = None if limit_text(standing, session) else held_to(standing, session)
    if index is None or standing.contract.mode != "gated":
        return Reply()
    between_tasks = standing.progress.last_done and standing.states[index] == "pending"
    task = word(standing.tasks[index].id)
    result = evaluate_continuity(
        {
            "taskState": "complete" if between_tasks else "in_progress",
            "nextDerivedAction": task,
            "replyClosureState": session.pause or "open",
        }
    )
    if result.ok:
        return Reply()
    return Reply(
        context=f"{TAG} Your last turn ended in {result.verdict} ({result.reason}): a task was finished and "
        f"task {task} was ready, but you neither started it nor paused. This grants no permission."
    )

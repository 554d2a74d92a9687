"""`reopen`: a task is pending again."""

from __future__ import annotations

from onplan.core.facts import Reopened
from onplan.core.text import word
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, selection
from onplan.project.marking import write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def reopen(project: Project, task: str, reason: str = "", *, plan: str | None = None) -> Outcome:
    """An agent may reopen a task to redo it, but may not undo a person's decision, a guard's block or a dispute."""
    standing = selection.current(project, plan)
    index = standing.find(task)
    key, name = standing.keys[index], word(standing.tasks[index].id)
    with project.ledger:
        standing = claims.reload(project, binding.enter(project, standing))
        state, progress = standing.states[index], standing.progress.task(key)
        is_persons = state in ("skipped", "blocked") or (state == "pending_verification" and progress.objection)
        if is_persons or progress.start_code or standing.progress.state == "complete":
            project.require_person("reopen")
        takes_back = not project.actor.is_agent and bool(progress.waived or progress.waived_debts)
        if takes_back or {state, progress.state} != {"pending"}:
            project.record(standing.id, Reopened(reason=checked_text(reason), waived=[] if takes_back else None), key)
    return outcome(write_marks(project, standing.progress, {key: "pending"}), project.actor, f"Task {name} is open.")

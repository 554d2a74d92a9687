"""`reopen`: a task is pending again."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.facts import Answered, Reopened
from onplan.core.text import some, word
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, reuse, selection
from onplan.project.marking import write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.plan import Mark
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def reopen(project: Project, task: str | Sequence[str], reason: str = "", *, plan: str | None = None) -> Outcome:
    """An agent may reopen a task to redo it, but may not undo a person's decision, a guard's block or a dispute."""
    standing, text = selection.current(project, plan), checked_text(reason)
    indexes = sorted({standing.find(name) for name in ([task] if isinstance(task, str) else task)})
    if reuse.file_was_reused(project, standing):
        raise RefusedError(f"plan {standing.id} has ended, and its file now holds another plan")
    with project.ledger:
        standing = claims.reload(project, binding.enter(project, standing))
        for index in indexes:
            _reopen(project, standing, index, text)
    names = some([word(standing.tasks[index].id) for index in indexes], 20)
    said = f"Tasks {names} are open." if indexes[1:] else f"Task {names} is open."
    marks: dict[str, Mark] = {standing.keys[index]: "pending" for index in indexes}
    return outcome(write_marks(project, standing.progress, marks), project.actor, said)


def _reopen(project: Project, standing: Standing, index: int, reason: str) -> None:
    state, progress = standing.states[index], standing.progress.task(standing.keys[index])
    is_persons = state in ("skipped", "blocked") or (state == "pending_verification" and progress.objection)
    if is_persons or progress.start_code or standing.progress.state == "complete":
        project.require_person("reopen")
    for question in standing.progress.questions if progress.blocked_by == "runner" else ():
        if question.task == standing.keys[index]:
            project.record(standing.id, Answered(question=question.id, text=reason), question.task)
    takes_back = not project.actor.is_agent and bool(progress.waived or progress.waived_debts)
    if takes_back or {state, progress.state} != {"pending"}:
        project.record(standing.id, Reopened(reason=reason, waived=[] if takes_back else None), standing.keys[index])

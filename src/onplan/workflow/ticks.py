"""Many agents only ever tick boxes. A new tick is plan work by whoever last had the file in hand."""

from __future__ import annotations

from onplan.core.actor import Actor
from onplan.core.errors import InputError, LedgerError
from onplan.workflow import binding, reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.workflow.project import Project


def note_touch(project: Project, standing: Standing) -> None:
    """The caller is about to run a tool that names the plan file."""
    with project.ledger as ledger:
        settle(project)
        touch = {"session": project.actor.session, "claims": _unproved_claims(standing)}
        ledger.set_memo("touches", {**(ledger.memo("touches") or {}), standing.id: touch})


def settle(project: Project) -> None:
    """Binds those who ticked, and forgets the caller's own touches."""
    if not project.memo("touches"):
        return
    with project.ledger as ledger:
        touches = ledger.memo("touches") or {}
        for plan_id, touch in list(touches.items()):
            if _bind_if_ticked(project, plan_id, touch["session"], touch["claims"]):
                del touches[plan_id]
        others = {plan: touch for plan, touch in touches.items() if touch["session"] != project.actor.session}
        ledger.set_memo("touches", others or None)


def _bind_if_ticked(project: Project, plan_id: str, session_id: str, before: list[str]) -> bool:
    progress = project.ledger.progress(plan_id)
    try:
        standing = reading.load(project, progress) if progress else None
    except LedgerError:
        raise
    except InputError:
        return False  # a draft that does not read as a plan has no ticks
    if not standing or not set(_unproved_claims(standing)) - set(before):
        return False
    if not binding.owes_another_plan(project, project.ledger.session(session_id), plan_id):
        binding.bind(project, standing, Actor(is_agent=True, session=session_id))
    return True


def _unproved_claims(standing: Standing) -> list[str]:
    """The marks that onplan did not write."""
    return [
        f"{mark} {key}"
        for key, mark in zip(standing.keys, standing.marks, strict=True)
        if mark in ("in_progress", "done") and standing.progress.task(key).state not in (mark, "done")
    ]

"""Many agents only ever tick boxes. A new tick is plan work by whoever last had the file in hand."""

from __future__ import annotations

from onplan.core.actor import Actor
from onplan.core.errors import InputError, LedgerError
from onplan.project import binding, reading, reuse
from onplan.project.watch import watch_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from onplan.core.standing import Standing
    from onplan.project.project import Project


def note_touch(project: Project, standing: Standing, tree: str) -> None:
    """The caller is about to run a tool that names the plan file, in the linked worktree `tree` if any."""
    with project.ledger as ledger:
        settle(project)
        actor = project.actor
        touch = {"session": actor.session, "subagent": actor.subagent, "tree": tree, **_ticks(project, standing, tree)}
        ledger.set_memo("touches", {**(ledger.memo("touches") or {}), standing.id: touch})
        watch_plan(project, standing)


def settle(project: Project) -> None:
    """Binds those who ticked, and forgets the caller's own touches."""
    if not project.memo("touches"):
        return
    with project.ledger as ledger:
        touches = ledger.memo("touches") or {}
        for plan_id, touch in list(touches.items()):
            if _bind_if_ticked(project, plan_id, touch):
                del touches[plan_id]
        others = {plan: touch for plan, touch in touches.items() if touch["session"] != project.actor.session}
        ledger.set_memo("touches", others or None)


def _bind_if_ticked(project: Project, plan_id: str, before: dict[str, Any]) -> bool:
    progress = project.ledger.progress(plan_id)
    if not progress:
        return False
    try:
        standing = reading.load(project, progress, wording=False)
        now = _ticks(project, standing, before["tree"])
    except LedgerError:
        raise
    except InputError:
        return False  # a file that does not read as a plan has no ticks
    session = project.ledger.session(before["session"])
    # onplan ticks boxes too, but only when a task moves. Tidying the steps after a pause leaves it a pause.
    new_step = now["ticked"] > before["ticked"] and now["open"] < before["open"] and now["moves"] == before["moves"]
    if (session.pause or not new_step) and set(now["claims"]) <= set(before["claims"]):
        return False
    if not binding.owes_another_plan(project, session, plan_id):
        binding.bind(project, standing, Actor(is_agent=True, session=before["session"], subagent=before["subagent"]))
    return True


def _ticks(project: Project, standing: Standing, tree: str) -> dict[str, Any]:
    """In the copy of the plan that `tree` has: the tasks' marks that onplan did not write, and all boxes."""
    copy = reuse.own_copy(project, standing.progress, tree)
    content = b"" if standing.is_unreadable else reading.read_file(project, copy)
    marks = reading.reading_of(project, copy, content)["marks"] if content else standing.marks
    claims = [
        f"{mark} {key}"
        for key, mark in zip(standing.keys, marks, strict=False)
        if mark in ("in_progress", "done") and standing.progress.task(key).state not in (mark, "done")
    ]
    text = content.replace(b"\0", b"").lower()
    return {"claims": claims, "ticked": text.count(b"[x]"), "open": text.count(b"[ ]"), "moves": copy.moves}

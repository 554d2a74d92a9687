"""Many agents only ever tick boxes. A new tick is plan work by whoever last had the file in hand."""

from __future__ import annotations

from onplan.core.actor import Actor
from onplan.core.errors import InputError, LedgerError
from onplan.project import binding, reading
from onplan.project.memos import TOUCHES, Touch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def note_touch(project: Project, standing: Standing, tree: str) -> None:
    """The caller is about to run a tool that names the plan file, in the linked worktree `tree` if any."""
    with project.ledger as ledger:
        settle(project)
        touch = _touch(project, standing, project.actor, tree)
        TOUCHES.set(project, {**(TOUCHES.get(project) or {}), standing.id: touch})
        ledger.note_change(standing.id)


def settle(project: Project) -> None:
    """Binds those who ticked, and forgets the caller's own touches."""
    if not TOUCHES.get(project):
        return
    with project.ledger:
        touches = (TOUCHES.get(project) or {}).items()
        unsettled = [(plan, touch) for plan, touch in touches if not _bind_if_ticked(project, plan, touch)]
        TOUCHES.set(project, {plan: touch for plan, touch in unsettled if touch.session != project.actor.session})


def _bind_if_ticked(project: Project, plan_id: str, before: Touch) -> bool:
    actor = Actor(is_agent=True, session=before.session, subagent=before.subagent)
    progress = project.ledger.progress(plan_id)
    if not progress:
        return False
    try:
        standing = reading.load(project, progress, wording=False)
        now = _touch(project, standing, actor, before.tree)
    except LedgerError:
        raise
    except InputError:
        return False  # a file that does not read as a plan has no ticks
    session = project.ledger.session(before.session)
    # onplan ticks boxes too, but only when a task moves. Tidying the steps after a pause leaves it a pause.
    new_step = now.ticked > before.ticked and now.open < before.open and now.moves == before.moves
    if (session.pause or not new_step) and set(now.claims) <= set(before.claims):
        return False
    if not binding.owes_another_plan(project, session, plan_id):
        ticked = [claim.partition(" ")[2] for claim in now.claims if claim not in before.claims]
        binding.bind(project, standing, actor, ticked or session.under_way)
    return True


def _touch(project: Project, standing: Standing, actor: Actor, tree: str) -> Touch:
    """Of the copy of the plan that `tree` has."""
    from onplan.project.reuse import own_copy

    copy = own_copy(project, standing.progress, tree)
    content = b"" if standing.is_unreadable else reading.read_file(project, copy)
    marks = reading.reading_of(project, copy, content).marks if content else standing.marks
    claims = [
        f"{mark} {key}"
        for key, mark in zip(standing.keys, marks, strict=False)
        if mark in ("in_progress", "done") and standing.progress.task(key).state not in (mark, "done")
    ]
    text = content.replace(b"\0", b"").lower()
    return Touch(
        session=actor.session,
        subagent=actor.subagent,
        tree=tree,
        claims=claims,
        ticked=text.count(b"[x]"),
        open=text.count(b"[ ]"),
        moves=copy.moves,
    )

"""Sub-agents: each gets the brief, and a dispatch that onplan saw itself earns a receipt."""

from __future__ import annotations

import time

from onplan.core.facts import Dispatched
from onplan.hooks.background import RECEIPT_SECONDS
from onplan.hooks.model import HookEvent, Reply
from onplan.hooks.sessions import on_brief
from onplan.project import binding

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def on_subagent_start(project: Project, event: HookEvent) -> Reply:
    _issue_receipt(project, event.session, event.subagent)
    return on_brief(project, event)


def on_dispatched(project: Project, event: HookEvent) -> Reply:
    _issue_receipt(project, event.session, event.child)
    return Reply()


def on_subagent_stop(project: Project, event: HookEvent) -> Reply:
    """What it still holds goes back to its session, so that another sub-agent may carry on."""
    if not project.has_ledger or not event.subagent:
        return Reply()
    from onplan.project.claims import hand_over

    with project.ledger as ledger:
        if standing := binding.bound_standing(project, ledger.session(event.session)):
            claims = map(standing.task_progress, range(len(standing.keys)))
            held = [i for i, task in enumerate(claims) if (task.holder, task.part) == (event.session, event.subagent)]
            hand_over(project, standing, held)
    return Reply()


def _issue_receipt(project: Project, session_id: str, child: str) -> None:
    if not project.has_ledger or not child:
        return
    now = time.time()
    with project.ledger as ledger:
        session = ledger.session(session_id)
        live = {name: deadline for name, deadline in (session.receipts or {}).items() if deadline > now}
        ledger.save_session(session.replace(receipts={**live, child: now + RECEIPT_SECONDS}))
        if child not in live and (progress := ledger.progress(session.plan)):
            task = next((key for key, each in progress.tasks.items() if each.get("holder") == session_id), "")
            project.record(progress.id, Dispatched(child=child, deadline=int(now + RECEIPT_SECONDS)), task)

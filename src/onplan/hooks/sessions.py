"""A session starts, is cleared or is compacted: it keeps its place."""

from __future__ import annotations

import time

from onplan.core.brief import resume_hint
from onplan.core.errors import InputError, LedgerError
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding, reading
from onplan.project.memos import CLEARED, PROPOSED
from onplan.project.watch import pattern, set_watch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.session import Session
    from onplan.project.project import Project

_CLEAR_SECONDS = 120


def on_start(project: Project, event: HookEvent) -> Reply:
    if event.after_clear and project.has_ledger:
        _take_over_from_cleared(project, event)
    if project.has_ledger and project.ledger.session(event.session).plan:
        with project.ledger as ledger:
            binding.follow_process(project, session := ledger.session(event.session))
            ledger.save_session(session)
    reply = on_brief(project, event)
    return reply if reply.context or reply.notice else _introduce(project)


def on_brief(project: Project, event: HookEvent) -> Reply:
    session = project.ledger.session(event.session) if project.has_ledger else None
    if not session or not (standing := binding.open_standing(project, session)):
        return Reply()
    if standing.away:
        return Reply(notice=f"onplan: {standing.away_warning}")
    from onplan.ops.brief import brief_for

    project.actor = session.actor
    return Reply(context=brief_for(project, standing))


def on_cleared(project: Project, event: HookEvent) -> Reply:
    if project.has_ledger:
        with project.ledger:
            waiting = {**(CLEARED.get(project) or {}), str(event.pid): (event.session, time.time())}
            CLEARED.set(project, {pid: each for pid, each in waiting.items() if _is_recent(each[1])})
    return Reply()


def on_compacting(project: Project, event: HookEvent) -> Reply:
    if project.has_ledger and not event.subagent:
        with project.ledger as ledger:
            session = ledger.session(event.session)
            if session.plan and not session.needs_brief:
                ledger.save_session(session.replace(needs_brief=True))
                set_watch(project, f"brief:{session.id}", [f"after {pattern(session.id)}"])
    return Reply()


def deliver_brief(project: Project, session: Session) -> Reply:
    with project.ledger as ledger:
        ledger.save_session(ledger.session(session.id).replace(needs_brief=False))
        set_watch(project, f"brief:{session.id}", [])
    return on_brief(project, HookEvent(kind="brief", session=session.id, folder=project.folder))


def _take_over_from_cleared(project: Project, event: HookEvent) -> None:
    """The new session takes the place of the one that the same host process has just cleared."""
    with project.ledger as ledger:
        waiting = CLEARED.get(project) or {}
        old_id, at = waiting.pop(str(event.pid), ("", 0))
        CLEARED.set(project, waiting or None)
        if not _is_recent(at):  # some hosts announce no clear
            bound = (each for plan in project.plans() for each in ledger.sessions(plan.id))
            old_id = next((each.id for each in bound if event.pid and each.pid == event.pid), "")
        if (proposal := PROPOSED.get(project)) and proposal.session == old_id:
            PROPOSED.set(project, proposal.replace(session=event.session, cleared=True))
        old = ledger.session(old_id)
        standing = binding.bound_standing(project, old)
        if standing and old_id != event.session:
            from onplan.core.facts import Paused
            from onplan.project.claims import hand_over

            ledger.save_session(old.replace(id=event.session, receipts=None))
            ledger.save_session(ledger.session(old_id).replace(plan="", pause=None))
            held = [i for i in range(len(standing.keys)) if standing.task_progress(i).holder == old_id]
            hand_over(project, standing, held)
            for each in (each for each in standing.progress.questions if each.session == old_id):
                asked = Paused(state=each.kind, reason=each.text, question=each.id, session=event.session)
                project.record(standing.id, asked.replace(wants_approval=each.wants_approval), each.task)


def _is_recent(at: float) -> bool:
    return abs(time.time() - at) < _CLEAR_SECONDS


def _introduce(project: Project) -> Reply:
    """One line for a newcomer to a live plan, and one for the person if a plan only looks enforced."""
    from onplan.project import selection

    try:
        progress = selection.locate(project, None)
        if (live := project.live_plans()) and not (progress.contract and progress.state == "open"):
            progress = selection.locate(project, live[-1].id)
        standing = reading.load(project, progress, wording=False) if progress.contract else None
    except LedgerError:
        raise
    except InputError:
        return Reply()
    if standing and standing.is_enforced:
        return Reply(context=resume_hint(standing, bound=False))
    from onplan.project.pwf import draft_warnings

    problem = reading.approval_problem(project, progress) if progress.state == "open" else ""
    warnings = [f"{progress.id} is not enforced: {problem}"] if problem else []
    if not progress.contract and progress.state == "open":
        warnings = warnings or draft_warnings(project, progress)
    return Reply(notice="".join(f"onplan: {warning}" for warning in warnings))

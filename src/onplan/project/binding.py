"""Plan work binds a session to its plan."""

from __future__ import annotations

from onplan.core.errors import PersistentBlockError, RefusedError
from onplan.core.gate import limit_text
from onplan.core.text import line
from onplan.project import leases, reading
from onplan.project.watch import forget_session, pattern, set_watch, watched_sessions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.actor import Actor
    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def session_key(actor: Actor) -> str:
    """A caller with no session id binds no host session, but its pauses must still be seen."""
    return actor.session or f"name:{actor.holder}"


def enter(project: Project, standing: Standing) -> Standing:
    """Makes sure that the plan is in the ledger and may be worked on."""
    if not standing.approved and (problem := reading.approval_problem(project, standing.progress)):
        raise PersistentBlockError(f"{line(standing.progress.path)}: {problem}")
    if standing.progress.state in ("parked", "archived"):
        way = "a person resumes it with `onplan resume`" if standing.state == "parked" else "leave it be"
        raise RefusedError(f"plan {standing.id} is {standing.state}; {way}")
    if not standing.progress.last_event:
        from onplan.project.selection import register

        standing = reading.load(project, register(project, standing.progress))
    return standing


def owes_another_plan(project: Project, session: Session, plan_id: str) -> bool:
    """Whether taking up `plan_id` would walk out on an approved plan that no person has interrupted."""
    if session.plan == plan_id or session.interrupted or session.only_paused:
        return False
    if all(plan.id != session.plan for plan in project.live_plans()):
        return False
    standing = bound_standing(project, session)
    return bool(standing and not standing.away)


def limit_on(project: Project, standing: Standing) -> str:
    """What the caller must be told, if the person has asked for less than the whole plan."""
    has_session = project.has_ledger and (project.actor.is_agent or project.actor.session)
    return limit_text(standing, project.ledger.session(session_key(project.actor))) if has_session else ""


def bind(project: Project, standing: Standing, actor: Actor | None = None, tasks: Sequence[str] = ()) -> None:
    """`tasks` are the keys of those that the work is on, if it is on any."""
    actor = actor or project.actor
    with project.ledger as ledger:
        session = ledger.session(session_key(actor))
        if actor.is_agent and actor.session and owes_another_plan(project, session, standing.id):
            raise RefusedError(f"this session is working on plan {session.plan}; finish that, or pause and ask")
        if actor.subagent and session.plan == standing.id:
            return  # its parent may have paused, or been spoken to, since it was sent
        if session.plan != standing.id:  # every tool call reads the watch, so the departed must leave it
            for other in watched_sessions(project):
                if other == session.id or not leases.is_live(project, other):
                    forget_session(project, other)
        session.bind(standing.id, tasks)
        session.name, session.pid = actor.name or session.name, actor.pid or session.pid
        session.tree = project.linked_tree
        session.planning = session.planning and not standing.approved
        ledger.save_session(session)
        ledger.note_change(standing.id)  # which also mends a watch that was tampered with
        arm_recitation(project, standing, session)


def follow_process(project: Project, session: Session) -> None:
    """A resumed session lives in a new process, and its claims with it."""
    if project.actor.pid not in (0, session.pid):
        session.pid = project.actor.pid
        leases.renew(project)


def arm_recitation(project: Project, standing: Standing, session: Session) -> None:
    """In advisory mode, a write wakes the hook once the next recitation is due."""
    due = standing.contract.mode == "advisory" and standing.is_open
    lines = [f"edit {pattern(session.id)} {int(session.recite_at) or ''}".strip()] if due else []
    set_watch(project, f"recite:{session.id}", lines)


def open_standing(project: Project, session: Session) -> Standing | None:
    standing = bound_standing(project, session)
    return standing if standing and standing.is_open else None


def bound_standing(project: Project, session: Session) -> Standing | None:
    progress = project.ledger.progress(session.plan) if session.plan else None
    return reading.load(project, progress, wording=False) if progress else None

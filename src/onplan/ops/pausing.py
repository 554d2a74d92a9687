"""`pause` and `resume`: leaving a plan for a reason, and taking it up again."""

from __future__ import annotations

from onplan.core.actor import ANONYMOUS
from onplan.core.errors import InputError, RefusedError
from onplan.core.phrases import only_asks_leave
from onplan.core.session import PAUSES
from onplan.core.text import line
from onplan.ops.memory import brief_for
from onplan.ops.notes import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, leases, reading, selection, ticks
from onplan.project.watch import forget_session, watch_plan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def pause(project: Project, state: str, reason: str, *, plan: str | None = None) -> Outcome:
    """Lets the session stop. It belongs to the session, and changes no task."""
    if state not in PAUSES:
        raise InputError(f"'{line(state)}' is no way to pause; use one of {', '.join(PAUSES)}")
    if not (text := checked_text(reason)):
        raise InputError('a pause needs a reason that the person can act on; give it with -m "text"')
    ticks.settle(project)  # an earlier tick must not count as work done after the pause
    standing, actor = selection.current(project, plan), project.actor
    if standing.is_enforced and only_asks_leave(text, [task.title for task in standing.tasks]):
        raise RefusedError("the plan is already approved, so no leave is needed to go on. Carry on: onplan next")
    if not standing.is_open:
        return outcome(standing, actor, f"Plan {standing.id} is {standing.state}, so you may simply stop.")
    with project.ledger as ledger:
        progress = selection.register(project, standing.progress)
        index = standing.next(actor)
        project.record(progress.id, "paused", "" if index is None else standing.keys[index], state=state, reason=text)
        leases.renew(project)
        if actor.subagent:
            return outcome(standing, actor, "Recorded. Tell your parent; your pause is not its pause.")
        for other in () if actor.is_agent else ledger.sessions(progress.id):
            ledger.save_session(other.replace(interrupted=True))
        session = ledger.session(binding.session_key(actor))
        if not session.plan:
            session.plan, session.only_paused = progress.id, True
        ledger.save_session(session.replace(pause=state, pause_reason=text, paused_at=progress.finishes))
        watch_plan(project, standing)
    step = "Tell the person why, and end your turn" if actor.is_agent else "Agents may stop; `onplan park` makes them"
    return outcome(standing, actor, f"Paused ({state}). {step}.")


def resume(project: Project, plan: str | None = None) -> Outcome:
    """Takes the plan up, with the claims of the sessions that went before. The message is the brief."""
    standing = selection.current(project, plan)
    if standing.state == "parked" and not project.actor.is_agent:
        project.record(standing.id, "unparked")
        standing = reading.load(project, standing.progress)
    standing = binding.enter(project, standing)
    with project.ledger as ledger:
        is_new = ledger.session(binding.session_key(project.actor)).plan != standing.id
        binding.bind(project, standing)
        project.record(standing.id, "resumed")
        if not project.actor.is_agent:
            _clear_waits(project, standing)
        standing = reading.load(project, standing.progress)
        if project.actor.session and (is_new or standing.next(project.actor) is None):
            _take_over(project, standing)
        if standing.approved or not project.actor.is_agent or not project.live_plans():
            selection.choose(project, standing.id)
    standing = reading.load(project, standing.progress)
    return outcome(standing, project.actor, brief_for(project, standing))


def _clear_waits(project: Project, standing: Standing) -> None:
    """A person has seen the questions, the stalls, and what the runner gave up on."""
    for session in project.ledger.sessions(standing.id):
        if session.pause or session.stalled:
            session.hear_person()
            project.ledger.save_session(session)
    for index, key in enumerate(standing.keys):
        if standing.task_progress(index).blocked_by == "runner":
            project.record(standing.id, "reopened", key, reason="")


def _take_over(project: Project, standing: Standing) -> None:
    """A named worker is a colleague, not a predecessor, so it keeps what it holds."""
    from onplan.project.claims import hand_over

    others = [each for each in project.ledger.sessions(standing.id) if each.id != project.actor.session]
    earlier = [each for each in others if each.name in ("", project.actor.name)]
    if standing.next(project.actor) is not None:  # there is other work, so a session seen alive is one too
        earlier = [each for each in earlier if not leases.is_seen_alive(project, each.id)]
    holders = {ANONYMOUS, *(each.id for each in earlier)}
    hand_over(project, standing, [i for i in range(len(standing.keys)) if standing.task_progress(i).holder in holders])
    for session in earlier:
        project.ledger.save_session(session.replace(plan="", pause="", pause_reason="", stalled=False))
        forget_session(project, session.id)

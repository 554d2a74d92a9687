"""`pause`: leaving a plan for a reason."""

from __future__ import annotations

from onplan.core.errors import InputError, RefusedError
from onplan.core.facts import Paused
from onplan.core.phrases import asks_for_approval, only_asks_leave
from onplan.core.session import PAUSES
from onplan.core.text import line
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, leases, reading, selection, ticks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def pause(project: Project, state: str, reason: str, *, plan: str | None = None) -> Outcome:
    """Lets the session stop, and puts the reason to the person as a question. It changes no task."""
    kind = next((each for each in PAUSES if each == state), None)
    if not kind:
        raise InputError(f"'{line(state)}' is no way to pause; use one of {', '.join(PAUSES)}")
    if not (text := checked_text(reason)):
        raise InputError('a pause needs a reason that the person can act on; give it with -m "text"')
    ticks.settle(project)  # an earlier tick must not count as work done after the pause
    standing, actor = selection.current(project, plan), project.actor
    if standing.is_enforced and only_asks_leave(text, [task.title for task in standing.tasks]):
        if not binding.limit_on(project, standing):
            raise RefusedError("the plan is already approved, so you need not ask to go on. Carry on: onplan next")
        return outcome(standing, actor, "The person has limited the work, so you may simply stop.")
    if not standing.is_open:
        return outcome(standing, actor, f"Plan {standing.id} is {standing.state}, so you may simply stop.")
    wants_approval = asks_for_approval(text, lambda: _has_proposal(project, standing))
    with project.ledger as ledger:
        progress = selection.register(project, standing.progress)
        index, asker = standing.next(actor), binding.session_key(actor)
        session = ledger.session(asker)
        question = _question_id(progress, session, text) if actor.is_agent and not actor.subagent else ""
        paused = Paused(state=kind, reason=text, question=question, session=asker, wants_approval=wants_approval)
        project.record(progress.id, paused, "" if index is None else standing.keys[index])
        leases.renew(project)
        if actor.subagent:
            return outcome(standing, actor, "Recorded. Tell your parent; your pause is not its pause.")
        for other in () if actor.is_agent else ledger.sessions(progress.id):
            ledger.save_session(other.replace(interrupted=True))
        if not session.plan:
            session.plan, session.only_paused = progress.id, True
        ledger.save_session(session.replace(pause=kind, pause_reason=text, question=question))
    step = "Tell the person why, and end your turn" if actor.is_agent else "Agents may stop; `onplan park` makes them"
    return outcome(reading.load(project, progress), actor, f"Paused ({state}). {step}.")


def _has_proposal(project: Project, standing: Standing) -> bool:
    """Whether the plan's file, or a protected one, differs from what was approved."""
    if not standing.approved or standing.amendment or standing.added_to:
        return True
    from onplan.project.protection import protected_changes

    return bool(protected_changes(project, standing, standing.contract.protect_lists()))


def _question_id(progress: Progress, asker: Session, text: str) -> str:
    """Asking the same again makes no second question. Nor does putting it anew after a reply that settled nothing."""
    own = [each for each in progress.questions if each.session == asker.id]
    again = [
        each for each in own if each.text == text or (each.is_waited_for and asker.interrupted and not asker.pause)
    ]
    return again[-1].id if again else f"q{progress.asked + 1}"

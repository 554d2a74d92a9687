"""`resume`: taking a plan up again."""

from __future__ import annotations

from onplan.core.actor import ANONYMOUS
from onplan.core.facts import Reopened, Resumed, Unparked, WentOn
from onplan.ops.brief import brief_for
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, claims, leases, reading, selection
from onplan.project.watch import forget_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def resume(project: Project, plan: str | None = None) -> Outcome:
    """Takes the plan up, with the claims of the sessions that went before. The message is the brief."""
    standing = selection.current(project, plan)
    if standing.state == "parked" and not project.actor.is_agent:
        project.record(standing.id, Unparked())
        standing = reading.load(project, standing.progress)
    standing = binding.enter(project, standing)
    with project.ledger as ledger:
        is_new = ledger.session(binding.session_key(project.actor)).plan != standing.id
        binding.bind(project, standing)
        project.record(standing.id, Resumed())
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
    """A person has seen the stalls, and what the runner gave up on. A question stays until it is answered."""
    for session in project.ledger.sessions(standing.id):
        if session.pause or session.stalled:
            session.hear_person()
        project.ledger.save_session(session.replace(limit=""))
    if standing.is_at_until:
        project.record(standing.id, WentOn())
    for index, key in enumerate(standing.keys):
        if standing.task_progress(index).blocked_by == "runner":
            project.record(standing.id, Reopened(), key)


def _take_over(project: Project, standing: Standing) -> None:
    """A named worker is a colleague, not a predecessor, so it keeps what it holds."""
    others = [each for each in project.ledger.sessions(standing.id) if each.id != project.actor.session]
    earlier = [each for each in others if each.name in ("", project.actor.name)]
    if standing.next(project.actor) is not None:  # there is other work, so a session seen alive is one too
        earlier = [each for each in earlier if not leases.is_seen_alive(project, each.id)]
    holders = {ANONYMOUS, *(each.id for each in earlier)}
    claims.hand_over(
        project, standing, [i for i in range(len(standing.keys)) if standing.task_progress(i).holder in holders]
    )
    for session in earlier:
        project.ledger.save_session(session.replace(plan="", pause=None, stalled=False))
        forget_session(project, session.id)

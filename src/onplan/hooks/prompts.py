"""A prompt arrives. If a person wrote it, the gate stands down until the agent takes the plan up again."""

from __future__ import annotations

from onplan.core.brief import position, resume_hint
from onplan.core.gate import is_hold
from onplan.core.hashing import digest
from onplan.core.phrases import means_carry_on
from onplan.core.text import TAG
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding, ticks
from onplan.project.memos import CHOSEN, LOOP
from onplan.project.watch import forget_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def prompt_hash(prompt: str) -> str:
    return digest(" ".join(prompt.split()))[:16]


def on_prompt(project: Project, event: HookEvent) -> Reply:
    session = project.ledger.session(event.session) if project.has_ledger else None
    is_scheduled = session and session.scheduled and prompt_hash(event.prompt) in session.scheduled
    if event.subagent or not event.from_person or is_hold(event.prompt) or is_scheduled:
        return Reply()
    reply = _hear_person(project, event) if session else Reply()
    if event.prompt.lstrip().startswith(("/onplan", "$onplan")):
        from onplan.hooks.slash import run_slash_command

        return run_slash_command(project, event) or reply
    if event.plan or event.plan_mode:
        from onplan.hooks import plan_mode

        reply = plan_mode.on_plan_accepted(project, event) if event.plan else Reply(context=plan_mode.ADVICE)
    if LOOP.get(project):
        from onplan.hooks.planning import on_planning_prompt

        reply += on_planning_prompt(project, event)
    return reply


def _hear_person(project: Project, event: HookEvent) -> Reply:
    with project.ledger as ledger:
        ticks.settle(project)
        session = ledger.session(event.session)
        standing = binding.bound_standing(project, session)
        if not standing:
            return Reply()
        session.hear_person()
        if session.only_paused or standing.state in ("complete", "archived"):
            ledger.save_session(session.replace(plan=""))
            forget_session(project, session.id)
        if session.only_paused or not standing.is_open:
            return Reply()
        if standing.away:
            ledger.save_session(session)
            return Reply(context=f"{TAG} {standing.warnings[-1]}" if means_carry_on(event.prompt) else "")
        session.recite_at = 0
        binding.follow_process(project, session)
        if means_carry_on(event.prompt) and not (event.plan_mode or session.planning):
            session.bind(standing.id)
        context = _reminder(project, standing, session)
        ledger.save_session(session)
        binding.arm_recitation(project, standing, session)
    return Reply(context=context)


def _reminder(project: Project, standing: Standing, session: Session) -> str:
    if standing.approved and standing.contract.mode == "gated" and session.interrupted:
        chosen = CHOSEN.get(project)
        newer = (
            chosen if chosen and chosen != standing.id and chosen in [plan.id for plan in project.live_plans()] else ""
        )
        return "" if session.planning else resume_hint(standing, bound=True, newer=newer)
    where = position(standing, session.actor)
    is_news, session.told = session.told != prompt_hash(where), prompt_hash(where)
    return where if is_news and standing.contract.mode != "autonomous" else ""

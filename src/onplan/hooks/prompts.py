"""A prompt arrives. If a person wrote it, their words outrank the plan."""

from __future__ import annotations

from onplan.core.actor import Actor
from onplan.core.brief import position, resume_hint
from onplan.core.gate import is_hold, new_answers
from onplan.core.hearing import Heard, hear, hear_unbound
from onplan.core.phrases import means_carry_on
from onplan.core.session import prompt_hash
from onplan.core.text import TAG
from onplan.core.wishes import Wish, read_wish
from onplan.hooks.model import HookEvent, Reply
from onplan.project import binding, reading, ticks
from onplan.project.memos import CHOSEN, LOOP
from onplan.project.watch import forget_session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def on_prompt(project: Project, event: HookEvent) -> Reply:
    session = project.ledger.session(event.session) if project.has_ledger else None
    is_scheduled = session and session.scheduled and prompt_hash(event.prompt) in session.scheduled
    if event.subagent or not event.from_person or is_hold(event.prompt) or is_scheduled:
        return Reply()
    is_command = event.prompt.lstrip().startswith(("/onplan", "$onplan"))
    wish = None if is_command or event.plan or not session else read_wish(event.prompt)
    reply = _hear_person(project, event, wish) if session else Reply()
    if is_command:
        from onplan.hooks.slash import run_slash_command

        return run_slash_command(project, event) or reply
    if event.plan or event.plan_mode:
        from onplan.hooks import plan_mode

        reply = plan_mode.on_plan_accepted(project, event) if event.plan else Reply(context=plan_mode.ADVICE)
    if LOOP.get(project):
        from onplan.hooks.planning import on_planning_prompt

        reply += on_planning_prompt(project, event)
    return reply


def _hear_person(project: Project, event: HookEvent, wish: Wish | None) -> Reply:
    ticks.settle(project)
    session = project.ledger.session(event.session)
    if not session.plan:
        return _hear_newcomer(project, event, session, wish) if wish else Reply()
    with project.ledger as ledger:
        if not (standing := binding.bound_standing(project, session := ledger.session(event.session))):
            return Reply()
        news, heard = new_answers(standing, session).strip(), hear(standing, session, wish)
        _record(project, standing, heard, "" if means_carry_on(event.prompt) else event.prompt)
        session = heard.session.replace(
            answers_told=ledger.head()[0] if news or heard.answers else session.answers_told
        )
        if session.only_paused or standing.state in ("complete", "archived"):
            session = session.replace(plan="")
            forget_session(project, session.id)
        context = _go_on(project, event, standing, session, heard) if session.plan and standing.is_open else ""
        if wish and wish.limit:
            context = ""  # nothing of ours urges the plan on
        ledger.save_session(session)
    return Reply(context=f"{context or TAG}\n{news}" if news else context)


def _hear_newcomer(project: Project, event: HookEvent, before: Session, wish: Wish) -> Reply:
    """A session that is told to carry out this very plan is bound at once, so it cannot end before it has begun."""
    if (session := hear_unbound(before, wish)) != before:
        project.ledger.save_session(session)
    live = project.live_plans() if wish.goes_to_end and not (event.plan_mode or session.planning) else []
    meant = [plan for plan in live if plan.path in event.prompt] or (live if "onplan" in event.prompt.lower() else [])
    if len(meant) == 1 and (progress := project.ledger.progress(meant[0].id)):
        standing = reading.load(project, progress, wording=False)
        if standing.is_enforced:
            with project.ledger:
                _record(project, standing, Heard(session=session, lifts_until=standing.is_at_until), "")
                binding.bind(project, standing)
    return Reply()


def _record(project: Project, standing: Standing, heard: Heard, text: str) -> None:
    if not heard.answers and not heard.lifts_until:
        return
    from onplan.core.facts import Answered, WentOn
    from onplan.core.limits import NOTE_CHARACTERS

    if heard.answers:
        answer = Answered(question=heard.answers.id, text=text.strip()[:NOTE_CHARACTERS])
        project.record(standing.id, answer, heard.answers.task, by=Actor())
    if heard.lifts_until:
        project.record(standing.id, WentOn(), by=Actor())


def _go_on(project: Project, event: HookEvent, standing: Standing, session: Session, heard: Heard) -> str:
    """Brings `session` up to date, and returns what the agent should know."""
    if standing.away:
        return f"{TAG} {standing.away_warning}" if heard.rearms else ""
    session.recite_at = 0
    binding.follow_process(project, session)
    if heard.rearms and not (event.plan_mode or session.planning):
        session.bind(standing.id)
    binding.arm_recitation(project, standing, session)
    return _reminder(project, standing, session)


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

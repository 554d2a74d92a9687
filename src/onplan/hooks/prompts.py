"""A prompt arrives. If a person wrote it, their words outrank the plan."""

from __future__ import annotations

from onplan.core.brief import position, resume_hint
from onplan.core.gate import is_hold, new_answers
from onplan.core.hashing import digest
from onplan.core.phrases import means_carry_on
from onplan.core.text import TAG
from onplan.core.wishes import Wish, read_wish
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
    is_command = event.prompt.lstrip().startswith(("/onplan", "$onplan"))
    wish = Wish() if is_command or event.plan or not session else read_wish(event.prompt)
    reply = _hear_person(project, event, wish, is_command) if session else Reply()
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


def _hear_person(project: Project, event: HookEvent, wish: Wish, is_command: bool) -> Reply:
    ticks.settle(project)
    session = project.ledger.session(event.session)
    if not session.plan and wish.limit == session.limit:
        return Reply()
    with project.ledger as ledger:
        session = ledger.session(event.session)
        if not (standing := binding.bound_standing(project, session)):
            ledger.save_session(session.replace(limit=wish.limit))  # it may be about to take a plan up
            return Reply()
        answers = new_answers(standing, session)
        is_answer = _answer(project, standing, session, "" if is_command or event.plan else event.prompt, wish)
        _interrupt(standing, session, wish)
        if session.only_paused or standing.state in ("complete", "archived"):
            ledger.save_session(session.replace(plan="", limit=wish.limit))
            forget_session(project, session.id)
        if session.only_paused or not standing.is_open:
            return Reply(context=f"{TAG} {answers.strip()}" if answers else "")
        if standing.away:
            ledger.save_session(session)
            return Reply(context=f"{TAG} {standing.warnings[-1]}" if wish.goes_on else "")
        session.recite_at, session.answers_told = 0, (ledger.progress(standing.id) or standing.progress).answered
        binding.follow_process(project, session)
        if (means_carry_on(event.prompt) or is_answer) and not (event.plan_mode or session.planning):
            session.bind(standing.id)
        context = f"{_reminder(project, standing, session) or (TAG if answers else '')}\n{answers}".strip()
        ledger.save_session(session)
        binding.arm_recitation(project, standing, session)
    return Reply(context=context)


def _answer(project: Project, standing: Standing, session: Session, text: str, wish: Wish) -> bool:
    """Takes the message for the answer to what the session waits for. True if the work should then go on."""
    own = [each for each in standing.progress.questions if each.session == session.id]
    if not own or wish.only_asks:
        return False
    from onplan.core.facts import Answered
    from onplan.core.limits import NOTE_CHARACTERS

    is_bare = means_carry_on(text)
    said = "" if is_bare else text.strip()[:NOTE_CHARACTERS].encode(errors="replace").decode()
    # A question that the agent has worked past may have been missed, so a bare "continue" does not settle it.
    settled = [each for each in own if each.is_waited_for or said]
    agent, project.actor = project.actor, project.actor.replace(is_agent=False)
    for each in settled:
        project.record(standing.id, Answered(question=each.id, text=said), each.task)
    project.actor = agent
    return bool(said and not wish.asks and not wish.limit and any(each.is_waited_for for each in own))


def _interrupt(standing: Standing, session: Session, wish: Wish) -> None:
    session.hear_person()
    held = [key for key, task in standing.progress.tasks.items() if task.get("holder") == session.id]
    index = standing.next(session.actor) if session.has_worked else None  # in mid-turn, even with no `start`
    session.under_way = () if wish.goes_on else held or ([] if index is None else [standing.keys[index]])
    session.limit = wish.limit or ("" if wish.goes_on else session.limit)
    if wish.goes_on and standing.is_at_until:
        session.past_until = standing.contract.until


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

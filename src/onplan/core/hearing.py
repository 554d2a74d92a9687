"""What a person's words do to a session: they interrupt it, limit it, answer it or send it on."""

from __future__ import annotations

from onplan.core.gate import new_answers
from onplan.core.progress import FINISHED
from onplan.core.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.questions import Question
    from onplan.core.session import Session
    from onplan.core.standing import Standing
    from onplan.core.wishes import Wish


class Heard(Record):
    session: Session
    answers: Question | None = None
    rearms: bool = False  # the gate holds again, with no further plan work
    lifts_until: bool = False


def hear(standing: Standing, before: Session, wish: Wish | None) -> Heard:
    """There is no `wish` in one of onplan's own commands."""
    held = [key for key, task in standing.progress.tasks.items() if task.get("holder") == before.id]
    coming = standing.next(before.actor) if before.has_worked else None  # in mid-turn, even with no `start`
    session = before.replace(under_way=held or ([] if coming is None else [standing.keys[coming]]))
    session.hear_person()
    if wish is None:
        return Heard(session=session)
    waiting = [each for each in standing.progress.questions if each.session == session.id and each.is_waited_for]
    only_wakes = wish.goes_on and bool(new_answers(standing, before))  # for an answer that was given elsewhere
    # One reply answers one question: "yes" to the latest must not become leave for an earlier one.
    answers = waiting[-1] if waiting and not (wish.only_asks or wish.defers or only_wakes) else None
    # "Go ahead" in answer to a question, or while the tasks asked for are under way, is about that work alone.
    asks_for_more = wish.goes_to_end or (wish.goes_on and not answers and not _is_within_limit(standing, before, held))
    return Heard(
        session=limited(session, wish, is_lifted=asks_for_more),
        answers=answers,
        rearms=wish.goes_on or bool(answers and answer_rearms(wish)),
        lifts_until=asks_for_more and standing.is_at_until,
    )


def answer_rearms(wish: Wish) -> bool:
    """An answer sends the agent back to work, unless it limits that, asks back or puts the matter off."""
    return not (wish.limit or wish.asks or wish.defers)


def _is_within_limit(standing: Standing, session: Session, held: Sequence[str]) -> bool:
    """Whether some of the work that its limit asks for is still to be done."""
    states = zip(standing.tasks, standing.states, strict=True)
    named = (state for task, state in states if task.id.casefold() in session.limit_tasks)
    return bool(session.limit) and (bool(held and session.limit_names_tasks) or not set(named) <= set(FINISHED))


def hear_unbound(session: Session, wish: Wish) -> Session:
    """It may be about to take a plan up. A bare "stop" was about other work, and lasts for one message."""
    is_about_plan = session.limit_names_tasks or "plan" in session.limit.casefold()
    return limited(session, wish, is_lifted=wish.goes_on or not is_about_plan)


def limited(session: Session, wish: Wish, *, is_lifted: bool = False) -> Session:
    if not wish.limit and not is_lifted:
        return session
    return session.replace(limit=wish.limit, limit_names_tasks=wish.names_tasks, limit_tasks=wish.tasks)

"""The stop table. The first row that fits decides, and only the last one holds."""

from __future__ import annotations

from onplan.core import amendment
from onplan.core.record import Record
from onplan.core.session import PAUSES, Session
from onplan.core.text import TAG, count, line, quoted, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    from onplan.core.standing import Standing

DEFAULT_CAP = 20
IDLE_LIMIT = 2
_NO_PERMISSION = "This grants no permission."
EXITS = f'onplan pause {"|".join(PAUSES)} -m "why"'


class Stop(Record):
    """What the edges know about one stop."""

    now: float
    planning: bool = False
    dispatched: bool = False  # a live receipt exists
    cap: int = DEFAULT_CAP


class Verdict(Record):
    outcome: Literal["silent", "ended", "paused", "interrupted", "dispatched", "waiting", "stalled", "held"]
    hold: str = ""  # for the agent
    notice: str = ""  # for the person


def decide(standing: Standing, session: Session, stop: Stop, code_changed: Callable[[], bool]) -> Verdict:
    """Decides, and keeps the count of holds in `session`."""
    if not standing.approved or standing.contract.mode != "gated" or stop.planning:
        return Verdict(outcome="silent")
    if standing.progress.state != "open":
        return Verdict(outcome="ended")
    verdict = _decide_open(standing, session, stop, code_changed)
    if standing.amendment:
        proposal = (
            f"onplan: {line(standing.progress.path)} departs from the approved plan "
            f"({amendment.summary(standing.amendment)}). The approved plan stays in force; "
            "`onplan approve` shows the difference."
        )
        verdict.notice = f"{verdict.notice}\n{proposal}".strip()
    return verdict


def _decide_open(standing: Standing, session: Session, stop: Stop, code_changed: Callable[[], bool]) -> Verdict:
    if session.pause:
        notice = f"onplan: paused ({session.pause}): {line(session.pause_reason, 1000)}"
        return Verdict(outcome="paused", notice=notice)
    if session.interrupted:
        return Verdict(outcome="interrupted")
    if stop.dispatched:
        return Verdict(outcome="dispatched")
    index = standing.next(session.actor)
    if index is None and (standing.remaining or standing.amendment):
        return Verdict(outcome="waiting", notice=_waiting_notice(standing))
    _count_progress(standing, session, code_changed)
    if session.idle_holds >= IDLE_LIMIT or session.holds >= stop.cap:
        cause = "no progress" if session.idle_holds >= IDLE_LIMIT else "no finished task"
        notice = (
            f"onplan: plan {standing.id} is unfinished ({count(standing.remaining, 'task')} left). "
            f'Sending the agent back brought {cause}, so it was let go. Say "continue" to try again.'
        )
        return Verdict(outcome="stalled", notice=notice)
    session.holds, session.held_at = session.holds + 1, stop.now
    return Verdict(outcome="held", hold=hold_text(standing, index))


def _count_progress(standing: Standing, session: Session, code_changed: Callable[[], bool]) -> None:
    moves = f"{standing.progress.moves}.{standing.states.count('ticked')}"
    if session.held_finishes != standing.progress.finishes:
        session.forget_holds()
    elif session.held_at:
        if moves != session.held_moves:
            session.idle_holds, session.held_code = 0, ""
        else:
            session.idle_holds = 0 if code_changed() else session.idle_holds + 1
    session.held_moves, session.held_finishes = moves, standing.progress.finishes


def hold_text(standing: Standing, index: int | None) -> str:
    if index is None:
        step = "The plan's closing checks have not passed. Run: onplan done"
    else:
        task = standing.tasks[index]
        fault = "is ticked without evidence" if standing.states[index] == "ticked" else "is unfinished"
        step = (
            f"Task {word(task.id)} {quoted(task.title)} {fault} ({standing.remaining} left). "
            f'Do it, then run: onplan done {word(task.id)} -m "what you did"'
        )
    return f"{TAG} {step}\nTo stop for a real reason: {EXITS}\n{_NO_PERMISSION}"


def is_hold(prompt: str) -> bool:
    """Some hosts hand a hold back as a prompt. A person who quotes one adds words of their own."""
    _, is_whole, after = prompt.strip().partition(_NO_PERMISSION)
    return prompt.lstrip().startswith(TAG) and bool(is_whole) and after.lstrip()[: len(TAG)] in ("", TAG)


def _waiting_notice(standing: Standing) -> str:
    if not standing.remaining:
        return f"onplan: every approved task of {standing.id} is finished, but the plan waits for you."
    groups = {
        "blocked": standing.states.count("blocked"),
        "awaiting your review": standing.states.count("pending_verification"),
        "claimed by or reserved for other agents": len(standing.unblocked()),
    }
    waits = ", ".join(f"{number} {label}" for label, number in groups.items() if number)
    return f"onplan: plan {standing.id} is unfinished and nothing is ready: {waits}. See `onplan status`."

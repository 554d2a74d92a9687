"""Who is behind a command.

Some hosts give the agent's shell no session id, and none names a sub-agent or an MCP caller there. The
hook that sees the call coming leaves a *calling card*, and the command picks it up.
"""

from __future__ import annotations

import time

from onplan.core.record import Record
from onplan.project.memos import Memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from onplan.project.project import Project

    Route = Literal["shell", "mcp"]

_CARDS_KEPT = 64
_CARD_SECONDS = 3600  # a command can sit at a permission prompt


class Card(Record):
    session: str
    subagent: str
    route: Route
    needed: bool  # the command cannot learn its session any other way
    verb: str
    argument: str
    at: float
    used: bool = False


_CARDS = Memo("cards", lambda data: list(map(Card.from_data, data)), lambda cards: list(map(Card.to_data, cards)))


def leave_cards(project: Project, calls: Sequence[tuple[str, str]], route: Route, *, needed: bool) -> None:
    session, subagent, now = project.actor.session, project.actor.subagent, time.time()
    cards = [
        Card(session=session, subagent=subagent, route=route, needed=needed, verb=verb, argument=argument, at=now)
        for verb, argument in calls
    ]
    with project.ledger:
        _CARDS.set(project, [*_cards(project), *cards][-_CARDS_KEPT:])


def has_left_cards(project: Project) -> bool:
    """Whether a hook has seen one of this session's calls in this turn."""
    return any(card.session == project.actor.session for card in _cards(project))


def withdraw_cards(project: Project) -> None:
    """At the end of a turn."""
    if has_left_cards(project):
        with project.ledger:
            _CARDS.set(project, [card for card in _cards(project) if card.session != project.actor.session] or None)


def identify(project: Project, verb: str, argument: str = "", route: Route = "shell") -> None:
    """Completes `project.actor` from the card that fits this call best."""
    actor, cards = project.actor, _cards(project)
    # Copilot gives a sub-agent's shell an id that no hook has seen.
    is_stranger = project.env.get("COPILOT_CLI") and all(card.session != actor.session for card in cards)
    is_nameless = route == "mcp" or not actor.session or is_stranger
    fitting = [
        (card.argument == argument, not card.used, card.at, index, card)
        for index, card in enumerate(cards)
        if (card.verb, card.route) == (verb, route)
        and (card.needed if is_nameless else card.session == actor.session)
        and abs(time.time() - card.at) < _CARD_SECONDS
    ]
    if not fitting:
        return
    card = max(fitting)[-1]
    project.actor = actor.replace(
        is_agent=True,
        session=card.session,
        subagent=actor.subagent or card.subagent,
        pid=actor.pid if card.session == actor.session else 0,
    )
    if verb in ("start", "pause") and not card.used:  # two callers may make these very same calls
        with project.ledger:
            _CARDS.set(project, [each.replace(used=True) if each == card else each for each in _cards(project)])


def _cards(project: Project) -> list[Card]:
    return _CARDS.get(project) or []

"""Who is behind a command.

Some hosts give the agent's shell no session id, and none names a sub-agent or an MCP caller there. The
hook that sees the call coming leaves a *calling card*, and the command picks it up.
"""

from __future__ import annotations

import time

from onplan.core.actor import Actor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Literal

    from onplan.project.project import Project

    Route = Literal["shell", "mcp"]

SESSION_VARIABLES = (
    "ONPLAN_SESSION",
    "CODEX_SESSION_ID",
    "COPILOT_AGENT_SESSION_ID",
    "PI_SESSION_ID",
    "CLAUDE_CODE_SESSION_ID",
)
AGENT_VARIABLES = (
    *SESSION_VARIABLES,
    "ONPLAN_AGENT",
    "ONPLAN_TASK",
    "AI_AGENT",
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCLAW_SHELL",
    "OPENCODE",
    "PI_CODING_AGENT",
)
_CARDS_KEPT = 64
_CARD_SECONDS = 3600  # a command can sit at a permission prompt


def actor_from(env: Mapping[str, str]) -> Actor:
    session = next(filter(None, map(env.get, SESSION_VARIABLES)), "")
    thread, pid = env.get("CODEX_THREAD_ID", ""), env.get("CLAUDE_PID", "")
    in_codex = session == env.get("CODEX_SESSION_ID")
    return Actor(
        is_agent=any(map(env.get, AGENT_VARIABLES)),
        session=session,
        subagent=env.get("ONPLAN_SUBAGENT", thread if in_codex and thread != session else ""),
        name=env.get("ONPLAN_AGENT", ""),
        pid=int(pid) if pid.isdecimal() and session == env.get("CLAUDE_CODE_SESSION_ID") else 0,
    )


def leave_cards(project: Project, calls: Sequence[tuple[str, str]], route: Route, *, needed: bool) -> None:
    """`needed` says that the command cannot learn its session any other way."""
    actor = project.actor
    caller = {"session": actor.session, "subagent": actor.subagent, "route": route, "needed": needed}
    cards = [{**caller, "verb": verb, "argument": argument, "at": time.time()} for verb, argument in calls]
    with project.ledger as ledger:
        ledger.set_memo("cards", [*(ledger.memo("cards") or ()), *cards][-_CARDS_KEPT:])


def withdraw_cards(project: Project) -> None:
    """At the end of a turn."""
    cards = project.memo("cards") or []
    if any(card["session"] == project.actor.session for card in cards):
        with project.ledger as ledger:
            kept = [card for card in ledger.memo("cards") or () if card["session"] != project.actor.session]
            ledger.set_memo("cards", kept or None)


def identify(project: Project, verb: str, argument: str = "", route: Route = "shell") -> None:
    """Completes `project.actor` from the card that fits this call best."""
    actor, cards = project.actor, project.memo("cards") or ()
    # Copilot gives a sub-agent's shell an id that no hook has seen.
    is_stranger = project.env.get("COPILOT_CLI") and all(card["session"] != actor.session for card in cards)
    is_nameless = route == "mcp" or not actor.session or is_stranger
    fitting = [
        (card["argument"] == argument, not card.get("used"), card["at"], index, card)
        for index, card in enumerate(cards)
        if (card["verb"], card["route"]) == (verb, route)
        and (card["needed"] if is_nameless else card["session"] == actor.session)
        and abs(time.time() - card["at"]) < _CARD_SECONDS
    ]
    if not fitting:
        return
    card = max(fitting)[-1]
    project.actor = actor.replace(
        is_agent=True,
        session=card["session"],
        subagent=actor.subagent or card["subagent"],
        pid=actor.pid if card["session"] == actor.session else 0,
    )
    if verb in ("start", "pause") and not card.get("used"):  # two callers may make these very same calls
        with project.ledger as ledger:
            cards = ledger.memo("cards") or ()
            ledger.set_memo("cards", [{**each, "used": True} if each == card else each for each in cards])

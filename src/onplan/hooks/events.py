"""`on_event`: the one door for every hook of every host. It never runs a check."""

from __future__ import annotations

import time

from onplan.core.actor import Actor
from onplan.core.session import REVIEWING_HOSTS
from onplan.hooks.model import HookEvent, Reply
from onplan.project.memos import FINISHING, HEARTBEATS, PROPOSED
from onplan.wiring import WiredProject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.project.project import Project

_PATIENCE = 8  # seconds to wait for the ledger; past that, a hook lets go
# Only the module that an event needs is imported.
_HANDLERS = {
    "start": "sessions",
    "cleared": "sessions",
    "compacting": "sessions",
    "brief": "sessions",
    "subagent_start": "subagents",
    "subagent_stop": "subagents",
    "dispatched": "subagents",
    "prompt": "prompts",
    "stop": "stops",
    "continuity": "continuity",
    "shell": "tools",
    "edit": "tools",
    "mcp": "tools",
    "schedule": "tools",
    "after_tool": "reminders",
    "failure": "reminders",
    "lookup": "reminders",
    "plan_proposed": "plan_mode",
    "plan_accepted": "plan_mode",
    "question": "planning",
    "answer": "planning",
}


def load_module(name: str) -> Any:
    return __import__(name, fromlist=["_"])  # importlib would bring `warnings` along


def is_disabled(env: Mapping[str, str]) -> bool:
    return "1" in (env.get("ONPLAN_DISABLED"), env.get("PLANNING_DISABLED"))


def on_event(event: HookEvent, env: Mapping[str, str]) -> Reply:
    try:
        return Reply() if is_disabled(env) else _handle(event, env)
    except Exception:
        if event.kind == "answer":  # the person has just answered a card; nothing of ours gets in the way
            return Reply()
        raise


def _handle(event: HookEvent, env: Mapping[str, str]) -> Reply:
    actor = Actor(
        is_agent=True, session=event.session, subagent=event.subagent, name=env.get("ONPLAN_AGENT", ""), pid=event.pid
    )
    with WiredProject(event.folder, env=env, actor=actor, patience=_PATIENCE) as project:
        if not event.session and event.kind not in ("shell", "edit", "schedule"):
            return Reply()  # a missing id matches nobody
        earlier = _late_plan_acceptance(project, event)
        handler = getattr(load_module(f"onplan.hooks.{_HANDLERS[event.kind]}"), f"on_{event.kind}")
        reply: Reply = handler(project, event)
        reply = earlier + reply + _in_passing(project, event, reply)
        project.catch_up()
        return reply


def _late_plan_acceptance(project: Project, event: HookEvent) -> Reply:
    if event.kind not in ("prompt", "shell", "edit", "stop") or not PROPOSED.get(project):
        return Reply()
    from onplan.hooks.plan_mode import follow_proposal

    return follow_proposal(project, event)


def _in_passing(project: Project, event: HookEvent, reply: Reply) -> Reply:
    """What a sign of life from a session is good for: knowing its host, the heartbeat, and a brief that is owed."""
    session = project.ledger.session(event.session) if project.has_ledger else None
    is_at_work = session and (session.plan or event.kind == "mcp" or "onplan" in event.command)
    if session and is_at_work and session.host != event.host and event.host in REVIEWING_HOSTS:
        with project.ledger as ledger:
            ledger.save_session(ledger.session(event.session).replace(host=event.host))
    if session and is_at_work and not session.plan and event.host in REVIEWING_HOSTS and "done" in event.command:
        FINISHING.set(project, (event.host, time.time()))
    if not session or not session.plan:
        return Reply()
    if HEARTBEATS.get(project, session.plan):
        from onplan.publication.sync import heartbeat

        heartbeat(project, session.plan)
    if session.needs_brief and event.can_inform and event.kind not in ("compacting", "stop") and not reply.deny:
        from onplan.hooks.sessions import deliver_brief

        return deliver_brief(project, session)
    return Reply()

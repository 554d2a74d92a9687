"""Which host did a plan's work, as far as its hooks have told."""

from __future__ import annotations

import time

from onplan.project.memos import FINISHING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

_LONGEST_DONE_SECONDS = 3600


def callers_host(project: Project) -> str:
    """If the caller's own session is in a host whose stop hook can start a review."""
    return project.ledger.session(project.actor.session).host if project.actor.session else ""


def plans_host(project: Project, plan: str) -> str:
    """An agent that leaves its session out of `done` was still seen by its host's hook."""
    if bound := next((each.host for each in project.ledger.sessions(plan) if each.host), ""):
        return bound
    host, at = FINISHING.get(project) or ("", 0)
    return host if project.actor.is_agent and time.time() - at < _LONGEST_DONE_SECONDS else ""

"""Noticing an agent that works while its host fires no hook. No hook can report that, so the commands do."""

from __future__ import annotations

import os
import time

from onplan.hosts.lines import MOMENTS
from onplan.project import identity
from onplan.project.memos import Memo
from onplan.store import files
from onplan.store.approvals import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.project.project import Project

# What each host sets in its agent's shell. One host may run inside another, so any of them may be the caller's.
_SIGNS = {
    "codex": "CODEX_SESSION_ID",
    "copilot": "COPILOT_CLI",
    "cursor": "CURSOR_AGENT",
    "gemini": "GEMINI_CLI",
    "opencode": "OPENCODE",
    "openclaw": "OPENCLAW_SHELL",
    "pi": "PI_SESSION_ID",
    "claude": "CLAUDE_CODE_SESSION_ID",
}
_RECENT_SECONDS = 1800  # a script that calls onplan may have been started long before
_UNHEARD: Memo[list[str]] = Memo("unheard", list)  # the host, if its silence is news, and the session


def stamp(env: Mapping[str, str], host: str, moment: str) -> None:
    """The guard does this where there is one. It also writes down the project, and Claude Code's session."""
    with open(os.path.join(state_folder(env), "fired", f"{host}.{moment}"), "wb"):
        return


def for_the_agent(project: Project) -> str:
    """Once a session."""
    hosts = [host for host, variable in _SIGNS.items() if project.env.get(variable)]
    if not hosts or not project.has_ledger or project.env.get("ONPLAN_TASK"):
        return ""
    known = _UNHEARD.get(project)
    was_seen = identity.has_left_cards(project) or project.ledger.session(project.actor.session).host
    if was_seen or any(_has_fired(project, host) for host in hosts):
        if known:
            _UNHEARD.set(project, None)
        return ""
    if known and known[1] == project.actor.session:
        return ""
    from onplan.hosts.setup import is_expected

    if not is_expected(project):  # the approval has said that there are none
        _UNHEARD.set(project, ["", project.actor.session])
        return ""
    _UNHEARD.set(project, [hosts[0], project.actor.session])
    return f"No hook has fired in this session, so nothing holds it to the plan. Tell the person: {_remedy(hosts[0])}"


def for_the_person(project: Project) -> str:
    host, _ = _UNHEARD.get(project) or ("", "")
    if not host or not project.live_plans():
        return ""
    return f"Enforcement was off when an agent last worked here: no hook fired. To see why, {_remedy(host)}"


def _remedy(host: str) -> str:
    return f"run `onplan doctor --host {host}` in the folder where the agent is started."


def _has_fired(project: Project, host: str) -> bool:
    stamps = (os.path.join(state_folder(project.env), "fired", f"{host}.{moment}") for moment in MOMENTS)
    recent = (
        each for each in stamps if os.path.isfile(each) and time.time() - os.path.getmtime(each) < _RECENT_SECONDS
    )
    return any(_may_be_ours(project, host, files.read_own(each)) for each in recent)


def _may_be_ours(project: Project, host: str, stamp: str) -> bool:
    root, _, session = stamp.rpartition("\n")
    if host == "claude" and session and project.env.get(_SIGNS[host], session) != session:
        return False
    return not os.path.isdir(root) or os.path.samefile(root, project.root)  # Git Bash spells a path in its own way

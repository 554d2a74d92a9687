"""Noticing an agent that works while its host fires no hook. No hook can report that, so the commands do."""

from __future__ import annotations

import os
import sys
import time

from onplan.core.record import Record
from onplan.hosts.lines import MOMENTS
from onplan.project import identity
from onplan.project.memos import record_memo
from onplan.store import files
from onplan.store.approvals import state_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from onplan.project.project import Project

HAS_INSTALLED = "installed"  # a file in the user's state folder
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
_STAMPED_BY_SESSION = () if sys.platform == "win32" else ("claude", "codex")  # PowerShell has no guard to do it
_RECENT_SECONDS = 1800  # a script that calls onplan may have been started long before


class _Unheard(Record):
    host: str  # empty if nobody expected hooks: the approval has said that there are none
    session: str
    at: float
    is_told: bool = False


_UNHEARD = record_memo("unheard:", _Unheard)


def stamps_folder(env: Mapping[str, str]) -> str:
    """It has a file HOST.MOMENT for each hook that has fired, dated when it last did."""
    return os.path.join(state_folder(env), "fired")


def _stamp_path(env: Mapping[str, str], host: str, moment: str) -> str:
    return os.path.join(stamps_folder(env), f"{host}.{moment}")


def stamp(env: Mapping[str, str], host: str, moment: str) -> None:
    """The guard does this where there is one, and writes the project's path in the file."""
    with open(path := _stamp_path(env, host, moment), "ab"):
        os.utime(path)


def project_in(stamp: str) -> str:
    return files.read_own(stamp).partition("\n")[0]


def notices(project: Project, command: str, *, is_shown: bool) -> list[str]:
    """What to say before a command. Where nothing `is_shown`, as beside JSON, it is kept for later."""
    if project.actor.is_agent:
        return _for_the_agent(project, is_shown)
    return _for_the_person(project) if command == "status" and is_shown else []


def _for_the_agent(project: Project, is_shown: bool) -> list[str]:
    """Once a session."""
    hosts = [host for host, variable in _SIGNS.items() if project.env.get(variable)]
    if not hosts or not project.has_ledger or project.env.get("ONPLAN_TASK"):
        return []
    known = _UNHEARD.get(project)
    if identity.has_left_cards(project) or any(_saw_a_command(project, host) for host in hosts):
        if known:
            _UNHEARD.set(project, None)
        return []
    if not known or known.session != project.actor.session:
        from onplan.hosts.setup import is_expected

        known = _Unheard(host=hosts[0] if is_expected(project) else "", session=project.actor.session, at=time.time())
    elif known.is_told or not known.host:
        return []
    _UNHEARD.set(project, known.replace(is_told=is_shown))
    said = f"No hook has fired in this session, so nothing holds it to the plan. Tell the person: {_remedy(known.host)}"
    return [said] if known.host and is_shown else []


def _for_the_person(project: Project) -> list[str]:
    known, state = _UNHEARD.get(project), state_folder(project.env)
    is_news = known and known.host and not _has_fired(project, known.host, since=known.at)
    if not (is_news or os.path.exists(os.path.join(state, HAS_INSTALLED))) or not project.live_plans():
        return []
    if known and is_news:
        return [f"Enforcement was off when an agent last worked here: no hook fired. To see why, {_remedy(known.host)}"]
    from onplan.hosts.doctor import switched_off

    return switched_off(project)


def _remedy(host: str) -> str:
    return f"run `onplan doctor --host {host}` in the folder where the agent is started."


def _saw_a_command(project: Project, host: str) -> bool:
    """A hook leaves no calling card for a command that a script runs, but it has seen the script start."""
    since = time.time() - _RECENT_SECONDS
    if host not in _STAMPED_BY_SESSION:
        return _has_fired(project, host, since)
    return _changed_at(os.path.join(state_folder(project.env), "alive", f"seen.{project.env[_SIGNS[host]]}")) > since


def _has_fired(project: Project, host: str, since: float) -> bool:
    stamps = (_stamp_path(project.env, host, moment) for moment in MOMENTS)
    roots = (project_in(each) for each in stamps if _changed_at(each) > since)
    # Without a guard no path is written, and Git Bash spells one in its own way.
    return any(not os.path.isdir(root) or os.path.samefile(root, project.root) for root in roots)


def _changed_at(path: str) -> float:
    return os.path.getmtime(path) if os.path.isfile(path) else 0

"""GitHub Copilot CLI: a hooks file of our own, and a skill."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from onplan.hosts import shells, texts
from onplan.hosts.adapters.copilot import TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import TIMEOUT_SECONDS, UNASKED, by_event, json_file, shared_skill
from onplan.hosts.lines import hook_command

HOOKS = (
    ("sessionStart", "", "start"),
    ("userPromptSubmitted", "", "prompt"),
    ("preToolUse", matcher(TOOLS, "shell"), "shell"),
    ("preToolUse", matcher(TOOLS, "edit"), "edit"),
    ("preToolUse", ".*onplan.*", "always"),
    ("postToolUse", matcher(TOOLS, "shell", "edit"), "after"),
    ("postToolUse", matcher(TOOLS, "lookup"), "event"),
    ("preCompact", "", "event"),
    ("subagentStart", "", "event"),
    ("subagentStop", "", "event"),
    ("agentStop", "", "stop"),
)
_USER_SETTINGS = ("~/.copilot/settings.json", "~/.copilot/config.json")
_TRUST = "start `copilot` here once and trust the folder for future sessions, or install with --user"


def _handler(matcher: str, moment: str) -> dict[str, Any]:
    commands = dict.fromkeys(("bash", "powershell"), hook_command("copilot", moment))
    return {"type": "command", **commands, "timeoutSec": TIMEOUT_SECONDS}


def _setup(user: bool) -> Setup:
    content = json_file({"version": 1, "description": texts.GENERATED, "hooks": by_event(HOOKS, _handler)})
    return Setup(owned={f"{'~/.copilot' if user else '.github'}/hooks/onplan.json": content, **shared_skill(user)})


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    for name in (".github/copilot/settings.json", *_USER_SETTINGS):
        if places.setting(name, "disableAllHooks"):
            yield f"every hook is switched off; remove disableAllHooks from {name}"
    trusted = {folder: True for name in _USER_SETTINGS for folder in places.setting(name, "trustedFolders") or ()}
    if project_only and not places.nearest(trusted) and places.env.get("COPILOT_ALLOW_ALL") != "true":
        yield f"it does not trust this folder, so `copilot -p` skips the hooks without a word; {_TRUST}"


HOST = Host(
    title="Copilot CLI",
    tier="hard block",
    program="copilot",
    signs=(".github/copilot-instructions.md", ".github/copilot", "~/.copilot"),
    setup=_setup,
    advice=f"a project's hooks run only in a trusted folder: {_TRUST}",
    limit="the host ends a turn after 8 holds",
    looks_upward=True,
    permission=lambda places, user: UNASKED,
    obstacles=_obstacles,
    shell=shells.bash_or_powershell,
    stop_payload=lambda session, folder: {"sessionId": session, "cwd": folder},
)

"""Gemini CLI: hooks in its settings, a skill, and the slash commands."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from onplan.core.guard import SLASH_COMMANDS
from onplan.hosts import shells, texts
from onplan.hosts.adapters.gemini import TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import OWN_COMMANDS, TIMEOUT_SECONDS, UNASKED, by_event, named_stop, shared_skill
from onplan.hosts.lines import hook_command

HOOKS = (
    ("SessionStart", "", "start"),
    ("SessionEnd", "clear", "event"),
    ("BeforeAgent", "", "prompt"),
    ("BeforeTool", f"^({matcher(TOOLS, 'shell')})$", "shell"),
    ("BeforeTool", f"^({matcher(TOOLS, 'edit')})$", "edit"),
    ("BeforeTool", "mcp_.*onplan.*", "always"),
    ("AfterTool", f"^({matcher(TOOLS, 'shell', 'edit')})$", "after"),
    ("AfterTool", f"^({matcher(TOOLS, 'lookup')})$", "event"),
    ("PreCompress", "manual", "event"),
    ("AfterAgent", "", "stop"),
)
_NAME = "onplan"
# It reads policies only from the user's folder. Its `tools.allowed` setting would forbid every other command.
_POLICY = f"""\
# {texts.GENERATED}
[[rule]]
toolName = "run_shell_command"
commandPrefix = {json.dumps(OWN_COMMANDS)}
decision = "allow"
priority = 0
"""
_ASKS = "it asks before each onplan command, since a project can allow none; `onplan install --user` allows them"


def _group(matcher: str, moment: str) -> dict[str, Any]:
    # The host would put these variables' values in the line, unquoted. An empty string hides their names from it.
    command = hook_command("gemini", moment).replace("${", "$''{").replace("$HOME", "$''HOME")
    milliseconds = TIMEOUT_SECONDS * 1000
    return {"hooks": [{"name": _NAME, "type": "command", "command": command, "timeout": milliseconds}]}


def _setup(user: bool) -> Setup:
    root = "~/.gemini" if user else ".gemini"
    commands = {
        f"{root}/commands/onplan/{verb}.toml": f'# {texts.GENERATED}\ndescription = "{texts.COMMANDS[verb][0]}"\n'
        f'prompt = "$onplan:{verb} {{{{args}}}}"\n'
        for verb in SLASH_COMMANDS
    }
    policy = {f"{root}/policies/onplan.toml": _POLICY} if user else {}
    return Setup(
        merged={f"{root}/settings.json": {"hooks": by_event(HOOKS, _group)}},
        owned={**shared_skill(user), **commands, **policy},
    )


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    for name in (".gemini/settings.json", "~/.gemini/settings.json"):
        if places.setting(name, "hooksConfig", "enabled") is False:
            yield f"hooks are switched off; remove hooksConfig.enabled from {name}"
        if _NAME in (places.setting(name, "hooksConfig", "disabled") or ()):
            yield f"the hooks are switched off; remove {_NAME} from hooksConfig.disabled in {name}"
    rules = places.setting("~/.gemini/trustedFolders.json") or {}
    levels = {str(Path(path).parent) if level == "TRUST_PARENT" else path: level for path, level in rules.items()}
    # About a folder that it does not know, it asks, or refuses to run headless.
    if project_only and places.nearest(levels) == "DO_NOT_TRUST":
        yield "it distrusts this folder, and so skips its hooks; trust it with /permissions in `gemini`"


HOST = Host(
    title="Gemini CLI",
    tier="hard block",
    program="gemini",
    signs=(".gemini", "GEMINI.md", "~/.gemini"),
    setup=_setup,
    advice="for a project's hooks, trust its folder when it asks; --skip-trust leaves them out",
    allows_comments=True,
    obstacles=_obstacles,
    permission=lambda places, user: UNASKED if user else _ASKS,
    shell=shells.bash_or_powershell,
    stop_payload=named_stop("AfterAgent"),
)

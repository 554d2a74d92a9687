"""Gemini CLI: hooks in its settings, a skill, and the slash commands."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from onplan.core.guard import SLASH_COMMANDS
from onplan.hosts import texts
from onplan.hosts.adapters.gemini import TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.guard import native_command
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import TIMEOUT_SECONDS, by_event, named_stop, shared_skill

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


def _group(matcher: str, moment: str) -> dict[str, Any]:
    command, milliseconds = native_command("gemini", moment), TIMEOUT_SECONDS * 1000
    return {"hooks": [{"name": _NAME, "type": "command", "command": command, "timeout": milliseconds}]}


def _setup(user: bool) -> Setup:
    root = "~/.gemini" if user else ".gemini"
    commands = {
        f"{root}/commands/onplan/{verb}.toml": f'# {texts.GENERATED}\ndescription = "{texts.COMMANDS[verb][0]}"\n'
        f'prompt = "$onplan:{verb} {{{{args}}}}"\n'
        for verb in SLASH_COMMANDS
    }
    return Setup(
        merged={f"{root}/settings.json": {"hooks": by_event(HOOKS, _group)}}, owned={**shared_skill(user), **commands}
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
    advice="trust this folder when it asks; --skip-trust leaves a project's hooks out",
    allows_comments=True,
    obstacles=_obstacles,
    command=native_command,
    stop_payload=named_stop("AfterAgent"),
)

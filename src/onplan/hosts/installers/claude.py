"""Claude Code: hooks in its settings, a skill, and the slash commands."""

from __future__ import annotations

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import product
from typing import Any

from onplan.hosts import shells, texts
from onplan.hosts.adapters.claude import LOOKUP_TOOLS, MCP_TOOLS, SCHEDULING_TOOLS, TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import (
    OWN_COMMANDS,
    REVIEWING_STOP,
    TIMEOUT_SECONDS,
    UNASKED,
    Hooks,
    by_event,
    named_stop,
)
from onplan.hosts.lines import hook_command

# Event, matcher and moment. The matchers are narrow: a Read or a Grep starts nothing at all.
HOOKS = (
    ("SessionStart", "", "start"),
    ("SessionEnd", "clear", "event"),
    ("UserPromptSubmit", "", "prompt"),
    ("PreToolUse", matcher(TOOLS, "shell"), "shell"),
    ("PreToolUse", matcher(TOOLS, "edit"), "edit"),
    ("PreToolUse", "|".join(("ExitPlanMode", *SCHEDULING_TOOLS, MCP_TOOLS)), "always"),
    ("PreToolUse", "AskUserQuestion", "event"),
    ("PostToolUse", "ExitPlanMode", "always"),
    ("PostToolUse", f"Agent|AskUserQuestion|{LOOKUP_TOOLS}", "event"),
    ("PostToolUseFailure", "Bash|AskUserQuestion", "event"),
    ("SubagentStart", "", "event"),
    ("SubagentStop", "", "event"),
    ("Stop", "", "stop"),
)
_SETTINGS = (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json")  # the first wins


def hooks() -> Hooks:
    return by_event(HOOKS, _group)


def _group(matcher: str, moment: str) -> dict[str, Any]:
    handler = {"type": "command", "command": hook_command("claude", moment), "timeout": TIMEOUT_SECONDS}
    if matcher == "AskUserQuestion":
        handler["onFailure"] = "block"  # a card that could not be checked is asked again
    return {"hooks": [{**handler, **REVIEWING_STOP} if moment == "stop" else handler]}


def _setup(user: bool) -> Setup:
    root = "~/.claude" if user else ".claude"
    commands = {f"{root}/commands/onplan/{verb}.md": text for verb, text in texts.slash_commands().items()}
    rules = [f"{tool}({command}:*)" for tool in matcher(TOOLS, "shell").split("|") for command in OWN_COMMANDS]
    return Setup(
        merged={f"{root}/settings.json": {"hooks": hooks()}},
        owned={f"{root}/skills/onplan/SKILL.md": texts.SKILL, **commands},
        rules=rules,
    )


def _permission(places: Places, user: bool) -> str:
    for name, kind in product(_SETTINGS, ("deny", "ask")):
        for rule in map(str, places.setting(name, "permissions", kind) or ()):
            pattern = "*" if rule == "Bash" else rule.removeprefix("Bash(").removesuffix(")").replace(":*", "*")
            if any(fnmatchcase(f"{each}{rest}", pattern) for each in OWN_COMMANDS for rest in ("", " 1")):
                return f"your rule {rule} under `{kind}` in {name} outranks onplan's, and the agent needs its commands"
    setup = _setup(user)
    has_all = {*setup.rules} <= {*map(str, places.setting(setup.hooks_file, "permissions", "allow") or ())}
    return UNASKED if has_all else "some of onplan's rules were taken out of `permissions.allow`, and they stay out"


def _file_that_enables(places: Places, *keys: str) -> str:
    deciding = next((name for name in _SETTINGS if places.setting(name, *keys) is not None), "")
    return deciding if deciding and places.setting(deciding, *keys) else ""


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    if name := _file_that_enables(places, "disableAllHooks"):
        yield f"every hook is switched off; remove disableAllHooks from {name}"


HOST = Host(
    title="Claude Code",
    tier="hard block",
    program="claude",
    signs=(".claude", "CLAUDE.md", "~/.claude"),
    setup=_setup,
    has_plugin=lambda places: bool(_file_that_enables(places, "enabledPlugins", "onplan@onplan")),
    permission=_permission,
    obstacles=_obstacles,
    shell=shells.sh_or_git_bash,
    stop_payload=named_stop("Stop"),
)

"""Claude Code: hooks in its settings, a skill, and the slash commands."""

from __future__ import annotations

from typing import Any

from onplan.hosts import texts
from onplan.hosts.adapters.claude import EDIT_TOOLS, LOOKUP_TOOLS, MCP_TOOLS, SCHEDULING_TOOLS
from onplan.hosts.guard import hook_command
from onplan.hosts.setup import Setup

# Event, matcher and moment. The matchers are narrow: a Read or a Grep starts nothing at all.
HOOKS = (
    ("SessionStart", "", "start"),
    ("SessionEnd", "clear", "event"),
    ("UserPromptSubmit", "", "prompt"),
    ("PreToolUse", "Bash|PowerShell", "shell"),
    ("PreToolUse", "|".join(EDIT_TOOLS), "edit"),
    ("PreToolUse", "|".join(("ExitPlanMode", *SCHEDULING_TOOLS, MCP_TOOLS)), "always"),
    ("PreToolUse", "AskUserQuestion", "event"),
    ("PostToolUse", "ExitPlanMode", "always"),
    ("PostToolUse", f"Agent|AskUserQuestion|{LOOKUP_TOOLS}", "event"),
    ("PostToolUseFailure", "Bash|AskUserQuestion", "event"),
    ("SubagentStart", "", "event"),
    ("SubagentStop", "", "event"),
    ("Stop", "", "stop"),
)
_TIMEOUT = 30


def hooks() -> dict[str, list[dict[str, Any]]]:
    events: dict[str, list[dict[str, Any]]] = {}
    for event, matcher, moment in HOOKS:
        handler = {"type": "command", "command": hook_command("claude", moment), "timeout": _TIMEOUT}
        if matcher == "AskUserQuestion":
            handler["onFailure"] = "block"  # a card that could not be checked is asked again
        events.setdefault(event, []).append({**({"matcher": matcher} if matcher else {}), "hooks": [handler]})
    return events


def setup(user: bool) -> Setup:
    commands = {f".claude/commands/onplan/{verb}.md": text for verb, text in texts.slash_commands().items()}
    return Setup(
        merged={".claude/settings.json": {"hooks": hooks()}},
        owned={".claude/skills/onplan/SKILL.md": texts.SKILL, **commands},
    )

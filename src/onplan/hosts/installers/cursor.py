"""Cursor: hooks and a skill."""

from __future__ import annotations

from typing import Any

from onplan.hosts import shells
from onplan.hosts.adapters.cursor import TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.host import Host, Setup
from onplan.hosts.installers.common import TIMEOUT_SECONDS, by_event, shared_skill
from onplan.hosts.lines import hook_command

# One event name that Cursor does not know voids the whole file.
HOOKS = (
    ("sessionStart", "", "start"),
    ("beforeSubmitPrompt", "", "prompt"),
    ("preToolUse", matcher(TOOLS, "shell"), "shell"),
    ("preToolUse", matcher(TOOLS, "edit"), "edit"),
    ("preToolUse", "MCP:(start|done|note|pause|resume)", "event"),
    ("postToolUse", matcher(TOOLS, "shell", "edit"), "after"),
    ("preCompact", "", "event"),
    ("stop", "", "stop"),
)


def _handler(matcher: str, moment: str) -> dict[str, Any]:
    # onplan keeps its own count of holds; Cursor's would end a long plan after five.
    uncapped = {"loop_limit": None} if moment == "stop" else {}
    command = hook_command("cursor", moment, otherwise="{}")  # anything but JSON from a permission hook blocks the tool
    return {"command": command, "timeout": TIMEOUT_SECONDS, **uncapped}


def _setup(user: bool) -> Setup:
    content = {"version": 1, "hooks": by_event(HOOKS, _handler)}
    return Setup(merged={f"{'~/' if user else ''}.cursor/hooks.json": content}, owned=shared_skill(user))


def _stop_payload(session: str, folder: str) -> dict[str, Any]:
    return {"hook_event_name": "stop", "status": "completed", "conversation_id": session, "cwd": folder}


HOST = Host(
    title="Cursor",
    tier="follow-up",
    program="cursor-agent",
    signs=(".cursor", ".cursorrules", "~/.cursor"),
    setup=_setup,
    limit="not run against the real host; `cursor-agent -p` is reported to fire no stop hook",
    permission=lambda places, user: "it asks before each onplan command until you add that command to its allowlist",
    shell=shells.with_payload_inside,
    stop_payload=_stop_payload,
)

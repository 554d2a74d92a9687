"""Kiro's IDE and v3 CLI: a hooks file of our own, and a steering file, which outlasts a compaction."""

from __future__ import annotations

from typing import Any

from onplan.hosts import shells, texts
from onplan.hosts.adapters.kiro import TOOLS
from onplan.hosts.adapters.tools import matcher
from onplan.hosts.host import Host, Setup
from onplan.hosts.installers.common import TIMEOUT_SECONDS, json_file, named_stop
from onplan.hosts.lines import hook_command

HOOKS = (
    ("SessionStart", "", "start"),
    ("UserPromptSubmit", "", "prompt"),
    ("PreToolUse", matcher(TOOLS, "shell"), "shell"),
    ("PreToolUse", matcher(TOOLS, "edit"), "edit"),
    ("PreToolUse", ".*onplan.*", "always"),
    ("Stop", "", "stop"),
)


def _hook(event: str, matcher: str, moment: str) -> dict[str, Any]:
    command = hook_command("kiro", moment, denies_by_status=event == "PreToolUse")
    return {
        "name": f"onplan-{moment}",
        "description": texts.GENERATED,
        "trigger": event,
        **({"matcher": matcher} if matcher else {}),
        "action": {"type": "command", "command": command},
        "timeout": TIMEOUT_SECONDS,
    }


def _setup(user: bool) -> Setup:
    root = "~/.kiro" if user else ".kiro"
    return Setup(
        owned={
            f"{root}/hooks/onplan.json": json_file({"version": "v1", "hooks": [_hook(*row) for row in HOOKS]}),
            f"{root}/steering/onplan.md": texts.standing_rule("inclusion: always"),
        }
    )


HOST = Host(
    title="Kiro",
    tier="follow-up",
    program="kiro-cli",
    signs=(".kiro", "~/.kiro"),
    setup=_setup,
    limit="not run against the real host; the v3 CLI is reported to hold once a turn, the IDE never",
    permission=lambda places, user: "it asks before each onplan command until you trust that command",
    shell=shells.system_shell,
    stop_payload=named_stop("Stop"),
)

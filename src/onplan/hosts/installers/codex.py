"""Codex: hooks and a skill, behind its two trust gates."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any

from onplan.hosts import shells
from onplan.hosts.host import Host, Places, Setup, dig
from onplan.hosts.installers.common import REVIEWING_STOP, TIMEOUT_SECONDS, Hooks, by_event, named_stop, shared_skill
from onplan.hosts.lines import hook_command, is_hook_command
from onplan.system.process import converse

# Codex trusts a hook by a hash of its definition: any change here makes every user review it again.
HOOKS = (
    ("SessionStart", "", "start"),
    ("UserPromptSubmit", "", "prompt"),
    ("PreToolUse", "Bash", "shell"),
    ("PreToolUse", "apply_patch", "edit"),
    ("PreToolUse", "mcp__.*onplan.*", "always"),
    ("SubagentStart", "", "event"),
    ("SubagentStop", "", "event"),
    ("Stop", "", "stop"),
)
_USER_CONFIG = "~/.codex/config.toml"
_REVIEW = 'start `codex` here and trust them at "Hooks need review"'


def hooks() -> Hooks:
    return by_event(HOOKS, _group)


def _group(matcher: str, moment: str) -> dict[str, Any]:
    limits = REVIEWING_STOP if moment == "stop" else {"timeout": TIMEOUT_SECONDS}
    return {"hooks": [{"type": "command", "command": hook_command("codex", moment), **limits}]}


def _setup(user: bool) -> Setup:
    return Setup(merged={f"{'~/' if user else ''}.codex/hooks.json": {"hooks": hooks()}}, owned=shared_skill(user))


def _config(places: Places, name: str, *keys: str) -> Any:
    try:
        return dig(tomllib.loads(places.text(name)), *keys)
    except ValueError as error:
        raise places.unreadable(name, error) from None


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    for name in (_USER_CONFIG, ".codex/config.toml"):
        if _config(places, name, "features", "hooks") is False:
            yield f"hooks are switched off; remove `hooks = false` from {name}"
            return
    trust = dig(places.nearest(_config(places, _USER_CONFIG, "projects") or {}), "trust_level")
    if project_only and trust != "trusted":
        yield f"it trusts neither this project nor its hooks; {_REVIEW}, after trusting the folder"
    elif (listed := _listed_hooks(places)) is None:
        stored = _config(places, _USER_CONFIG, "hooks", "state") or ()
        if places.path(_USER_CONFIG).exists() and not any(":stop:" in key for key in stored):
            yield f"the hooks are not trusted; {_REVIEW}"
    elif not listed:
        yield "it loads none of onplan's hooks; start `codex` here and read its warnings"
    elif not all(hook["trustStatus"] in ("trusted", "managed") for hook in listed):
        yield f"the hooks are not trusted, and `codex exec` skips them without a word; {_REVIEW}"
    elif not all(hook["enabled"] for hook in listed):
        yield "some of the hooks are switched off; switch them on with /hooks in `codex`"


def _listed_hooks(places: Places) -> list[dict[str, Any]] | None:
    """Our hooks as Codex itself sees them. Only it knows whether a stored hash still fits."""
    if not places.may_ask or not (program := places.program("codex")):
        return None
    messages = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "onplan", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(places.folder)]}},
    ]
    feed = "".join(f"{json.dumps(message)}\n" for message in messages)
    answer = converse([program, "app-server"], feed, _is_the_list, env=places.env, timeout=TIMEOUT_SECONDS)
    try:
        listed = json.loads(answer)["result"]["data"][0]["hooks"]
    except (ValueError, LookupError):
        return None
    return [hook for hook in listed if is_hook_command(hook.get("command"))]


def _is_the_list(line: bytes) -> bool:
    return bool(re.search(rb'"id": ?2\b', line))


HOST = Host(
    title="Codex",
    tier="hard block",
    program="codex",
    signs=(".codex", "~/.codex"),
    setup=_setup,
    advice=f"it runs no hook until you trust the folder and the hooks: {_REVIEW}",
    has_plugin=lambda places: bool(_config(places, _USER_CONFIG, "plugins", "onplan@onplan", "enabled")),
    looks_upward=True,
    permission=lambda places, user: "the agent's onplan commands run inside the sandbox, so it does not ask about them",
    obstacles=_obstacles,
    shell=shells.users_shell,
    stop_payload=named_stop("Stop"),
)

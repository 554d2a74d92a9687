"""Pieces that several installers share."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from typing import Any

from onplan.core.guard import AGENTS_OWN
from onplan.hosts import texts
from onplan.hosts.lines import posix_command

TIMEOUT_SECONDS = 30
# A stop may wait for the reviewer, which keeps to its own limit. A host shows the message for as long as it does.
REVIEWING_STOP = {"timeout": 86400, "statusMessage": "onplan: checking the plan, and reviewing it if it is finished"}
OWN_COMMANDS = [f"onplan {verb}" for verb in AGENTS_OWN]
UNASKED = f"the agent may now run these without asking: onplan {', '.join(AGENTS_OWN)}"
Hooks = dict[str, list[dict[str, Any]]]


def by_event(table: Iterable[tuple[str, str, str]], entry: Callable[[str, str], dict[str, Any]]) -> Hooks:
    """A table of event, matcher and moment as a host's hooks. `entry` takes the matcher and the moment."""
    events: Hooks = {}
    for event, matcher, moment in table:
        events.setdefault(event, []).append({**({"matcher": matcher} if matcher else {}), **entry(matcher, moment)})
    return events


def shared_skill(user: bool) -> dict[str, str]:
    """In the folder that most hosts read."""
    return {f"{'~/' if user else ''}.agents/skills/onplan/SKILL.md": texts.SKILL}


def json_file(content: Mapping[str, Any]) -> str:
    return json.dumps(content, indent=2) + "\n"


def shim(host: str, tools: Mapping[str, str]) -> str:
    """One self-contained file: what the bridge needs to know, the bridge, and the host's translation."""
    constants = {
        "HOST": host,
        "COMMAND": posix_command(host, '"$1"'),
        "TIMEOUT_SECONDS": TIMEOUT_SECONDS,
        "TOOLS": tools,
    }
    head = "".join(f"const {name} = {json.dumps(value)};\n" for name, value in constants.items())
    sources = [(files("onplan.hosts") / "shims" / f"{name}.js").read_text("utf-8") for name in ("bridge", host)]
    return "\n".join([f"// {texts.GENERATED}\n{head}", *sources])


def shim_stop(session: str, folder: str) -> dict[str, Any]:
    return {"kind": "stop", "session": session, "folder": folder}


def named_stop(event: str) -> Callable[[str, str], dict[str, Any]]:
    return lambda session, folder: {"hook_event_name": event, "session_id": session, "cwd": folder}

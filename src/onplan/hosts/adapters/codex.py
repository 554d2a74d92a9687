"""Codex. Its hooks answer as Claude Code's do, but plan mode shows only in its transcript."""

from __future__ import annotations

import os

from onplan.hooks.model import HookEvent
from onplan.hosts.adapters import transcript
from onplan.hosts.adapters.claude import encode
from onplan.hosts.adapters.tools import before_tool
from onplan.store.files import read_limited

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping
    from typing import Any

__all__ = ["TOOLS", "decode", "encode"]

HOOK_FILES = (".codex/hooks.json", ".codex/config.toml")
TOOLS = {"Bash": "shell", "apply_patch": "edit"}
# What Codex sends in the person's name when they accept a plan, and when they also clear the context.
ACCEPTED = "Implement the plan."
ACCEPTED_FILE = ("Read the approved plan at ", "approved-plan.md and implement it.")


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    fields = _fields(payload, payload.get("transcript_path") or "")
    if fields is None:
        return None
    return HookEvent(
        host="codex",
        session=payload.get("session_id") or "",
        folder=payload.get("workspace_cwd") or payload.get("cwd") or ".",
        cwd=payload.get("cwd") or "",
        subagent=payload.get("agent_id") or "",
        hook_files=HOOK_FILES,
        **fields,
    )


def _fields(payload: dict[str, Any], log: str) -> dict[str, Any] | None:
    match payload.get("hook_event_name"):
        case "SessionStart":
            return {"kind": "start"}
        case "UserPromptSubmit":
            prompt, planning = payload.get("prompt") or "", _in_plan_mode(log)
            plan = "" if planning else _accepted_plan(prompt, log, payload.get("turn_id"))
            return {"kind": "prompt", "prompt": prompt, "plan_mode": planning, "plan": plan}
        case "PreToolUse":
            return before_tool(TOOLS, payload.get("tool_name") or "", payload.get("tool_input"))
        case "SubagentStart":
            return {"kind": "subagent_start"}
        case "SubagentStop":
            return {"kind": "subagent_stop"}
        case "Stop":
            # Two stops of one turn can have the same payload, but the transcript grows between them.
            length = transcript.size(log)
            model = str(payload.get("model") or "")
            return {"kind": "stop", "model": model, "plan_mode": _in_plan_mode(log), "stamp": str(length or "")}
    return None


def _in_plan_mode(log: str) -> bool:
    return next((planning for _, _, planning in _turns(log)), False)


def _turns(log: str) -> Iterator[tuple[int, object, bool]]:
    """Newest first: where each starts, its id, and whether it is in plan mode."""
    for offset, row in transcript.rows_with(log, b'"turn_context"'):
        if row.get("type") == "turn_context":
            mode = row["payload"].get("collaboration_mode") or {}
            yield offset, row["payload"].get("turn_id"), mode.get("mode") == "plan"


def _last_proposal(log: str) -> tuple[int, str]:
    for offset, row in transcript.rows_with(log, b'"Plan"'):
        if (item := row["payload"].get("item") or {}).get("type") == "Plan":
            return offset, item["text"]
    return 0, ""


def _accepted_plan(prompt: str, log: str, turn_id: object) -> str:
    opening, ending = ACCEPTED_FILE
    if prompt.startswith(opening) and prompt.endswith(ending):
        path = prompt.removeprefix(opening).removesuffix(" and implement it.")
        return read_limited(path, path).decode(errors="replace") if os.path.isfile(path) else ""
    if prompt != ACCEPTED:
        return ""
    proposed_at, plan = _last_proposal(log)
    for offset, turn, planning in _turns(log):
        if offset < proposed_at:
            break
        if turn != turn_id and not planning:
            return ""  # work has gone on since, so these are only words
    return plan

"""Cursor, from its documented contract. It has not been run against the real host."""

from __future__ import annotations

from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters.tools import after_tool, before_tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOOK_FILES = (".cursor/hooks.json",)
TOOLS = {"Shell": "shell", "Write": "edit", "Delete": "edit"}
_INFORMING_EVENTS = ("sessionStart", "beforeSubmitPrompt", "postToolUse")


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    fields = _fields(payload)
    if fields is None:
        return None
    roots = payload.get("workspace_roots") or [payload.get("cwd") or "."]
    return HookEvent(
        host="cursor",
        session=payload.get("conversation_id") or "",
        folder=env.get("CLAUDE_PROJECT_DIR") or roots[0],
        cwd=payload.get("cwd") or "",
        can_inform=payload["hook_event_name"] in _INFORMING_EVENTS,
        shell_knows_session=False,
        hook_files=HOOK_FILES,
        **fields,
    )


def _fields(payload: dict[str, Any]) -> dict[str, Any] | None:
    tool, given = payload.get("tool_name") or "", payload.get("tool_input")
    match payload.get("hook_event_name"):
        case "sessionStart":
            return {"kind": "start"}
        case "beforeSubmitPrompt":
            return {"kind": "prompt", "prompt": payload.get("prompt") or ""}
        case "preToolUse":
            # An MCP tool is named without its server. Only onplan's own server acts on what is noted.
            return before_tool(TOOLS, tool.replace("MCP:", "onplan:"), given)
        case "postToolUse":
            return after_tool(TOOLS, tool, given, "")
        case "preCompact":
            return {"kind": "compacting"}
        case "stop" if payload.get("status") == "completed":  # never after an abort or an error
            turn = payload.get("generation_id")
            return {"kind": "stop", "stamp": f"{turn} {payload.get('loop_count')}" if turn else ""}
    return None


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any]:
    if reply.deny:
        return {"permission": "deny", "agent_message": reply.deny, "user_message": reply.deny}
    if reply.hold:
        return {"followup_message": reply.hold}
    output = {"user_message": reply.notice} if reply.notice else {}
    if reply.context and event and event.can_inform:
        output["additional_context"] = reply.context
    return output

"""Gemini CLI. Its shell gets no session id, and only its transcript tells of an automatic compaction."""

from __future__ import annotations

from onplan.core.text import TAG
from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters import transcript
from onplan.hosts.adapters.tools import after_tool, before_tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOOK_FILES = (".gemini/settings.json",)
TOOLS = {
    "run_shell_command": "shell",
    "write_file": "edit",
    "replace": "edit",
    "web_fetch": "lookup",
    "google_web_search": "lookup",
}
# In the transcript: the row that drops summarised messages, and the opening of a brief.
COMPACTED = '"removeIds":'
BRIEFED = f'{TAG} Plan \\"'
_INFORMING_EVENTS = ("SessionStart", "BeforeAgent", "AfterTool")


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    fields = _fields(payload)
    if fields is None:
        return None
    pid = env.get("ONPLAN_HOST_PID", "")
    return HookEvent(
        host="gemini",
        session=payload.get("session_id") or "",
        folder=payload.get("cwd") or ".",
        pid=int(pid) if pid.isdecimal() else 0,
        can_inform=payload["hook_event_name"] in _INFORMING_EVENTS,
        shell_knows_session=False,
        hook_files=HOOK_FILES,
        **fields,
    )


def _fields(payload: dict[str, Any]) -> dict[str, Any] | None:
    tool, given = payload.get("tool_name") or "", payload.get("tool_input")
    match payload.get("hook_event_name"):
        case "SessionStart":
            return {"kind": "start", "after_clear": payload.get("source") == "clear"}
        case "SessionEnd" if payload.get("reason") == "clear":
            return {"kind": "cleared"}
        case "PreCompress" if payload.get("trigger") == "manual":  # `auto` fires before every request
            return {"kind": "compacting"}
        case "BeforeAgent":
            # Headless, the start hook's context comes glued to the front.
            prompt = (payload.get("prompt") or "").rpartition("</hook_context>")[2]
            return {"kind": "prompt", "prompt": prompt.strip()}
        case "BeforeTool":
            return before_tool(TOOLS, tool, given)
        case "AfterTool" if _lost_its_brief(payload.get("transcript_path") or ""):
            return {"kind": "brief"}
        case "AfterTool":
            output = str((payload.get("tool_response") or {}).get("llmContent"))
            before, failed, after = output.rpartition("\nExit Code: ")
            return after_tool(TOOLS, tool, given, failed and before + failed + after.partition("\n")[0])
        case "AfterAgent":
            return {"kind": "stop", "stamp": payload.get("timestamp") or ""}
    return None


def _lost_its_brief(log: str) -> bool:
    compacted_at = transcript.last_offset_of(log, COMPACTED.encode())
    return compacted_at >= 0 and compacted_at > transcript.last_offset_of(log, BRIEFED.encode())


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any]:
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    if reason := reply.deny or reply.hold:
        return {**output, "decision": "deny", "reason": reason}
    if reply.context and event and event.can_inform:
        return {**output, "hookSpecificOutput": {"additionalContext": reply.context}}
    return output

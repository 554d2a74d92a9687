"""GitHub Copilot CLI. Its payloads name no event, so the moment and their fields tell them apart."""

from __future__ import annotations

import json

from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters.tools import after_tool, before_tool, is_own_command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOOK_FILES = (".github/hooks/onplan.json", ".github/hooks", ".copilot/hooks/onplan.json", ".copilot/hooks")
TOOLS = {
    "bash": "shell",
    "powershell": "shell",
    "create": "edit",
    "edit": "edit",
    "apply_patch": "edit",
    "web_fetch": "lookup",
    "web_search": "lookup",
}
_INFORMING_KINDS = ("start", "prompt", "after_tool", "failure", "lookup", "subagent_start")


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    fields = _fields(moment, payload)
    if fields is None:
        return None
    parent = payload.get("parentAgentId")
    return HookEvent(
        host="copilot",
        session=parent or payload.get("sessionId") or "",
        subagent=(payload.get("agentId") or "") if parent else "",
        folder=env.get("COPILOT_PROJECT_DIR") or payload.get("cwd") or ".",
        cwd=payload.get("cwd") or "",
        can_inform=fields["kind"] in _INFORMING_KINDS and (not parent or moment == "event"),
        shell_knows_session=not parent,  # a sub-agent's shell gets an id that no hook sees
        # No file of this host's can allow a part of a program.
        is_allowed=is_own_command(fields),
        hook_files=HOOK_FILES,
        **fields,
    )


def _fields(moment: str, payload: dict[str, Any]) -> dict[str, Any] | None:
    if moment == "start":
        return {"kind": "start"}
    if moment == "prompt":
        prompt = payload.get("prompt") or ""
        return {"kind": "prompt", "prompt": prompt, "from_person": not prompt.startswith("<system_")}
    if moment == "stop":
        return {"kind": "stop", "stamp": str(payload.get("timestamp") or "")}
    tool, given = payload.get("toolName") or "", payload.get("toolArgs")
    if "toolResult" in payload:
        return after_tool(TOOLS, tool, given, _error(payload["toolResult"].get("textResultForLlm") or ""))
    if tool:
        return before_tool(TOOLS, tool, given)
    if "trigger" in payload:
        return {"kind": "compacting"}
    if "agentName" in payload:
        return {"kind": "subagent_stop" if "stopReason" in payload else "subagent_start"}
    return None


def _error(result: str) -> str:
    """A command's result ends with `<shellId: 4 completed with exit code 3>`."""
    output, _, ending = result.rpartition("<shellId:")
    _, ended, code = ending.partition("exit code ")
    return f"{output}exit code {code}" if ended and not code.startswith("0") else ""


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> str:
    """The answer, after a line of progress: the only way to show the person anything."""
    lines = [{"type": "progress", "message": reply.notice}] if reply.notice else []
    if reply.hold:
        lines.append({"decision": "block", "reason": reply.hold})
    elif reply.deny:
        lines.append({"permissionDecision": "deny", "permissionDecisionReason": reply.deny})
    elif event and event.is_allowed:
        lines.append({"permissionDecision": "allow"})
    elif reply.context and event and event.can_inform:
        lines.append({"additionalContext": reply.context})
    return "".join(f"{json.dumps(line)}\n" for line in lines)

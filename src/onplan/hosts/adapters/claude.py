"""Claude Code."""

from __future__ import annotations

import os

from onplan.core.quick_json import loads
from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters.tools import before_tool, is_own_command
from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOOK_FILES = (".claude/settings.json", ".claude/settings.local.json")
TOOLS = {
    **dict.fromkeys(("Bash", "PowerShell"), "shell"),
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "NotebookEdit"), "edit"),
}
SCHEDULING_TOOLS = ("CronCreate", "ScheduleWakeup")
LOOKUP_TOOLS = "WebSearch|WebFetch|mcp__.*(browser|playwright|chrome|puppeteer|fetch).*"
MCP_TOOLS = "mcp__.*onplan.*__.*"
_NOTIFICATIONS = ("<task-notification>", "<agent-message ")
_TRANSCRIPT_ROWS = 20


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    if env.get("COPILOT_CLI") or "cursor_version" in payload:
        return None  # those hosts also fire Claude's hooks, and have adapters of their own
    if env.get("CLAUDE_PLUGIN_ROOT") and _has_hooks_in_settings(env):
        return None  # Claude Code runs the plugin's hooks beside those. The plugin gives way
    fields = _fields(payload)
    if fields is None:
        return None
    pid = env.get("CLAUDE_PID", "")
    return HookEvent(
        host="claude",
        session=payload.get("session_id") or "",
        # The payload's cwd follows the agent's `cd`, even out of the project.
        folder=env.get("CLAUDE_PROJECT_DIR") or payload.get("cwd") or ".",
        cwd=payload.get("cwd") or "",
        subagent=payload.get("agent_id") or "",
        pid=int(pid) if pid.isdecimal() else 0,
        plan_mode=payload.get("permission_mode") == "plan",
        is_allowed=_lacks_our_rules(payload, env) and is_own_command(fields),
        hook_files=HOOK_FILES,
        read_accepted_plan=lambda: _accepted_plan(payload.get("transcript_path") or ""),
        **fields,
    )


def _lacks_our_rules(payload: dict[str, Any], env: Mapping[str, str]) -> bool:
    """A plugin can bring none, and `claude -p` ignores a project's until someone has trusted its folder."""
    is_unattended = env.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    given = payload.get("tool_input") or {}
    asks_for_more = payload.get("permission_mode") == "plan" or given.get("dangerouslyDisableSandbox")
    return (is_unattended or "CLAUDE_PLUGIN_ROOT" in env) and not asks_for_more


def _has_hooks_in_settings(env: Mapping[str, str]) -> bool:
    from onplan.hosts.lines import GUARD

    users = env.get("CLAUDE_CONFIG_DIR") or os.path.join(env.get("HOME") or os.path.expanduser("~"), ".claude")
    folders = (os.path.join(env.get("CLAUDE_PROJECT_DIR", ""), ".claude"), users)
    return any(GUARD in read_own(os.path.join(folder, "settings.json")) for folder in folders)


def _fields(payload: dict[str, Any]) -> dict[str, Any] | None:
    tool, given = payload.get("tool_name") or "", payload.get("tool_input") or {}
    match payload.get("hook_event_name"):
        case "SessionStart":
            return {"kind": "start", "after_clear": payload.get("source") == "clear"}
        case "SessionEnd" if payload.get("reason") == "clear":
            return {"kind": "cleared"}
        case "UserPromptSubmit":
            prompt = payload.get("prompt") or ""
            return {"kind": "prompt", "prompt": prompt, "from_person": not prompt.lstrip().startswith(_NOTIFICATIONS)}
        case "Stop":
            return _stop(payload)
        case "SubagentStart":
            return {"kind": "subagent_start"}
        case "SubagentStop":
            return {"kind": "subagent_stop"}
        case "PreToolUse":
            return _before_tool(tool, given)
        case "PostToolUse":
            response = payload.get("tool_response")
            return _after_tool(tool, response if isinstance(response, dict) else {})
        case "PostToolUseFailure" if tool == "AskUserQuestion":
            return {"kind": "answer", "error": payload.get("error") or ""}
        case "PostToolUseFailure" if tool == "Bash" and not payload.get("is_interrupt"):
            return {"kind": "failure", "command": given.get("command") or "", "error": payload.get("error") or ""}
    return None


def _stop(payload: dict[str, Any]) -> dict[str, Any]:
    running = [task for task in payload.get("background_tasks") or () if task.get("status") == "running"]
    return {
        "kind": "stop",
        "model": str(payload.get("model") or ""),
        "running": [task.get("id") for task in running if task.get("type") == "subagent"],
        "background_jobs": {
            str(task.get("id")): str(task.get("command") or "") for task in running if task.get("type") == "shell"
        },
        "scheduled": [cron.get("prompt") or "" for cron in payload.get("session_crons") or ()],
    }


def _before_tool(tool: str, given: dict[str, Any]) -> dict[str, Any] | None:
    if tool in SCHEDULING_TOOLS:
        return {"kind": "schedule", "prompt": given.get("prompt") or ""}
    if tool == "ExitPlanMode":
        return {"kind": "plan_proposed"}
    if tool == "AskUserQuestion":
        cards = given.get("questions") or ()
        labels = [[option.get("label") or "" for option in card.get("options") or ()] for card in cards]
        return {"kind": "question", "questions": labels}
    return before_tool(TOOLS, tool, given)


def _after_tool(tool: str, response: dict[str, Any]) -> dict[str, Any] | None:
    if tool == "ExitPlanMode":
        return None if response.get("isAgent") else {"kind": "plan_accepted", "plan": response.get("plan") or ""}
    if tool == "AskUserQuestion":
        # Only `answers` holds the person's words; `questions` repeats every option, the exit included.
        return {"kind": "answer", "answers": [str(answer) for answer in (response.get("answers") or {}).values()]}
    if tool in ("Agent", "Task"):
        launched = response.get("status") == "async_launched"
        return {"kind": "dispatched", "child": response.get("agentId") or ""} if launched else None
    return {"kind": "lookup"} if tool.startswith(("Web", "mcp__")) else None


def _accepted_plan(transcript: str) -> str:
    """After "approve and clear context", the plan opens the new transcript."""
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as rows:
        for _, row in zip(range(_TRANSCRIPT_ROWS), rows, strict=False):
            if b'"planContent"' in row and row.endswith(b"\n") and (entry := loads(row)).get("type") == "user":
                return str(entry.get("planContent") or "")
    return ""


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any]:
    output: dict[str, Any] = {"systemMessage": reply.notice} if reply.notice else {}
    name = payload.get("hook_event_name")
    if reply.hold:
        return {**output, "decision": "block", "reason": f"{reply.hold}\n{reply.context}".strip()}
    if reply.withhold and event and event.host == "claude":
        return {"decision": "block", "reason": reply.withhold}
    if reply.deny:
        specific = {"permissionDecision": "deny", "permissionDecisionReason": reply.deny}
        return {**output, "hookSpecificOutput": {"hookEventName": name, **specific}}
    if event and event.is_allowed:
        specific = {"permissionDecision": "allow", **({"additionalContext": reply.context} if reply.context else {})}
        return {**output, "hookSpecificOutput": {"hookEventName": name, **specific}}
    if reply.context and name not in ("Stop", "SubagentStop", "SessionEnd"):  # at a stop, context would hold
        return {**output, "hookSpecificOutput": {"hookEventName": name, "additionalContext": reply.context}}
    return output

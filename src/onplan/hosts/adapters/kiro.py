"""Kiro's IDE and v3 CLI, from their documented contract. It has not been run against the real host."""

from __future__ import annotations

from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters.tools import before_tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

HOOK_FILES = (".kiro/hooks/onplan.json", ".kiro/hooks")
TOOLS = {
    **dict.fromkeys(("execute_bash", "execute_pwsh", "shell"), "shell"),
    **dict.fromkeys(("fs_write", "fs_append", "str_replace", "write"), "edit"),
}


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    fields: dict[str, Any] | None = {"kind": moment}
    if moment == "prompt":
        fields = {"kind": "prompt", "prompt": payload.get("prompt") or env.get("USER_PROMPT", "")}
    elif moment not in ("start", "stop"):
        fields = before_tool(TOOLS, payload.get("tool_name") or "", payload.get("tool_input"))
    if fields is None:
        return None
    return HookEvent(
        host="kiro",
        session=payload.get("session_id") or "",
        folder=payload.get("cwd") or ".",
        can_inform=moment in ("start", "prompt"),
        shell_knows_session=False,
        hook_files=HOOK_FILES,
        **fields,
    )


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any] | str:
    """Plain text is context. Before a tool, the installed command turns any text into a denial."""
    if reply.hold:
        return {"decision": "block", "reason": reply.hold}
    if event and event.can_inform:
        return f"{reply.context}\n{reply.notice}".strip()
    return reply.deny

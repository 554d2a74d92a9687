"""Hosts that load JavaScript. Their shims (see `shims/`) send one shape of payload and get the reply as it is."""

from __future__ import annotations

from onplan.hooks.model import HookEvent, Reply
from onplan.hosts.adapters.tools import after_tool, before_tool

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

_PLAIN_KINDS = ("start", "cleared", "brief", "continuity", "prompt", "stop", "subagent_stop")
_PASSED_ON = ("subagent", "pid", "plan_mode", "after_clear", "prompt", "from_person", "tentative")


def decode_shim(
    host: str, tools: Mapping[str, str], hook_files: Sequence[str], payload: dict[str, Any]
) -> HookEvent | None:
    kind, tool, given = payload.get("kind"), payload.get("tool") or "", payload.get("input")
    if kind == "before_tool":
        fields = before_tool(tools, tool, given)
    elif kind == "after_tool":
        fields = after_tool(tools, tool, given, payload.get("error") or "")
    else:
        fields = {"kind": kind} if kind in _PLAIN_KINDS else None
    if fields is None:
        return None
    return HookEvent(
        host=host,
        session=payload.get("session") or "",
        folder=payload.get("folder") or ".",
        hook_files=hook_files,
        **{name: payload[name] for name in _PASSED_ON if name in payload},
        **fields,
    )


def encode(payload: dict[str, Any], event: HookEvent | None, reply: Reply) -> dict[str, Any]:
    # The notice goes by the name that the shell guard uses for its own.
    return {"systemMessage" if name == "notice" else name: text for name, text in reply.to_data().items()}

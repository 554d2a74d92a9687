"""OpenCode, through `shims/opencode.js`."""

from __future__ import annotations

from onplan.hosts.adapters.shim import decode_shim, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.hooks.model import HookEvent

__all__ = ["TOOLS", "decode", "encode"]

HOOK_FILES = (".opencode/plugins/onplan.js", ".opencode/plugins", ".config/opencode/plugins/onplan.js")
TOOLS = {
    "bash": "shell",
    "write": "edit",
    "edit": "edit",
    "apply_patch": "edit",
    "webfetch": "lookup",
    "websearch": "lookup",
}


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    prompt = payload.get("prompt") or ""
    if prompt[:1] == prompt[-1:] == '"':  # `opencode run` quotes an argument that holds a space
        payload = {**payload, "prompt": prompt[1:-1]}
    return decode_shim("opencode", TOOLS, HOOK_FILES, payload)

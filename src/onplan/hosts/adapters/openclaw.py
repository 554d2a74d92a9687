"""OpenClaw, through `shims/openclaw.js`."""

from __future__ import annotations

from onplan.hosts.adapters.shim import decode_shim, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.hooks.model import HookEvent

__all__ = ["TOOLS", "decode", "encode"]

HOOK_FILES = (".openclaw/openclaw.json", ".openclaw/extensions/onplan", ".openclaw/extensions/onplan/index.js")
TOOLS = {"exec": "shell", "write": "edit", "edit": "edit", "apply_patch": "edit"}


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    return decode_shim("openclaw", TOOLS, HOOK_FILES, payload)

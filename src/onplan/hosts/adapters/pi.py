"""Pi, through `shims/pi.js`."""

from __future__ import annotations

from onplan.hosts.adapters.shim import decode_shim, encode

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from onplan.hooks.model import HookEvent

__all__ = ["TOOLS", "decode", "encode"]

HOOK_FILES = (".pi/extensions/onplan.js", ".pi/extensions", ".pi/agent/extensions/onplan.js")
TOOLS = {"bash": "shell", "powershell": "shell", "write": "edit", "edit": "edit"}


def decode(moment: str, payload: dict[str, Any], env: Mapping[str, str]) -> HookEvent | None:
    return decode_shim("pi", TOOLS, HOOK_FILES, payload)

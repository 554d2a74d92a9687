"""OpenCode: a plugin and a skill."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.hosts.adapters.opencode import TOOLS
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import shared_skill, shim, shim_stop


def _setup(user: bool) -> Setup:
    root = "~/.config/opencode" if user else ".opencode"
    return Setup(owned={f"{root}/plugins/onplan.js": shim("opencode", TOOLS), **shared_skill(user)})


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    if places.env.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield "it loads no plugins; unset OPENCODE_PURE"


HOST = Host(
    title="OpenCode",
    tier="follow-up",
    program="opencode",
    signs=(".opencode", "opencode.json", "opencode.jsonc", "~/.config/opencode"),
    setup=_setup,
    limit="headless, it rests on experimental hooks",
    looks_upward=True,
    obstacles=_obstacles,
    stop_payload=shim_stop,
)

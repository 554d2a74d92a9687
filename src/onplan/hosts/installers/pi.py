"""Pi: an extension and a skill."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.hosts.adapters.pi import TOOLS
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import TIMEOUT_SECONDS, shared_skill, shim, shim_stop
from onplan.system.process import ask

_TRUST = "start `pi` here once and trust the folder, or install with --user"


def _setup(user: bool) -> Setup:
    root = "~/.pi/agent" if user else ".pi"
    return Setup(owned={f"{root}/extensions/onplan.js": shim("pi", TOOLS), **shared_skill(user)})


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    trusted = places.nearest(places.setting("~/.pi/agent/trust.json") or {})
    if trusted is None:
        trusted = places.setting("~/.pi/agent/settings.json", "defaultProjectTrust") == "always"
    if project_only and not trusted and places.may_ask and _asks_for_trust(places):
        yield f"it does not trust this folder, so `pi -p` skips the extension without a word; {_TRUST}"


def _asks_for_trust(places: Places) -> bool:
    """Older versions have no such step."""
    if not (program := places.program("pi")):
        return True
    usage = ask([program, "--help"], env=places.env, timeout=TIMEOUT_SECONDS)
    return not usage or "--approve" in usage.output + usage.errors


HOST = Host(
    title="Pi",
    tier="hard block",
    program="pi",
    signs=(".pi", "~/.pi/agent"),
    setup=_setup,
    advice=f"a project's extension loads only in a trusted folder: {_TRUST}",
    obstacles=_obstacles,
    stop_payload=shim_stop,
)

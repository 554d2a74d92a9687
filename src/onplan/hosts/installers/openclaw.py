"""OpenClaw: a plugin and a skill. It has no project settings, so every install is for the user."""

from __future__ import annotations

from collections.abc import Iterator

from onplan import __version__
from onplan.hosts import texts
from onplan.hosts.adapters.openclaw import TOOLS
from onplan.hosts.host import Host, Places, Setup
from onplan.hosts.installers.common import json_file, shim, shim_stop

_CONFIG = "~/.openclaw/openclaw.json"
_PLUGIN = "~/.openclaw/extensions/onplan"


def _setup(user: bool) -> Setup:
    entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}  # without it, only tool hooks fire
    about = {"name": "onplan", "version": __version__, "description": texts.GENERATED}
    manifest = {"id": "onplan", **about, "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
    package = {**about, "type": "module", "openclaw": {"extensions": ["./index.js"]}}
    return Setup(
        merged={_CONFIG: {"plugins": {"entries": {"onplan": entry}}}},
        owned={
            f"{_PLUGIN}/index.js": shim("openclaw", TOOLS),
            f"{_PLUGIN}/openclaw.plugin.json": json_file(manifest),
            f"{_PLUGIN}/package.json": json_file(package),
            "~/.openclaw/skills/onplan/SKILL.md": texts.SKILL,
        },
    )


def _obstacles(places: Places, project_only: bool) -> Iterator[str]:
    if places.setting(_CONFIG, "plugins", "enabled") is False:
        yield f"plugins are switched off; remove plugins.enabled from {_CONFIG}"
    if "onplan" not in (places.setting(_CONFIG, "plugins", "allow") or ["onplan"]):
        yield f"the plugin is not allowed; add onplan to plugins.allow in {_CONFIG}"
    if "onplan" in (places.setting(_CONFIG, "plugins", "deny") or ()):
        yield f"the plugin is denied; remove onplan from plugins.deny in {_CONFIG}"


HOST = Host(
    title="OpenClaw",
    tier="follow-up",
    program="openclaw",
    signs=(".openclaw", "~/.openclaw"),
    setup=_setup,
    advice="restart its gateway, and add onplan to plugins.allow if you keep that list",
    limit="once a run has changed anything, only a gateway can send the agent back",
    allows_comments=True,
    obstacles=_obstacles,
    stop_payload=shim_stop,
)

# ruff: noqa: N999 - modules are named for their host, and this one is only ever loaded by name
"""Continue fires no hooks, so it gets a rule and the MCP server."""

from __future__ import annotations

from onplan import __version__
from onplan.hosts import texts
from onplan.hosts.host import Host, Setup

_SERVER = f"""\
# {texts.GENERATED}
name: onplan
version: {__version__}
schema: v1
mcpServers:
  - name: onplan
    command: onplan
    args: [mcp]
"""


def _setup(user: bool) -> Setup:
    root = "~/.continue" if user else ".continue"
    rule = texts.standing_rule("alwaysApply: true")
    return Setup(owned={f"{root}/rules/onplan.md": rule, f"{root}/mcpServers/onplan.yaml": _SERVER})


HOST = Host(
    title="Continue",
    tier="notify only",
    program="cn",
    signs=(".continue", "~/.continue"),
    setup=_setup,
    advice="the MCP server needs onplan's `mcp` extra; give `cn` its mcpServers/onplan.yaml with --mcp",
    limit="it fires no hooks, so nothing holds a stop or guards a tool",
)

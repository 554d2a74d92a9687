"""The plugin for Claude Code and Codex, from the same definitions as `install`.

`python -m onplan.hosts.plugin`, at the root of the repository, writes it again.
"""

from __future__ import annotations

import json
from pathlib import Path

from onplan import __version__
from onplan.hosts import texts
from onplan.hosts.installers import claude, codex
from onplan.hosts.installers.common import Hooks, json_file
from onplan.hosts.lines import in_any_shell

_ABOUT = {
    "name": "onplan",
    "description": "Approve a plan once. The agent cannot stop early or call a task done without evidence.",
}
_ABSENT = "The onplan plugin needs the onplan command on PATH. Until it is there, nothing is enforced."


def plugin_files() -> dict[str, str]:
    manifest = {**_ABOUT, "version": __version__, "license": "MIT"}
    market = {**_ABOUT, "owner": {"name": "onplan"}, "plugins": [{**_ABOUT, "source": "./plugin"}]}
    pages = {
        "skills/onplan/SKILL.md": texts.SKILL,
        **{f"commands/{verb}.md": text for verb, text in texts.slash_commands().items()},
    }
    return {
        ".claude-plugin/marketplace.json": json_file(market),
        "plugin/.claude-plugin/plugin.json": json_file({**manifest, "hooks": "./hooks/claude.json"}),
        "plugin/.codex-plugin/plugin.json": json_file({**manifest, "hooks": "./hooks/codex.json"}),
        "plugin/hooks/claude.json": _hooks_file(claude.hooks()),
        "plugin/hooks/codex.json": _hooks_file(codex.hooks()),
        **{
            f"plugin/{name}": text.replace(texts.GENERATED, "Written by `python -m onplan.hosts.plugin`.")
            for name, text in pages.items()
        },
    }


def _hooks_file(hooks: Hooks) -> str:
    """A plugin can be installed without the program, and must not then look as if it worked."""
    escaped = json.dumps({"systemMessage": _ABSENT}).replace('"', '\\"')
    as_json = f'ConvertTo-Json -Compress @{{systemMessage="{_ABSENT}"}}'
    warning = in_any_shell(
        sh=f'command -v onplan >/dev/null || echo "{escaped}"',
        powershell=f"if (!(Get-Command onplan -ErrorAction Ignore)) {{ {as_json} }}",
        cmd="cd .",
    )
    hooks["SessionStart"].append({"hooks": [{"type": "command", "command": warning}]})
    return json_file({"hooks": hooks})


if __name__ == "__main__":
    for name, content in plugin_files().items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode())

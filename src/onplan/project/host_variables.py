"""The `env` in a project's Claude Code settings. The agent can edit it, and it reaches a reviewer through the hook."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from onplan.core.hashing import canonical, digest
from onplan.project.memos import Memo
from onplan.project.project import Project

_SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
_AT_APPROVAL = Memo("host_variables:", str)  # by plan


def pin(project: Project, plan: str) -> None:
    _AT_APPROVAL.set(project, _digest(project), plan)


def have_changed(project: Project, plan: str) -> bool:
    """Since the approval, for a caller that has inherited them."""
    is_inherited = project.actor.is_agent and any(map(project.env.get, ("CLAUDE_PROJECT_DIR", "CLAUDECODE")))
    return is_inherited and _AT_APPROVAL.get(project, plan) not in (None, _digest(project))


def _digest(project: Project) -> str:
    found = set()
    for folder in {project.root, project.tree}:
        for name in _SETTINGS:
            with suppress(OSError, ValueError, AttributeError):
                found |= set(map(canonical, json.loads(Path(folder, name).read_bytes()).get("env", {}).items()))
    return digest(canonical(sorted(found)))

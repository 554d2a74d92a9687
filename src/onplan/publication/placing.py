"""Where a restored plan's file goes. The issue's path is only a wish."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from itertools import count

from onplan.core.errors import InputError
from onplan.core.progress import Progress
from onplan.project import selection
from onplan.project.project import Project
from onplan.publication.local import Local
from onplan.publication.memos import ORIGINS
from onplan.publication.versions import Version

_PLANNING_FOLDERS = r"\.planning|\.kiro/(?:specs|plan)|\.cursor/plans|\.claude/plans|\.taskmaster/tasks|\.specify/specs"
_NAME = r"\w(?:[\w .+@()-]{0,198}[\w)])?"
_PLAIN_PATH = re.compile(rf"(?:(?:{_PLANNING_FOLDERS})/)?(?:{_NAME}/){{0,8}}{_NAME}\.(?i:md|markdown|json|txt)")
# Hosts and tools obey these files, so a plan that nobody has approved must not become one.
_OBEYED = re.compile(
    r"(?i)(?:(?:agents|claude|gemini|skill)(?:\.\w+)?\.md|(?:package|composer|deno|opencode)\.json|"
    r"(?:requirements|constraints|cmakelists).*\.txt)"
)


def place_for(project: Project, wish: str, number: int, version: Version) -> Progress:
    """A new plan at a free path, or the same plan where it is here already, as in a clone."""
    is_plain = _PLAIN_PATH.fullmatch(wish) and not _OBEYED.fullmatch(wish.rpartition("/")[2])
    if is_plain and (progress := _offered(project, wish, version)):
        return progress
    name = "plan.json" if wish.lower().endswith(".json") else selection.PLAN_FILE
    folder = os.path.join(project.tree, ".planning")
    if os.path.lexists(folder) and (os.path.islink(folder) or not os.path.isdir(folder)):
        raise InputError("the plan must go into .planning, which is not a plain folder; move it away")
    paths = (f".planning/issue-{number}{f'-{n + 1}' if n else ''}/{name}" for n in count())
    return next(filter(None, (_offered(project, path, version) for path in paths)))


def _offered(project: Project, path: str, version: Version) -> Progress | None:
    full = os.path.join(project.tree, *path.split("/"))
    if os.path.realpath(full) != full:
        return None
    with suppress(InputError, NotADirectoryError):
        try:
            os.stat(full)
        except FileNotFoundError:
            is_taken = any(plan.path == path for plan in project.plans())
            return None if is_taken else selection.draft_at(project, path, project.linked_tree)
        progress = selection.locate(project, full)
        is_free = not progress.published and not ORIGINS.get(project, progress.id) and progress.state == "open"
        here = Local(project, progress).version
        if is_free and here and here.shape == version.shape:
            return progress
    return None

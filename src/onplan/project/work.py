"""Whether this work tree still has the work of the finished tasks. Hooks ask, so git is never started."""

from __future__ import annotations

import os

from onplan.core.proof import Work
from onplan.system.branches import branch_exists, branch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.progress import Progress
    from onplan.evidence.change import ChangedFile
    from onplan.project.project import Project

_REWORKS = (
    r"(?i)\b(?:renam|mov|merg|replac|split|consolidat|relocat|reorgani[sz]|restructur|inlin|convert|migrat)"
    r"(?:e|es|ing)?\b"
)
_FILES_SAMPLED = 6
_ID_LENGTH = 12
_LARGEST_HASHED = 1_000_000
_PRESENT_IN_A_ROW = 20  # work is lost from the end, so a look goes no further back than this


def sample(project: Project, files: Sequence[ChangedFile]) -> Work | None:
    """New files come first, since their presence is the cheapest to see."""
    changed = sorted((file for file in files if file.before != file.after), key=lambda file: bool(file.before))
    before = {file.path: file.before[:_ID_LENGTH] for file in changed[:_FILES_SAMPLED]}
    return Work(tree=project.linked_tree, branch=branch_of(project.tree), before=before) if before else None


def absent(project: Project, progress: Progress, keys: Sequence[str], *, every: bool = False) -> dict[str, Work]:
    """By key, the finished tasks whose files in this work tree are all as they were before them."""
    found, present = {}, 0
    for key in reversed(keys):
        data = progress.tasks.get(key, {})
        if "work" not in data or data.get("state") != "done":
            continue
        if is_undone(project, work := Work.from_data(data["work"])):
            found[key], present = work, 0
        elif (present := present + 1) >= _PRESENT_IN_A_ROW and not every:
            break
    return found


def is_undone(project: Project, work: Work) -> bool:
    return all(_is_as_before(project.tree, *each) for each in work.before.items())


def is_same_content(blob: str, sampled: str) -> bool:
    return blob[:_ID_LENGTH] == sampled


def place_of(project: Project, work: Work) -> str:
    """Where work that is absent here may still be: its branch, or its own work tree. Else nothing."""
    if work.branch != branch_of(project.tree) and branch_exists(project.tree, work.branch):
        return work.branch
    tree = work.tree or project.root
    return tree if tree != project.tree and os.path.isdir(tree) else ""


def other_branch(project: Project, progress: Progress) -> str:
    """The branch on which the plan was last worked on here, if the work tree has left it and it still exists."""
    home = progress.branches.get(project.linked_tree, "")
    return home if home and home != branch_of(project.tree) and branch_exists(project.tree, home) else ""


def may_take_files_away(task_text: str) -> bool:
    import re

    from onplan.core.mentions import asks_to_remove

    return bool(re.search(_REWORKS, task_text)) or asks_to_remove(task_text)


def _is_as_before(tree: str, path: str, before: str) -> bool:
    full = os.path.join(tree, path)
    if not before:
        return not os.path.lexists(full)
    try:
        if not os.path.isfile(full) or os.path.getsize(full) > _LARGEST_HASHED:
            return False
        with open(full, "rb") as file:
            content = file.read()
    except OSError:
        return False
    from hashlib import sha1

    blobs = (b"blob %d\0%s" % (len(each), each) for each in {content, content.replace(b"\r\n", b"\n")})
    return any(sha1(blob, usedforsecurity=False).hexdigest().startswith(before) for blob in blobs)

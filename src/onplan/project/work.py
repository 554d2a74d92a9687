"""Whether this work tree still has the work of the finished tasks. Hooks ask, so git is started only at the end."""

from __future__ import annotations

import os

from onplan.core.proof import Work
from onplan.system.branches import branch_exists, branch_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from onplan.core.progress import Progress
    from onplan.evidence.change import Change
    from onplan.project.project import Project

_REWORKS = (
    r"(?i)\b(?:renam|mov|merg|replac|split|consolidat|relocat|reorgani[sz]|restructur|inlin|convert|migrat)"
    r"(?:e|es|ing)?\b"
)
_FILES_SAMPLED = 6
_ID_LENGTH = 12
_LARGEST_HASHED = 1_000_000
_PRESENT_IN_A_ROW = 20  # work is lost from the end, so a look goes no further back than this


def sample(project: Project, change: Change) -> Work | None:
    """New files come first, since their presence is the cheapest to see."""
    changed = sorted((file for file in change.files if file.before != file.after), key=lambda file: bool(file.before))
    if not (files := changed[:_FILES_SAMPLED]):
        return None
    from onplan.core import traces

    edited = [file.path for file in files if file.before and file.after]
    old, new = (side.read(edited) if edited else {} for side in (change.before, change.after))
    kept = [path for path in edited if path in old and path in new]
    return Work(
        tree=project.linked_tree,
        branch=branch_of(project.tree),
        before={file.path: file.before[:_ID_LENGTH] for file in files},
        added={path: bits for path in kept if (bits := traces.added(old[path], new[path]))},
        removed={path: lines for path in kept if (lines := traces.removed(old[path], new[path]))},
    )


def absent(project: Project, progress: Progress, keys: Sequence[str], *, every: bool = False) -> dict[str, Work]:
    """By key, the finished tasks whose change this work tree lacks."""
    found, present = {}, 0
    for key in reversed(keys):
        data = progress.tasks.get(key, {})
        if "work" not in data or data.get("state") != "done":
            continue
        if is_undone(project, work := Work.from_data(data["work"]), may_ask_git=every):
            found[key], present = work, 0
        elif (present := present + 1) >= _PRESENT_IN_A_ROW and not every:
            break
    return found


def is_undone(project: Project, work: Work, *, may_ask_git: bool = False) -> bool:
    """Lines that are merely gone may have been rewritten. So something must be as it was, or the work elsewhere."""
    is_certain = False
    for path, before in work.before.items():
        if not before:
            if os.path.lexists(os.path.join(project.tree, path)):
                return False
            is_certain = True
        elif (content := _content(project.tree, path)) is not None and _has_id(content, before):
            is_certain = True
        elif content is not None and _lacks(work, path, content):
            is_certain = is_certain or path in work.removed
        else:
            return False
    return is_certain or (may_ask_git and _is_only_elsewhere(project, work))


def _is_only_elsewhere(project: Project, work: Work) -> bool:
    """Its lines are where it was done, and were never in this branch's history."""
    if not place_of(project, work):
        return False
    from onplan.system.git import Git

    bits = [(path, bit) for path, some in work.added.items() for bit in some]
    trees = [tree for tree in [work.tree or project.root] if tree != project.tree and os.path.isdir(tree)]
    searches = [(tree, list[str]()) for tree in trees] + [(project.tree, [f"refs/heads/{work.branch}"])]
    is_there = any(
        Git(where, "--literal-pathspecs", "grep", "-qFe", bit, *given, "--", path).succeeds()
        for where, given in searches
        for path, bit in bits
    )
    logs = (Git(project.tree, "--literal-pathspecs", "log", "-1", f"-S{bit}", "HEAD", "--", path) for path, bit in bits)
    return is_there and not any(log.answer() for log in logs)


def is_in(work: Work, blobs: Mapping[str, str], contents: Mapping[str, bytes]) -> bool:
    """Whether some other state of the code has it. `blobs` are git's ids of its files there."""
    differing = (path for path, blob in blobs.items() if blob[:_ID_LENGTH] != work.before[path])
    return any(path not in contents or not _lacks(work, path, contents[path]) for path in differing)


def is_exactly_undone(project: Project, work: Work) -> bool:
    return is_undone(project, work.replace(added={}, removed={}))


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


def _lacks(work: Work, path: str, content: bytes) -> bool:
    from onplan.core.traces import lacks

    return lacks(work, path, content)


def _content(tree: str, path: str) -> bytes | None:
    full = os.path.join(tree, path)
    try:
        if not os.path.isfile(full) or os.path.getsize(full) > _LARGEST_HASHED:
            return None
        with open(full, "rb") as file:
            return file.read()
    except OSError:
        return None


def _has_id(content: bytes, start: str) -> bool:
    from hashlib import sha1

    blobs = (b"blob %d\0%s" % (len(each), each) for each in {content, content.replace(b"\r\n", b"\n")})
    return any(sha1(blob, usedforsecurity=False).hexdigest().startswith(start) for blob in blobs)

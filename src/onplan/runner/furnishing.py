"""What lies in a worktree before the agent comes. None of it is the agent's work, and none may be committed."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from onplan.evidence.snapshots.names import is_secret
from onplan.runner import uncommitted
from onplan.runner.job import Files
from onplan.runner.repository import Worktree
from onplan.runner.trees import IGNORED, UNTRACKED, Tree, files_under


@dataclass
class Furnishing:
    stamps: dict[str, str] = field(default_factory=dict)  # by path; of a submodule, its commit
    contents: Files = field(default_factory=dict)  # of the tracked files among them, and of secrets
    unignored: list[str] = field(default_factory=list)  # what `git add -A` would take
    installed: list[str] = field(default_factory=list)  # folders of packages and caches, whose files have no stamp
    is_known: bool = True  # not for a worktree that an earlier release left

    def is_untouched(self, root: Path, path: str) -> bool:
        return self.stamps.get(path) == _stamp(root / path)


def survey(worktree: Worktree, laid: Files) -> Furnishing:
    """Call it once `--setup` has run. A laid file is the person's own code, so a change to it may land."""
    found = Furnishing()
    _add(Tree(worktree), found, {path for path in uncommitted.untouched(worktree.path, laid) if not is_secret(path)})
    return found


def _add(tree: Tree, found: Furnishing, left_out: Collection[str]) -> None:
    for code, entry in tree.status():
        if entry in left_out:
            continue
        if code == UNTRACKED:
            found.unignored.append(entry)
        for path in {entry, *files_under(tree.root, entry, found.installed)}:
            found.stamps[path] = _stamp(tree.root / path)
            if code not in (UNTRACKED, IGNORED) or is_secret(path):
                found.contents[path] = uncommitted.read(tree.root, path)
    for path in tree.repositories():
        if inner := tree.inner(path):
            found.stamps[path] = inner.git("rev-parse", "HEAD")
            _add(inner, found, left_out)
        else:
            found.stamps |= {each: _stamp(tree.root / each) for each in files_under(tree.root, path)}


def _stamp(file: Path) -> str:
    try:
        status = file.lstat()
    except OSError:
        return ""
    return f"{status.st_mode} {status.st_size} {status.st_mtime_ns}"

"""Questions about a work tree's files that need no snapshot."""

from __future__ import annotations

import os

from onplan.evidence.snapshots.names import without
from onplan.system.branches import has_git
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def listed_files(tree: str, left_out: Sequence[str]) -> list[str]:
    """Every file that git does not ignore; without git, every file."""
    if has_git(tree):
        listing = Git(tree, "ls-files", "--cached", "--others", "--exclude-standard", "-z").output()
        paths = without(os.fsdecode(listing).split("\0")[:-1], left_out)
        nested = [path.rstrip("/") for path in paths if path.endswith("/") and os.path.isdir(f"{tree}/{path}.git")]
        if os.path.exists(os.path.join(tree, ".gitmodules")):
            index = os.fsdecode(Git(tree, "ls-files", "--stage", "-z").output()).split("\0")
            nested += [entry.partition("\t")[2] for entry in index if entry.startswith("160000")]
        return paths + [f"{folder}/{path}" for folder in nested for path in listed_files(f"{tree}/{folder}", ())]
    found = (os.path.join(folder, name) for folder, _, names in os.walk(tree) for name in names)
    return without((os.path.relpath(path, tree).replace(os.sep, "/") for path in found), [*left_out, ".git/"])


def is_code(tree: str, path: str, left_out: Sequence[str]) -> bool:
    """Whether `path`, which need not exist, is neither a planning file nor ignored by git."""
    if not without([path], left_out):
        return False
    return not (has_git(tree) and Git(tree, "check-ignore", "--quiet", "--", path).succeeds())


def unkept(tree: str, paths: Sequence[str], text: str) -> dict[str, str]:
    """The files that hold `text` where the last commit does not: "untracked", "ignored" or "modified"."""
    if not has_git(tree):
        return {}

    def holding(*where: str) -> list[str]:
        return [path for path in paths if Git(tree, "grep", "--quiet", "-F", "-e", text, *where, "--", path).succeeds()]

    committed, tracked = holding("HEAD"), holding()
    return {
        path: "modified" if path in tracked else "untracked" if is_code(tree, path, ()) else "ignored"
        for path in holding("--no-index")
        if path not in committed
    }

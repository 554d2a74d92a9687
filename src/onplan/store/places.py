"""Finding the project from any folder inside it, without starting git."""

from __future__ import annotations

import os

from onplan.store.files import read_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

STATE = ".onplan"


def upward(folder: str) -> Iterator[str]:
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_tree(folder: str) -> bool:
    return _holds(folder, ".git", STATE)


def find_tree(folder: str) -> str:
    """The root of the work tree around `folder`."""
    marked = next(filter(is_tree, upward(folder)), "")
    return marked or next((each for each in upward(folder) if _holds(each, "task_plan.md", ".planning")), folder)


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def main_tree(tree: str) -> str:
    """The folder whose ledger `tree` shares: its main worktree, or itself."""
    pointer = os.path.join(tree, ".git")
    if not os.path.isfile(pointer):
        return tree
    git_folder = os.path.join(tree, read_own(pointer).removeprefix("gitdir:").strip())
    common = read_own(os.path.join(git_folder, "commondir")).strip()
    if not common:  # a submodule
        return tree
    shared = os.path.realpath(os.path.join(git_folder, common))
    return os.path.dirname(shared) if os.path.basename(shared) in (".git", ".bare") else shared

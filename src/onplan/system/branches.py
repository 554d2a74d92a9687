"""What a repository's own files say of it. Hooks ask, so git is started only where refs are not plain files."""

from __future__ import annotations

import os

_HEADS = "refs/heads/"


def has_git(tree: str) -> bool:
    """Whether `tree` is the root of a work tree, and git is installed."""
    is_repository = any(os.path.isfile(os.path.join(tree, name)) for name in (".git", ".git/HEAD"))
    programs = (os.path.join(folder, name) for folder in os.get_exec_path() for name in ("git", "git.exe"))
    return is_repository and any(map(os.path.exists, programs))


def is_linked_worktree(tree: str) -> bool:
    return bool(_text(_own_folder(tree), "commondir"))


def may_be_sparse(tree: str) -> bool:
    return os.path.exists(os.path.join(_own_folder(tree), "info/sparse-checkout"))


def index_file(tree: str) -> str:
    return os.path.join(_own_folder(tree), "index")


def shared_folder(tree: str) -> str:
    """The folder of the objects and refs that all of the repository's worktrees share."""
    own = _own_folder(tree)
    return os.path.join(own, _text(own, "commondir"))


def branch_of(tree: str) -> str:
    """Empty when HEAD is detached or unknown. During a rebase, it is the branch that is being rebased."""
    folder = _own_folder(tree)
    head = _text(folder, "HEAD").removeprefix("ref:").strip()
    if head == _HEADS + ".invalid":  # the refs are in a reftable
        head = _ask_git(tree, "symbolic-ref", "--quiet", "HEAD")
    if not head.startswith(_HEADS):
        head = _text(folder, "rebase-merge/head-name") or _text(folder, "rebase-apply/head-name")
    return head.removeprefix(_HEADS) if head.startswith(_HEADS) else ""


def branch_exists(tree: str, name: str) -> bool:
    """A branch exists from its first commit."""
    if not name or ".." in name:
        return False
    shared = shared_folder(tree)
    if os.path.isdir(os.path.join(shared, "reftable")):
        return bool(_ask_git(tree, "show-ref", "--verify", _HEADS + name))
    return bool(_text(shared, _HEADS + name)) or f" {_HEADS}{name}\n" in _text(shared, "packed-refs") + "\n"


def _own_folder(tree: str) -> str:
    """In a linked worktree or a submodule, `.git` is a file that names the folder."""
    return os.path.join(tree, _text(tree, ".git").removeprefix("gitdir:").strip() or ".git")


def _text(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return os.fsdecode(file.read().strip())
    except (OSError, ValueError):
        return ""


def _ask_git(tree: str, *arguments: str) -> str:
    from onplan.system.git import Git

    return (Git(tree, *arguments).answer() or "") if has_git(tree) else ""

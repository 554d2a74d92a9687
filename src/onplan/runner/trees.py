"""Asking git what lies in an attempt's worktree, or in a submodule inside it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from onplan.evidence.runners.files import text_of
from onplan.evidence.snapshots.names import is_by_product
from onplan.runner.repository import Worktree
from onplan.store.places import STATE
from onplan.system.git import Git

UNTRACKED, IGNORED = "??", "!!"
_STATUS = "status --porcelain -z -uall --ignored=matching --no-renames --ignore-submodules=all".split()
_GITLINK, _SYMLINK = "160000", "120000"  # modes in the index
_MARKS_OF_TOOLS = ("pyvenv.cfg", "CACHEDIR.TAG")


class Tree:
    """Every path is from the root of the worktree, also in a submodule."""

    def __init__(self, worktree: Worktree, prefix: str = "") -> None:
        self._worktree, self._prefix, self.root = worktree, prefix, worktree.path

    def start(self, *arguments: str) -> Git:
        if self._prefix:
            return self._worktree.repository.start(*arguments, folder=self.root / self._prefix)
        return self._worktree.start(*arguments)

    def git(self, *arguments: str, feed: str = "") -> str:
        return os.fsdecode(self.start(*arguments).output(os.fsencode(feed))).removesuffix("\n")

    def inner(self, path: str) -> Tree | None:
        """None for a submodule that is not checked out."""
        return Tree(self._worktree, f"{path}/") if (self.root / path / ".git").exists() else None

    def status(self) -> list[tuple[str, str]]:
        """git's two letters and the path. A repository inside, or an ignored folder, ends in a slash."""
        return [(entry[:2], self._prefix + entry[3:]) for entry in self.git(*_STATUS).split("\0")[:-1]]

    def repositories(self) -> list[str]:
        """Those inside it that the index has a commit for."""
        return self._indexed_as(_GITLINK)

    def symlinks(self) -> list[str]:
        return self._indexed_as(_SYMLINK)

    def _indexed_as(self, mode: str) -> list[str]:
        entries = (each.partition("\t") for each in self.git("ls-files", "--stage", "-z").split("\0"))
        paths = (self._prefix + path for head, _, path in entries if head.startswith(mode))
        return list(dict.fromkeys(paths))  # a path in conflict has several entries

    def is_submodule(self, path: str) -> bool:
        declared = submodules_in(self.root / self._prefix)
        return path.removeprefix(self._prefix) in declared or bool(self.committed_id(path))

    def committed_id(self, path: str) -> str:
        return self.start("rev-parse", "--quiet", "--verify", f"HEAD:{path.removeprefix(self._prefix)}").answer() or ""

    def committed_content(self, path: str) -> bytes:
        return self.start("cat-file", "--filters", f"HEAD:{path.removeprefix(self._prefix)}").output()

    def stage(self, paths: Collection[str]) -> None:
        self._feed(paths, "update-index --add --remove --replace --ignore-skip-worktree-entries -z --stdin")

    def stage_removal(self, paths: Collection[str]) -> None:
        self._feed(paths, "update-index --force-remove -z --stdin")

    def unstage(self, paths: Collection[str]) -> None:
        self._feed(paths, "--literal-pathspecs reset -q --pathspec-from-file=- --pathspec-file-nul")

    def _feed(self, paths: Collection[str], command: str) -> None:
        if paths:
            self.git(*command.split(), feed="".join(f"{path.removeprefix(self._prefix)}\0" for path in paths))


def submodules_in(folder: Path) -> list[str]:
    settings = (each.partition("=") for each in text_of(str(folder), ".gitmodules").split("\n"))
    return [value.strip().strip('"') for name, _, value in settings if name.strip() == "path"]


def files_under(root: Path, path: str, passed_over: list[str] | None = None) -> Iterator[str]:
    """Without installed packages and caches, which any set-up makes again."""
    full, path = root / path, path.rstrip("/")
    is_folder = full.is_dir() and not full.is_symlink()
    is_a_tools = is_folder and any(os.path.exists(full / mark) for mark in _MARKS_OF_TOOLS)
    if is_a_tools or is_by_product(path) or path.partition("/")[0] == STATE:
        if passed_over is not None:
            passed_over.append(path)
    elif is_folder:
        for name in sorted(os.listdir(full)):
            yield from files_under(root, f"{path}/{name}", passed_over)
    else:
        yield path

"""Taking an agent's work out of its worktree. What can land becomes one commit, and the rest is kept in a folder."""

from __future__ import annotations

import os
import re
import shutil
from base64 import b64decode
from collections.abc import Collection
from pathlib import Path

from onplan.core.secret_values import secrets_among
from onplan.evidence.snapshots.names import CACHES, is_by_product, is_secret
from onplan.runner import uncommitted
from onplan.runner.furnishing import Furnishing
from onplan.runner.job import Job
from onplan.runner.repository import Worktree
from onplan.runner.trees import IGNORED, UNTRACKED, Tree, files_under
from onplan.store.places import STATE
from onplan.system.git import GitError

_SHORTEST_SECRET = 8
_LARGEST_SEARCHED = 20_000_000
_SETTING = r"""(?m)^\s*(?:export )?([\w.]+) ?= ?["']?([^\n"']*)"""
_PACKAGES = r"(?:^|/)(?:node_modules|\.?venv|\.onplan)(?:/|$)"


class Harvest:
    def __init__(
        self, worktree: Worktree, before: Furnishing, store: Path, job: Job, left_out: Collection[str]
    ) -> None:
        """`store` is the folder for what is kept. The caller deals with the files in `left_out`."""
        self._worktree, self._root, self._before, self._store = worktree, worktree.path, before, store
        self._left_out, self._planning_files = left_out, job.planning_files
        self._named = [path for path in uncommitted.as_paths(job.named, job.folder) if not re.search(_PACKAGES, path)]
        self._secrets: set[bytes] = set()
        self._secret_files: list[bytes] = []
        self._installed = {*before.installed, *map(_installed_in, before.unignored)} - {""}
        self.leaks: list[str] = []  # files that hold a secret which the set-up brought
        self.entangled: list[str] = []  # tracked files in which the set-up's change cannot be told from the agent's
        self.kept: list[str] = []
        self.submodules: list[str] = []  # those with work that only the store has

    def commit(self, parent: str, message: str) -> str:
        """One commit of all that differs from `parent`, whatever the agent committed or checked out."""
        self._worktree.point_at(parent)
        self._learn_secrets()
        self._stage(tree := Tree(self._worktree), message)
        return tree.git("commit-tree", tree.git("write-tree"), "-p", parent, feed=message)

    def _stage(self, tree: Tree, message: str) -> None:
        """File by file, since `git add --all` would put a secret among the repository's objects."""
        gitlinks = tree.repositories()
        tree.stage_removal(strays := [path for path in gitlinks if not tree.is_submodule(path)])
        added, removed, unstaged = [], [], []
        for code, path in self._flattened(tree):
            if code == IGNORED or path.endswith("/"):
                self._keep_new(path)
            elif path in gitlinks:
                continue
            elif not self._may_land(tree, code, path):
                if code[0] not in " ?":  # the agent has staged it
                    unstaged.append(path)
            elif code[1] == "D":
                removed.append(path)
            elif code[1] != " ":
                added.append(path)
        added += [path for path in gitlinks if path not in strays and self._has_moved(tree, path, message)]
        tree.unstage(unstaged)
        tree.stage_removal(removed)
        tree.stage(added)

    def _flattened(self, tree: Tree) -> list[tuple[str, str]]:
        """A repository that the agent made, as scaffolding tools do, lands as plain files. Its history is kept."""
        while True:
            entries = tree.status()
            inside = (path for code, path in entries if code == UNTRACKED and path.endswith("/"))
            nested = [f"{path}.git" for path in inside if path not in self._before.stamps]
            if not (nested := [path for path in nested if (self._root / path).is_dir()]):
                return entries
            for path in nested:
                self._move(path)
            self.kept += nested

    def _may_land(self, tree: Tree, code: str, path: str) -> bool:
        is_new, was_there = code == UNTRACKED or code[0] == "A", path in self._before.stamps
        if path in self._left_out or self._before.is_untouched(self._root, path) or (is_new and self._is_litter(path)):
            return False
        may_be_the_setups = was_there or (is_secret(path) and not self._before.is_known)
        is_withheld = path in self._planning_files or (is_new and may_be_the_setups)
        if not is_withheld and was_there and not self._take_out_setup(tree, path):
            is_withheld = True
            self.entangled.append(path)
        if not is_withheld and self._holds_a_secret(path):
            is_withheld = True
            if not (is_new and is_secret(path)):  # another `.env` is no part of the work
                self.leaks.append(path)
        if is_withheld and self._move(path):
            self.kept.append(path)
        return not is_withheld

    def _is_litter(self, path: str) -> bool:
        parts, folders = path.split("/"), [each.as_posix() for each in Path(path).parents[:-1]]
        if parts[0] == STATE or not CACHES.isdisjoint(parts) or not self._installed.isdisjoint([path, *folders]):
            return True
        return any(_is_an_environment(self._root / each) for each in folders)

    def _learn_secrets(self) -> None:
        """The values in the set-up's secret files, and those files whole. What git already has is no secret."""
        for path, file in self._before.contents.items():
            if file and is_secret(path):
                text = (content := b64decode(file["base64"])).decode(errors="replace")
                values = secrets_among(re.findall(_SETTING, text))
                self._secrets |= {value.encode() for value in values if self._is_unknown_to_git(value)}
                if self._is_unknown_to_git(max(text.splitlines(), key=len, default="")):
                    self._secret_files.append(content)

    def _is_unknown_to_git(self, text: str) -> bool:
        """It goes by standard input, since anyone can read a process's arguments."""
        if len(text) < _SHORTEST_SECRET:
            return False
        try:
            self._worktree.start("grep", "--quiet", "--fixed-strings", "-f", "-", "HEAD").output(f"{text}\n".encode())
        except GitError:
            return True
        return False

    def _holds_a_secret(self, path: str) -> bool:
        file = self._root / path
        if not (self._secrets or self._secret_files):
            return False
        if file.is_symlink() or not file.is_file() or file.stat().st_size > _LARGEST_SEARCHED:
            return False
        content = file.read_bytes()
        return content.startswith(tuple(self._secret_files)) or any(secret in content for secret in self._secrets)

    def _take_out_setup(self, tree: Tree, path: str) -> bool:
        """`--setup` and the agent both changed a tracked file. False if their changes cannot be told apart."""
        file, set_up = self._root / path, self._before.contents.get(path)
        if not os.path.lexists(file):
            return True
        if not set_up or file.is_symlink() or not file.is_file():
            return False
        versions = (tree.committed_content(path), b64decode(set_up["base64"]), file.read_bytes())
        if (merged := uncommitted.merge(self._worktree.repository, versions)) is None:
            return False
        file.write_bytes(merged)
        if not self._holds_a_secret(path):
            tree.stage([path])
        return True

    def _has_moved(self, tree: Tree, path: str, message: str) -> bool:
        """Commits the work in a submodule. Unless its remote has that commit, only a person can publish it."""
        if not (inner := tree.inner(path)):
            if self._keep_new(path):  # it was never checked out, so git would pass over these in silence
                self.submodules.append(path)
            return not os.path.lexists(self._root / path)
        self._stage(inner, message)
        head, content = inner.git("rev-parse", "HEAD"), inner.git("write-tree")
        if content != inner.git("rev-parse", "HEAD^{tree}"):
            head = inner.git("commit-tree", content, "-p", head, feed=message)
            inner.git("update-ref", "--no-deref", "HEAD", head)
        if head == self._before.stamps.get(path):
            return False
        known = filter(None, (self._before.stamps.get(path), tree.committed_id(path)))
        if inner.git("rev-list", "-1", "--ignore-missing", head, "--not", "--remotes", *known):
            self._keep_repository(inner, path)
        return True

    def _keep_repository(self, inner: Tree, path: str) -> None:
        repository, copy = self._worktree.repository, self._store / f"{path}.git"
        if not copy.exists():
            repository.git("clone", "--quiet", "--bare", "--", str(self._root / path), str(copy))
        if url := inner.start("remote", "get-url", "origin").answer():
            repository.git(f"--git-dir={copy}", "remote", "set-url", "origin", url)
        self.kept.append(f"{path}.git")
        self.submodules.append(path)

    def _keep_new(self, entry: str) -> bool:
        new = (path for path in files_under(self._root, entry) if not self._before.is_untouched(self._root, path))
        if moved := [path for path in list(new) if path not in self._left_out and self._move(path)]:
            self.kept.append(entry if moved[1:] else moved[0])
        # What looks like a cache or a build's folder is passed over, unless it is what the task asked for.
        for path in self._named if not moved and entry.endswith("/") else ():
            if f"{path}/".startswith(entry) and not any(files_under(self._root, entry)) and self._move(path):
                self.kept.append(path)
        return bool(moved)

    def _move(self, path: str) -> bool:
        if not os.path.lexists(self._root / path):
            return False
        (self._store / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._root / path, self._store / path)
        return True


def _is_an_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") and any(folder.glob("[bS]*/python*"))


def _installed_in(path: str) -> str:
    """The outermost folder of packages that holds `path`, or nothing."""
    parts = path.split("/")
    return next(filter(is_by_product, ("/".join(parts[:length]) for length in range(1, len(parts)))), "")

"""The git commands that write: worktrees, commits and refs. None touches the person's index or files."""

from __future__ import annotations

import os
import shutil
import subprocess
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from onplan.checks.git import without_git_variables
from onplan.checks.process import kill_group
from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.store.files import read_own

# The person's hooks expect a person's checkout, and a recorded resolution would hide a conflict.
_SETTINGS = (f"core.hooksPath={os.devnull}", "rerere.enabled=false", "gc.auto=0", "maintenance.auto=false")
_STAND_IN = ("user.name=onplan", "user.email=onplan@localhost")
_BY_PRODUCTS = (":(glob)**/__pycache__/**", ":(glob)**/.pytest_cache/**")
_NETWORK_SECONDS = 600


class GitError(InputError):
    """git refused or failed."""


class Repository:
    def __init__(self, tree: str) -> None:
        if not shutil.which("git") or not os.path.exists(os.path.join(tree, ".git")):
            raise InputError(f"this needs git, and {line(tree)} to be a repository; run `git init` there")
        self.tree = Path(tree)
        # Commands that list the worktrees fail on one that is half made.
        self.listing = threading.Lock()
        self._settings: tuple[str, ...] = _SETTINGS
        if not self.ask("var", "GIT_COMMITTER_IDENT") or not self.ask("var", "GIT_AUTHOR_IDENT"):
            self._settings += _STAND_IN

    def call(
        self, *arguments: str, feed: str = "", folder: Path | None = None, timeout: float | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        # In a session of its own, so that no signal meant for us leaves a lock or half a ref behind.
        with subprocess.Popen(
            ["git", *(word for setting in self._settings for word in ("-c", setting)), *arguments],
            cwd=folder or self.tree,
            env={**without_git_variables(os.environ), "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, errors = process.communicate(os.fsencode(feed), timeout)
            except subprocess.TimeoutExpired:
                kill_group(process)
                raise GitError(f"git {arguments[0]} did not end within {timeout} s") from None
        return subprocess.CompletedProcess(arguments, process.returncode, output, errors)

    def git(self, *arguments: str, feed: str = "", folder: Path | None = None, timeout: float | None = None) -> str:
        result = self.call(*arguments, feed=feed, folder=folder, timeout=timeout)
        if result.returncode:
            raise GitError(f"git failed: {line(result.stderr.decode(errors='replace'), 400)}")
        return os.fsdecode(result.stdout).removesuffix("\n")

    def ask(self, *arguments: str) -> str:
        """For questions whose answer may be no."""
        result = self.call(*arguments)
        return "" if result.returncode else os.fsdecode(result.stdout).strip()

    def resolve(self, name: str) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return not self.call("merge-base", "--is-ancestor", ancestor, commit).returncode

    def changed(self, old: str, new: str) -> list[str]:
        return self.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new).split("\0")[:-1]

    def has_remote(self, name: str) -> bool:
        return name in self.git("remote").split("\n")

    def push(self, remote: str, refspec: str) -> None:
        self.git("push", "--quiet", "--no-follow-tags", "--", remote, refspec, timeout=_NETWORK_SECONDS)

    def fetch(self, remote: str, ref: str) -> None:
        with self.listing:
            self.git(
                "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote, ref, timeout=_NETWORK_SECONDS
            )

    @cached_property
    def common_folder(self) -> Path:
        return (self.tree / self.git("rev-parse", "--git-common-dir")).resolve()

    def worktrees_in(self, folder: Path) -> list[Worktree]:
        found = (
            Worktree(self, (record / read_own(f"{record}/gitdir").strip()).resolve().parent, record)
            for record in self.common_folder.glob("worktrees/*/")
        )
        return [worktree for worktree in found if worktree.path.parent == folder]

    def add_worktree(self, path: Path, commit: str) -> Worktree:
        with self.listing:
            self.git("worktree", "add", "--quiet", "--detach", "--no-checkout", str(path), commit)
        worktree = Worktree(self, path, path / read_own(f"{path}/.git").removeprefix("gitdir:").strip())
        worktree.git("reset", "--quiet", "--hard", commit)
        return worktree


class Worktree:
    def __init__(self, repository: Repository, path: Path, record: Path) -> None:
        """`record` is its folder inside `.git`."""
        self.repository, self.path, self._record = repository, path, record.resolve()

    def git(self, *arguments: str, feed: str = "") -> str:
        # Both are named: were the agent to delete `.git`, git would climb to the person's checkout.
        place = (f"--git-dir={self._record}", f"--work-tree={self.path}")
        return self.repository.git(*place, *arguments, feed=feed, folder=self.path)

    def reset(self, commit: str) -> None:
        """Ignored files go too: what one attempt's checks built must not vouch for the next."""
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "-ffdxq")

    def commit(self, parent: str, message: str, left_out: Sequence[str]) -> str:
        """One commit of all that differs from `parent`, whatever the agent committed or checked out."""
        (self._record / "index.lock").unlink(missing_ok=True)  # of a git that was ended with the agent
        self.git("add", "--all")
        paths = "\0".join([*_BY_PRODUCTS, *(f":(literal){path}" for path in left_out)])
        self.git("reset", "--quiet", parent, "--pathspec-from-file=-", "--pathspec-file-nul", feed=paths)
        return self.git("commit-tree", self.git("write-tree"), "-p", parent, feed=message)

    def remove(self) -> None:
        """By hand, because `git worktree prune` would also drop the person's own that are out of reach."""
        shutil.rmtree(self.path, ignore_errors=True)
        with self.repository.listing:
            shutil.rmtree(self._record, ignore_errors=True)

"""The git commands that write: worktrees, commits and refs. None touches the person's index or files."""

from __future__ import annotations

import os
import shutil
import threading
from functools import cached_property
from pathlib import Path

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.store.files import read_own
from onplan.system.git import Git

# The person's hooks expect a person's checkout, and a recorded resolution would hide a conflict.
_SETTINGS = (f"core.hooksPath={os.devnull}", "rerere.enabled=false", "gc.auto=0", "maintenance.auto=false")
_STAND_IN = ("user.name=onplan", "user.email=onplan@localhost")
_NETWORK_SECONDS = 600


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

    def start(self, *arguments: str, folder: Path | None = None) -> Git:
        return Git(folder or self.tree, *(word for each in self._settings for word in ("-c", each)), *arguments)

    def git(self, *arguments: str, feed: str = "", folder: Path | None = None, timeout: float | None = None) -> str:
        output = self.start(*arguments, folder=folder).output(os.fsencode(feed), timeout)
        return os.fsdecode(output).removesuffix("\n")

    def ask(self, *arguments: str) -> str:
        """For questions whose answer may be no."""
        return self.start(*arguments).answer() or ""

    def resolve(self, name: str) -> str:
        return self.ask("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}")

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.start("merge-base", "--is-ancestor", ancestor, commit).succeeds()

    def changed(self, old: str, new: str) -> list[str]:
        return self.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new).split("\0")[:-1]

    def has_remote(self, name: str) -> bool:
        return name in self.git("remote").split("\n")

    def push(self, remote: str, commit: str, ref: str) -> None:
        """With no commit, it deletes the ref. A plus before the commit forces it."""
        if commit:
            self._large_files("push", remote, commit.removeprefix("+"))
        self.git("push", "--quiet", "--no-follow-tags", "--", remote, f"{commit}:{ref}", timeout=_NETWORK_SECONDS)

    def fetch(self, remote: str, ref: str, into: str = "") -> None:
        options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules")
        with self.listing:
            self.git("fetch", *options, "--", remote, f"+{ref}:{into}" if into else ref, timeout=_NETWORK_SECONDS)

    def fetch_large_files(self, remote: str, commit: str) -> None:
        self._large_files("fetch", remote, commit)

    def _large_files(self, verb: str, remote: str, commit: str) -> None:
        """A commit holds only pointers to what Git LFS stores, and the hook that would send that is off."""
        uses_lfs = ("grep", "--quiet", "filter=lfs", commit, "--", ".gitattributes", "*/.gitattributes")
        if self.ask("config", "filter.lfs.clean") and self.start(*uses_lfs).succeeds():
            self.git("lfs", verb, remote, commit, timeout=_NETWORK_SECONDS)

    @cached_property
    def common_folder(self) -> Path:
        return (self.tree / self.git("rev-parse", "--git-common-dir")).resolve()

    def worktrees(self) -> list[Worktree]:
        """The linked ones."""
        return [
            Worktree(self, (record / read_own(f"{record}/gitdir").strip()).resolve().parent, record)
            for record in self.common_folder.glob("worktrees/*/")
        ]

    def worktrees_in(self, folder: Path) -> list[Worktree]:
        return [worktree for worktree in self.worktrees() if worktree.path.parent == folder]

    def checkouts_of(self, ref: str) -> list[str]:
        """The work trees in which a branch is checked out."""
        with self.listing:
            listed = self.git("worktree", "list", "--porcelain").split("\n\n")
        return [
            each.partition("\n")[0].removeprefix("worktree ") for each in listed if f"\nbranch {ref}\n" in f"{each}\n"
        ]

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
        # Both are named: were the agent to delete `.git`, git would climb to the person's checkout.
        self._place = (f"--git-dir={self._record}", f"--work-tree={self.path}")

    def start(self, *arguments: str) -> Git:
        return self.repository.start(*self._place, *arguments, folder=self.path)

    def git(self, *arguments: str) -> str:
        return self.repository.git(*self._place, *arguments, folder=self.path)

    def reset(self, commit: str) -> None:
        """Ignored files go too: what one attempt's checks built must not vouch for the next."""
        self.git("checkout", "--quiet", "--force", "--detach", commit)
        self.git("clean", "-ffdxq")

    def point_at(self, commit: str) -> None:
        """Moves HEAD alone, and no branch that the agent has checked out."""
        for name in ("index.lock", "HEAD.lock"):  # of a git that was ended with the agent
            (self._record / name).unlink(missing_ok=True)
        if read_own(f"{self._record}/HEAD").strip() != commit:
            self.git("update-ref", "--no-deref", "HEAD", commit)

    def remove(self) -> None:
        """By hand, because `git worktree prune` would also drop the person's own that are out of reach."""
        shutil.rmtree(self.path, ignore_errors=True)
        with self.repository.listing:
            shutil.rmtree(self._record, ignore_errors=True)

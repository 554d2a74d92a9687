"""The branch `onplan/<plan id>`, on which results land."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.text import line
from onplan.runner.job import branch_of
from onplan.runner.repository import Repository


class Branch:
    def __init__(self, repository: Repository, plan: str) -> None:
        self._repository, self.name = repository, branch_of(plan)
        self.ref = f"refs/heads/{self.name}"
        self.tip, self._shared = repository.resolve(self.ref), ""

    def open(self) -> None:
        """It starts at the person's HEAD, and moves up to it whenever they have merged all that it holds."""
        repository = self._repository
        # Only one run holds this branch, so a lock on it was left by a crash.
        (repository.common_folder / f"{self.ref}.lock").unlink(missing_ok=True)
        head, tip = repository.resolve("HEAD"), repository.resolve(self.ref)
        if not head and not tip:
            head = repository.git("commit-tree", repository.git("mktree"), "-m", "Start")
        self.move(tip, head if head and (not tip or repository.contains(head, tip)) else tip)

    def move(self, old: str, new: str, *, dropping: str = "") -> None:
        """Fails unless the branch is still at `old`. `dropping` is a ref that goes in the same step."""
        with self._repository.listing:
            worktrees = self._repository.git("worktree", "list", "--porcelain").split("\n")
        if f"branch {self.ref}" in worktrees:
            raise InputError(
                f"{line(self.name)} is checked out, and the run must move it; "
                "switch away (`git switch --detach` stays on the same code) and run again"
            )
        change = f"update {self.ref} {new} {old}\n" if old else f"create {self.ref} {new}\n"
        self._repository.git("update-ref", "--stdin", feed=f"{change}delete {dropping}\n" if dropping else change)
        self.tip = new

    def landing_of(self, token: str, base: str) -> str:
        """The commit with which an attempt has already landed, or nothing."""
        trailer = f"--grep=Onplan-Attempt: {token}"
        return self._repository.git("rev-list", "-1", "--fixed-strings", trailer, f"{base}..{self.ref}")

    def share(self, remote: str) -> None:
        """Without that remote, the workers' clones must be of this very repository."""
        if self.tip != self._shared and self._repository.has_remote(remote):
            self._repository.push(remote, f"{self.tip}:{self.ref}")
            self._shared = self.tip

    @property
    def is_merged(self) -> bool:
        return not self.tip or self._repository.contains("HEAD", self.ref)

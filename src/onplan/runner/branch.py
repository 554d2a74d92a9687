"""The branch `onplan/<plan id>`, on which results land. While a run lasts, only that run moves it."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.plan import run_branch
from onplan.core.text import line
from onplan.runner.job import attempt_ref, base_ref
from onplan.runner.repository import Repository
from onplan.store.places import STATE
from onplan.system.git import GitError


class Branch:
    def __init__(self, repository: Repository, plan: str) -> None:
        self._repository, self._plan, self.name = repository, plan, run_branch(plan)
        self.ref = f"refs/heads/{self.name}"
        # Where the run last put the branch. It outlasts a crash, which an agent's commit must not survive.
        self._judged = attempt_ref(plan, "judged")
        self.tip = repository.resolve(self.ref)
        self._pushed_to_branch = self._pushed_to_base_ref = ""  # the tip that the remote last got in each way
        self.remarks: list[str] = []  # for the person
        for ref in (self.ref, self._judged):  # only one run holds these, so a lock was left by a crash
            (repository.common_folder / f"{ref}.lock").unlink(missing_ok=True)
        judged = repository.resolve(self._judged)
        if self.tip and judged and judged != self.tip and not self._is_the_persons(self.tip):
            self.tip = judged

    def start(self) -> str:
        """Where a run would begin: at the person's HEAD, whenever they have merged all that the branch holds."""
        head = self._repository.resolve("HEAD")
        return head if head and (not self.tip or self._repository.contains(head, self.tip)) else self.tip

    def open(self) -> None:
        self.move(self.start() or self._repository.git("commit-tree", self._repository.git("mktree"), "-m", "Start"))

    def _is_the_persons(self, commit: str) -> bool:
        """Whether a work tree's reflog has it. The agents' are gone by now, so only the person's are asked."""
        trees = (each.path for each in self._repository.worktrees())
        logs = (
            self._repository.ask("-C", str(tree), "rev-list", "-g", "-1000", "HEAD")
            for tree in (self._repository.tree, *trees)
        )
        return any(commit in log for log in logs)

    def close(self) -> None:
        """Call it once no agent is left. From then on the branch is the person's."""
        if self._repository.resolve(self.ref) != self.tip and not self._checkouts():
            self.move(self.tip)
        self._repository.git("update-ref", "-d", self._judged)

    def move(self, new: str, *, dropping: str = "") -> None:
        """What anyone else has put on the branch is set aside. `dropping` is a ref that goes in the same step."""
        if self._checkouts():
            raise InputError(
                f"{line(self.name)} is checked out, and the run must move it; "
                "switch away (`git switch --detach` stays on the same code) and run again"
            )
        steps = [f"update {self._judged} {new}", *([f"delete {dropping}"] if dropping else [])]
        try:
            self._swap(self.tip, new, steps)
        except GitError:
            found = self._repository.resolve(self.ref)
            if found and found != self.tip and not self._repository.contains(new, found):
                stray = attempt_ref(self._plan, f"stray-{found[:12]}")
                self._swap(found, new, [*steps, f"update {stray} {found}"])
                self.remarks.append(f"A commit on {self.name} that the run has not judged is set aside as {stray}")
            else:
                self._swap(found, new, steps)
        self.tip = new

    def _swap(self, old: str, new: str, steps: list[str]) -> None:
        change = f"update {self.ref} {new} {old}" if old else f"create {self.ref} {new}"
        self._repository.git("update-ref", "--stdin", feed="\n".join([change, *steps, ""]))

    def _checkouts(self) -> list[str]:
        """An agent's do not count: its files are what is judged, wherever its HEAD points."""
        return [path for path in self._repository.checkouts_of(self.ref) if f"/{STATE}/worktrees/" not in path]

    def landing_of(self, token: str, base: str) -> str:
        """The commit with which an attempt has already landed, or nothing."""
        trailer = f"--grep=Onplan-Attempt: {token}"
        return self._repository.git("rev-list", "-1", "--fixed-strings", trailer, f"{base}..{self.tip}")

    def share(self, remote: str) -> None:
        """Without that remote, the workers' clones must be of this very repository."""
        if self.tip != self._pushed_to_branch and self._repository.has_remote(remote):
            self._repository.push(remote, self.tip, self.ref)
            self._pushed_to_branch = self.tip

    def share_for_workers(self, remote: str) -> None:
        """The remote's branch may have other commits, which are not ours to overwrite."""
        try:
            if self.tip != self._pushed_to_base_ref:
                self.share(remote)
        except GitError:
            self._repository.push(remote, f"+{self.tip}", base_ref(self._plan))
            self._pushed_to_base_ref = self.tip

    @property
    def is_merged(self) -> bool:
        return not self.tip or self._repository.contains("HEAD", self.tip)

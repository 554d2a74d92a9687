"""A task that `onplan run` landed is done only while its work is on the branch, which a person may delete or reset."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from onplan.core.facts import Finished, Reopened
from onplan.core.plan import run_branch
from onplan.core.standing import Standing
from onplan.ops.attempts import is_landing_tree
from onplan.project import marking
from onplan.project.code import Code
from onplan.project.project import Project
from onplan.system.git import Git

Landing = tuple[str, Finished]  # with the key of its task
_FILES_READ = 8


def reopen_what_is_gone(project: Project, standing: Standing, tip: str) -> dict[str, str]:
    """By the id of each task that is open again, the commit that had its work. `tip` is where the run will begin."""
    gone = dict(_Search(project, standing, tip).gone(_landings(project, standing)))
    if gone:
        with project.ledger:
            for key in gone:
                reason = "its work is no longer on the run's branch, nor merged"
                project.record(standing.id, Reopened(reason=reason, is_work_gone=True), key)
        marking.write_marks(project, standing.progress, dict.fromkeys(gone, "pending"))
    return {task.id: gone[key] for key, task in zip(standing.keys, standing.tasks, strict=True) if key in gone}


def discarded(project: Project, standing: Standing) -> str:
    """What to tell the person, or nothing. It reopens nothing: they may only be on a branch from before the merge."""
    branch, latest = run_branch(standing.id), _landings(project, standing)[-1:]
    tips = (Git(project.tree, "rev-parse", "--quiet", "--verify", ref).answer() for ref in ("HEAD", branch))
    if not latest or not all(any(_Search(project, standing, tip).gone(latest)) for tip in tips if tip):
        return ""
    return (
        f"work that `onplan run` landed is neither on {branch} nor merged here, so `onplan run` would do it again. "
        f"To have it back: git branch -f {branch} {latest[0][1].commit[:12]}"
    )


def _landings(project: Project, standing: Standing) -> list[Landing]:
    """Oldest first, of the tasks that are finished now, and have not been done again elsewhere."""
    found: list[Landing] = []
    for event in project.ledger.events(standing.id, kinds=["done", "submitted", "reopened"]):
        fact = event.fact
        if isinstance(fact, Finished) and fact.commit and is_landing_tree(fact.tree, standing.id):
            found.append((event.task, fact))
        elif (isinstance(fact, Reopened) and fact.is_work_gone) or (isinstance(fact, Finished) and fact.files):
            found = [each for each in found if each[0] != event.task]
    states = dict(zip(standing.keys, standing.states, strict=True))
    return [each for each in found if states.get(each[0]) in ("done", "pending_verification")]


class _Search:
    """For the work of landings in one commit, where a squash, a rebase or a cherry-pick may have put it."""

    def __init__(self, project: Project, standing: Standing, tip: str) -> None:
        self._tree, self._tip, self._code = project.tree, tip, Code(project, standing.progress)

    def gone(self, landings: Sequence[Landing]) -> Iterator[tuple[str, str]]:
        """From the newest, since a later task that is there may have rewritten an earlier one's files."""
        if not landings:
            return
        commits = "".join(f"{fact.commit}\n" for _, fact in landings)
        not_in_tip = [f"^{self._tip}"] if self._tip else []
        absent = self._git("rev-list", "--ignore-missing", "--stdin", *not_in_tip, feed=commits)
        known, rewritten = self._git("cat-file", "--batch-check", feed=commits), set[str]()
        for key, fact in reversed(landings):
            is_pruned = f"{fact.commit} missing" in known
            if fact.commit not in absent and not is_pruned:
                continue
            paths = [path for path in fact.files if path not in rewritten][:_FILES_READ]
            if not paths or (self._tip and (self._has_files if is_pruned else self._has_changes)(fact, paths)):
                rewritten.update(fact.files)
            else:
                yield key, fact.commit

    def _has_files(self, fact: Finished, paths: list[str]) -> bool:
        """git has pruned the commit, so only the names and ids of its files are left to go by."""
        after = self._code.named(fact.baseline)
        ids = (self._code.snapshots.identities(after.snapshot, paths) if after else None) or {}
        made = {path: blob for path, blob in ids.items() if blob}
        now = {
            path: Git(self._tree, "rev-parse", "--quiet", "--verify", f"{self._tip}:{path}").answer() for path in made
        }
        return all(now.values()) or any(now[path] == blob for path, blob in made.items())

    def _has_changes(self, fact: Finished, paths: list[str]) -> bool:
        """A file that is missing may never have been here, so removals count only where there is nothing else."""
        entries = [self._entries(commit, paths) for commit in (f"{fact.commit}^", fact.commit, self._tip)]
        telling = [path for path in paths if path in entries[1]] or paths
        return sum(self._has_change(*(each.get(path, "") for each in entries)) for path in telling) * 2 >= len(telling)

    def _entries(self, commit: str, paths: list[str]) -> dict[str, str]:
        """By path, its mode, type and id."""
        listed = self._git("--literal-pathspecs", "ls-tree", "-z", commit, "--", *paths, feed="").split("\0")[:-1]
        return {path: entry for entry, _, path in (each.partition("\t") for each in listed)}

    def _has_change(self, before: str, after: str, now: str) -> bool:
        """Most of the lines that it added are there, or else most of those that it removed are not."""
        if now in (before, after) or not (now and after):
            return now == after
        if before.split()[2:] == after.split()[2:]:
            return now.split()[0] == after.split()[0]  # it changed only the mode
        old, new, present = map(self._lines, (before, after, now))
        added, removed = new - old, old - new
        return len(added & present) * 2 > len(added) if added else len(removed & present) * 2 < len(removed)

    def _lines(self, entry: str) -> set[str]:
        text = self._git("cat-file", *entry.split()[1:], feed="") if " blob " in entry else ""
        return set(filter(str.strip, text.splitlines()))

    def _git(self, *arguments: str, feed: str) -> str:
        return os.fsdecode(Git(self._tree, *arguments).output(feed.encode()))

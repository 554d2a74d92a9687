"""A task is done only while its work is on the branch. A person may have deleted, reset or rewritten that."""

from __future__ import annotations

from collections.abc import Iterator

from onplan.core.facts import Finished, Reopened
from onplan.core.standing import Standing
from onplan.ops.attempts import is_landing_tree
from onplan.project import marking
from onplan.project.code import Code
from onplan.project.project import Project
from onplan.runner.repository import Repository
from onplan.system.git import GitError

_FILES_READ = 20


def reopen_what_is_gone(project: Project, repository: Repository, standing: Standing, tip: str) -> dict[str, str]:
    """By the id of each task that is open again, the commit that had its work. `tip` is where the run will begin."""
    gone = dict(_gone(repository, Code(project, standing.progress), _landings(project, standing), tip))
    if gone:
        with project.ledger:
            for key in gone:
                reason = "its work is no longer on the run's branch, nor merged"
                project.record(standing.id, Reopened(reason=reason, is_work_gone=True), key)
        marking.write_marks(project, standing.progress, dict.fromkeys(gone, "pending"))
    return {task.id: gone[key] for key, task in zip(standing.keys, standing.tasks, strict=True) if key in gone}


def _landings(project: Project, standing: Standing) -> list[tuple[str, Finished]]:
    """Oldest first, of the tasks that are finished now."""
    found: list[tuple[str, Finished]] = []
    for event in project.ledger.events(standing.id, kinds=["done", "submitted", "reopened"]):
        fact = event.fact
        if isinstance(fact, Reopened) and fact.is_work_gone:
            found = [each for each in found if each[0] != event.task]
        elif isinstance(fact, Finished) and fact.commit and is_landing_tree(fact.tree, standing.id):
            found.append((event.task, fact))
    states = dict(zip(standing.keys, standing.states, strict=True))
    return [each for each in found if states.get(each[0]) in ("done", "pending_verification")]


def _gone(
    repository: Repository, code: Code, landings: list[tuple[str, Finished]], tip: str
) -> Iterator[tuple[str, str]]:
    """From the newest, since a later task that is there may have rewritten an earlier one's lines."""
    if not landings:
        return
    commits = "".join(f"{fact.commit}\n" for _, fact in landings)
    absent = repository.git("rev-list", "--ignore-missing", "--stdin", *[f"^{tip}"] * bool(tip), feed=commits).split()
    known = repository.git("cat-file", "--batch-check", feed=commits)
    rewritten: set[str] = set()
    for key, fact in reversed(landings):
        is_pruned = f"{fact.commit} missing" in known
        if fact.commit not in absent and not is_pruned:
            continue
        is_there = not rewritten.isdisjoint(fact.files) or (
            _has_its_files(repository, code, fact, tip) if is_pruned else _has_a_copy(repository, fact, tip)
        )
        if is_there:
            rewritten.update(fact.files)
        else:
            yield key, fact.commit


def _has_its_files(repository: Repository, code: Code, fact: Finished, tip: str) -> bool:
    """git has pruned the commit, so only the names and ids of its files are left to go by."""
    after = code.named(fact.baseline)
    made = (code.snapshots.identities(after.snapshot, fact.files[:_FILES_READ]) if after else None) or {}
    now = {path: repository.ask("rev-parse", "--quiet", "--verify", f"{tip}:{path}") if tip else "" for path in made}
    return any(now[path] == blob for path, blob in made.items()) or all(
        now[path] for path, blob in made.items() if blob
    )


def _has_a_copy(repository: Repository, fact: Finished, tip: str) -> bool:
    """As after a squash, a rebase or a cherry-pick."""
    paths = repository.changed(f"{fact.commit}^", fact.commit)[:_FILES_READ]
    return not paths or any(tip and _has_change(repository, fact.commit, tip, path) for path in paths)


def _has_change(repository: Repository, commit: str, tip: str, path: str) -> bool:
    """Most of the lines that it added are there, or else most of those that it removed are not."""
    before, after, now = (_lines(repository, each, path) for each in (f"{commit}^", commit, tip))
    if now in (before, after) or now is None:
        return now == after
    added, removed = (after or set()) - (before or set()), (before or set()) - (after or set())
    return len(added & now) * 2 > len(added) if added else len(removed & now) * 2 < len(removed)


def _lines(repository: Repository, commit: str, path: str) -> set[bytes] | None:
    try:
        return set(map(bytes.strip, repository.start("cat-file", "blob", f"{commit}:{path}").output().split(b"\n"))) - {
            b""
        }
    except GitError:
        return None

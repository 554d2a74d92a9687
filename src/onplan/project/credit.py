"""Not every change in a work tree is a task's doing: a merge, a rebase or a reset brings in the work of others."""

from __future__ import annotations

from onplan.core.record import Record
from onplan.system.branches import branch_of
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from onplan.core.standing import Standing
    from onplan.evidence.change import Change
    from onplan.project.code import Code, State

_TRUNKS = ("main", "master", "trunk", "develop")


class OwnChange(Record):
    change: Change  # without the files that are just as others left them
    shared: Sequence[Change] = ()  # what others did to the files that remain


def own_change(
    code: Code, standing: Standing, before: State | None, after: State | None, *, of_task: bool
) -> OwnChange | None:
    """The trunk's commits are nobody's work in the plan. Nor are other tasks' the work `of_task`."""
    change = code.change(before, after)
    if not change or not before or not after:
        return None
    others = list(_brought_in(code, standing, before, after, of_task)) if change.files else []
    theirs = {(file.path, file.after) for other in others for file in other.files}
    files = [file for file in change.files if (file.path, file.after) not in theirs]
    paths = {file.path for file in files}
    shared = [other.replace(files=[file for file in other.files if file.path in paths]) for other in others]
    return OwnChange(change=change.replace(files=files), shared=[other for other in shared if other.files])


def _brought_in(code: Code, standing: Standing, before: State, after: State, of_task: bool) -> Iterator[Change]:
    tree, then, now = code.snapshots.tree, before.snapshot.head, after.snapshot.head
    has_moved = bool(then and now and then != now)
    pairs = [tuple(map(code.of_commit, commits)) for commits in _trunk_commits(tree, then, now)] if has_moved else []
    if of_task:
        elsewhere = (name for where, name in standing.progress.done_code.items() if where != code.linked_tree)
        pairs += [(code.named(standing.progress.first_code), code.named(name)) for name in elsewhere]
    for start, end in pairs:
        yield from filter(None, [code.change(start, end)])
    # What an earlier task did has been taken out again, or left behind on its branch.
    if of_task and (standing.thrown_away or standing.elsewhere) and (undone := code.change(before, code.at_approval())):
        yield undone


def _trunk_commits(tree: str, then: str, now: str) -> list[tuple[str, str]]:
    """From where to where the trunk's share of this history has grown, unless with commits that were made here."""
    branch = branch_of(tree)
    names = [f"refs/heads/{name}" for name in _TRUNKS if name != branch]
    names += [f"refs/remotes/*/{name}" for name in (*_TRUNKS, "HEAD")]
    refs = (Git(tree, "for-each-ref", "--format=%(refname)", *names).answer() or "").split()
    end = Git(tree, "merge-base", now, *refs).answer() if refs else None
    start = Git(tree, "merge-base", then, end).answer() if end else None
    if not start or not end or start == end:
        return []
    added, log = (
        Git(tree, "rev-list", f"{start}..{end}"),
        Git(tree, "reflog", "--format=%H %gs", branch or "HEAD", "--"),
    )
    moves = (entry.partition(" ") for entry in (log.answer() or "").split("\n"))
    made_here = {commit for commit, _, action in moves if action.startswith("commit")}
    return [(start, end)] if made_here.isdisjoint((added.answer() or "").split()) else []

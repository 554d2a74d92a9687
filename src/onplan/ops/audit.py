"""`audit`: the flags and notes of any change. It needs no plan, runs nothing and writes nothing."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.text import quoted
from onplan.evidence import commits
from onplan.evidence.flags import read_change
from onplan.system.git import Git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.findings import ChangeReading
    from onplan.evidence.change import Change


def audit(folder: str, revisions: str = "") -> ChangeReading:
    """`revisions` means what it means to `git diff`: BASE..HEAD, BASE...HEAD, or BASE against the work tree."""
    root = Git(folder, "rev-parse", "--show-cdup").answer()
    if root is None:
        raise InputError("audit reads a change from git, and this folder is in no repository")
    return read_change(_change(f"{folder}/{root}", revisions))


def _change(root: str, revisions: str) -> Change:
    if not revisions:
        return commits.uncommitted(root, Git(root, "rev-parse", "--verify", "--quiet", "HEAD").answer())
    if ".." not in revisions:
        return commits.uncommitted(root, commits.commit_id(root, revisions))
    dots = "..." if "..." in revisions else ".."
    base, head = (commits.commit_id(root, name or "HEAD") for name in revisions.split(dots, 1))
    if dots == "..":
        return commits.between(root, base, head)
    if fork := Git(root, "merge-base", base, head).answer():
        return commits.between(root, fork, head)
    raise InputError(f"the two ends of {quoted(revisions)} share no commit; a shallow clone may have to fetch more")

"""Work that `onplan run` has landed on its branch, and that this work tree lacks."""

from __future__ import annotations

from onplan.project.memos import Memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project

LANDED = Memo("landed:", str)  # by plan, the latest commit


def unmerged(project: Project, standing: Standing) -> str:
    """What to tell the person about it, or nothing. Checks run here would judge the wrong code."""
    commit = LANDED.get(project, standing.id)
    if not commit:
        return ""
    from onplan.system.git import Git

    branch = f"onplan/{standing.id}"

    def holds(ref: str) -> bool:
        return Git(project.tree, "merge-base", "--is-ancestor", commit, ref).succeeds()

    if holds("HEAD") or not holds(f"refs/heads/{branch}"):  # after a squash merge, deleting the branch ends it
        return ""
    return f"the work of `onplan run` is on {branch}, not here; to merge it: git merge {branch}"

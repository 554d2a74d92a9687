"""`Protect`: the files that must stay as they were at approval."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.globs import matcher
from onplan.core.text import some

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from onplan.core.standing import Standing
    from onplan.project.project import Project


def protected_changes(project: Project, standing: Standing, glob_lists: Iterable[Sequence[str]]) -> list[str]:
    matchers = [matcher(globs, standing.contract.folder) for globs in glob_lists if globs]
    if not matchers:
        return []
    from onplan.evidence.protected import differences, hash_protected

    stored: dict[str, str] = project.ledger.blob(standing.contract.protected)
    approved = {path: content for path, content in stored.items() if any(fits(path) for fits in matchers)}
    return differences(approved, hash_protected(project.tree, matchers, project.planning_files(), approved))


def require_protected(project: Project, standing: Standing, *under_way: int) -> None:
    if changed := protected_changes(project, standing, standing.protect_lists(*under_way)):
        raise RefusedError(
            f"protected files differ from the approval: {some(changed, 10)}. Put them back, or ask a person "
            'to approve the change: onplan pause waiting_user -m "why they must change"'
        )

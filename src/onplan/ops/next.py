"""`next`: the task to do now. It records nothing."""

from __future__ import annotations

from onplan.ops.outcome import Outcome, within_limits
from onplan.project import selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def next_task(project: Project, plan: str | None = None) -> Outcome:
    standing = selection.current(project, plan)
    is_plain = standing.approved and not standing.away
    return within_limits(project, standing, "" if is_plain else "\n".join(standing.warnings))

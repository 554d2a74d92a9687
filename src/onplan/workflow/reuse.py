"""A path is not a plan: the same name can hold another plan later, or in another worktree."""

from __future__ import annotations

from onplan.core.amendment import is_another_plan
from onplan.core.errors import InputError, LedgerError
from onplan.workflow import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.workflow.project import Project


def file_was_reused(project: Project, standing: Standing) -> bool:
    """Whether an ended plan's file now holds another plan, which must not inherit its progress."""
    progress = standing.progress
    if progress.state not in ("complete", "archived") or not standing.amendment or standing.is_unreadable:
        return False
    document = reading.parse(reading.read_file(project, progress), progress, standing.contract.plan.choice)
    lost_its_ticks = "done" in standing.states and "done" not in document.marks
    return lost_its_ticks or is_another_plan(standing.contract.plan, document.plan)


def differs_in(project: Project, progress: Progress, tree: str) -> bool:
    """Whether the file of that name in the work tree `tree` is another plan, and not a copy of this one."""
    try:
        here = reading.read_file(project, progress.replace(tree=tree))
        known = reading.load(project, progress).contract.plan
        return is_another_plan(known, reading.parse(here, progress, known.choice).plan)
    except LedgerError:
        raise
    except InputError:
        return False

"""A path is not a plan: one name can hold another plan later, or in another worktree, and files move."""

from __future__ import annotations

import os

from onplan.core.amendment import is_another_plan
from onplan.core.errors import InputError, LedgerError
from onplan.project import reading

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.progress import Progress
    from onplan.core.standing import Standing
    from onplan.formats import Document
    from onplan.project.project import Project


def file_was_reused(project: Project, standing: Standing) -> bool:
    """Whether an ended plan's file now holds another plan, which must not inherit its progress."""
    progress = standing.progress
    if progress.state not in ("complete", "archived") or not standing.amendment or standing.is_unreadable:
        return False
    document = reading.parse(reading.read_file(project, progress), progress, standing.contract)
    return _lost_its_ticks(standing, document) or is_another_plan(standing.contract.plan, document.plan)


def was_replaced(project: Project, standing: Standing) -> bool:
    """Whether the file of a plan that has not ended now holds another. A new goal alone is an amendment."""
    if not standing.progress.contract or not standing.amendment or standing.is_unreadable:
        return False
    document = reading.parse(reading.read_file(project, standing.progress), standing.progress, standing.contract)
    is_unmarked = standing.away or _lost_its_ticks(standing, document)
    return bool(is_unmarked) and is_another_plan(standing.contract.plan, document.plan)


def _lost_its_ticks(standing: Standing, document: Document) -> bool:
    return any(standing.progress.task(key).state == "done" for key in standing.keys) and "done" not in document.marks


def is_unchanged_in(project: Project, progress: Progress, tree: str) -> bool:
    """Whether the work tree `tree` has the plan as it was approved. An ended plan must still have its ticks."""
    try:
        copy = progress.replace(tree=tree)
        said = reading.reading_of(project, copy, reading.read_file(project, copy))
    except LedgerError:
        raise
    except InputError:
        return False
    return not said.amendment and (progress.state != "complete" or "done" in said.marks)


def differs_in(project: Project, progress: Progress, tree: str) -> bool:
    """Whether the file of that name in the work tree `tree` is another plan, and not a copy of this one."""
    try:
        here = reading.read_file(project, progress.replace(tree=tree))
        known = reading.load(project, progress).contract
        return is_another_plan(known.plan, reading.parse(here, progress, known).plan)
    except LedgerError:
        raise
    except InputError:
        return False


def moved_here(project: Project, draft: Progress, choice: str) -> Progress:
    """The live plan whose file is gone and now stands at the draft's path, else the draft."""
    for entry in reversed(project.live_plans()):
        progress = project.ledger.progress(entry.id)
        if progress and not os.path.exists(project.plan_file(progress)):
            found = reading.parse(reading.read_file(project, draft), draft, choice).plan
            if not is_another_plan(reading.load(project, progress).contract.plan, found):
                return progress.replace(path=draft.path, tree=draft.tree)
    return draft


def own_copy(project: Project, progress: Progress, tree: str) -> Progress:
    """The plan as the work tree `tree` has it, if that has a copy."""
    copy = progress.replace(tree=tree)
    return copy if os.path.isfile(project.plan_file(copy)) else progress


def amended_here(project: Project, progress: Progress) -> Progress:
    """A person who names this work tree's copy of the plan, having changed it, means that copy."""
    copy = own_copy(project, progress, project.linked_tree)
    if project.plan_file(copy) == project.plan_file(progress):
        return progress
    return copy if reading.reading_of(project, copy, reading.read_file(project, copy)).amendment else progress

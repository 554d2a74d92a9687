"""The brief, with what only the disk knows: the notes files, and what a task under way has changed."""

from __future__ import annotations

import os

from onplan.core.brief import brief as compose
from onplan.project import binding, selection
from onplan.project.project import NOTES_FILES
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def brief(project: Project, plan: str | None = None) -> str:
    """Where am I, where am I going, what is the goal, what have I learned, what have I done."""
    return brief_for(project, selection.current(project, plan))


def brief_for(project: Project, standing: Standing) -> str:
    notes = [files.relative(path, project.tree) for path in notes_files(project, standing) if os.path.isfile(path)]
    index = standing.next(project.actor)
    changed = None
    if index is not None and (task := standing.task_progress(index)).start_code and task.tree == project.linked_tree:
        from onplan.project.code import Code

        code = Code(project, standing.progress)
        changed = code.changed_paths(code.named(task.start_code), code.take())
    return compose(standing, project.actor, changed or (), notes, binding.limit_on(project, standing))


def notes_files(project: Project, standing: Standing) -> list[str]:
    folder = os.path.dirname(project.plan_file(standing.progress))
    return [os.path.join(folder, name) for name in NOTES_FILES]

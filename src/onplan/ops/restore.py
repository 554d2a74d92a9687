"""`restore`: writing the approved plan back, with today's marks."""

from __future__ import annotations

import os

from onplan.core.errors import RefusedError
from onplan.core.facts import Restored
from onplan.core.hashing import digest
from onplan.core.text import line
from onplan.ops.closing import conclude
from onplan.ops.outcome import Outcome, outcome
from onplan.project import reading, reuse, selection
from onplan.project.marking import write_marks
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.plan import Mark
    from onplan.project.checker import Show
    from onplan.project.project import Project

_MARKS: dict[str, Mark] = {"done": "done", "skipped": "skipped", "in_progress": "in_progress"}


def restore(project: Project, plan: str | None = None, *, show: Show = None, run_checks: bool = True) -> Outcome:
    """What the file held is kept in onplan's folder, so nothing is lost."""
    with project.ledger:
        standing = reading.load(project, selection.locate(project, plan))
        progress, name = standing.progress, line(standing.progress.path)
        if not progress.contract:
            raise RefusedError(f"{name} has not been approved, so there is nothing to write back")
        if standing.away:
            raise RefusedError(standing.away_warning)
        if not (standing.amendment or standing.added_to or standing.is_put_away):
            return outcome(standing, project.actor, f"{name} already holds the approved plan.")
        if not standing.is_unreadable:  # the change may be the person's own
            project.require_person("restore")
        if reuse.file_was_reused(project, standing):
            raise RefusedError(f"plan {standing.id} has ended, and {name} now holds another plan")
        path = project.plan_file(progress)
        if os.path.realpath(path) != path or os.path.isdir(path):
            raise RefusedError(f"{name} has become a link or a folder; remove that first")
        kept = _keep(project, path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        files.replace(path, reading.approved_file(project, standing.contract), durable=True)
        project.record(standing.id, Restored(path=progress.path, kept=kept))
    marks = {key: _MARKS.get(progress.task(key).state, "pending") for key in standing.keys}
    said = f"Wrote the approved plan back to {name}." + (f" What it held is kept in {line(kept)}." if kept else "")
    return conclude(project, write_marks(project, progress, marks), said, show, run_checks=run_checks)


def _keep(project: Project, path: str) -> str:
    if not os.path.exists(path):
        return ""
    with open(path, "rb") as file:
        held = file.read()
    copy = os.path.join(project.state_folder, "replaced", f"{digest(held)[:8]}-{os.path.basename(path)}")
    os.makedirs(os.path.dirname(copy), exist_ok=True)
    files.replace(copy, held, durable=True)
    return files.relative(copy, project.tree)

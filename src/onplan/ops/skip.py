"""`skip`: a person drops a task."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.facts import Skipped
from onplan.core.text import line, word
from onplan.ops.closing import conclude
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome
from onplan.project import binding, claims, selection
from onplan.project.marking import write_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.checker import Show
    from onplan.project.project import Project


def skip(
    project: Project,
    task: str,
    reason: str = "",
    *,
    plan: str | None = None,
    show: Show = None,
    run_checks: bool = True,
) -> Outcome:
    project.require_person("skip")
    standing = selection.current(project, plan)
    index = standing.find(task)
    key, name = standing.keys[index], word(standing.tasks[index].id)
    with project.ledger:
        standing = claims.reload(project, binding.enter(project, standing))
        if standing.states[index] == "done":
            raise RefusedError(f"task {name} is done; to skip it instead, first run: onplan reopen {name}")
        claims.reopen_if_thrown_away(project, standing, index)
        if standing.states[index] != "skipped":
            project.record(standing.id, Skipped(reason=checked_text(reason)), key)
    standing = write_marks(project, standing.progress, {key: "skipped"})
    return conclude(
        project, standing, f"Skipped task {name}: {line(standing.tasks[index].title)}.", show, run_checks=run_checks
    )

"""`park`: a person sets the plan aside until they resume it."""

from __future__ import annotations

from onplan.core.errors import RefusedError
from onplan.core.facts import Parked
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def park(project: Project, condition: str = "", *, plan: str | None = None) -> Outcome:
    project.require_person("park")
    standing, text = selection.current(project, plan), checked_text(condition)
    with project.ledger:
        progress = selection.register(project, standing.progress)
        if progress.state in ("complete", "archived"):
            raise RefusedError(f"plan {standing.id} is {progress.state}, so there is nothing to park")
        if (progress.state, progress.reason) != ("parked", text):
            project.record(standing.id, Parked(reason=text))
    said = f"Plan {standing.id} is parked; nothing is enforced. `onplan resume {standing.id}` takes it up again."
    return outcome(reading.load(project, progress), project.actor, said)

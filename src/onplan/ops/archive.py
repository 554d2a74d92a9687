"""`archive`: a person gives the plan up for good."""

from __future__ import annotations

from onplan.core.facts import Archived
from onplan.ops.note import checked_text
from onplan.ops.outcome import Outcome, outcome
from onplan.project import reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project


def archive(project: Project, reason: str = "", *, plan: str | None = None) -> Outcome:
    project.require_person("archive")
    standing, text = selection.current(project, plan), checked_text(reason)
    with project.ledger:
        progress = selection.register(project, standing.progress)
        if (progress.state, progress.reason) != ("archived", text):
            project.record(standing.id, Archived(reason=text))
    said = f"Plan {standing.id} is archived; nothing is enforced."
    return outcome(reading.load(project, progress), project.actor, said)

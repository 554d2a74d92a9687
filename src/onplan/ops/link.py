"""`link`: naming the pull request that `Requires: pr-merged` waits for."""

from __future__ import annotations

from onplan.core.errors import InputError
from onplan.core.facts import Linked, Reopened
from onplan.github import names
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, destination, reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def link(project: Project, pull_request: int | str, *, repo: str | None = None, plan: str | None = None) -> Outcome:
    """Names the plan's pull request, by number or address. GitHub is not asked until a task starts."""
    named, number = names.pull_request(str(pull_request))
    standing = selection.current(project, plan)
    issue_repo = (standing.progress.published or {}).get("repo")
    where = repo or named or destination.git_origin(project) or issue_repo or destination.usual(project)
    if not where:
        raise InputError(f"say where it is: onplan link --pr {number} --repo OWNER/NAME")
    where = names.repo_name(where)
    with project.ledger:
        standing = reading.load(project, binding.enter(project, standing).progress)
        record_link(project, standing, where, number)
    said = f"Linked pull request {where}#{number}."
    return outcome(reading.load(project, standing.progress), project.actor, said)


def record_link(project: Project, standing: Standing, repo: str, number: int) -> None:
    """What was blocked for want of another pull request is pending again, and is judged when it starts."""
    linked = Linked(repo=repo, number=number, summary=f"{repo}#{number}")
    if standing.progress.pull_request != linked.event_data():
        project.record(standing.id, linked)
    for key in standing.keys:
        if standing.progress.task(key).blocked_by == "merge":
            project.record(standing.id, Reopened(reason=f"{linked.summary} was linked"), key)

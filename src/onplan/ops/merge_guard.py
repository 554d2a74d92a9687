"""`Requires: pr-merged`, and `link`, which names the pull request."""

from __future__ import annotations

from onplan.core.errors import InputError, PersistentBlockError, TransientBlockError
from onplan.core.text import word
from onplan.github.errors import GitHubError, UnavailableError
from onplan.ops.outcome import Outcome, outcome
from onplan.project import binding, reading, selection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.project.project import Project


def require_merged(project: Project, standing: Standing, index: int) -> None:
    name, linked = word(standing.tasks[index].id), standing.progress.pull_request
    if not linked:
        raise PersistentBlockError(
            f"task {name} requires a merged pull request, and none is linked; run: onplan link --pr N"
        )
    needs = f"task {name} requires pull request {linked['repo']}#{linked['number']} to be merged"
    try:
        state = _pull_state(project, linked["repo"], linked["number"])
    except UnavailableError as error:
        raise TransientBlockError(f"{needs}, and {error}; try again later") from None
    except (GitHubError, InputError) as error:
        raise PersistentBlockError(f"{needs}, but it cannot be read: {error}") from None
    if state == "open":
        raise TransientBlockError(f"{needs}, and it is still open; once it is, run: onplan start {name}")
    if state == "closed":
        raise PersistentBlockError(f"{needs}, but it was closed unmerged; reopen it, or run: onplan link --pr N")


def link(project: Project, pull_request: int | str, *, repo: str | None = None, plan: str | None = None) -> Outcome:
    """Names the plan's pull request, by number or address. GitHub is not asked until a task starts."""
    from onplan.github import names
    from onplan.publish import destination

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
    linked = {"repo": repo, "number": number, "summary": f"{repo}#{number}"}
    if standing.progress.pull_request != linked:
        project.record(standing.id, "linked", **linked)
    for key in standing.keys:
        if standing.progress.task(key).blocked_by == "merge":
            project.record(standing.id, "reopened", key, reason=f"{linked['summary']} was linked")


def _pull_state(project: Project, repo: str, number: int) -> str:
    try:
        from onplan.github.client import Client
        from onplan.github.rest import Repository
    except ModuleNotFoundError:
        raise InputError("onplan was installed without its 'github' extra") from None
    with Client(project.env) as client:
        return Repository(client, repo).pull_state(number)

"""`Requires: pr-merged`."""

from __future__ import annotations

from onplan.core.errors import InputError, PersistentBlockError, TransientBlockError
from onplan.core.text import word
from onplan.github.errors import GitHubError, UnavailableError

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


def _pull_state(project: Project, repo: str, number: int) -> str:
    try:
        from onplan.github.client import Client
        from onplan.github.rest import Repository
    except ModuleNotFoundError:
        raise InputError("onplan was installed without its 'github' extra") from None
    with Client(project.env) as client:
        return Repository(client, repo).pull_state(number)

"""`Requires: pr-merged`."""

from __future__ import annotations

from onplan.core.errors import InputError, PersistentBlockError, TransientBlockError
from onplan.core.facts import Linked
from onplan.core.text import line, word
from onplan.github.errors import GitHubError, UnavailableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.core.standing import Standing
    from onplan.github.rest import Pull
    from onplan.project.project import Project


def require_merged(project: Project, standing: Standing, index: int) -> None:
    name = word(standing.tasks[index].id)
    if not standing.progress.pull_request:
        raise PersistentBlockError(
            f"task {name} requires a merged pull request, and none is linked; run: onplan link --pr N"
        )
    linked = Linked.from_data(dict(standing.progress.pull_request))
    needs = f"task {name} requires pull request {linked.repo}#{linked.number} to be merged"
    try:
        pull = _read(project, linked)
    except UnavailableError as error:
        raise TransientBlockError(f"{needs}, and {error}; try again later") from None
    except (GitHubError, InputError) as error:
        raise PersistentBlockError(f"{needs}, but it cannot be read: {error}") from None
    if pull.state == "open":
        raise TransientBlockError(f"{needs}, and it is still open; once it is, run: onplan start {name}")
    if pull.state == "closed":
        raise PersistentBlockError(f"{needs}, but it was closed unmerged; reopen it, or run: onplan link --pr N")
    if pull.base != (wanted := linked.base or pull.default_branch):
        raise PersistentBlockError(
            f"{needs} into {line(wanted)}, but it went into {line(pull.base)}; link the one that takes it further, "
            f"or if that branch is the right one, run: "
            f"onplan link --pr {linked.number} --repo {linked.repo} --base {word(pull.base)}"
        )


def _read(project: Project, linked: Linked) -> Pull:
    try:
        from onplan.github.client import Client
        from onplan.github.rest import Repository
    except ModuleNotFoundError:
        raise InputError("onplan's 'github' extra is not installed, or is out of date") from None
    with Client(project.env) as client:
        client.address.require_site(linked.site, "it")
        repository = Repository(client, linked.repo)
        if linked.is_assumed and (parent := repository.parent()):
            relink = f"onplan link --pr {linked.number} --repo"
            raise InputError(
                f"{linked.repo} is a fork, so the number may mean either; run `{relink} {word(parent)}`, "
                f"or for the fork's own, `{relink} {linked.repo}`"
            )
        return repository.pull(linked.number)

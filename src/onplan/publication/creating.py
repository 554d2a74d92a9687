"""Opening an issue exactly once, though GitHub has no way to ask for that."""

from __future__ import annotations

from collections.abc import Callable

from onplan.github.errors import UnavailableError
from onplan.github.rest import Json, Repository
from onplan.project.project import Project
from onplan.publication.memos import CREATING


def create_once(
    project: Project, repository: Repository, name: str, is_it: Callable[[Json], bool], **fields: object
) -> Json:
    """An attempt is noted before it is made. After one, the issue is looked for before it is sent again."""
    key = f"{repository.name.lower()}:{name}"
    floor = CREATING.get(project, key)
    if floor is None:
        CREATING.set(project, repository.newest_number(), key)
    elif found := next(filter(is_it, repository.issues_after(floor)), None):
        return found
    elif repository.client.timeouts:
        raise UnavailableError("GitHub did not answer in time, and may yet open the issue")
    return repository.create(**fields)

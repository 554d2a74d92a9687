"""What must not leave the machine, even where someone wrote it into the plan or a note."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cache

from onplan.core.record import Record
from onplan.core.redaction import Redaction
from onplan.project.env_files import folders_under, secrets_in
from onplan.project.recorded_secrets import RECORDED, secrets_at_hand

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from onplan.project.project import Project

    T = TypeVar("T")

Scrub = Callable[[str], str]


def scrubber(project: Project, *, keeps_paths: bool = False) -> Scrub:
    """Hides secret variables' values, passwords and well-known keys, and makes paths relative."""
    secrets = {*secrets_of(project), *(RECORDED.get(project) or ())}
    return Redaction(secrets, {} if keeps_paths else _short_names(project))


def scrubber_of_tree(tree: str) -> Scrub:
    """For what was written in a work tree that has `.env` files of its own, and will soon be gone."""
    return Redaction(secrets_in(folders_under(tree)))


def secrets_of(project: Project) -> set[str]:
    """The values that are secret now, anywhere in the project."""
    folders = (folder for tree in {project.root, project.tree} for folder in folders_under(tree))
    return secrets_at_hand(project) | secrets_in(folders)


def scrubbed(value: T, scrub: Scrub) -> T:
    """A copy of a record, in which every text is scrubbed, however deep it lies."""
    once = cache(scrub)

    def copy(part: Any) -> Any:
        if isinstance(part, str):
            return once(part)
        if isinstance(part, Record):
            return part.replace(
                **{name: each and copy(each) for name, each in vars(part).items() if name in part.FIELDS}
            )
        if isinstance(part, dict):
            return {copy(name): copy(each) for name, each in part.items()}
        return type(part)(map(copy, part)) if isinstance(part, list | tuple) else part

    result: T = copy(value)
    return result


def _short_names(project: Project) -> dict[str, str]:
    home = project.env.get("HOME") or os.path.expanduser("~")
    folders = {home: "~", os.path.realpath(home): "~", project.root: ".", project.tree: "."}
    return {
        folder.rstrip(os.sep): name
        for folder, name in folders.items()
        if folder.rstrip(os.sep).count(os.sep) > 1 or folder == "/root"  # `/app` may as well be a route
    }

"""What must not leave the machine, even where someone wrote it into the plan or a note."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from onplan.core.record import Record
from onplan.core.redaction import Redaction
from onplan.core.secret_values import secrets_among
from onplan.evidence.snapshots.names import is_secret
from onplan.project.recorded_secrets import RECORDED
from onplan.store.files import is_inside, read_own
from onplan.store.places import upward

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    from onplan.project.project import Project

    T = TypeVar("T")

Scrub = Callable[[str], str]
_LARGEST_ENV_FILE = 200_000
_SETTING = re.compile(
    r"""^[ \t]*+(?:export[ \t]++)?([\w.]++)[ \t]*+=[ \t]*+"""
    r"""(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(\S++(?:[ ]++[^\s#]\S*+)*+))""",
    re.MULTILINE,
)


def scrubber(project: Project, *, keeps_paths: bool = False) -> Scrub:
    """Hides secret variables' values, passwords and well-known keys, and makes paths relative."""
    secrets = {*secrets_among([*project.env.items(), *_in_env_files(project)]), *(RECORDED.get(project) or ())}
    return Redaction(secrets, {} if keeps_paths else _short_names(project))


def scrubbed(value: T, scrub: Scrub) -> T:
    """A copy of a record, in which every text is scrubbed, however deep it lies."""
    known: dict[str, str] = {}

    def copy(part: Any) -> Any:
        if isinstance(part, str):
            return known[part] if part in known else known.setdefault(part, scrub(part))
        if isinstance(part, Record):
            return part.replace(**{name: copy(each) for name, each in vars(part).items() if name in part.FIELDS})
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


def _in_env_files(project: Project) -> Iterator[tuple[str, str]]:
    """A program reads these for itself, and an agent can quote them, though no shell has them set."""
    for path in _env_files(project):
        with suppress(OSError):
            if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_ENV_FILE:  # a vault may serve it as a pipe
                for name, *values in _SETTING.findall(read_own(path).removeprefix("\ufeff")):
                    if not re.fullmatch(r"\$[A-Z_]+", value := "".join(values)):
                        yield name, value


def _env_files(project: Project) -> list[str]:
    """From the caller's folder and each plan's, up to the root."""
    trees = {project.root, project.tree}
    starts = [os.path.dirname(os.path.join(tree, plan.path)) for plan in project.plans() for tree in trees]
    around = {each for start in (project.folder, *trees, *starts) for each in upward(start)}
    paths = []
    for folder in around:
        with suppress(OSError):
            names = os.listdir(folder) if any(is_inside(folder, tree) for tree in trees) else []
            paths += [os.path.join(folder, name) for name in names if ".env" in name and is_secret(name)]
    return paths

"""One request for a page."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from onplan.board.jobs import Job
from onplan.core.errors import OnplanError
from onplan.project.project import Project


class NotFoundError(OnplanError):
    """The address names no page, plan or task."""


@dataclass(frozen=True)
class Visit:
    project: Project
    root: str  # opens every address, and holds the key
    read_only: str  # why there are no forms, if there are none
    path: str
    query: Mapping[str, str]
    job: Job | None  # the action that led here

    @property
    def name(self) -> str:
        return os.path.basename(self.project.root)

    @property
    def here(self) -> str:
        """This page's address below the root, without the news of an action."""
        query = urlencode({name: value for name, value in self.query.items() if name != "did"})
        return f"{quote(self.path.removeprefix(self.root))}{'?' if query else ''}{query}"

"""Secrets that have got into the ledger.

Whoever sends a text on may lack the variable that its writer had, so the writer notes which words were secret.
Only what the event itself holds is noted.
"""

from __future__ import annotations

from onplan.core.secret_values import KnownSecrets, secrets_among
from onplan.project.memos import Memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from onplan.core.event import Event
    from onplan.project.project import Project

RECORDED: Memo[list[str]] = Memo("secrets", list)


class Watcher:
    def __init__(self, project: Project) -> None:
        self._project, self._secrets = project, KnownSecrets(secrets_among(project.env.items()))

    def read(self, event: Event) -> None:
        found = {text[start:end] for text in _texts(event.data) for start, end in self._secrets.spans(text)}
        if found and not found <= (known := set(RECORDED.get(self._project) or ())):
            RECORDED.set(self._project, sorted(known | found))


def _texts(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from _texts(each)

"""Whether `next` has just printed a task, so that `start` need not print it again."""

from __future__ import annotations

import time

from onplan.core.hashing import digest
from onplan.project.memos import Memo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from onplan.project.project import Project

_SECONDS = 300
_SHOWN: Memo[tuple[str, float]] = Memo("shown:", tuple)  # by caller: a digest of the task's text, and when


def note_shown(project: Project, text: str) -> None:
    if project.has_ledger:
        _SHOWN.cache(project, (digest(text), time.time()), project.actor.author)


def was_just_shown(project: Project, text: str) -> bool:
    shown, at = _SHOWN.get(project, project.actor.author) or ("", 0)
    return shown == digest(text) and abs(time.time() - at) < _SECONDS

"""`.onplan/watch`: what the shell guard must wake Python for. It is data; the guard holds no rules.

Each line is `MOMENT PATTERN [NOT_BEFORE]`: a shell glob that the payload must contain, and a time.
"""

from __future__ import annotations

import os

from onplan.project.memos import Memo
from onplan.store import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.project.project import Project

SESSION_MOMENTS = ("start *", "event *", "stop *", "prompt *")
EVERY_MOMENT = (*SESSION_MOMENTS, "shell *", "edit *")
_OF_A_SESSION = ("beat", "brief", "recite", "stamp")
_OWNERS: Memo[dict[str, list[str]]] = Memo("watch", dict, lambda owners: [item for item in owners.items() if item[1]])


def set_watch(project: Project, owner: str, lines: Sequence[str]) -> None:
    """Replaces the lines that `owner` asked for, and mends the file if a crash or anyone else has changed it."""
    path = os.path.join(project.state_folder, "watch")
    owners = _OWNERS.get(project) or {}
    if owners.get(owner, []) == list(lines) and files.read_own(path) == _text(owners):
        return
    with project.ledger:
        owners = {**(_OWNERS.get(project) or {}), owner: list(lines)}
        _OWNERS.set(project, owners)
        files.replace(path, _text(owners).encode())


def _text(owners: dict[str, list[str]]) -> str:
    return "".join(f"{line}\n" for line in dict.fromkeys(line for asked in owners.values() for line in asked))


def forget_session(project: Project, session_id: str) -> None:
    """Call when a session leaves its plan, so that its tool calls stop waking Python."""
    for purpose in _OF_A_SESSION:
        set_watch(project, f"{purpose}:{session_id}", [])


def watched_sessions(project: Project) -> set[str]:
    owners = (owner.partition(":") for owner in _OWNERS.get(project) or ())
    return {session_id for purpose, _, session_id in owners if purpose in _OF_A_SESSION}


def pattern(text: str) -> str:
    """A glob that finds `text` in JSON, however that escapes it."""
    plain = "".join(char if char.isascii() and (char.isalnum() or char in "._-") else " " for char in text)
    return max(plain.split(), key=len, default="*")


def in_tool_input(text: str) -> str:
    return f'"tool*{pattern(text)}'

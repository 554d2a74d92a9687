"""The changed files that can be read, and those that cannot."""

from __future__ import annotations

from onplan.core.record import Record
from onplan.evidence.flags.source import Edit, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.change import Change, ChangedFile

MOST_FILE_BYTES = 1_000_000
MOST_TOTAL_BYTES = 20_000_000  # both versions of every file together


class Unread(Record):
    path: str
    reason: str
    before: Source | None = None  # if it could be read until this change
    text: str = ""  # what it holds now, if only the parser is at a loss


def load(change: Change, files: Sequence[ChangedFile]) -> tuple[list[Edit], list[Unread]]:
    """A file is read in both versions or in neither, since one alone would look like a removal."""
    before = change.before.read([file.path for file in files if file.before])
    after = change.after.read([file.path for file in files if file.after])
    edits, unread, total = [], [], 0
    for file in files:
        old, new = before.get(file.path) if file.before else b"", after.get(file.path) if file.after else b""
        if reason := _obstacle(old):
            unread.append(Unread(path=file.path, reason=reason))
        elif reason := _obstacle(new):
            unread.append(Unread(path=file.path, reason=reason, before=Source(file.path, old or b"")))
        elif (total := total + len(old or b"") + len(new or b"")) > MOST_TOTAL_BYTES:
            unread.append(Unread(path=file.path, reason="the change is too large to read in full"))
        else:
            edits.append(Edit(file.path, old or b"", new or b""))
    return edits, unread


def _obstacle(content: bytes | None) -> str:
    if content is None or len(content) > MOST_FILE_BYTES:
        return "too large, or its content is not at hand"
    return "binary" if b"\0" in content else ""

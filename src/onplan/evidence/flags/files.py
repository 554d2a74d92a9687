"""The changed files that can be read, and a line for each that cannot."""

from __future__ import annotations

from onplan.core.text import line
from onplan.evidence.flags.source import Edit

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.evidence.change import Change, ChangedFile

MOST_FILE_BYTES = 1_000_000
MOST_TOTAL_BYTES = 20_000_000  # both versions of every file together


def load(change: Change, files: Sequence[ChangedFile]) -> tuple[list[Edit], list[str]]:
    """A file is read in both versions or in neither, since one alone would look like a removal."""
    before = change.before.read([file.path for file in files if file.before])
    after = change.after.read([file.path for file in files if file.after])
    edits, unread, total = [], [], 0
    for file in files:
        old, new = before.get(file.path) if file.before else b"", after.get(file.path) if file.after else b""
        if old is None or new is None or max(len(old), len(new)) > MOST_FILE_BYTES:
            unread.append(f"{line(file.path)}: too large, or its content is not at hand")
        elif b"\0" in old or b"\0" in new:
            unread.append(f"{line(file.path)}: binary")
        elif (total := total + len(old) + len(new)) > MOST_TOTAL_BYTES:
            unread.append(f"{line(file.path)}: the change is too large to read in full")
        else:
            edits.append(Edit(file.path, old, new))
    return edits, unread

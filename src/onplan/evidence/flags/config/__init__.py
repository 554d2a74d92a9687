"""Configuration, scripts and CI jobs that now check less, or hide a failure."""

from __future__ import annotations

from onplan.evidence.flags.config import jobs, settings, thresholds
from onplan.evidence.flags.config.documents import Document, UnreadableError
from onplan.evidence.flags.files import Unread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from onplan.core.findings import Finding
    from onplan.evidence.change import Change
    from onplan.evidence.flags.source import Edit


def read(change: Change, edits: Sequence[Edit]) -> tuple[list[Finding], list[Unread]]:
    """The findings, and the files that do not parse."""
    pairs, unread = [], []
    for edit in edits:
        try:
            pairs.append((Document(edit.before), Document(edit.after)))
        except UnreadableError:
            unread.append(Unread(path=edit.path, reason="does not parse"))
    return [*jobs.narrowed(change, pairs), *settings.narrowed(change, pairs), *thresholds.lowered(pairs)], unread

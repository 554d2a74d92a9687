"""What one hook leaves for a later one."""

from __future__ import annotations

from onplan.core.record import Record
from onplan.project.memos import Memo, record_memo


class Proposed(Record):
    """A session has put a plan to the person in its host's plan mode."""

    session: str
    at: float
    cleared: bool = False


PROPOSED = record_memo("proposal", Proposed)
CLEARED: Memo[dict[str, tuple[str, float]]] = Memo("cleared", dict)  # by host process: the session, and when
